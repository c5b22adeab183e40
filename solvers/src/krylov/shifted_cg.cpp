// CG runs on the least shift, the *seed* system. The residual of a system that is shifted by a
// further σ is ζ times the seed's. With ρ_n = ζ_{n+1} / ζ_n, its step length is α_n ρ_n and its β
// is β_n ρ_n², where
//
//     1 / ρ_n = 1 + σ α_n + (1 − ρ_{n−1}) α_n β_{n−1} / α_{n−1}

#include "shifted_cg.hpp"

#include "iteration.hpp"
#include "tridiagonal.hpp"

namespace latko::detail {
namespace {

// Only the seed gets reliable updates, so the other true residuals stop falling at about this.
template <class T>
constexpr double kLargestFall = std::is_same_v<T, float> ? 1e-7 : 0;

struct ShiftedDefect {
  static constexpr int kFlopsPerReal = 3;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> product, In<V> b, RealFactor<V> shift, In<V> x) {
    product = b - (product + shift * x);
  }
};

/// x += α p, and then p = ζ r + β p, for single vectors.
template <class T>
struct ShiftedStep {
  FieldAccess<T> x;
  FieldAccess<T> p;
  FieldAccess<T> r;
  T alpha;
  T beta;
  T zeta;
};

/// Makes many steps in one pass, so that those with the same r share its loads.
template <class T, int Reals>
struct MakeSteps {
  using V = Lanes<T>;
  using Chunk = Array<V, Reals>;

  Array<ShiftedStep<T>, kVectorsPerLaunch> steps;
  FastDivisor count;

  LATKO_INLINE void operator()(const Work& work) const {
    int chunk = work.member;
    const ShiftedStep<T>& step = steps[count.divide(chunk)];
    auto x = step.x.template load<Chunk>(work.site, chunk);
    const auto p = step.p.template load<Chunk>(work.site, chunk);
    auto next = step.zeta * step.r.template load<Chunk>(work.site, chunk);
    x += step.alpha * p;
    next += step.beta * p;
    step.x.store(work.site, chunk, x);
    step.p.store(work.site, chunk, next);
  }
};

/// `model` has the shape of each vector.
template <class T, int Reals>
void make_steps(const std::vector<ShiftedStep<T>>& steps, const Field<T>& model) {
  const int chunks = chunks_per_vector<Reals>("a shifted step", model.shape());
  const auto total = static_cast<int>(steps.size());
  for (int first = 0; first < total; first += kVectorsPerLaunch) {
    const int count = std::min(kVectorsPerLaunch, total - first);
    MakeSteps<T, Reals> kernel{{}, FastDivisor(count)};
    int passes = 0;
    for (int i = 0; i < count; ++i) {
      ShiftedStep<T>& step = kernel.steps[i] = steps[first + i];
      for (FieldAccess<T>* field : {&step.x, &step.p, &step.r}) *field = field->in_chunks(Reals);
      passes += i > 0 && step.r.data == kernel.steps[i - 1].r.data ? 4 : 5;
    }
    SiteRange range = model.sites();
    range.members = count * chunks;
    for_each_site<Lanes<T>>(
        {"shifted steps", 5 * count * model.local_reals(), passes * model.local_bytes()}, range,
        kernel);
  }
}

template <class T>
class MultiShiftCg : public ShiftedCg, public CgObserver<T> {
 public:
  MultiShiftCg(LinearOperator<double>& a, LinearOperator<T>* sloppy)
      : cg_(iterate(make_cg_method<T>(true, this), a, sloppy)) {}

  KrylovResult solve(std::vector<ShiftedSystem>& systems, const Field<double>& b,
                     KrylovControl control) override {
    prepare(systems);
    lanczos_.start(control.max_iterations);
    least_shift_ = systems[0].shift;
    if (least_shift_ != 0) control.shifts.assign(b.vectors(), least_shift_);
    KrylovResult result = cg_->solve(systems[0].x, b, control);
    systems[0].result.iterations = result.iterations;
    for (std::size_t i = 1; i < systems.size(); ++i) {
      for (const Seed& seed : seeds_)
        systems[i].result.iterations.push_back(seed.shifts[i - 1].iterations);
      if constexpr (!std::is_same_v<T, double>)
        run_vector_operation<Scale>("scale", systems[i].x, units_, solution_of(systems, i));
    }
    seeds_.clear();
    return result;
  }

  Spectrum spectrum() const override {
    const Spectrum shifted = lanczos_.extremes();
    return {shifted.low - least_shift_, shifted.high - least_shift_};
  }

