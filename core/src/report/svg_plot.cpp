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
  Axis(const std::vector<double>& values, bool from_zero, double start, double end)
      : start_(start), end_(end) {
    if (!values.empty()) {
      low_ = *std::min_element(values.begin(), values.end());
      high_ = *std::max_element(values.begin(), values.end());
    }
    is_log_ = low_ > 0 && high_ > 6 * low_;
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

std::string line_through(const std::vector<PlotPoint>& pixels, const char* color, bool dashed) {
  std::string points;
  for (const PlotPoint& pixel : pixels) points += fmt::format("{:.1f},{:.1f} ", pixel.x, pixel.y);
  return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='1.5'{}/>\n",
                     points, color, dashed ? " stroke-dasharray='5 4'" : "");
}

bool is_finite(const PlotPoint& point) { return std::isfinite(point.x) && std::isfinite(point.y); }

}  // namespace

std::string to_svg(const LinePlot& plot) {
  constexpr double kLeft = 76;
  constexpr double kRight = 540;
  constexpr double kBottom = 360;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const PlotSeries& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      if (!is_finite(point)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  for (const PlotTick& tick : plot.x_ticks) xs.push_back(tick.position);
  const Axis x(xs, false, kLeft, kRight);
  const Axis y(ys, true, kBottom, kTop);

  std::string body;
  for (const PlotTick& tick : plot.x_ticks.empty() ? x.round_ticks() : plot.x_ticks) {
    body += box_at(x.pixel(tick.position), kTop, 1, kBottom - kTop, "#e4e4e4");
    body += text_at(x.pixel(tick.position), kBottom + 14, "middle", tick.label, 16);
  }
  for (const PlotTick& tick : y.round_ticks()) {
    body += box_at(kLeft, y.pixel(tick.position), kRight - kLeft, 1, "#e4e4e4");
    body += text_at(kLeft - 6, y.pixel(tick.position), "end", tick.label);
  }
  body += line_through({{kLeft, kTop}, {kLeft, kBottom}, {kRight, kBottom}}, kGrey, false);
  body += text_at((kLeft + kRight) / 2, kBottom + 36, "middle", plot.x_label);
  body +=
      text_at(-(kTop + kBottom) / 2, 12, "middle", plot.y_label, 50, " transform='rotate(-90)'");

  double row = kTop + 6;
  std::size_t number = 0;
  for (const PlotSeries& series : plot.series) {
    std::vector<PlotPoint> pixels;
    for (const PlotPoint& point : series.points) {
      if (is_finite(point)) pixels.push_back({x.pixel(point.x), y.pixel(point.y)});
    }
    body += text_at(kRight + 42, row, "start", series.name, 48);
    if (series.is_guide) {
      body += line_through(pixels, kGrey, true);
      body += line_through({{kRight + 16, row}, {kRight + 36, row}}, kGrey, true);
    } else {
      body += line_through(pixels, kColors[number % kColors.size()], false);
      pixels.push_back({kRight + 26, row});
      for (const PlotPoint& pixel : pixels) body += marker_at(pixel.x, pixel.y, number);
      ++number;
    }
    row += kRowHeight;
  }
  return framed(plot.title, std::max(row, kBottom + 52), body);
}

std::string to_svg(const BarPlot& plot) {
  constexpr double kLeft = 250;
  constexpr double kRight = 760;
  double longest = 0;
  for (const PlotBar& bar : plot.bars)
    longest = std::max(longest, std::accumulate(bar.parts.begin(), bar.parts.end(), 0.0));

  std::string body;
  double row = kTop;
  for (std::size_t part = 0; part < plot.part_names.size(); ++part) {
    const double x = kLeft + 110 * static_cast<double>(part);
    body += box_at(x, row - 6, 12, 12, kColors[part % kColors.size()]);
    body += text_at(x + 16, row, "start", plot.part_names[part]);
  }
  if (!plot.part_names.empty()) row += kRowHeight + 4;
  for (const PlotBar& bar : plot.bars) {
    body += text_at(kLeft - 8, row, "end", bar.name, 36);
    double x = kLeft;
    for (std::size_t part = 0; part < bar.parts.size() && longest > 0; ++part) {
      const double width = (kRight - kLeft) * bar.parts[part] / longest;
      body += box_at(x, row - 8, width, 16, kColors[part % kColors.size()]);
      x += width;
    }
    body += text_at(x + 6, row, "start", bar.note);
    row += kRowHeight;
  }
  return framed(plot.title, row, body);
}

}  // namespace latko::detail
