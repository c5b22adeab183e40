// Plots as SVG text, which stands alone or within HTML.
#pragma once

#include <string>
#include <vector>

namespace latko::detail {

struct PlotPoint {
  double x;
  double y;
  double error = 0;  ///< of y, drawn as a bar
};

struct PlotSeries {
  std::string name;
  std::vector<PlotPoint> points;
  bool is_guide = false;  ///< a grey line without markers, each with dashes of its own
  /// The two ends of a fitted constant, which is drawn as a band. Then no line joins the points.
  std::vector<PlotPoint> fit = {};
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
  bool has_markers = true;
  bool is_linear = false;  ///< if so, both axes are, and y spans only its values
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
  bool parts_side_by_side = false;  ///< rather than end to end
};

struct PlotSpan {
  double start;
  double end;
  std::string name;
  std::vector<double> shares = {};  ///< of its height, by part; without any it is a named box
};

struct PlotLane {
  std::string name;  ///< one that has a name begins a group
  std::vector<PlotSpan> spans = {};
};

/// Lanes along one axis, which starts at zero.
struct LanePlot {
  std::string title;
  std::string x_label;
  std::vector<std::string> part_names;
  std::vector<PlotLane> lanes = {};
};

std::string to_svg(const LanePlot& plot);
std::string to_svg(const LinePlot& plot);
std::string to_svg(const BarPlot& plot);

}  // namespace latko::detail
