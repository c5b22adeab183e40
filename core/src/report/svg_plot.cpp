#include <latko/core/detail/report/svg_plot.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <latko/core/detail/report/text.hpp>

namespace latko::detail {
namespace {

constexpr double kWidth = 900;
constexpr double kTop = 44;
constexpr double kRowHeight = 22;
constexpr double kLetterWidth = 7;
constexpr const char* kGrey = "#777";

// After Okabe and Ito: told apart with any kind of colour blindness.
constexpr std::array<const char*, 7> kColors{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                             "#999999", "#d55e00", "#56b4e9"};

std::string text_at(double x, double y, const char* anchor, const std::string& text,
                    std::size_t most = 100, const char* attributes = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'{}>{}</text>\n", x, y + 4, anchor,
                     attributes, escape_markup(shortened(text, most)));
}

std::string box_at(double x, double y, double width, double height, const char* color) {
  return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'/>\n", x,
                     y, width, height, color);
}

std::string framed(const std::string& title, double height, const std::string& body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' "
      "role='img' font-family='sans-serif' font-size='12' fill='#222'>\n<title>{2}</title>\n"
      "{3}{4}{5}</svg>\n",
      kWidth, height, escape_markup(title), box_at(0, 0, kWidth, height, "#fff"),
      text_at(10, 18, "start", title, 100, " font-size='14' font-weight='bold'"), body);
}

class Axis {
 public:
  /// Maps the range of `values` to the pixels from `start` to `end`.
  Axis(const std::vector<double>& values, bool from_zero, double start, double end,
       bool is_linear = false)
      : start_(start), end_(end) {
    if (!values.empty()) {
      low_ = *std::min_element(values.begin(), values.end());
      high_ = *std::max_element(values.begin(), values.end());
    }
    is_log_ = !is_linear && low_ > 0 && high_ > 6 * low_;
    low_ = is_log_ ? std::log10(low_) : (from_zero ? std::min(low_, 0.0) : low_);
    if (is_log_) high_ = std::log10(high_);
    const double margin = high_ > low_ ? 0.05 * (high_ - low_) : 1;
    if (is_log_ || low_ != 0) low_ -= margin;
    high_ += margin;
  }

  double pixel(double value) const {
    return start_ +
           (end_ - start_) * ((is_log_ ? std::log10(value) : value) - low_) / (high_ - low_);
  }

  /// For a vertical axis, whose end is above its start.
  double pixel_within(double value) const {
    return std::fmax(std::fmin(pixel(value), start_), end_);
  }

