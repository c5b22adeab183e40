// Flexible GCR with restarts. With the preconditioner K, step j of a cycle is
//
//     z_j = K r        q_j = M z_j − Σ_{i<j} β_ij q_i        r −= α_j q_j
//
// where β_ij = q_i† M z_j / |q_i|² makes the q orthogonal, and α_j = q_j† r / |q_j|² minimises |r|.
// So M Z = Q B, where B is β with ones on its diagonal, and x gains Z B⁻¹ α. That sum waits until x
// is needed, which spares orthogonalising the z as well.
//
// A step makes three passes besides K and M, however long the basis is, and waits for each once.

#include <cmath>

#include <latko/core/detail/lattice/basis_kernels.hpp>

#include "iteration.hpp"

namespace latko {
namespace detail {
namespace {

struct GcrResidual {
  static constexpr int kFlopsPerReal = 6;
  template <class V>
  LATKO_INLINE static void apply(RealSum<V> rr, InOut<V> r, ComplexFactor<V> alpha, In<V> q) {
    r = r - alpha * q;
    rr += real_dot(r, r);
  }
};

template <class T>
class Gcr : public KrylovMethod<T> {
 public:
  explicit Gcr(GcrOptions<T> options) : options_(std::move(options)) {
    require(options_.restart > 0 && options_.restart <= kMostTerms,
            "GCR can restart after 1 to {} iterations, not {}", kMostTerms, options_.restart);
  }

  const char* name() const override { return "GCR"; }

  void start(const ActiveSet<T>& set) override {
    const Geometry& geometry = set.residuals.geometry();
    const std::size_t length = options_.restart;
    stride_ = set.count;
    FieldShape shape = set.residuals.shape();
    shape.vectors *= options_.restart;
    z_ = q_ = {};  // so that a larger basis can take the place of the old one
    z_ = z_memory_.get(geometry, shape);
    q_ = q_memory_.get(geometry, shape);
    cycles_.resize(set.count,
                   {ComplexScalars(length), ComplexScalars(length * length), Scalars(length)});
    begin_cycle(set);
    // The sums grow in number with the basis, so make room for the most before iterating.
    coefficients_.reserve(shape.vectors);
    geometry.reduction().begin(2, shape.vectors, q_.sites().template slots<Lanes<RealOf<T>>>());
  }

  void step(ActiveSet<T>& set) override {
    if (length_ == options_.restart || is_interrupted_) restart(set);
    const Field<T> r = set.r();
    const Field<T> z = z_.subset(length_ * stride_, set.count);
    const Field<T> q = q_.subset(length_ * stride_, set.count);
    options_.preconditioner ? options_.preconditioner->apply(z, r, Dagger::no) : copy(z, r);
    set.m.apply(q, z, Dagger::no);
    orthogonalise(q, r);
    for (int v = 0; v < set.count; ++v) {
      if (!std::isfinite(qq_[v]))
        set.break_down(v, "the operator or its preconditioner gave a number that is not finite");
      // Without a new direction, the next step would only repeat this one.
      if (qq_[v] == 0) set.progress[v].stalled = true;
      alpha_[v] = set.progress[v].stalled ? 0 : alpha_[v] / qq_[v];
      cycles_[v].alpha[length_] = alpha_[v];
      cycles_[v].qq[length_] = qq_[v];
    }
    ++length_;
    run_vector_operation<GcrResidual>("gcr residual", set.rr, r, alpha_, q);
    if (length_ < options_.restart) return;
    const double slowest_fall = std::pow(options_.slowest_rate, 2 * length_);
    for (int v = 0; v < set.count; ++v) {
      if (set.rr[v] > slowest_fall * cycles_[v].first_rr) set.progress[v].stalled = true;
    }
  }

