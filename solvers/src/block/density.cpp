// P = Z X Z, where Z = S^(−1/2) and X is the occupation of Z H Z. An error in any of these steps
// can grow by the condition of S, so their filter is the caller's divided by that. The result is
// judged as the caller gets it, and computed again with a tighter filter if it fails.
//
// All of it works on Hermitian triangles of tiles. H and S are each scaled to a spectrum within
// [−1, 1], so that the filter does not depend on their units.

#include <latko/solvers/density.hpp>

#include <latko/core/profiler.hpp>

#include "newton_schulz.hpp"
#include "occupation.hpp"
#include "ritz_values.hpp"

namespace latko {
namespace {

using detail::require;

constexpr double kTightening = 100;
constexpr const char* kHamiltonian = "the Hamiltonian";
constexpr const char* kOverlap = "the overlap matrix";

template <class T>
double gershgorin_norm(const BlockMatrix<T>& matrix) {
  const SpectralBounds bounds = spectral_bounds(matrix);
  return std::max({-bounds.low, bounds.high, 0.0});
}

/// `unit` × `matrix`, where the matrix has a spectrum within [−1, 1].
template <class T>
struct Normalised {
  BlockMatrix<T> matrix;
  double unit;

  explicit Normalised(BlockMatrix<T> given)
      : matrix(std::move(given)), unit(gershgorin_norm(matrix)) {
    if (unit == 0) unit = 1;
    scale(matrix, static_cast<T>(1 / unit));
  }
};

/// Of one attempt.
struct Accuracy {
  double filter;
  double enough;  // the error at which an iteration may stop
};

/// The change to an orthogonal basis.
template <class T>
struct InverseRoot {
  BlockMatrix<T> z;  // with both triangles
  Accuracy accuracy;
  double condition;

  /// Z M Z
  BlockMatrix<T> transform(const BlockMatrix<T>& matrix, double inner,
                           detail::Iteration& iteration) const {
    return iteration.product(z, iteration.product(matrix, z, Symmetry::general, inner),
                             Symmetry::hermitian, inner);
  }
};

/// What is known of the last Hamiltonian in the orthogonal basis. Its energies are in `unit`s.
template <class T>
struct LastStep {
  BlockMatrix<T> h;
  double unit;
  double occupied;
  SpectralBounds bounds;
  double drift;  // by how much the bounds have been widened since they were computed
  std::optional<detail::Gap> gap;
};

/// For the next Hamiltonian. No eigenvalue moves further than the norm of the change (Weyl).
template <class T>
LastStep<T> following(const std::optional<LastStep<T>>& last, BlockMatrix<T> h, double unit,
                      double occupied) {
  constexpr double kMostDrift = 0.02;
  LastStep<T> next{std::move(h), unit, occupied, {}, HUGE_VAL, {}};
  if (last) {
    const double ratio = last->unit / unit;
    const BlockMatrix<T> change = combination(1, next.h, static_cast<T>(-ratio), last->h);
    const double shift = std::min(frobenius_norm(change), gershgorin_norm(change));
    next.bounds = {ratio * last->bounds.low - shift, ratio * last->bounds.high + shift};
    next.drift = ratio * last->drift + shift;
    if (last->gap && occupied == last->occupied)
      next.gap = {ratio * last->gap->homo - shift, ratio * last->gap->lumo + shift};
  }
  if (next.drift > kMostDrift * (next.bounds.high - next.bounds.low)) {
    next.bounds = detail::spectrum_of(next.h).bounds;
    next.drift = 0;
  }
  return next;
}

std::optional<double> times(double factor, std::optional<double> value) {
  return value ? std::optional(factor * *value) : value;
}

}  // namespace

template <class T>
class DensitySolver<T>::State {
 public:
  State(const BlockMatrix<T>* overlap, const DensityOptions& options)
      : options_(detail::checked<T>(options)) {
    require(options.temperature >= 0 && std::isfinite(options.temperature),
            "the temperature must be 0 or positive, not {}", options.temperature);
    if (overlap == nullptr) return;
    layout_ = detail::with_square_blocks(overlap->layout(), kOverlap);
    given_overlap_ = overlap->clone();
  }