  std::vector<PlotTick> round_ticks() const {
    std::vector<PlotTick> ticks;
    const auto add = [&](double value) {
      const double place = is_log_ ? std::log10(value) : value;
      if (place >= low_ && place <= high_) ticks.push_back({value, fmt::format("{:.6g}", value)});
    };
    if (is_log_) {
      for (auto power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
        for (const double factor : {1, 2, 5}) {
          if (factor == 1 || high_ - low_ < 3) add(factor * std::pow(10.0, power));
        }
      }
      return ticks;
    }
    double step = std::pow(10.0, std::floor(std::log10((high_ - low_) / 4)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= (high_ - low_) / step > 8 ? factor : 1;
    for (int i = 0; i < 10; ++i) add((std::floor(low_ / step) + i) * step);
    return ticks;
  }

 private:
  double start_;
  double end_;
  double low_ = 0;
  double high_ = 1;
  bool is_log_ = false;
};

/// Once the colours are used up, the shape tells series apart.
std::string marker_at(double x, double y, std::size_t series) {
  constexpr std::array<const char*, 4> kShapes{"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0",
                                               "m-4 -4h8v8h-8z", "m0 -5l5 9h-10z",
                                               "m0 -6l5 6l-5 6l-5 -6z"};
  return fmt::format("<path d='M{:.1f} {:.1f}{}' fill='{}'/>\n", x, y,
                     kShapes[series / kColors.size() % kShapes.size()],
                     kColors[series % kColors.size()]);
}

std::string line_through(const std::vector<PlotPoint>& pixels, const char* color,
                         const char* dashes = "none") {
  std::string points;
  for (const PlotPoint& pixel : pixels) points += fmt::format("{:.1f},{:.1f} ", pixel.x, pixel.y);
  return fmt::format(
      "<polyline points='{}' fill='none' stroke='{}' stroke-width='1.5' stroke-dasharray='{}'/>\n",
      points, color, dashes);
}

/// With its sign in the legend, between the two ends of `sample`.
std::string series_through(const std::vector<PlotPoint>& pixels,
                           const std::vector<PlotPoint>& sample, std::size_t number,
                           bool has_markers, bool has_line) {
  const char* color = kColors[number % kColors.size()];
  std::string shapes = has_line ? line_through(pixels, color) : "";
  if (!has_markers) return shapes + line_through(sample, color);
  for (const PlotPoint& pixel : pixels) shapes += marker_at(pixel.x, pixel.y, number);
  return shapes + marker_at((sample[0].x + sample[1].x) / 2, sample[0].y, number);
}

bool is_finite(const PlotPoint& point) { return std::isfinite(point.x) && std::isfinite(point.y); }

/// A bar that would reach past zero on a logarithmic axis ends at the frame.
std::string errors_of(const PlotSeries& series, const Axis& x, const Axis& y, std::size_t number) {
  const char* color = kColors[number % kColors.size()];
  const auto ends_of = [&](const PlotPoint& point) {
    const double error = std::isfinite(point.error) ? point.error : 0;
    return std::pair(y.pixel_within(point.y + error), y.pixel_within(point.y - error));
  };
  std::string shapes;
  if (series.fit.size() == 2 && is_finite(series.fit[0])) {
    const auto [top, bottom] = ends_of(series.fit[0]);
    const double left = x.pixel(series.fit[0].x) - 8;
    const double width = x.pixel(series.fit[1].x) + 8 - left;
    shapes = "<g opacity='0.3'>" + box_at(left, top, width, bottom - top, color) + "</g>\n" +
             box_at(left, y.pixel(series.fit[0].y) - 0.5, width, 1, color);
  }
  for (const PlotPoint& point : series.points) {
    if (!is_finite(point) || !(point.error > 0)) continue;
    const auto [top, bottom] = ends_of(point);
    shapes += fmt::format("<path d='M{:.1f} {:.1f}h6m-3 0V{:.1f}m-3 0h6' stroke='{}'/>\n",
                          x.pixel(point.x) - 3, top, bottom, color);
  }
  return shapes;
}

std::pair<std::vector<double>, std::vector<double>> values_to_span(const LinePlot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const PlotSeries& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      if (!is_finite(point)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
      if (plot.is_linear && point.error > 0)
        ys.insert(ys.end(), {point.y - point.error, point.y + point.error});
    }
  }
  for (const PlotTick& tick : plot.x_ticks) xs.push_back(tick.position);
  return {xs, ys};
}

/// Broken after commas, so that a long name keeps its middle.
std::vector<std::string> lines_of(const std::string& name, std::size_t width) {
  std::vector<std::string> lines(1);
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find(", ", start), name.size()) + 2;
    if (!lines.back().empty() && lines.back().size() + end - start > width + 2)
      lines.emplace_back();
    lines.back() += name.substr(start, end - start);
    start = end;
  }
  return lines;
}

std::string legend_at(double x, double y, const std::vector<std::string>& names) {
  constexpr std::size_t kLongest = 30;
  std::string legend;
  for (std::size_t part = 0; part < names.size(); ++part) {
    legend += box_at(x, y - 6, 12, 12, kColors[part % kColors.size()]);
    legend += text_at(x + 16, y, "start", names[part], kLongest);
    x += 34 + kLetterWidth * static_cast<double>(std::min(names[part].size(), kLongest));
  }
  return legend;
}

std::string span_at(double left, double right, double top, double height, const PlotSpan& span,
                    bool is_odd) {
  const double width = right - left;
  std::string shapes = box_at(left, top, width, height,
                              !span.shares.empty() ? "#f3f3f3"
                              : is_odd             ? "#cfd8e0"
                                                   : "#e6ebef");
  double bottom = top + height;
  for (std::size_t part = 0; part < span.shares.size(); ++part) {
    const double filled = std::min(bottom - top, span.shares[part] * height);
    bottom -= filled;
    if (filled > 0) shapes += box_at(left, bottom, width, filled, kColors[part % kColors.size()]);
  }
  const auto letters = static_cast<std::size_t>(width / kLetterWidth);
  const bool is_full = bottom < top + height / 10;
  if (letters >= std::clamp<std::size_t>(span.name.size(), 3, 12) &&
      (span.shares.empty() || is_full))
    shapes += text_at((left + right) / 2, top + height / 2, "middle", span.name, letters,
                      is_full ? " font-size='11' fill='#fff'" : " font-size='11'");
  return fmt::format("<g shape-rendering='crispEdges'><title>{}</title>{}</g>\n",
                     escape_markup(span.name), shapes);
}

}  // namespace

