#include <latko/core/host_copy.hpp>

#include <latko/core/detail/site_loop.hpp>
#include <latko/core/detail/transfer.hpp>

namespace latko {
namespace {

using detail::Route;

/// Reorders on the device, so that only one contiguous copy crosses the bus.
template <class T>
void reorder(const Field<T>& field, double* plain, Route route) {
  const auto access = field.access();
  const auto layout = field.geometry().layout();
  const int members = field.members();
  const int site_stride = field.parity() == Parity::all ? 1 : 2;
  detail::for_each_site<double>(
      {"reorder", 0, field.local_reals() * (sizeof(T) + sizeof(double))}, field.sites(),
      LATKO_LAMBDA(const detail::Work& work) {
        const auto site = index_of(layout.coordinate(work.site), layout.extent) / site_stride;
        double* values = plain + (site * members + work.member) * access.reals;
        for (int i = 0; i < access.reals; ++i) {
          T& stored = access.element(work.site, work.member, i);
          if (route == Route::host_to_device) {
            stored = static_cast<T>(values[i]);
          } else {
            values[i] = stored;
          }
        }
      });
}

template <class T>
detail::Buffer plain_buffer(const Field<T>& field) {
  return {field.geometry().communicator(), "plain order",
          static_cast<std::size_t>(field.local_reals()) * sizeof(double)};
}

}  // namespace

template <class T>
void copy_from_host(const Field<T>& field, const std::vector<double>& values) {
  const auto count = static_cast<std::size_t>(field.local_reals());
  field.geometry().communicator().agree([&] {
    detail::require(values.size() == count, "the field has ", count,
                    " reals on this rank, but the host array has ", values.size());
  });
  const detail::Buffer plain = plain_buffer(field);
  detail::copy_bytes(Route::host_to_device, plain.data(), values.data(), plain.bytes());
  reorder(field, plain.data<double>(), Route::host_to_device);
  synchronize();
}

template <class T>
std::vector<double> copy_to_host(const Field<T>& field) {
  const detail::Buffer plain = plain_buffer(field);
  reorder(field, plain.data<double>(), Route::device_to_host);
  std::vector<double> values;
  field.geometry().communicator().agree([&] { values.resize(plain.bytes() / sizeof(double)); });
  detail::copy_bytes(Route::device_to_host, values.data(), plain.data(), plain.bytes());
  return values;
}

template void copy_from_host(const Field<float>&, const std::vector<double>&);
template void copy_from_host(const Field<double>&, const std::vector<double>&);
template std::vector<double> copy_to_host(const Field<float>&);
template std::vector<double> copy_to_host(const Field<double>&);

}  // namespace latko