  Density<T> solve(const BlockMatrix<T>& hamiltonian, double occupied, bool energy_weighted) {
    const Region region("density matrix");
    check(hamiltonian.layout(), occupied);
    const detail::Tiling& tiling = tiling_with(hamiltonian);
    const Normalised<T> h(detail::hermitian_tiles(kHamiltonian, tiling, hamiltonian));
    const double allowed = detail::allowed_error<T>(options_.filter, options_.tolerance);
    detail::Iteration iteration(options_);
    // Few electrons at a temperature make all of P small.
    const double filling = options_.temperature > 0 && occupied > 0
                               ? occupied / static_cast<double>(h.matrix.layout().rows())
                               : 1;
    Accuracy accuracy{detail::effective_filter<T>(options_.filter * std::min(1.0, 10 * filling)),
                      options_.tolerance};
    for (;; accuracy = {detail::effective_filter<T>(accuracy.filter / kTightening),
                        accuracy.enough / kTightening}) {
      Density<T> density =
          compute(h, hamiltonian.layout(), occupied, energy_weighted, accuracy, tiling, iteration);
      const double error = judge(density, h.matrix, accuracy.filter, tiling, iteration);
      if (error <= allowed && std::abs(density.trace - occupied) <= allowed * occupied / 10) {
        density.work = iteration.work();
        restore_units(density, h.unit);
        return density;
      }
      require(accuracy.filter > detail::kRounding<T> || accuracy.enough > detail::kRounding<T>,
              "the density matrix cannot be had in this precision: its relative error is {:.2g}, "
              "and the "
              "trace is off by {:.2g}{}",
              error, std::abs(density.trace - occupied),
              options_.tolerance > 0 ? "; take a larger tolerance"
              : s_                   ? "; remove nearly dependent basis functions"
                                     : "");
    }
  }

 private:
  void check(const BlockLayout& layout, double occupied) const {
    detail::require_square_blocks(layout, kHamiltonian);
    if (layout_ && !layout_->has_blocks_of(layout)) {
      throw InputError(detail::formatted(
          "the Hamiltonian is {}, and {}, which is {}, must have the same blocks and grid",
          detail::describe(layout), s_ || given_overlap_ ? kOverlap : "the first one",
          detail::describe(*layout_)));
    }
    require(layout.grid().communicator().is_same_on_all(occupied) || std::isnan(occupied),
            "the number of occupied states differs from rank to rank");
    require(occupied >= 0 && occupied <= static_cast<double>(layout.rows()),
            "the number of occupied states must be 0 to {}, not {:.15g}", layout.rows(), occupied);
    require(options_.temperature > 0 || occupied == std::floor(occupied),
            "{:.15g} occupied states are not a whole number, which needs a temperature", occupied);
  }

  /// The first Hamiltonian and the overlap choose it.
  const detail::Tiling& tiling_with(const BlockMatrix<T>& hamiltonian) {
    if (tiling_) return *tiling_;
    std::vector<detail::Pattern> patterns{hamiltonian.local().pattern};
    if (given_overlap_) patterns.push_back(given_overlap_->local().pattern);
    const detail::Tiling tiling = detail::tiling_for(hamiltonian.layout(), patterns);
    if (given_overlap_) s_.emplace(detail::hermitian_tiles(kOverlap, tiling, *given_overlap_));
    given_overlap_.reset();
    layout_ = hamiltonian.layout();
    return tiling_.emplace(tiling);
  }

  /// Null for S = 1.
  const InverseRoot<T>* root_for(const Accuracy& accuracy, int& iterations,
                                 detail::Iteration& iteration) {
    if (!s_) return nullptr;
    if (root_ && root_->accuracy.filter <= accuracy.filter &&
        root_->accuracy.enough <= accuracy.enough)
      return &*root_;
    detail::NewtonResult<T> z =
        newton_schulz(detail::NewtonGoal::inverse_root, kOverlap, s_->matrix, accuracy.filter,
                      accuracy.enough / kTightening, iteration);
    detail::require_digits_for<T>(kOverlap, z.condition,
                                  detail::allowed_error<T>(options_.filter, options_.tolerance),
                                  "remove nearly dependent basis functions");
    latko::filter(z.matrix, detail::inner_filter<T>(accuracy.filter, z.condition));
    scale(z.matrix, static_cast<T>(z.factor));
    iterations = z.iterations;
    return &root_.emplace(InverseRoot<T>{detail::as_general(z.matrix), accuracy, z.condition});
  }

  detail::Occupation<T> occupy(const LastStep<T>& step, const Accuracy& accuracy,
                               detail::Iteration& iteration) const {
    const BlockLayout& layout = step.h.layout();
    if (step.occupied == 0) return {BlockMatrix<T>(layout)};
    if (step.occupied == static_cast<double>(layout.rows())) return {identity<T>(layout)};
    const detail::OccupationProblem problem{step.bounds, step.occupied, accuracy.filter,
                                            accuracy.enough, step.unit};
    return options_.temperature > 0
               ? fermi_dirac(step.h, problem, options_.temperature / step.unit, iteration)
               : project_on_lowest(step.h, problem, step.gap, iteration);
  }

