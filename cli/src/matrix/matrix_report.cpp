#include "matrix_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <latko/operators/block_algebra.hpp>

namespace latko::cli {

void add_inputs(Report& report, const Json& inputs, const std::vector<std::string>& warnings) {
  report.json["inputs"] = inputs;
  report.json["notes"] = report.notes = warnings;
}

template <class T>
Report describe_matrix(const char* name, const BlockMatrix<T>& matrix) {
  const double norm = frobenius_norm(matrix);
  detail::require(std::isfinite(norm), "the {} is too large for this precision; scale the input",
                  name);
  const std::int64_t blocks = matrix.blocks();
  Report report;
  report.json = {{"frobenius_norm", norm},
                 {"trace", nullptr},
                 {"blocks", blocks},
                 {"size", {matrix.layout().rows(), matrix.layout().columns()}}};
  report.text = fmt::format("{:16}{}, of which {} are stored\nFrobenius norm  {:.15g}\n", name,
                            detail::describe(matrix.layout()), blocks, norm);
  if (matrix.layout().rows() != matrix.layout().columns()) return report;
  const std::complex<double> sum = trace(matrix);
  report.json["trace"] = detail::kIsComplex<T> ? Json{sum.real(), sum.imag()} : Json(sum.real());
  report.text += fmt::format("trace           {:.15g}{}\n", sum.real(),
                             detail::kIsComplex<T> ? fmt::format(" {:+.15g} i", sum.imag()) : "");
  return report;
}

#define LATKO_INSTANTIATE(T) template Report describe_matrix(const char*, const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

void add_work(Report& report, const MultiplyReport& work, const BlockGrid& grid, double seconds) {
  constexpr std::size_t kMostShapesShown = 12;
  const auto copies = [](const CopyProfile& copy) {
    return Json{{"count", copy.count}, {"bytes", copy.bytes}};
  };
  report.json.update({{"flops", work.flops},
                      {"seconds", seconds},
                      {"ran_on", work.ran_on_gpu ? "gpu" : "host"},
                      {"ranks", {grid.rows(), grid.columns()}},
                      {"copies",
                       {{"host_to_device", copies(work.host_to_device)},
                        {"device_to_host", copies(work.device_to_host)}}},
                      {"shapes", Json::array()}});
  report.text += fmt::format(
      "\n{:.4g} flops in {:.3g} s, or {:.1f} GFLOP/s, on the {}{} of {} x {} ranks\n"
      "the multiplies made {} copies to the device ({} bytes) and {} to the host ({} bytes)\n\n    "
      "m     n     k       flops   share\n",
      work.flops, seconds, work.flops / seconds / 1e9, work.ran_on_gpu ? "GPU" : "host",
      grid.multiplies_on_host() ? " (LATKO_BLOCK_ON_HOST=1)" : "", grid.rows(), grid.columns(),
      work.host_to_device.count, work.host_to_device.bytes, work.device_to_host.count,
      work.device_to_host.bytes);
  std::vector<ShapeFlops> shapes = work.shapes;
  std::stable_sort(shapes.begin(), shapes.end(),
                   [](const ShapeFlops& a, const ShapeFlops& b) { return a.flops > b.flops; });
  for (const auto& [m, n, k, flops] : shapes) {
    if (report.json["shapes"].size() < kMostShapesShown)
      report.text +=
          fmt::format("{:5}{:6}{:6}{:12.4g}{:7.1f}%\n", m, n, k, flops, 100 * flops / work.flops);
    report.json["shapes"].push_back({{"m", m}, {"n", n}, {"k", k}, {"flops", flops}});
  }
  if (shapes.size() > kMostShapesShown)
    report.text += fmt::format("--json lists all {} shapes\n", shapes.size());
}

}  // namespace latko::cli