  void start(const ActiveSet<T>& set) override {
    units_.resize(set.count);
    for (int v = 0; v < set.count; ++v) {
      units_[v] = set.progress[v].unit;
      seeds_[v].target =
          std::max(set.progress[v].target, kLargestFall<T> * kLargestFall<T> * set.rr[v]);
      for (const Shift& shift : seeds_[v].shifts) copy(shift.p, set.residuals.vector(v));
    }
  }

  /// The further shifts rely on residuals that are multiples of r.
  bool allows_projection() const override { return seeds_[0].shifts.empty(); }

  bool advance(const ActiveSet<T>& set, const Field<T>& p, const Scalars& alpha,
               const Scalars& beta) override {
    const bool has_shifts = !allows_projection();
    steps_.clear();
    for (int place = 0; place < set.count; ++place) {
      const int source = set.progress[place].source;
      Seed& seed = seeds_[source];
      const FieldAccess<T> r = set.residuals.vector(place).access();
      if (has_shifts)
        steps_.push_back({set.solutions.vector(place).access(), p.vector(place).access(), r,
                          static_cast<T>(alpha[place]), static_cast<T>(beta[place]), 1});
      for (Shift& shift : seed.shifts) {
        if (shift.has_converged) continue;
        const double rho =
            1 / (1 + alpha[place] * (shift.sigma + (1 - shift.rho) * seed.beta_over_alpha));
        shift.rho = rho;
        shift.zeta *= rho;
        steps_.push_back({shift.x.access(), shift.p.access(), r, static_cast<T>(alpha[place] * rho),
                          static_cast<T>(beta[place] * rho * rho), static_cast<T>(shift.zeta)});
        ++shift.iterations;
        shift.has_converged = shift.zeta * shift.zeta * set.rr[place] <= seed.target;
      }
      if (source == 0) lanczos_.add_step(alpha[place], beta[place]);
      seed.beta_over_alpha = beta[place] / alpha[place];
    }
    const Field<T> model = set.residuals.vector(0);
    (model.shape().reals % 8 == 0 ? make_steps<T, 8> : make_steps<T, 6>)(steps_, model);
    return has_shifts;
  }

 private:
  /// One further shift of one source.
  struct Shift {
    Field<T> x;
    Field<T> p;
    double sigma;
    double zeta = 1;
    double rho = 1;
    int iterations = 0;
    bool has_converged = false;
  };

  struct Seed {
    std::vector<Shift> shifts;
    double target = 0;
    double beta_over_alpha = 0;
  };

  Field<T> solution_of(const std::vector<ShiftedSystem>& systems, std::size_t i) {
    if constexpr (std::is_same_v<T, double>) {
      return systems[i].x;
    } else {
      return solutions_[i].like(systems[i].x);
    }
  }

  void prepare(const std::vector<ShiftedSystem>& systems) {
    seeds_.assign(systems[0].x.vectors(), {});
    steps_.reserve(seeds_.size() * systems.size());
    solutions_.resize(std::max(solutions_.size(), systems.size()));
    directions_.resize(solutions_.size());
    for (std::size_t i = 1; i < systems.size(); ++i) {
      const Field<T> x = solution_of(systems, i);
      const Field<T> p = directions_[i].like(x);
      set_zero(x);
      for (int v = 0; v < x.vectors(); ++v)
        seeds_[v].shifts.push_back({x.vector(v), p.vector(v), systems[i].shift - systems[0].shift});
    }
  }

  UniqueSolver<double> cg_;
  // Each shift has work fields of its own, so that its vectors are dense in memory.
  std::vector<Scratch<T>> solutions_;
  std::vector<Scratch<T>> directions_;
  std::vector<Seed> seeds_;  // for each source
  std::vector<ShiftedStep<T>> steps_;
  Scalars units_;
  Tridiagonal lanczos_;
  double least_shift_ = 0;
};

}  // namespace

void complete_defect(const Field<double>& product, const Field<double>& b, double shift,
                     const Field<double>& x) {
  run_vector_operation<ShiftedDefect>("shifted defect", product, b, shift, x);
}

std::unique_ptr<ShiftedCg> make_shifted_cg(MixedOperator& a, bool lower) {
  LinearOperator<float>* single = lower ? a.in_single() : nullptr;
  if (single != nullptr) return std::make_unique<MultiShiftCg<float>>(a, single);
  return std::make_unique<MultiShiftCg<double>>(a, &a);
}

}  // namespace latko::detail
