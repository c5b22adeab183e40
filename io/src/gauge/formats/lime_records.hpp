// A LIME file is a chain of records. One holds the links, and others XML that describes them. Much
// of that XML is not well-formed, so it is searched for tags and not parsed.
#pragma once

#include <optional>

#include <latko/io/gauge_metadata.hpp>

#include "file/input_file.hpp"

namespace latko::detail {

inline constexpr const char* kChecksumXml = "scidac-checksum";

/// The records of a file's first field, and those that stand by themselves.
class LimeRecords {
 public:
  explicit LimeRecords(InputFile& file);

  /// The first of this type, or null.
  const std::string* content_of(const std::string& type) const;
  /// The text within a tag of a record.
  std::optional<std::string> find(const std::string& type, const std::string& tag) const;
  /// The same, without any tags within it, as a list of words.
  std::optional<std::string> words(const std::string& type, const std::string& tag) const;
  std::optional<int> number(const std::string& type, const std::string& tag) const;

  std::vector<LimeRecord> texts;
  std::uint64_t links_offset = 0;
  std::uint64_t links_bytes = 0;
  std::string unread;  ///< as in GaugeFile

 private:
  /// Returns whether the next record may still belong to the first field.
  bool take(InputFile& file, const std::string& type, std::uint64_t at, std::uint64_t length);

  std::uint64_t text_bytes_ = 0;
};

inline constexpr std::uint32_t kBeginsMessage = 0x8000;
inline constexpr std::uint32_t kEndsMessage = 0x4000;

std::string lime_header(const std::string& type, std::uint64_t length, std::uint32_t flags = 0);
std::string lime_record(const LimeRecord& record, std::uint32_t flags = 0);

}  // namespace latko::detail
