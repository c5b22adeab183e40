#include <latko/comms/detail/lattice/field_use.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

#include <latko/core/error.hpp>

namespace latko::detail {

struct FieldUse::State {
  Field<double> field;
  int reach;
  std::shared_ptr<Ghosts> ghosts;
  std::atomic<int> copies = 1;
};

namespace {

// The fields whose readers and writers this thread has copied since `prepare` began.
thread_local std::optional<std::vector<const FieldUse::State*>> found;

}  // namespace

FieldUse::FieldUse(const Field<double>& field, int reals, int reach,
                   std::shared_ptr<Ghosts> ghosts) {
  require(field.shape().reals == reals,
          "a site kernel takes {} reals from a site, but the field has {}; check the type and the "
          "number of colours",
          reals, field.shape().reals);
  if (reach > 0 && !ghosts) ghosts = std::make_shared<Ghosts>();
  state_ = new State{field, reach, std::move(ghosts)};
}

void FieldUse::retain() const {
  ++state_->copies;
  if (found && std::count(found->begin(), found->end(), state_) == 0) found->push_back(state_);
}

void FieldUse::release() const noexcept {
  if (--state_->copies == 0) delete state_;
}

GhostAccess FieldUse::plan() const {
  const Field<double>& field = state_->field;
  require(state_->reach >= 0, "the reach of a reader must not be negative");
  if (state_->reach == 0) return {field.access(), field.members(), {}, {}};
  return state_->ghosts->plan(field, state_->reach);
}

void FieldUse::prepare(KernelInfo& kernel, SiteRange& range, const Geometry& geometry,
                       Parity parity, const std::function<void()>& copy_kernel) {
  found.emplace();
  copy_kernel();
  const std::vector<const State*> uses = *std::exchange(found, std::nullopt);
  for (const State* use : uses) {
    const Field<double>& field = use->field;
    require(
        field.geometry() == geometry && (field.parity() == Parity::all || field.parity() == parity),
        "the kernel '{}' uses a field that is not on the sites that it runs over", kernel.label);
    kernel.bytes += field.local_bytes();
    if (use->reach <= 0) continue;
    for (const State* other : uses) {
      require(other->reach != kWrites || !other->field.overlaps(field),
              "the kernel '{}' writes a field whose neighbours it reads; give it another output",
              kernel.label);
    }
    use->ghosts->exchange(field);
    range.time_slices = geometry.layout().sub_extent[kTime];
    range.input_bytes += field.local_bytes() / (range.parities * range.cells);
  }
}

void check_faults(const char* label, double beyond_reach, double no_such_vector) {
  require(
      beyond_reach == 0,
      "the kernel '{}' reads further from its site than the reader's reach, or writes another site",
      label);
  require(no_such_vector == 0, "the kernel '{}' names a vector or an axis that does not exist",
          label);
}

}  // namespace latko::detail
