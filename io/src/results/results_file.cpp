#include <latko/io/results_file.hpp>

#include <algorithm>

#include <latko/core/detail/report/text.hpp>

#include "file/hdf5_file.hpp"

namespace latko {
namespace {

using detail::Element;
using detail::Extents;
using detail::Hdf5File;
using detail::require;
using Texts = std::vector<std::string>;

constexpr std::int64_t kResultsVersion = 2;

/// With each run of digits replaced by its length and its digits, without leading zeros.
std::string sorting_key(const std::string& name) {
  constexpr const char* kDigits = "0123456789";
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of(kDigits, at), name.size());
    if (end == at) {
      key += name[at++];
      continue;
    }
    at = std::min(name.find_first_not_of('0', at), end);
    key += detail::formatted("0{:07}{}", end - at, name.substr(at, end - at));
    at = end;
  }
  return key;
}

Element element_of(bool is_complex) { return is_complex ? Element::complex : Element::real; }

/// Of all numbers and names. HDF5 keeps no checksum of plain datasets.
std::string checksum_of(const Results& results) {
  std::uint64_t sum = 0;
  const auto add = [&](std::string_view bytes) { sum = sum * 31 + detail::stable_hash(bytes); };
  for (const auto& [name, record] : results.measurements) {
    add(name);
    add(record.settings);
    for (const auto& [configuration, observables] : record.observables) {
      add(configuration);
      for (const auto& [key, observable] : observables) {
        add(key);
        add({reinterpret_cast<const char*>(observable.values.data()),
             observable.values.size() * sizeof(double)});
      }
    }
  }
  return detail::formatted("{:016x}", sum);
}

void write_measurement(const Hdf5File& file, const std::string& group,
                       const MeasurementRecord& record) {
  Texts names;
  for (const auto& entry : record.observables) names.push_back(entry.first);
  file.add_texts(group + "settings", {record.settings});
  file.add_texts(group + "configurations", names);
  if (names.empty()) return;
  for (const auto& [key, model] : record.observables.begin()->second) {
    std::vector<double> rows;
    for (const auto& [name, observables] : record.observables) {
      const auto found = observables.find(key);
      require(found != observables.end() && found->second.values.size() == model.values.size(),
              "'{}' of '{}' differs in shape from that of the other configurations", key, name);
      rows.insert(rows.end(), found->second.values.begin(), found->second.values.end());
    }
    Extents extents(1, names.size());
    extents.insert(extents.end(), model.shape.begin(), model.shape.end());
    file.add_array(group + key, element_of(model.is_complex), extents, rows.data());
  }
}

void write_configurations(const Hdf5File& file, const Results& results) {
  std::map<std::string, Texts> texts{{"name", {}}, {"stamp", {}}, {"metadata", {}}};
  std::map<std::string, std::vector<double>> numbers{{"plaquette", {}}, {"link_trace", {}}};
  for (const auto& [name, record] : results.configurations) {
    texts["name"].push_back(name);
    texts["stamp"].push_back(record.stamp);
    texts["metadata"].push_back(record.metadata);
    numbers["plaquette"].push_back(record.plaquette);
    numbers["link_trace"].push_back(record.link_trace);
  }
  for (const auto& [key, list] : texts) file.add_texts("configurations/" + key, list);
  for (const auto& [key, list] : numbers)
    file.add_list("configurations/" + key, Element::real, list.size(), list.data());
}

class ResultsReader {
 public:
  explicit ResultsReader(const std::filesystem::path& path)
      : file_(path, Hdf5File::Mode::read), bytes_(std::filesystem::file_size(path)) {}

