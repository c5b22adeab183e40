// The history of a chain, as a page of plots that stands alone.
#pragma once

#include <latko/core/detail/report/svg_plot.hpp>
#include <latko/hmc/run.hpp>

namespace latko::cli {

/// Series whose x is the trajectory, in rising order. A long one is thinned to its extremes.
detail::LinePlot history_plot(std::string title, std::string y_label,
                              std::vector<detail::PlotSeries> series);

/// The plaquette and, where there is one, ΔH.
std::vector<detail::LinePlot> history_plots(const RunResult& result);

/// HTML, headed by what the chain's files say of it.
std::string history_page(const GaugeMetadata& metadata, const std::vector<detail::LinePlot>& plots);

}  // namespace latko::cli
