// From a configuration's numbers to observables, and from those to curves.

#include "kinds.hpp"

namespace latko {

std::vector<Scalars> Samples::reals(const std::vector<std::string>& names) const {
  std::vector<Scalars> rows;
  for (const Observables* sample : observables) {
    Scalars& row = rows.emplace_back();
    for (const std::string& name : names) {
      detail::require(sample->count(name) > 0, "the results lack '{}'", name);
      const Observable& found = sample->at(name);
      for (std::size_t i = 0; i < found.values.size(); i += found.is_complex ? 2 : 1)
        row.push_back(found.values[i]);
    }
  }
  return rows;
}

namespace detail {

Observable observable_of(const Scalars& values) { return {values, {values.size()}}; }

Observable observable_of(const ComplexScalars& values) {
  Observable result{{}, {values.size()}, true};
  for (const std::complex<double> z : values)
    result.values.insert(result.values.end(), {z.real(), z.imag()});
  return result;
}

std::optional<std::pair<int, int>> read_fit_range(const RunTable& table) {
  if (!table.has("fit")) return std::nullopt;
  const auto ranges = table.integer_lists("fit", 2);
  if (ranges.size() > 1 || ranges[0][0] < 1 || ranges[0][0] > ranges[0][1])
    table.refuse("fit",
                 "'fit' is the first and the last time of the fits, from 1 on, as in [6, 12]");
  return std::pair(ranges[0][0], ranges[0][1]);
}

Curve curve_of(const std::string& name, const std::vector<Derived>& values, int first, int last,
               const Scalars& x) {
  Curve curve{name};
  for (int i = first; i <= last && i < static_cast<int>(values.size()); ++i) {
    curve.x.push_back(x.empty() ? i : x[i]);
    curve.y.push_back(values[i].value);
    curve.errors.push_back(values[i].estimate().error);
  }
  return curve;
}

Plateau add_fit(Summary& summary, Figure& figure, const std::string& name,
                const std::string& suffix, const std::vector<Derived>& values, int first, int last,
                const std::optional<std::pair<int, int>>& range) {
  const Plateau fit = range ? fit_constant(values, std::max(range->first, first), range->second)
                            : find_plateau(values, first, last);
  summary.quantities.push_back({name + suffix, fit.constant, fit});
  figure.curves.emplace_back(curve_of(name, values, first, std::max(last, fit.last))).fit = fit;
  return fit;
}

void add_history(Summary& summary, const Samples& samples, const std::string& name,
                 const Scalars& series) {
  summary.quantities.push_back({name, estimate_mean(series)});
  summary.figures.push_back({"History of the " + name,
                             "configuration",
                             name,
                             Figure::Style::line,
                             {{name, samples.numbers, series}}});
}

Scalars column_of(const std::vector<Scalars>& samples, std::size_t index) {
  Scalars column;
  for (const Scalars& sample : samples) column.push_back(sample.at(index));
  return column;
}

}  // namespace detail
}  // namespace latko
