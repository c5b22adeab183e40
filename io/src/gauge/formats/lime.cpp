// ILDG and SciDAC: what the LIME records of a gauge field mean.

#include "gauge_header.hpp"
#include "lime_records.hpp"

namespace latko::detail {
namespace {

constexpr const char* kIldgFormat = "ildg-format";
constexpr const char* kGridFormat = "grid-format";
constexpr const char* kFileXml = "scidac-private-file-xml";
constexpr const char* kRecordXml = "scidac-private-record-xml";
/// Lines of KEY = value. The number is the version of that format.
constexpr const char* kKeys = "latko-metadata-1";

// A writer's own records, which have their places before the links.
constexpr const char* kUserFileXml = "scidac-file-xml";
constexpr const char* kUserRecordXml = "scidac-record-xml";
constexpr const char* kLogicalName = "ildg-data-lfn";

/// What the ILDG and the SciDAC records say, where either does.
template <class T>
std::optional<T> in_agreement(const char* name, const std::optional<T>& ildg,
                              const std::optional<T>& scidac) {
  if (ildg && scidac)
    require(*ildg == *scidac, "its records give the {} as both {} and {}", name, *ildg, *scidac);
  return ildg ? ildg : scidac;
}

std::optional<Coordinate> stated_size(const LimeRecords& records) {
  std::optional<Coordinate> ildg;
  if (records.find(kIldgFormat, "lx")) {
    Coordinate& size = ildg.emplace();
    for (int mu = 0; mu < kDimensions; ++mu)
      size[mu] = records.number(kIldgFormat, formatted("l{}", kAxisNames[mu])).value_or(0);
  }
  const auto listed = [&](const char* type, const char* tag) {
    const auto words = records.words(type, tag);
    return words ? std::optional(parse_coordinate(formatted("its tag '{}'", tag), excerpt(*words)))
                 : std::nullopt;
  };
  return in_agreement("size", in_agreement("size", ildg, listed(kFileXml, "dims")),
                      listed(kGridFormat, "dimension"));
}

/// As "su3" from the field su3gauge, or empty.
std::string stated_group(const LimeRecords& records) {
  const std::string field = lower_case(records.find(kIldgFormat, "field").value_or(""));
  const bool is_gauge = field.size() == 8 && field[2] > '1' && field[2] <= '0' + kMostFileColors &&
                        field.substr(3) == "gauge";
  require(field.empty() || is_gauge, "its field is '{}', but latko reads those like su3gauge",
          excerpt(field));
  return field.substr(0, 3);
}

std::optional<int> stated_colors(const LimeRecords& records) {
  const std::string group = stated_group(records);
  const auto ildg = group.empty() ? std::nullopt : std::optional(group[2] - '0');
  // Some codes leave 0 for what they do not fill in.
  const auto scidac = records.number(kRecordXml, "colors");
  return in_agreement("colours", ildg, scidac == 0 ? std::nullopt : scidac);
}

std::optional<int> stated_bits(const LimeRecords& records) {
  const auto letter = records.find(kRecordXml, "precision");
  std::optional<int> scidac;
  if (letter == "F" || letter == "D") scidac = letter == "F" ? 32 : 64;
  return in_agreement("precision", records.number(kIldgFormat, "precision"), scidac);
}

/// The length of the links tells what the records leave open.
LinkEncoding find_encoding(const LimeRecords& records, const Coordinate& size,
                           const GaugeHints& hints) {
  const std::optional<int> colors = stated_colors(records) ? stated_colors(records)
                                    : hints.group          ? hints.group->colors()
                                                           : hints.colors;
  const std::optional<int> bits = stated_bits(records);
  const std::optional<int> rows = records.number(kIldgFormat, "rows");
  for (int n = 2; n <= kMostFileColors; ++n) {
    for (const int bytes : {8, 4}) {
      const LinkEncoding encoding{n, rows == n - 1 ? n - 1 : n, bytes, true};
      if (colors.value_or(n) == n && bits.value_or(8 * bytes) == 8 * bytes &&
          volume_of(size) * encoding.site_bytes() == records.links_bytes)
        return encoding;
    }
  }
  throw InputError(formatted("its {} bytes of data are not the links of {} gauge field of {}{}",
                             records.links_bytes, colors ? formatted("an SU({})", *colors) : "a",
                             size, bits ? formatted(" in {} bits", *bits) : ""));
}

GaugeMetadata metadata_of(const LimeRecords& records) {
  GaugeMetadata metadata;
  for (const char* tag : {"sequence_number", "ensemble_id", "ensemble_label", "creator",
                          "creator_hardware", "creation_date", "archive_date"})
    add_key_line(metadata.keys,
                 formatted("{}={}", tag, records.find(kGridFormat, tag).value_or("")));
  for (const LimeRecord& record : records.texts) {
    const std::string& type = record.type;
    if (type == kKeys) {
      std::istringstream lines(record.content);
      for (std::string line; std::getline(lines, line);) add_key_line(metadata.keys, line);
    } else if (type != kIldgFormat && type != kGridFormat && type != kFileXml &&
               type != kRecordXml && type != kChecksumXml) {
      metadata.records.push_back(record);
    }
  }
  return metadata;
}

/// Readers in C expect the zero at the end.
std::string text_record(const std::string& type, const std::string& text, std::uint32_t flags = 0) {
  return lime_record({type, text + '\0'}, flags);
}

template <class Content>
std::string tag(const char* name, const Content& content) {
  return formatted("<{0}>{1}</{0}>", name, content);
}

}  // namespace

GaugeHeader read_lime_header(InputFile& file, const GaugeHints& hints) {
  const LimeRecords records(file);
  const std::optional<Coordinate> stated = stated_size(records);
  if (!stated && !hints.size) throw InputError("it does not state its size; give --size X,Y,Z,T");
  GaugeHeader header;
  header.format = "ildg";
  header.group = stated_group(records);
  header.size = stated.value_or(hints.size.value_or(Coordinate{}));
  check_lattice_size(header.size);
  header.encoding = find_encoding(records, header.size, hints);
  header.offset = records.links_offset;
  header.metadata = metadata_of(records);
  header.unread = records.unread;
  // Grid's checkpoints leave a zero there.
  double plaquette = 0;
  if (parse_real(records.find(kGridFormat, "plaquette").value_or(""), plaquette) && plaquette != 0)
    header.plaquette = plaquette;
  header.plaquette_tolerance = 1e-5;
  if (records.content_of(kChecksumXml) == nullptr) return header;
  header.checksum_kind = ChecksumKind::scidac;
  for (const int i : {0, 1}) {
    std::uint32_t sum = 0;
    require(parse_hex(records.find(kChecksumXml, i == 0 ? "suma" : "sumb").value_or(""), sum) ==
                std::errc{},
            "its record {} lacks the two hexadecimal sums", kChecksumXml);
    header.checksum[i] = sum;
  }
  return header;
}

Framing lime_framing(const GaugeSummary& field) {
  const std::string xml = R"(<?xml version="1.0" encoding="UTF-8"?>)";
  const Coordinate& size = field.data.size;
  const LinkEncoding& encoding = field.data.encoding;
  const int n = encoding.colors;
  const char precision = encoding.bytes_per_real == 4 ? 'F' : 'D';
  const std::string file_xml = tag(
      "scidacFile", tag("version", "1.1") + tag("spacetime", kDimensions) +
                        tag("dims", formatted("{} {} {} {} ", size[0], size[1], size[2], size[3])) +
                        tag("volfmt", 0));
  const std::string record_xml =
      tag("scidacRecord",
          tag("version", "1.0") + tag("date", field.date + " UTC") + tag("globaldata", 0) +
              tag("datatype", formatted("QDP_{}{}_ColorMatrix", precision, n)) +
              tag("precision", precision) + tag("colors", n) +
              tag("typesize", encoding.site_bytes() / kDimensions) + tag("datacount", kDimensions));
  const std::string info = tag("info", formatted("<plaq>{:.15g}</plaq><linktr>{:.15g}</linktr>",
                                                 field.plaquette, field.link_trace));
  const std::string format =
      R"(<ildgFormat xmlns="http://www.lqcd.org/ildg" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
      R"(xsi:schemaLocation="http://www.lqcd.org/ildg/filefmt.xsd">)" +
      tag("version", "1.0") + tag("field", field.group.word() + "gauge") +
      tag("precision", 8 * encoding.bytes_per_real) + tag("lx", size[0]) + tag("ly", size[1]) +
      tag("lz", size[2]) + tag("lt", size[3]) + "</ildgFormat>";
  const std::string sums =
      tag("scidacChecksum", tag("version", "1.0") + tag("suma", as_hex(field.checksum[0])) +
                                tag("sumb", as_hex(field.checksum[1])));
  std::vector<LimeRecord> others = field.metadata.records;
  const auto kept_or = [&](const char* type, const std::string& text, std::uint32_t flags) {
    const auto kept = std::find_if(others.begin(), others.end(),
                                   [&](const LimeRecord& record) { return record.type == type; });
    if (kept == others.end()) return text_record(type, text, flags);
    std::string bytes = lime_record(*kept, flags);
    others.erase(kept);
    return bytes;
  };
  Framing framing{text_record(kFileXml, xml + file_xml, kBeginsMessage) +
                      kept_or(kUserFileXml, xml + tag("title", "latko gauge field"), kEndsMessage) +
                      text_record(kRecordXml, xml + record_xml, kBeginsMessage) +
                      kept_or(kUserRecordXml, xml + info, 0) +
                      text_record(kIldgFormat, xml + format) +
                      kept_or(kLogicalName, "lfn://" + field.name, 0) +
                      lime_header("ildg-binary-data", field.data.bytes()),
                  text_record(kChecksumXml, xml + sums, kEndsMessage)};
  // QIO's reader wants its own records in their order, and never gets this far.
  if (!field.metadata.keys.empty()) others.push_back({kKeys, key_lines(field.metadata.keys)});
  for (const LimeRecord& record : others)
    framing.after += lime_record(record, kBeginsMessage | kEndsMessage);
  return framing;
}

}  // namespace latko::detail
