#include <latko/solvers/multigrid.hpp>

#include <algorithm>
#include <cmath>

#include <latko/core/profiler.hpp>

#include "level.hpp"
#include "level_plan.hpp"

namespace latko {

namespace {

// Null vectors are smoothed once their roughness has grown by this factor, and drawn anew where it
// is nearly that of noise.
constexpr double kWear = 1.5;
constexpr double kUnrelated = 0.6;

}  // namespace

class Multigrid::State {
 public:
  State(StencilSchur& schur, const MultigridOptions& given)
      : levels(plan_multigrid(schur.geometry(), schur.colors(), given)),
        options(detail::with_defaults(given)),
        finest({schur.geometry(), schur.colors()}, 1, nullptr, levels, options) {}

  void set_up(MixedOperator& schur, bool starts_from_noise, int rounds) {
    StencilSchur& m = detail::coarsenable(schur);
    if (m.revision() == revision && rounds == 0 && !starts_from_noise) return;
    const Field<float>& vectors = finest.null_vectors();
    detail::require(
        m.geometry() == vectors.geometry() &&
            spinor_shape(m.colors()).reals == vectors.shape().reals,
        "this multigrid was set up for another lattice, other ranks or another representation");
    const Region region("multigrid set-up");
    revision = 0;
    finest.bind(*m.stencil_in_single());
    const double now = starts_from_noise ? 1 : finest.roughness();
    const bool is_worn = !(now <= kWear * roughness);
    if (starts_from_noise || (is_worn && !(now < kUnrelated))) {
      starts_from_noise = true;
      rounds = std::max(rounds, options.setup_rounds);
    }
    const int steps = rounds + 2;
    int done = 0;
    const auto advance = [&] {
      if (options.on_progress) options.on_progress(done++, steps);
    };
    advance();
    if (starts_from_noise) {
      finest.draw_null_vectors(0);
    } else if (is_worn) {
      finest.smooth_null_vectors();
    }
    advance();
    for (int round = 0; round < rounds; ++round) {
      finest.improve_null_vectors();
      advance();
    }
    if (rounds > 0 || std::isinf(roughness)) roughness = finest.roughness();
    finest.coarsen();
    revision = m.revision();
    advance();
  }

  std::vector<MultigridLevel> levels;
  MultigridOptions options;
  detail::Level finest;
  double roughness = HUGE_VAL;  // of the null vectors at their best
  std::uint64_t revision = 0;   // of the operator that the levels belong to
};

Multigrid::Multigrid(MixedOperator& schur, const MultigridOptions& options,
                     const Field<float>& null_vectors) {
  MultigridOptions chosen = options;
  if (!null_vectors.empty() && chosen.null_vectors.empty())
    chosen.null_vectors = {null_vectors.vectors()};
  state_ = std::make_unique<State>(detail::coarsenable(schur), chosen);
  if (null_vectors.empty()) {
    restart(schur);
  } else {
    detail::require(chosen.null_vectors[0] == null_vectors.vectors(),
                    "{} null vectors were asked for, but the set-up has {}", chosen.null_vectors[0],
                    null_vectors.vectors());
    copy(state_->finest.null_vectors(), null_vectors);
    update(schur);
  }
  // The caller's callback may not live as long as the set-up.
  state_->options.on_progress = nullptr;
  release_work_fields();
}

Multigrid::~Multigrid() = default;

void Multigrid::update(MixedOperator& schur, int rounds) {
  detail::require(rounds >= 0, "the rounds of an update must not be negative");
  state_->set_up(schur, false, rounds);
}

bool Multigrid::is_for(MixedOperator& schur) const {
  return detail::coarsenable(schur).revision() == state_->revision;
}

void Multigrid::restart(MixedOperator& schur) { state_->set_up(schur, true, 0); }

void Multigrid::release_work_fields() { state_->finest.release_work_fields(); }

void Multigrid::apply(const Field<float>& out, const Field<float>& in, Dagger dagger) {
  detail::require(dagger == Dagger::no, "a multigrid cycle has no dagger");
  FieldShape shape = null_vectors().shape();
  shape.vectors = in.vectors();
  for (const Field<float>* field : {&out, &in})
    detail::require_shape("a multigrid cycle", *field, null_vectors().geometry(), shape);
  detail::require(!out.overlaps(in), "a multigrid cycle cannot work in place");
  state_->finest.apply(out, in, dagger);
}

const MultigridOptions& Multigrid::options() const { return state_->options; }
const std::vector<MultigridLevel>& Multigrid::levels() const { return state_->levels; }
const Field<float>& Multigrid::null_vectors() const { return state_->finest.null_vectors(); }

}  // namespace latko
