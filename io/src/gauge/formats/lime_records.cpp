#include "lime_records.hpp"

#include "gauge_header.hpp"

namespace latko::detail {
namespace {

constexpr std::size_t kRecordHeaderBytes = 144;
constexpr int kMostRecords = 65536;
constexpr std::uint64_t kMostTextBytes = 16 * kLongestText;

std::uint64_t padded(std::uint64_t length) { return (length + 7) / 8 * 8; }

}  // namespace

LimeRecords::LimeRecords(InputFile& file) {
  std::uint64_t at = 0;
  for (int count = 0; at < file.size(); ++count) {
    require(count < kMostRecords, "it has more than {} LIME records", kMostRecords);
    const std::string head = file.part(at, kRecordHeaderBytes);
    // Readers stop once they have a field, so padding or anything else may follow that.
    const bool is_padding =
        head.find_first_not_of(std::string_view("\0 \r\n", 4)) == std::string::npos;
    if (links_offset > 0 && !is_lime(head) && (is_padding || content_of(kChecksumXml) != nullptr)) {
      if (!is_padding) unread = formatted("{} bytes after the last record", file.size() - at);
      break;
    }
    require(head.size() == kRecordHeaderBytes,
            "it is truncated: it ends within the header of a LIME record");
    require(is_lime(head), "it is damaged: no LIME record starts at byte {}", at);
    const auto length = load_bytes<std::uint64_t>(&head[8], true);
    const std::string type = head.substr(16, head.find('\0', 16) - 16);
    at += kRecordHeaderBytes;
    require(length <= file.size() - at,
            "it is truncated: its record '{}' needs {} bytes, but it has {}; copy the file again",
            excerpt(type), length, file.size() - at);
    if (!take(file, type, at, length)) break;
    at += padded(length);
  }
  require(links_offset > 0, "it is a LIME file without a record of links");
}

bool LimeRecords::take(InputFile& file, const std::string& type, std::uint64_t at,
                       std::uint64_t length) {
  if (type == "ildg-binary-data" || type == "scidac-binary-data") {
    if (links_offset > 0) {
      unread = "more than one field, of which latko takes the first";
      return false;
    }
    links_offset = at;
    links_bytes = length;
  } else if (length > kLongestText || text_bytes_ + length > kMostTextBytes) {
    require(type != kChecksumXml, "its record {} is longer than {} bytes", type, kLongestText);
    unread = formatted("the record '{}', of {} bytes", excerpt(type), length);
  } else {
    text_bytes_ += length;
    texts.push_back({type, file.part(at, length)});
  }
  return true;
}

const std::string* LimeRecords::content_of(const std::string& type) const {
  const auto record = std::find_if(texts.begin(), texts.end(),
                                   [&](const LimeRecord& other) { return other.type == type; });
  return record == texts.end() ? nullptr : &record->content;
}

std::optional<std::string> LimeRecords::find(const std::string& type,
                                             const std::string& tag) const {
  const std::string* xml = content_of(type);
  const std::size_t open = xml == nullptr ? std::string::npos : xml->find('<' + tag + '>');
  if (open == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(*xml).substr(open + tag.size() + 2);
  return std::string(trimmed(rest.substr(0, rest.find('<'))));
}

std::optional<std::string> LimeRecords::words(const std::string& type,
                                              const std::string& tag) const {
  if (!find(type, tag)) return std::nullopt;
  const std::string& xml = *content_of(type);
  const std::size_t open = xml.find('<' + tag + '>');
  std::string text = xml.substr(open, xml.find("</" + tag + '>', open) - open);
  bool is_in_tag = false;
  for (char& c : text) {
    const bool is_markup = is_in_tag || c == '<';
    is_in_tag = is_markup && c != '>';
    if (is_markup) c = ' ';
  }
  std::string list;
  std::string_view rest = text;
  for (std::string_view word; !(word = take_word(rest)).empty();)
    list.append(list.empty() ? "" : " ").append(word);
  return list;
}

std::optional<int> LimeRecords::number(const std::string& type, const std::string& tag) const {
  const auto text = find(type, tag);
  if (!text) return std::nullopt;
  int value = 0;
  require(parse_number(*text, value) == std::errc{},
          "its record {} gives {} as '{}', which is not a whole number", type, tag, excerpt(*text));
  return value;
}

std::string lime_header(const std::string& type, std::uint64_t length, std::uint32_t flags) {
  constexpr std::uint32_t kVersion = 1;
  std::string bytes;
  append_bytes(bytes, kLimeMark, true);
  append_bytes(bytes, kVersion << 16U | flags, true);
  append_bytes(bytes, length, true);
  bytes += type;
  bytes.resize(kRecordHeaderBytes);
  return bytes;
}

std::string lime_record(const LimeRecord& record, std::uint32_t flags) {
  std::string bytes = lime_header(record.type, record.content.size(), flags) + record.content;
  bytes.resize(padded(bytes.size()));
  return bytes;
}

}  // namespace latko::detail
