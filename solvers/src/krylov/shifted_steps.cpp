#include <latko/solvers/detail/krylov_ops.hpp>

#include <latko/core/detail/lattice/vector_kernel.hpp>

namespace latko::detail {
namespace {

template <class T, int Reals>
struct MakeSteps {
  using V = Lanes<T>;
  using Chunk = Array<V, Reals>;

  struct Step {
    FieldAccess<T> x;
    FieldAccess<T> p;
    FieldAccess<T> r;
    T a;
    T b;
    T z;
  };

  Array<Step, kVectorsPerLaunch> steps;
  FastDivisor count;

  LATKO_INLINE void operator()(const Work& work) const {
    int chunk = work.member;
    const Step& step = steps[count.divide(chunk)];
    auto x = step.x.template load<Chunk>(work.site, chunk);
    const auto p = step.p.template load<Chunk>(work.site, chunk);
    auto next = step.z * step.r.template load<Chunk>(work.site, chunk);
    x += step.a * p;
    next += step.b * p;
    step.x.store(work.site, chunk, x);
    step.p.store(work.site, chunk, next);
  }
};

template <class T, int Reals>
void make_steps_in_chunks(const std::vector<ShiftedStep<T>>& steps) {
  const Field<T>& model = steps[0].r;
  const int chunks = chunks_per_vector<Reals>("a shifted step", model.shape());
  const auto total = static_cast<int>(steps.size());
  for (int first = 0; first < total; first += kVectorsPerLaunch) {
    const int count = std::min(kVectorsPerLaunch, total - first);
    MakeSteps<T, Reals> kernel{{}, FastDivisor(count)};
    int passes = 0;
    for (int i = 0; i < count; ++i) {
      const ShiftedStep<T>& step = steps[first + i];
      kernel.steps[i] = {step.x.access().in_chunks(Reals), step.p.access().in_chunks(Reals),
                         step.r.access().in_chunks(Reals), static_cast<T>(step.a),
                         static_cast<T>(step.b),           static_cast<T>(step.z)};
      passes += i > 0 && kernel.steps[i].r.data == kernel.steps[i - 1].r.data ? 4 : 5;
    }
    SiteRange range = model.sites();
    range.members = count * chunks;
    for_each_site<Lanes<T>>(
        {"shifted steps", 5 * count * model.local_reals(), passes * model.local_bytes()}, range,
        kernel);
  }
}

}  // namespace

template <class T>
void make_steps(const std::vector<ShiftedStep<T>>& steps) {
  if (steps.empty()) return;
  (steps[0].r.shape().reals % 8 == 0 ? make_steps_in_chunks<T, 8>
                                     : make_steps_in_chunks<T, 6>)(steps);
}

template void make_steps(const std::vector<ShiftedStep<float>>&);
template void make_steps(const std::vector<ShiftedStep<double>>&);

}  // namespace latko::detail
