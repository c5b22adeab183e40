// What an ensemble's measurements come to.
#pragma once

#include <optional>
#include <string>

#include <latko/ensemble/fits.hpp>

namespace latko {

struct Quantity {
  std::string name;
  Estimate estimate;
  std::optional<Plateau> fit = std::nullopt;  ///< that it came from
};

struct Curve {
  std::string name;
  std::vector<double> x = {};
  std::vector<double> y = {};
  std::vector<double> errors = {};
  std::optional<Plateau> fit = std::nullopt;
};

struct Figure {
  enum class Style { points, logarithmic, line };

  std::string title;
  std::string x_label;
  std::string y_label;
  Style style = Style::points;
  std::vector<Curve> curves = {};
};

/// Of one measurement.
struct Summary {
  std::string name;
  std::string settings;
  int configurations = 0;
  std::vector<Quantity> quantities = {};
  std::vector<Figure> figures = {};
  std::vector<std::string> notes = {};
};

/// As 0.6912(34).
std::string with_error(const Estimate& estimate);

/// A row of headings, and one for each quantity.
std::vector<std::vector<std::string>> table_of(const Summary& summary);

/// Sections of HTML, with the tables and the plots.
std::string summaries_html(const std::vector<Summary>& summaries);

}  // namespace latko