std::string to_svg(const LanePlot& plot) {
  constexpr double kLeft = 76;
  double end = 0;
  for (const PlotLane& lane : plot.lanes) {
    if (!lane.spans.empty()) end = std::max(end, lane.spans.back().end);
  }
  const Axis x({0, end}, true, kLeft, kWidth);
  std::string body = legend_at(kLeft, kTop, plot.part_names);
  double top = kTop + 10;
  for (const PlotLane& lane : plot.lanes) {
    const double height = lane.spans.empty() || lane.spans[0].shares.empty() ? 16 : 28;
    if (!lane.name.empty()) top += 8;
    body += text_at(kLeft - 6, top + height / 2, "end", lane.name);
    for (std::size_t i = 0; i < lane.spans.size(); ++i) {
      const PlotSpan& span = lane.spans[i];
      body += span_at(x.pixel(span.start), x.pixel(span.end), top, height, span, i % 2 == 1);
    }
    top += height + 1;
  }
  for (const PlotTick& tick : x.round_ticks()) {
    body += box_at(x.pixel(tick.position), top + 2, 1, 5, kGrey);
    body += text_at(x.pixel(tick.position), top + 16, "middle", tick.label);
  }
  body += text_at((kLeft + kWidth) / 2, top + 34, "middle", plot.x_label);
  return framed(plot.title, top + 48, body);
}

std::string to_svg(const LinePlot& plot) {
  constexpr double kLeft = 76;
  constexpr double kRight = 540;
  constexpr double kBottom = 360;
  const auto [xs, ys] = values_to_span(plot);
  const Axis x(xs, false, kLeft, kRight, plot.is_linear);
  const Axis y(ys, !plot.is_linear, kBottom, kTop, plot.is_linear);

  std::string body;
  for (const PlotTick& tick : plot.x_ticks.empty() ? x.round_ticks() : plot.x_ticks) {
    body += box_at(x.pixel(tick.position), kTop, 1, kBottom - kTop, "#e4e4e4");
    body += text_at(x.pixel(tick.position), kBottom + 14, "middle", tick.label, 16);
  }
  for (const PlotTick& tick : y.round_ticks()) {
    body += box_at(kLeft, y.pixel(tick.position), kRight - kLeft, 1, "#e4e4e4");
    body += text_at(kLeft - 6, y.pixel(tick.position), "end", tick.label);
  }
  body += line_through({{kLeft, kTop}, {kLeft, kBottom}, {kRight, kBottom}}, kGrey);
  body += text_at((kLeft + kRight) / 2, kBottom + 36, "middle", plot.x_label);
  body +=
      text_at(-(kTop + kBottom) / 2, 12, "middle", plot.y_label, 50, " transform='rotate(-90)'");

  double row = kTop + 6;
  std::size_t number = 0;
  std::size_t guides = 0;
  for (const PlotSeries& series : plot.series) {
    std::vector<PlotPoint> pixels;
    for (const PlotPoint& point : series.points) {
      if (is_finite(point)) pixels.push_back({x.pixel(point.x), y.pixel(point.y)});
    }
    const std::vector<PlotPoint> sample{{kRight + 10, row}, {kRight + 38, row}};
    if (series.is_guide) {
      constexpr std::array kDashes{"5 4", "11 3", "2 3", "none"};
      const char* dashes = kDashes[guides++ % kDashes.size()];
      body += line_through(pixels, kGrey, dashes) + line_through(sample, kGrey, dashes);
    } else {
      body += errors_of(series, x, y, number);
      body += series_through(pixels, sample, number++, plot.has_markers, series.fit.empty());
    }
    constexpr std::size_t kLetters = 48;
    constexpr double kLineHeight = 14;
    for (const std::string& line : lines_of(series.name, kLetters)) {
      body += text_at(kRight + 44, row, "start", line, kLetters);
      row += kLineHeight;
    }
    row += kRowHeight - kLineHeight;
  }
  return framed(plot.title, std::max(row, kBottom + 52), body);
}

std::string to_svg(const BarPlot& plot) {
  constexpr double kLeft = 330;
  constexpr double kRight = 760;
  double longest = 0;
  for (const PlotBar& bar : plot.bars) {
    for (const double part : bar.parts) longest = std::max(longest, part);
    if (!plot.parts_side_by_side)
      longest = std::max(longest, std::accumulate(bar.parts.begin(), bar.parts.end(), 0.0));
  }

  std::string body = legend_at(plot.parts_side_by_side ? 10 : kLeft, kTop, plot.part_names);
  double row = kTop + (plot.part_names.empty() ? 0 : kRowHeight + 4);
  for (const PlotBar& bar : plot.bars) {
    body += text_at(kLeft - 8, row, "end", bar.name, 48);
    const double height =
        plot.parts_side_by_side ? 16.0 / static_cast<double>(bar.parts.size()) : 16;
    double end = kLeft;
    for (std::size_t part = 0; part < bar.parts.size() && longest > 0; ++part) {
      const double width = (kRight - kLeft) * bar.parts[part] / longest;
      const double x = plot.parts_side_by_side ? kLeft : end;
      const double y = row - 8 + (plot.parts_side_by_side ? height * static_cast<double>(part) : 0);
      body += box_at(x, y, width, height, kColors[part % kColors.size()]);
      end = std::max(end, x + width);
    }
    body += text_at(end + 6, row, "start", bar.note);
    row += kRowHeight;
  }
  return framed(plot.title, row, body);
}

}  // namespace latko::detail
