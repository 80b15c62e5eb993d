// capture.fbs as data, so that copying and JSON follow the schema and name none of its fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/checked_capture.h"

namespace framescope::capture {

/// Numbers, texts, lists and tables in one capture.
inline constexpr std::uint64_t kMaxValues = 1U << 25;
inline constexpr std::size_t kMaxTextBytes = 4096;

struct TableType;

struct FieldType {
  enum class Kind : std::uint8_t { kBool, kSigned, kUnsigned, kEnum, kText, kStruct, kTable };

  std::string_view name;
  /// In a table, its place in the vtable; in a struct, of its bytes.
  flatbuffers::voffset_t offset = 0;
  /// These two describe a list's items.
  Kind kind{};
  std::size_t bytes = 0;
  bool list = false;
  std::int64_t usual = 0;
  std::vector<std::string_view> enum_names;
  const TableType* table = nullptr;

  [[nodiscard]] bool is_number() const { return kind < Kind::kText; }
  /// Widens the number at `address`; null gives the default.
  [[nodiscard]] std::int64_t read(const std::uint8_t* address) const;
};

struct TableType {
  std::string_view name;
  /// In the schema's order.
  std::vector<FieldType> fields;
};

/// By its name in capture.fbs, such as "Frame".
const TableType& table_type(std::string_view name);

/// Adds a number or a struct, given as its little-endian bytes, to the table being built.
inline void add_in_place(flatbuffers::FlatBufferBuilder& builder, const FieldType& field,
                         const void* bytes) {
  builder.Align(field.is_number() ? field.bytes : sizeof(std::uint64_t));
  builder.PushBytes(static_cast<const std::uint8_t*>(bytes), field.bytes);
  builder.TrackField(field.offset, builder.GetSize());
}

struct CopyLimits {
  std::uint64_t json_bytes = 0;
  std::uint64_t values = 0;
};

/// Verifies a FlatBuffer from anyone and writes it again in one fixed form, with every list and
/// number present and every text UTF-8. The root's fields in `left_out` are taken as absent.
/// Throws BadCapture.
std::string verified_copy(std::string_view bytes, const TableType& root, CopyLimits limits,
                          const std::vector<std::string_view>& left_out = {});

/// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace framescope::capture
