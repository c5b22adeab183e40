#include <latko/operators/detail/gauge/ghost_padding.hpp>

#include <latko/core/vector_ops.hpp>

namespace latko::detail {

GhostPadding::GhostPadding(const Geometry& geometry, int depth)
    : inner_(geometry),
      depth_(depth),
      padding_(PaddedField::padding_for(geometry, depth)),
      padded_(has_padding() ? geometry.padded(padding_) : geometry) {}

Field<double> GhostPadding::pad(std::size_t slot, const Field<double>& field) {
  require_shape("a stencil", field, inner_,
                {field.shape().reals, field.vectors(), Parity::all, field.shape().slices});
  if (!has_padding()) return field;
  if (slots_.size() <= slot) slots_.resize(slot + 1);
  std::optional<PaddedField>& held = slots_[slot];
  const auto fits = [&](const FieldShape& shape) {
    return shape.reals == field.shape().reals && shape.vectors == field.vectors() &&
           shape.slices == field.shape().slices;
  };
  if (held && fits(held->field().shape())) {
    held->refresh(field);
  } else {
    held.emplace(field, depth_);
  }
  return held->field();
}

void GhostPadding::compute(const Field<double>& out,
                           const std::function<void(const Field<double>&)>& kernel) {
  if (!has_padding()) return kernel(out);
  const Field<double> result = result_.get(padded_, out.shape());
  kernel(result);
  slots_.at(0).value().remove_padding(out, result);
}

void GhostPadding::collect(const ForceTarget& target,
                           const std::function<void(const ForceTarget&)>& kernels) {
  if (!has_padding()) return kernels(target);
  const Field<double> derivative = derivative_.like(target.field);
  const Field<double> sum = padded_derivative_.get(padded_, derivative.shape());
  set_zero(sum);
  kernels(ForceTarget::add_to(sum));
  slots_.at(0).value().remove_padding(derivative, sum);
  deposit(target, derivative);
}

}  // namespace latko::detail