  /// x += Z B⁻¹ α, by back substitution, and then α = 0.
  void complete(const ActiveSet<T>& set, int first, int count) override {
    if (length_ == 0) return;
    coefficients_.clear();
    for (int v = first; v < first + count; ++v) {
      ComplexScalars& alpha = cycles_[v].alpha;
      for (int j = length_ - 1; j > 0; --j) {
        for (int i = 0; i < j; ++i) alpha[i] -= beta(v, i, j) * alpha[j];
      }
      coefficients_.insert(coefficients_.end(), alpha.begin(), alpha.begin() + length_);
      std::fill(alpha.begin(), alpha.end(), 0);
    }
    const Basis<T> basis{z_.subset(first, z_.vectors() - first), stride_, length_};
    with_chunk_size<T, T>("GCR", z_.shape().reals, [&](auto reals) {
      combine_set<RealOf<T>, T, decltype(reals)::value, false>(
          set.solutions.subset(first, count), coefficients_.data(), basis, set.r());
    });
  }

  /// The new residual is not orthogonal to the basis, so it needs a new cycle.
  void on_update(ActiveSet<T>& /*set*/, int /*first*/, int /*count*/) override {
    is_interrupted_ = true;
  }

  void move(int to, int from) override {
    std::swap(cycles_[to], cycles_[from]);
    for (int i = 0; i < length_; ++i) {
      for (const Field<T>* basis : {&z_, &q_})
        copy(basis->vector(i * stride_ + to), basis->vector(i * stride_ + from));
    }
  }

 private:
  /// The numbers of one vector's cycle.
  struct Cycle {
    ComplexScalars alpha;
    ComplexScalars beta;
    Scalars qq;           // |q_i|²
    double first_rr = 0;  // |r|² at its start
  };

  std::complex<double>& beta(int v, int i, int j) {
    return cycles_[v].beta[i * options_.restart + j];
  }

  void begin_cycle(const ActiveSet<T>& set) {
    length_ = 0;
    is_interrupted_ = false;
    for (int v = 0; v < set.count; ++v) cycles_[v].first_rr = set.rr[v];
  }

  void restart(const ActiveSet<T>& set) {
    complete(set, 0, set.count);
    begin_cycle(set);
  }

  /// Classical Gram-Schmidt, which takes all its products in one pass. What it leaves of the older
  /// q can slow a cycle, but M Z = Q B holds all the same. Sets alpha_ = q† r and qq_ = |q|².
  void orthogonalise(const Field<T>& q, const Field<T>& r) {
    const Basis<T> basis{q_, stride_, length_};
    with_chunk_size<T, T>("GCR", q.shape().reals, [&](auto reals) {
      if (length_ > 0) project_set<T, decltype(reals)::value>(coefficients_, basis, q);
    });
    for (int v = 0; v < q.vectors(); ++v) {
      for (int i = 0; i < length_; ++i) {
        beta(v, i, length_) = coefficients_[v * length_ + i] / cycles_[v].qq[i];
        coefficients_[v * length_ + i] = -beta(v, i, length_);
      }
    }
    with_chunk_size<T, T>("GCR", q.shape().reals, [&](auto reals) {
      combine_set<T, T, decltype(reals)::value, true>(q, coefficients_.data(), basis, r);
    });
    const double* totals = q.geometry().reduction().finish(q.vectors());
    read_sum(alpha_, totals, 0, q.vectors());
    read_sum(qq_, totals, 2, q.vectors());
  }

  GcrOptions<T> options_;
  Scratch<T> z_memory_;
  Scratch<T> q_memory_;
  Field<T> z_;
  Field<T> q_;
  int stride_ = 0;
  int length_ = 0;  // of the basis so far
  bool is_interrupted_ = false;
  std::vector<Cycle> cycles_;
  ComplexScalars coefficients_;
  ComplexScalars alpha_;
  Scalars qq_;
};

}  // namespace
}  // namespace detail

template <class X, class T>
UniqueSolver<X> make_gcr(LinearOperator<X>& m, GcrOptions<T> options, LinearOperator<T>* sloppy) {
  return detail::iterate<X, T>(std::make_unique<detail::Gcr<T>>(std::move(options)), m, sloppy);
}

#define LATKO_INSTANTIATE(X, T) \
  template UniqueSolver<X> make_gcr(LinearOperator<X>&, GcrOptions<T>, LinearOperator<T>*);
LATKO_FOR_PRECISION_PAIRS(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
