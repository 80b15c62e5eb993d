// FlatBuffers' own verifier walks shared lists once for each use, without a bound. So this walk
// does the verifying, with the library's range checks, and charges each use as it would cost in
// JSON.
#include "schema/capture_tables.h"

#include <flatbuffers/reflection_generated.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

#include "schema/capture_bfbs_generated.h"
#include "schema/protocol.h"

namespace framescope::capture {
namespace {

using flatbuffers::uoffset_t;
using Kind = FieldType::Kind;

void describe(FieldType& field, const reflection::Schema& schema, const reflection::Type& type,
              const std::vector<TableType>& tables) {
  field.list = type.base_type() == reflection::Vector;
  const reflection::BaseType base = field.list ? type.element() : type.base_type();
  field.bytes = sizeof(uoffset_t);
  if (base == reflection::String) {
    field.kind = Kind::kText;
  } else if (base == reflection::Obj) {
    const reflection::Object& object = *schema.objects()->Get(type.index());
    field.kind = object.is_struct() ? Kind::kStruct : Kind::kTable;
    field.table = &tables[type.index()];
    if (object.is_struct()) field.bytes = object.bytesize();
  } else if (base == reflection::Bool) {
    field.kind = Kind::kBool;
    field.bytes = 1;
  } else if (base >= reflection::Byte && base <= reflection::ULong) {
    // They are listed in pairs, signed then unsigned, and each pair is twice as wide.
    const int place = base - reflection::Byte;
    field.kind = place % 2 == 0 ? Kind::kSigned : Kind::kUnsigned;
    field.bytes = std::size_t{1} << (place / 2);
    if (type.index() < 0) return;
    field.kind = Kind::kEnum;
    for (const reflection::EnumVal* value : *schema.enums()->Get(type.index())->values()) {
      field.enum_names.push_back(text(value->name()));
    }
  } else {
    throw std::logic_error("capture.fbs has a type that cannot be copied");
  }
}

std::vector<TableType> read_schema() {
  // The generated array has no alignment of its own.
  static const std::vector<std::uint8_t> bytes(
      CaptureBinarySchema::data(), CaptureBinarySchema::data() + CaptureBinarySchema::size());
  const reflection::Schema& schema = *reflection::GetSchema(bytes.data());
  std::vector<TableType> tables(schema.objects()->size());
  for (uoffset_t index = 0; index < tables.size(); ++index) {
    const reflection::Object& object = *schema.objects()->Get(index);
    const std::string_view name = text(object.name());
    tables[index].name = name.substr(name.rfind('.') + 1);
    tables[index].fields.resize(object.fields()->size());
    for (const reflection::Field* each : *object.fields()) {
      FieldType& field = tables[index].fields[each->id()];
      field.name = text(each->name());
      field.offset = each->offset();
      field.usual = each->default_integer();
      describe(field, schema, *each->type(), tables);
    }
  }
  return tables;
}

/// The length of the well-formed UTF-8 sequence that starts `rest`, or 0 (RFC 3629, section 4).
std::size_t sequence_length(std::string_view rest) {
  const auto lead = static_cast<std::uint8_t>(rest[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || length > rest.size()) return 0;
  std::uint32_t point = lead & (0xFFU >> length);
  for (const char next : rest.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    point = point << 6 | (next & 0x3F);
  }
  const bool overlong = point < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return overlong || point > 0x10FFFF || (point >= 0xD800 && point < 0xE000) ? 0 : length;
}

class Copier {
 public:
  Copier(std::string_view bytes, CopyLimits limits)
      : start_(reinterpret_cast<const std::uint8_t*>(bytes.data())),
        verifier_(start_, bytes.size(), 64, UINT32_MAX),
        left_(limits) {}

  std::string copy(const TableType& root, const std::vector<std::string_view>& left_out) {
    builder_.Finish(flatbuffers::Offset<void>(table(follow(start_), root, left_out)));
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  struct Text {
    uoffset_t offset = 0;
    std::size_t json_bytes = 0;
  };

  static void require(bool sound) {
    if (!sound) throw BadCapture("it is not a well-formed FlatBuffer");
  }

  void charge(std::size_t json_bytes) {
    if (left_.values == 0 || json_bytes > left_.json_bytes) {
      throw BadCapture("as JSON it would be over the limit of " +
                       std::to_string(kMaxJsonBytes >> 20) + " MiB or " +
                       std::to_string(kMaxValues) + " values");
    }
    --left_.values;
    left_.json_bytes -= json_bytes;
  }

  const std::uint8_t* follow(const std::uint8_t* address) {
    const uoffset_t distance = verifier_.VerifyOffset(static_cast<std::size_t>(address - start_));
    require(distance != 0);
    return address + distance;
  }

  uoffset_t string(const std::uint8_t* address) {
    const auto* source = reinterpret_cast<const flatbuffers::String*>(address);
    require(verifier_.VerifyString(source));
    Text made = remember(text(source));
    charge(made.json_bytes);
    return made.offset;
  }

  Text remember(std::string_view source) {
    if (source.size() > kMaxTextBytes) {
      throw BadCapture("it has a text of over " + std::to_string(kMaxTextBytes) + " bytes");
    }
    if (const auto found = texts_.find(source); found != texts_.end()) return found->second;
    if (std::string repaired = valid_utf8(source); repaired != source) {
      const Text made = remember(repaired_.emplace_back(std::move(repaired)));
      return texts_[source] = made;
    }
    Text made{builder_.CreateString(source.data(), source.size()).o, 3};
    for (const char byte : source) {
      made.json_bytes += static_cast<std::uint8_t>(byte) < 0x20 ? 6
                         : byte == '"' || byte == '\\'          ? 2
                                                                : 1;
    }
    return texts_[source] = made;
  }

  uoffset_t list(const std::uint8_t* address, const FieldType& field) {
    require(address == nullptr || verifier_.VerifyVectorOrString(address, field.bytes));
    const uoffset_t size = address == nullptr ? 0 : flatbuffers::ReadScalar<uoffset_t>(address);
    if (size > wire::kMaxCaptureItems) {
      throw BadCapture("it has over " + std::to_string(wire::kMaxCaptureItems) + " " +
                       std::string(field.name));
    }
    if (size == 0) {
      if (empty_list_ == 0) empty_list_ = builder_.CreateVector<std::uint32_t>({}).o;
      return empty_list_;
    }
    const std::uint8_t* items = address + sizeof size;
    if (field.is_number()) {
      for (uoffset_t index = 0; index < size; ++index) charge(digits(field));
      builder_.StartVector(size, field.bytes);
      builder_.PushBytes(items, size * field.bytes);
      return builder_.EndVector(size);
    }
    std::vector<flatbuffers::Offset<void>> made(size);
    for (uoffset_t index = 0; index < size; ++index) {
      const std::uint8_t* each = follow(items + index * sizeof size);
      made[index] = field.kind == Kind::kText ? string(each) : table(each, *field.table, {});
    }
    return builder_.CreateVector(made).o;
  }

  /// The most that a number takes in JSON, with its comma.
  static std::size_t digits(const FieldType& field) {
    return field.kind == Kind::kEnum ? 24 : std::max<std::size_t>(field.bytes * 3, 6);
  }

  /// Defaults are written too, so that a kind of table has few layouts for the builder to search.
  void number(const std::uint8_t* address, const FieldType& field, const TableType& type) {
    const std::int64_t value = field.read(address);
    if (field.kind == Kind::kEnum && value >= std::ssize(field.enum_names)) {
      throw BadCapture(std::string(type.name) + "." + std::string(field.name) + " is " +
                       std::to_string(value) + ", which this version of Framescope does not know");
    }
    add_in_place(builder_, field, &value);
  }

  uoffset_t table(const std::uint8_t* address, const TableType& type,
                  const std::vector<std::string_view>& left_out) {
    require(verifier_.VerifyTableStart(address));
    charge(3);
    const auto& source = *reinterpret_cast<const flatbuffers::Table*>(address);
    const auto find = [&](const FieldType& field) -> const std::uint8_t* {
      const std::uint8_t* found = source.GetAddressOf(field.offset);
      if (found == nullptr || std::count(left_out.begin(), left_out.end(), field.name) != 0) {
        return nullptr;
      }
      require(verifier_.Verify(static_cast<std::size_t>(found - start_),
                               field.list ? sizeof(uoffset_t) : field.bytes));
      return found;
    };

    // What a table points to must be built before it.
    const std::size_t first_child = children_.size();
    for (const FieldType& field : type.fields) {
      charge(field.name.size() + 3 + (field.list ? 3 : digits(field)));
      const std::uint8_t* found = find(field);
      uoffset_t child = 0;
      if (field.list) {
        child = list(found == nullptr ? nullptr : follow(found), field);
      } else if (found != nullptr && field.kind == Kind::kText) {
        child = string(follow(found));
      } else if (found != nullptr && field.kind == Kind::kTable) {
        child = table(follow(found), *field.table, {});
      }
      children_.push_back(child);
    }

    const uoffset_t begun = builder_.StartTable();
    std::size_t next_child = first_child;
    for (const FieldType& field : type.fields) {
      builder_.AddOffset(field.offset, flatbuffers::Offset<void>(children_[next_child++]));
      if (field.list) continue;
      if (field.is_number()) number(find(field), field, type);
      if (field.kind == Kind::kStruct && find(field) != nullptr) {
        for (const FieldType& part : field.table->fields) charge(part.name.size() + 3);
        add_in_place(builder_, field, find(field));
      }
    }
    children_.resize(first_child);
    verifier_.EndTable();
    return builder_.EndTable(begun);
  }

  const std::uint8_t* start_;
  flatbuffers::Verifier verifier_;
  CopyLimits left_;
  flatbuffers::FlatBufferBuilder builder_;
  std::unordered_map<std::string_view, Text> texts_;
  std::deque<std::string> repaired_;
  std::vector<uoffset_t> children_;
  uoffset_t empty_list_ = 0;
};

}  // namespace

std::int64_t FieldType::read(const std::uint8_t* address) const {
  if (address == nullptr) return usual;
  std::uint64_t value = 0;
  std::memcpy(&value, address, bytes);
  if (kind == Kind::kBool) return value != 0 ? 1 : 0;
  const std::size_t spare_bits = kind == Kind::kSigned ? 64 - bytes * 8 : 0;
  return static_cast<std::int64_t>(value << spare_bits) >> spare_bits;
}

const TableType& table_type(std::string_view name) {
  static const std::vector<TableType> tables = read_schema();
  return *std::find_if(tables.begin(), tables.end(),
                       [&](const TableType& table) { return table.name == name; });
}

std::string verified_copy(std::string_view bytes, const TableType& root, CopyLimits limits,
                          const std::vector<std::string_view>& left_out) {
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE) throw BadCapture("it is over 2 GiB");
  std::vector<char> aligned;
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % sizeof(std::uint64_t) != 0) {
    aligned.assign(bytes.begin(), bytes.end());
    bytes = {aligned.data(), aligned.size()};
  }
  return Copier(bytes, limits).copy(root, left_out);
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = sequence_length(text);
    valid += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

}  // namespace framescope::capture