  /// For the normalised H and S.
  Density<T> compute(const Normalised<T>& h, const BlockLayout& layout, double occupied,
                     bool energy_weighted, const Accuracy& accuracy, const detail::Tiling& tiling,
                     detail::Iteration& iteration) {
    int overlap_iterations = 0;
    const double filter = accuracy.filter;
    const InverseRoot<T>* root = root_for(accuracy, overlap_iterations, iteration);
    const double inner = root ? detail::inner_filter<T>(filter, root->condition) : filter;
    const auto transformed = [&](const BlockMatrix<T>& matrix) {
      return root != nullptr ? root->transform(matrix, inner, iteration)
                             : BlockMatrix<T>(matrix.layout(), matrix.local());
    };
    LastStep<T> step = following(last_, transformed(h.matrix), h.unit / overlap_unit(), occupied);
    const detail::Occupation<T> x = occupy(step, {inner, accuracy.enough}, iteration);
    Density<T> density{{as_blocks(tiling, transformed(x.matrix), layout, filter), x.iterations},
                       overlap_iterations};
    density.chemical_potential = times(step.unit, x.chemical_potential);
    if (x.gap)
      std::tie(density.homo, density.lumo) =
          std::pair(step.unit * x.gap->homo, step.unit * x.gap->lumo);
    if (energy_weighted) {
      density.energy_weighted = as_blocks(
          tiling, transformed(iteration.product(x.matrix, step.h, Symmetry::hermitian, inner)),
          layout, filter);
    }
    step.gap = x.gap;
    last_ = std::move(step);
    return density;
  }

  /// Sets the trace of P S, the energy and the error, and returns the larger relative error of P
  /// and W. A finer filter lets it see what their own has dropped.
  double judge(Density<T>& density, const BlockMatrix<T>& h, double filter,
               const detail::Tiling& tiling, detail::Iteration& iteration) const {
    const double finer = filter / 10;
    const BlockMatrix<T> p = tiling.pack(density.matrix);
    const BlockMatrix<T> whole = detail::as_general(p);
    const std::optional<BlockMatrix<T>> product =
        s_ ? std::optional(iteration.product(whole, s_->matrix, Symmetry::general, finer))
           : std::nullopt;
    const BlockMatrix<T>& ps = product ? *product : whole;
    if (options_.temperature > 0) {
      const BlockMatrix<T> hps = iteration.product(h, ps, Symmetry::general, finer);
      density.error = detail::distance(hps, redistributed(hps, hps.layout(), Transpose::conjugate));
    } else {
      density.error =
          detail::distance(iteration.product(ps, whole, Symmetry::hermitian, finer), whole);
    }
    density.trace = std::real(s_ ? dot(whole, s_->matrix) : trace(p));
    density.energy = std::real(dot(h, whole));
    const double norm = frobenius_norm(p);
    if (norm == 0) return 0;
    if (!density.energy_weighted) return density.error / norm;

    // S W = H P
    const BlockMatrix<T> w = detail::as_general(tiling.pack(*density.energy_weighted));
    const BlockMatrix<T> hp = iteration.product(h, whole, Symmetry::general, finer);
    const double w_error =
        s_ ? detail::distance(iteration.product(s_->matrix, w, Symmetry::general, finer), hp)
           : detail::distance(w, hp);
    return std::max(density.error / norm, w_error / std::max(norm, frobenius_norm(w)));
  }

  double overlap_unit() const { return s_ ? s_->unit : 1; }

  void restore_units(Density<T>& density, double h_unit) const {
    const double s_unit = overlap_unit();
    if (s_) scale(density.matrix, static_cast<T>(1 / s_unit));
    if (density.energy_weighted)
      scale(*density.energy_weighted, static_cast<T>(h_unit / s_unit / s_unit));
    density.energy *= h_unit / s_unit;
    density.error *= options_.temperature > 0 ? h_unit : 1 / s_unit;
  }

  DensityOptions options_;
  std::optional<BlockLayout> layout_;
  std::optional<BlockMatrix<T>> given_overlap_;  // until there is a tiling
  std::optional<detail::Tiling> tiling_;
  std::optional<Normalised<T>> s_;
  std::optional<InverseRoot<T>> root_;
  std::optional<LastStep<T>> last_;
};

template <class T>
DensitySolver<T>::DensitySolver(const DensityOptions& options)
    : state_(std::make_shared<State>(nullptr, options)) {}

template <class T>
DensitySolver<T>::DensitySolver(const BlockMatrix<T>& overlap, const DensityOptions& options)
    : state_(std::make_shared<State>(&overlap, options)) {}

template <class T>
Density<T> DensitySolver<T>::solve(const BlockMatrix<T>& hamiltonian, double occupied,
                                   bool energy_weighted) {
  return state_->solve(hamiltonian, occupied, energy_weighted);
}

template class DensitySolver<float>;
template class DensitySolver<double>;
template class DensitySolver<std::complex<double>>;

}  // namespace latko