  Results read() const {
    file_.check_version(detail::kResultsVersionName, kResultsVersion);
    std::map<std::string, std::string> texts = file_.texts();
    Results results{parse_coordinate("its size", texts["size"]),
                    static_cast<int>(file_.integer("colors").value_or(0)),
                    file_.read_texts("runs")};
    // Version 1 was for periodic SU(N) alone.
    const bool states_kind = file_.integer(detail::kResultsVersionName) != 1;
    results.group = states_kind ? texts["group"] : detail::formatted("su{}", results.colors);
    results.is_open = texts["boundary"] == "open";
    results.inputs = texts_of("inputs", results.runs.size());
    const Texts names = file_.read_texts("configurations/name");
    const Texts stamps = texts_of("configurations/stamp", names.size());
    const Texts metadata = texts_of("configurations/metadata", names.size());
    const auto plaquettes = rows_of("configurations/plaquette", names.size());
    const auto traces = rows_of("configurations/link_trace", names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      results.configurations[names[i]] = {plaquettes[i].values[0], traces[i].values[0], stamps[i],
                                          metadata[i]};
    }
    const Texts members = file_.members("/");
    const bool has_measurements = std::count(members.begin(), members.end(), "measurements") > 0;
    for (const std::string& name : has_measurements ? file_.members("measurements") : Texts{})
      results.measurements[name] = read_measurement("measurements/" + name + "/", results);
    require(texts["checksum"] == checksum_of(results),
            "its checksum is wrong, so it is damaged or was edited");
    // The attributes, and the members of the root group.
    require(file_.entries() == (states_kind ? 6U : 4U) + (has_measurements ? 4U : 3U),
            "something was added to it, which would be lost; keep that in another file");
    return results;
  }

 private:
  Texts texts_of(const std::string& dataset, std::size_t count) const {
    Texts texts = file_.read_texts(dataset);
    require(texts.size() == count, "its dataset '{}' has the wrong length", dataset);
    return texts;
  }

  std::vector<Observable> rows_of(const std::string& dataset, std::size_t count) const {
    const Extents extents = file_.extents(dataset);
    require(!extents.empty() && extents[0] == count, "its dataset '{}' has the wrong length",
            dataset);
    const bool is_complex = file_.is_complex(dataset);
    double reals = is_complex ? 2 : 1;
    for (std::size_t i = 1; i < extents.size(); ++i) reals *= static_cast<double>(extents[i]);
    require(reals > 0 && reals * static_cast<double>(count) <= static_cast<double>(bytes_),
            "its dataset '{}' is damaged", dataset);
    const auto length = static_cast<std::ptrdiff_t>(reals);
    std::vector<double> values(count * length);
    if (count > 0)
      file_.read(dataset, element_of(is_complex), Extents(extents.size(), 0), extents,
                 values.data());
    std::vector<Observable> rows;
    for (auto row = values.begin(); row != values.end(); row += length)
      rows.push_back({{row, row + length}, {extents.begin() + 1, extents.end()}, is_complex});
    return rows;
  }

  MeasurementRecord read_measurement(const std::string& group, const Results& results) const {
    MeasurementRecord record{texts_of(group + "settings", 1)[0]};
    const Texts names = file_.read_texts(group + "configurations");
    for (const std::string& name : names)
      require(results.configurations.count(name) > 0, "it has no record of '{}'", name);
    for (const std::string& key : file_.members(group)) {
      if (key == "settings" || key == "configurations") continue;
      std::vector<Observable> rows = rows_of(group + key, names.size());
      for (std::size_t i = 0; i < names.size(); ++i)
        record.observables[names[i]][key] = std::move(rows[i]);
    }
    return record;
  }

  Hdf5File file_;
  std::uintmax_t bytes_;
};

}  // namespace

bool NumericalOrder::operator()(const std::string& a, const std::string& b) const {
  const int order = sorting_key(a).compare(sorting_key(b));
  return order != 0 ? order < 0 : a < b;
}

void write_results(const std::filesystem::path& path, const Results& results,
                   const Communicator& communicator) {
  detail::StagedFile staged(path, communicator,
                            {detail::FileKind::results, detail::kind_of_lattice_file});
  detail::edit_hdf5(staged, 0, Hdf5File::Mode::create, [&](const Hdf5File& file) {
    file.set_integer(detail::kResultsVersionName, kResultsVersion);
    file.set_text("size", to_string(results.size));
    file.set_integer("colors", results.colors);
    file.set_text("group", results.group);
    file.set_text("boundary", results.is_open ? "open" : "periodic");
    file.set_text("checksum", checksum_of(results));
    file.add_texts("runs", results.runs);
    file.add_texts("inputs", results.inputs);
    write_configurations(file, results);
    for (const auto& [name, record] : results.measurements)
      write_measurement(file, "measurements/" + name + "/", record);
  });
  staged.commit();
}

Results read_results(const std::filesystem::path& path) try {
  const detail::FileKind kind = detail::kind_of_lattice_file(path);
  require(kind == detail::FileKind::results, "it holds {}", describe(kind));
  return ResultsReader(path).read();
} catch (const InputError& error) {
  throw InputError(
      detail::formatted("cannot read the results in '{}': {}", path.string(), error.what()));
}

}  // namespace latko
