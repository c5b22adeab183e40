// Plots as SVG text, which stands alone or within HTML.
#pragma once

#include <string>
#include <vector>

namespace latko::detail {

struct PlotPoint {
  double x;
  double y;
};

struct PlotSeries {
  std::string name;
  std::vector<PlotPoint> points;
  bool is_guide = false;  ///< a grey dashed line without markers
};

struct PlotTick {
  double position;
  std::string label;
};

/// An axis is logarithmic if its values are positive and span more than a factor of six.
struct LinePlot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<PlotSeries> series = {};
  std::vector<PlotTick> x_ticks = {};  ///< by default, round numbers
};

struct PlotBar {
  std::string name;
  std::vector<double> parts;
  std::string note;  ///< written after the bar
};

struct BarPlot {
  std::string title;
  std::vector<std::string> part_names;  ///< for the legend
  std::vector<PlotBar> bars = {};
};

std::string to_svg(const LinePlot& plot);
std::string to_svg(const BarPlot& plot);

}  // namespace latko::detail
