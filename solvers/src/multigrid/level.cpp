#include "level.hpp"

#include <algorithm>

#include <latko/core/profiler.hpp>
#include <latko/core/random.hpp>

#include "krylov/gram_schmidt.hpp"

namespace latko::detail {
namespace {

// So many null vectors are worked on at once.
constexpr int kSetUpBatch = 12;

// The steps of the smoother on the finest level and on the others, and those that turn noise into
// the first null vectors.
constexpr int kLeastSteps = 3;
constexpr int kMostSteps = 12;
constexpr int kCoarseSteps = 4;
constexpr int kStepsOnNoise = 24;
constexpr int kMostCoarseIterations = 16;

constexpr std::uint64_t kNoiseSeed = 0x6d67;
// The streams before it are those of the null vectors.
constexpr int kSmootherStream = 64;

Coordinate local_size_of(const MultigridLevel& level, const Geometry& geometry) {
  Coordinate extent{};
  for (int mu = 0; mu < kDimensions; ++mu) extent[mu] = level.size[mu] / geometry.ranks()[mu];
  return extent;
}

}  // namespace

struct Level::Below {
  CoarseLattice lattice;
  Transfer transfer;
  CoarseOperator d;
  Level level;

  Below(Level& above, const Geometry& fine, const std::vector<MultigridLevel>& plan)
      : lattice(fine, local_size_of(plan[above.number_ - 1], fine),
                2 * plan[above.number_ - 1].null_vectors),
        transfer(above.lattice_, lattice),
        d(lattice),
        level(LevelLattice(lattice), above.number_ + 1, &above, plan, above.options_) {}
};

Level::Level(LevelLattice lattice, int number, Level* parent,
             const std::vector<MultigridLevel>& plan, const MultigridOptions& options)
    : lattice_(std::move(lattice)),
      number_(number),
      name_(formatted("multigrid level {}", number)),
      parent_(parent),
      options_(options) {
  if (number > static_cast<int>(plan.size())) return;
  const Level* finest = this;
  while (finest->parent_ != nullptr) finest = finest->parent_;
  null_vectors_ = {lattice_.geometry,
                   lattice_.shape(plan[number - 1].null_vectors, lattice_.kept()), "null vectors"};
  below_ = std::make_unique<Below>(*this, finest->lattice_.geometry, plan);
}

Level::~Level() = default;

Field<float> Level::coarse_field(Scratch<float>& memory, int vectors) {
  return memory.get(below_->lattice.geometry(), packed_shape(vectors, Parity::all));
}

/// A coarse level restricts that of the one above, so the noise does not depend on the ranks.
void Level::fill_noise(const Field<float>& noise, int first_stream) {
  if (parent_ == nullptr)
    return fill_gaussian(noise, {kNoiseSeed, static_cast<std::uint32_t>(first_stream)});
  const LevelLattice& above = parent_->lattice_;
  const Field<float> fine =
      parent_->work_.residual.get(above.geometry, above.shape(noise.vectors(), above.kept()));
  const Field<float> whole = parent_->coarse_field(parent_->work_.coarse_source, noise.vectors());
  parent_->fill_noise(fine, first_stream);
  parent_->below_->transfer.restrict_to(whole, fine);
  copy(noise, whole.checkerboard(noise.parity()));
}

void Level::bind(StencilOperator<float>& d) {
  d_ = &d;
  const int fixed = parent_ == nullptr ? options_.smoothing_steps : kCoarseSteps;
  const int steps = fixed > 0 ? fixed : kMostSteps;
  const Field<float> powers =
      work_.set_up.get(lattice_.geometry, lattice_.shape(steps + 1, lattice_.kept()));
  fill_noise(powers.vector(0), kSmootherStream);
  smoother_.fit(d, powers, fixed > 0 ? fixed : kLeastSteps);
}

template <class Step>
void Level::iterate_null_vectors(int first, const Step& step) {
  const int count = null_vectors_.vectors();
  for (; first < count; first += kSetUpBatch) {
    const Field<float> batch = null_vectors_.subset(first, std::min(kSetUpBatch, count - first));
    step(batch, first);
  }
  gram_schmidt(null_vectors_);
}

/// Keeps what the smoother fails to solve for: v −= (1 − K) p(K) v.
void Level::smooth(const Field<float>& vectors) {
  const Field<float> solved = work_.set_up.like(vectors);
  smoother_.apply(*d_, solved, vectors);
  axpby(vectors, -1, solved, 1);
  d_->relax(vectors, solved, times(1).plus(1, vectors));
}

void Level::draw_null_vectors(int first) {
  const Region region(name_);
  iterate_null_vectors(first, [&](const Field<float>& batch, int stream) {
    fill_noise(batch, stream);
    for (int steps = 0; steps < kStepsOnNoise; steps += smoother_.terms()) smooth(batch);
  });
}

void Level::smooth_null_vectors() {
  const Region region(name_);
  iterate_null_vectors(0, [&](const Field<float>& batch, int /*first*/) { smooth(batch); });
}

double Level::roughness() {
  const Field<float> v = null_vectors_.subset(0, 4);
  const Field<float> image = work_.set_up.like(v);
  d_->relax(image, v, {});
  ComplexScalars overlaps;
  dot(overlaps, v, image);
  const Scalars vv = norm2(v);
  const Scalars ii = norm2(image);
  double sum = 0;
  for (int i = 0; i < v.vectors(); ++i)
    sum += vv[i] * ii[i] > 0 ? 1 - std::norm(overlaps[i]) / (vv[i] * ii[i]) : 1;
  return std::sqrt(std::max(sum / v.vectors(), 0.0));
}

void Level::improve_null_vectors() {
  coarsen();
  iterate_null_vectors(0, [&](const Field<float>& batch, int /*first*/) {
    const Field<float> solved = work_.set_up.like(batch);
    apply(solved, batch, Dagger::no);
    copy(batch, solved);
  });
}

void Level::coarsen() {
  Level& next = below_->level;
  {
    const Region region(name_);
    below_->transfer.build(below_->d, *d_, null_vectors_);
  }
  next.bind(below_->d);
  if (!next.below_) return;
  // The images of the null vectors are already near-null vectors of the next level.
  const int count = std::min(null_vectors_.vectors(), next.null_vectors_.vectors());
  for (int first = 0; first < count; first += Transfer::kBatch) {
    const int batch = std::min(Transfer::kBatch, count - first);
    const Field<float> images = coarse_field(work_.coarse_source, batch);
    Transfer& transfer = below_->transfer;
    transfer.restrict_to(images, transfer.completed(*d_, null_vectors_.subset(first, batch)));
    copy(next.null_vectors_.subset(first, batch), images.checkerboard(next.lattice_.kept()));
  }
  next.draw_null_vectors(count);
  next.improve_null_vectors();
  next.coarsen();
}

/// out = P D⁻¹ R in, with the next level's D inverted roughly by GCR.
void Level::solve_below(const Field<float>& out, const Field<float>& in) {
  const Field<float> source = coarse_field(work_.coarse_source, in.vectors());
  const Field<float> solution = coarse_field(work_.coarse_solution, in.vectors());
  Level& next = below_->level;
  if (!work_.coarse_inverse) {
    const SharedOperator<float> cycle(std::shared_ptr<void>(), &next);
    work_.coarse_inverse = as_operator(make_gcr(below_->d.schur(), {cycle}),
                                       options_.coarse_tolerance, kMostCoarseIterations);
  }
  below_->transfer.restrict_to(source, in);
  {
    const Region region(next.name_);
    below_->d.solve(solution, source, *work_.coarse_inverse);
  }
  below_->transfer.prolong(out, solution);
}

void Level::apply(const Field<float>& out, const Field<float>& in, Dagger /*none*/) {
  std::optional<Region> region;
  if (parent_ == nullptr) region.emplace(name_);
  // The smoother solves (1 − K) x = A⁻¹ in.
  if (below_) solve_below(out, in);
  const Field<float> residual = work_.residual.like(in);
  d_->apply_diagonal(residual, in, Inverse::yes);
  if (!below_) return smoother_.apply(*d_, out, residual);
  axpby(residual, -1, out, 1);
  d_->relax(residual, out, times(1).plus(1, residual));
  const Field<float> smoothed = work_.smoothed.like(in);
  smoother_.apply(*d_, smoothed, residual);
  axpby(out, 1, smoothed, 1);
}

void Level::release_work_fields() {
  work_ = {};
  smoother_.release_work_fields();
  if (!below_) return;
  below_->transfer.release_work_fields();
  below_->level.release_work_fields();
}

}  // namespace latko::detail
