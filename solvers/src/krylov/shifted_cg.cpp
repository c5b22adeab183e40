// The residual of a system that is shifted by a further σ is ζ times that of the CG it follows.
// With ρ_n = ζ_{n+1} / ζ_n, its step length is α_n ρ_n and its β is β_n ρ_n², where
//
//     1 / ρ_n = 1 + σ α_n + (1 − ρ_{n−1}) α_n β_{n−1} / α_{n−1}

#include "shifted_cg.hpp"

#include <algorithm>

#include "eigen/tridiagonal.hpp"
#include "iteration.hpp"

namespace latko::detail {
namespace {

// A follower's true residual does not go further than this with its iterated one.
template <class T>
constexpr double kLargestFall = std::is_same_v<T, float> ? 1e-7 : 0;

template <class T>
class Followers : public ShiftedCg, public CgFollower<T> {
 public:
  Followers(LinearOperator<T>& inner, LinearOperator<double>& exact)
      : cg_(make_cg<T>(inner, exact, true, this)) {}

  KrylovResult solve(std::vector<ShiftResult>& results, const std::vector<Field<double>>& x,
                     const Field<double>& b, const Scalars& shifts,
                     KrylovControl control) override {
    const int sources = b.vectors();
    prepare(x, shifts);
    lanczos_.start(control.max_iterations);
    least_shift_ = shifts[0];
    if (shifts[0] != 0) control.shifts.assign(sources, shifts[0]);
    KrylovResult result = cg_->solve(x[0], b, control);
    results[0].iterations = result.iterations;
    for (std::size_t i = 1; i < x.size(); ++i) {
      results[i].iterations.resize(sources);
      for (int v = 0; v < sources; ++v)
        results[i].iterations[v] = leaders_[v].systems[i - 1].iterations;
      if constexpr (!kIsExact) {
        set_zero(x[i]);
        KrylovOps<T>::fold(x[i], units_, part(sums_, x, i));
      }
    }
    leaders_.clear();
    steps_.clear();
    return result;
  }

  Spectrum spectrum() const override {
    const Spectrum shifted = lanczos_.extremes();
    return {shifted.low - least_shift_, shifted.high - least_shift_};
  }

  void start(const Iteration<T>& state) override {
    units_.resize(state.count());
    for (int v = 0; v < state.count(); ++v) {
      units_[v] = state.unit(v);
      leaders_[v].target =
          std::max(state.target(v), kLargestFall<T> * kLargestFall<T> * state.rr[v]);
      for (const System& system : leaders_[v].systems) copy(system.p, state.residual().vector(v));
    }
  }

  void advance(const Iteration<T>& state, const Scalars& alpha, const Scalars& beta) override {
    steps_.clear();
    for (int place = 0; place < state.count(); ++place) {
      Leader& leader = leaders_[state.source(place)];
      const Field<T> r = state.residual().vector(place);
      for (System& system : leader.systems) {
        if (system.has_converged) continue;
        const double ratio =
            1 / (1 + alpha[place] * (system.offset + (1 - system.ratio) * leader.beta_over_alpha));
        system.ratio = ratio;
        system.zeta *= ratio;
        steps_.push_back({system.x, system.p, r, alpha[place] * ratio, beta[place] * ratio * ratio,
                          system.zeta});
        ++system.iterations;
        system.has_converged = system.zeta * system.zeta * state.rr[place] <= leader.target;
      }
      if (state.source(place) == 0) lanczos_.add_step(alpha[place], beta[place]);
      leader.beta_over_alpha = beta[place] / alpha[place];
    }
    make_steps(steps_);
  }

 private:
  static constexpr bool kIsExact = Iteration<T>::kIsExact;

  struct System {
    Field<T> x;
    Field<T> p;
    double offset;  // of its shift from the least
    double zeta = 1;
    double ratio = 1;
    int iterations = 0;
    bool has_converged = false;
  };

  /// A source's CG, and the systems that follow it.
  struct Leader {
    std::vector<System> systems;
    double target = 0;
    double beta_over_alpha = 0;
  };

  /// The work field of shift i. Each is allocated by itself, so that its vectors are dense.
  static Field<T> part(std::vector<Scratch<T>>& memory, const std::vector<Field<double>>& x,
                       std::size_t i) {
    if (memory.size() < i) memory.resize(i);
    return memory[i - 1].like(x[i]);
  }

  void prepare(const std::vector<Field<double>>& x, const Scalars& shifts) {
    leaders_.assign(x[0].vectors(), {});
    steps_.reserve(leaders_.size() * x.size());
    for (std::size_t i = 1; i < x.size(); ++i) {
      Field<T> sum;
      if constexpr (kIsExact) {
        sum = x[i];
      } else {
        sum = part(sums_, x, i);
      }
      set_zero(sum);
      const Field<T> direction = part(directions_, x, i);
      for (int v = 0; v < sum.vectors(); ++v)
        leaders_[v].systems.push_back({sum.vector(v), direction.vector(v), shifts[i] - shifts[0]});
    }
  }

  std::unique_ptr<KrylovSolver> cg_;
  std::vector<Scratch<T>> sums_;
  std::vector<Scratch<T>> directions_;
  std::vector<Leader> leaders_;
  std::vector<ShiftedStep<T>> steps_;
  Scalars units_;
  Tridiagonal lanczos_;
  double least_shift_ = 0;
};

}  // namespace

std::unique_ptr<ShiftedCg> make_shifted_cg(MixedOperator& a, bool lower) {
  LinearOperator<float>* single = lower ? a.in_single() : nullptr;
  if (single != nullptr) return std::make_unique<Followers<float>>(*single, a);
  return std::make_unique<Followers<double>>(a, a);
}

}  // namespace latko::detail
