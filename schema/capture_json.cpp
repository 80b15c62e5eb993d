// A capture to and from JSON, following the schema. FlatBuffers' own text functions are not used:
// its writer leaves out empty lists, and its parser is slow, lax and cannot be given limits.
#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <charconv>
#include <cmath>
#include <cstring>
#include <span>

#include "schema/capture_tables.h"
#include "schema/protocol.h"

namespace framescope::capture {
namespace {

using Kind = FieldType::Kind;

constexpr std::size_t kMaxDepth = 32;
constexpr std::size_t kMaxQuotedBytes = 60;

class Writer {
 public:
  explicit Writer(const Frame& frame) : frame_(frame) {}

  std::string write(const Capture& header) {
    table(reinterpret_cast<const std::uint8_t*>(&header), table_type("Capture"));
    return std::move(json_);
  }

 private:
  /// Replaces the comma after the last item, if there was one.
  void close(char bracket) {
    if (json_.back() == ',') json_.pop_back();
    json_ += bracket;
  }

  void string(std::string_view content) {
    json_ += '"';
    for (const char byte : content) {
      if (static_cast<std::uint8_t>(byte) < 0x20) {
        json_ += {'\\', 'u', '0', '0', byte < 16 ? '0' : '1', "0123456789abcdef"[byte & 15]};
        continue;
      }
      if (byte == '"' || byte == '\\') json_ += '\\';
      json_ += byte;
    }
    json_ += '"';
  }

  void number(std::int64_t content, const FieldType& field) {
    if (field.kind == Kind::kEnum) return string(field.enum_names[content]);
    if (field.kind == Kind::kBool) {
      json_ += content != 0 ? "true" : "false";
      return;
    }
    char digits[24];
    json_.append(
        digits,
        field.kind == Kind::kSigned
            ? std::to_chars(digits, std::end(digits), content).ptr
            : std::to_chars(digits, std::end(digits), static_cast<std::uint64_t>(content)).ptr);
  }

  void key(const FieldType& field) { json_.append("\"").append(field.name).append("\":"); }

  static const std::uint8_t* follow(const std::uint8_t* address) {
    return address + flatbuffers::ReadScalar<flatbuffers::uoffset_t>(address);
  }

  void value(const std::uint8_t* address, const FieldType& field) {
    if (field.is_number()) {
      number(field.read(address), field);
    } else if (field.kind == Kind::kText) {
      string(text(reinterpret_cast<const flatbuffers::String*>(follow(address))));
    } else if (field.kind == Kind::kTable) {
      table(follow(address), *field.table);
    } else {
      json_ += '{';
      for (const FieldType& part : field.table->fields) {
        key(part);
        value(address + part.offset, part);
      }
      close('}');
    }
    json_ += ',';
  }

  void table(const std::uint8_t* address, const TableType& type) {
    json_ += '{';
    for (const FieldType& field : type.fields) {
      const std::uint8_t* found =
          reinterpret_cast<const flatbuffers::Table*>(address)->GetAddressOf(field.offset);
      if (field.table == &frame_type_) {
        key(field);
        table(reinterpret_cast<const std::uint8_t*>(&frame_), frame_type_);
        json_ += ',';
      } else if (found == nullptr) {
        continue;
      } else if (field.list) {
        key(field);
        json_ += '[';
        const auto& items =
            *reinterpret_cast<const flatbuffers::Vector<std::uint8_t>*>(follow(found));
        for (std::size_t index = 0; index < items.size(); ++index) {
          value(items.data() + index * field.bytes, field);
        }
        close(']');
        json_ += ',';
      } else {
        key(field);
        value(found, field);
      }
    }
    close('}');
  }

  const Frame& frame_;
  const TableType& frame_type_ = table_type("Frame");
  std::string json_;
};

/// Builds a FlatBuffer from the events of Boost.JSON's parser. After a value that does not fit the
/// schema it only looks out for the version, since a newer one would be the real cause.
class Reader {
 public:
  using Error = boost::json::error_code;
  using View = boost::json::string_view;

  static constexpr std::size_t max_array_size = wire::kMaxCaptureItems;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  // Tables that each leave out other fields would make the search for a layout quadratic.
  Reader() { builder.DedupVtables(false); }

  bool on_object_begin(Error&) { return open(false); }
  bool on_array_begin(Error&) { return open(true); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_end(std::size_t, Error&) { return close(); }
  bool on_key_part(View part, std::size_t, Error&) { return gather(part); }
  bool on_string_part(View part, std::size_t, Error&) { return gather(part); }
  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_number_part(View, Error&) { return true; }
  static bool on_comment_part(View, Error&) { return true; }
  static bool on_comment(View, Error&) { return true; }

  bool on_key(View end, std::size_t, Error&) {
    gather(end);
    at_version_ = depth_ == 1 && text_ == "version";
    if (building()) {
      Level& level = levels_.back();
      const std::vector<FieldType>& fields = level.type->table->fields;
      const auto found = std::find_if(fields.begin(), fields.end(),
                                      [&](const FieldType& field) { return field.name == text_; });
      level.next = found == fields.end() ? nullptr : &*found;
      const auto given = [&](const Value& value) { return value.field == level.next; };
      if (std::any_of(values_.begin() + level.first_value, values_.end(), given))
        fail("is given twice");
    }
    text_.clear();
    return true;
  }

  bool on_string(View end, std::size_t, Error&) {
    gather(end);
    const FieldType* field = expected(false);
    if (field != nullptr && field->kind == Kind::kText) {
      values_.push_back({field, builder.CreateString(text_).o});
    } else if (field != nullptr) {
      const auto& names = field->enum_names;
      const auto found = std::find(names.begin(), names.end(), text_);
      if (found == names.end())
        fail("cannot be \"" + valid_utf8(text_.substr(0, kMaxQuotedBytes)) + "\"");
      values_.push_back({field, static_cast<std::uint64_t>(found - names.begin())});
    }
    text_.clear();
    return true;
  }

  bool on_uint64(std::uint64_t number, View, Error&) { return whole(number, false); }
  bool on_int64(std::int64_t number, View, Error&) { return whole(number, number < 0); }
  bool on_double(double number, View digits, Error& error) {
    if (std::abs(number) < 0x1p53 && number == std::trunc(number)) {
      return on_int64(static_cast<std::int64_t>(number), digits, error);
    }
    return expected(false) == nullptr || fail("is not a whole number that it can hold");
  }
  bool on_bool(bool truth, Error&) {
    const FieldType* field = expected(false);
    if (field == nullptr) return true;
    if (field->kind != Kind::kBool) return fail("cannot be true or false");
    values_.push_back({field, truth ? 1U : 0U});
    return true;
  }
  bool on_null(Error&) { return expected(false) == nullptr || fail("cannot be null"); }

  flatbuffers::FlatBufferBuilder builder;
  /// The first value that did not fit. If there is none, `builder` is finished.
  std::string problem;

 private:
  /// An open table, struct or list.
  struct Level {
    const FieldType* type = nullptr;
    bool list = false;
    std::ptrdiff_t first_value = 0;
    /// What the next value is; null under an unknown key.
    const FieldType* next = nullptr;
  };
  /// A number, or the offset of what is already built.
  struct Value {
    const FieldType* field = nullptr;
    std::uint64_t bits = 0;
  };

  [[nodiscard]] bool building() const { return problem.empty() && depth_ == levels_.size(); }

  bool gather(View part) {
    text_.append(part.data(), part.size());
    return true;
  }

  bool fail(const std::string& cause) {
    if (!problem.empty()) return true;
    problem = "capture";
    for (std::size_t at = 0; at < levels_.size(); ++at) {
      const Level& level = levels_[at];
      const auto end = at + 1 < levels_.size() ? levels_[at + 1].first_value : std::ssize(values_);
      problem += level.list ? "[" + std::to_string(end - level.first_value) + "]"
                            : "." + std::string(level.next->name);
    }
    problem += " " + cause;
    return true;
  }

  /// The field of the value that starts here, or null if the value is to be passed over.
  const FieldType* expected(bool list) {
    if (++count_ > kMaxValues) {
      throw BadCapture("its JSON has over " + std::to_string(kMaxValues) + " values");
    }
    if (!building()) return nullptr;
    const FieldType* field = levels_.empty() ? &root_ : levels_.back().next;
    if (field == nullptr) return nullptr;
    const bool wants_list = field->list && !levels_.back().list;
    if (list == wants_list) return field;
    fail(list ? "cannot be a list" : "must be a list");
    return nullptr;
  }

  bool whole(std::uint64_t bits, bool negative) {
    if (at_version_ && depth_ == 1 && !negative && bits > kVersion) {
      throw BadCapture("it is of version " + std::to_string(bits) +
                       ", and this Framescope reads up to version " + std::to_string(kVersion) +
                       ": update Framescope to open it");
    }
    const FieldType* field = expected(false);
    if (field == nullptr) return true;
    const bool is_signed = field->kind == Kind::kSigned;
    if (!is_signed && field->kind != Kind::kUnsigned) return fail("cannot be a number");
    const std::uint64_t most = UINT64_MAX >> (64 - field->bytes * 8 + (is_signed ? 1 : 0));
    if (negative ? !is_signed || ~bits > most : bits > most) return fail("is out of range");
    values_.push_back({field, bits});
    return true;
  }

  bool open(bool list) {
    const FieldType* field = expected(list);
    ++depth_;
    if (field == nullptr) return true;
    if (!list && field->table == nullptr) return fail("cannot be an object");
    levels_.push_back({field, list, std::ssize(values_), list ? field : nullptr});
    return true;
  }

  bool close() {
    const bool built = building();
    --depth_;
    if (!built) return true;
    const Level level = levels_.back();
    levels_.pop_back();
    const std::span<const Value> values(values_.begin() + level.first_value, values_.end());
    const std::uint64_t made = level.list ? build_list(*level.type, values)
                               : level.type->kind == Kind::kStruct
                                   ? build_struct(*level.type, values)
                                   : build_table(values);
    values_.resize(level.first_value);
    values_.push_back({level.type, made});
    if (levels_.empty()) builder.Finish(flatbuffers::Offset<void>(made));
    return true;
  }

  static flatbuffers::Offset<void> offset(const Value& value) {
    return {static_cast<flatbuffers::uoffset_t>(value.bits)};
  }

  std::uint64_t build_list(const FieldType& type, std::span<const Value> items) {
    builder.StartVector(items.size(), type.bytes);
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      if (type.is_number()) {
        builder.PushBytes(reinterpret_cast<const std::uint8_t*>(&item->bits), type.bytes);
      } else {
        builder.PushElement(offset(*item));
      }
    }
    return builder.EndVector(items.size());
  }

  /// A struct lies within its table, so its bytes wait in `structs_`. Returns where.
  std::uint64_t build_struct(const FieldType& type, std::span<const Value> parts) {
    const std::size_t start = structs_.size();
    structs_.resize(start + type.bytes);
    for (const Value& part : parts) {
      std::memcpy(&structs_[start + part.field->offset], &part.bits, part.field->bytes);
    }
    return start;
  }

  std::uint64_t build_table(std::span<const Value> values) {
    const flatbuffers::uoffset_t begun = builder.StartTable();
    for (const Value& value : values) {
      const FieldType& field = *value.field;
      if (field.list || field.kind == Kind::kText || field.kind == Kind::kTable) {
        builder.AddOffset(field.offset, offset(value));
      } else {
        add_in_place(
            builder, field,
            field.is_number() ? static_cast<const void*>(&value.bits) : &structs_[value.bits]);
      }
    }
    return builder.EndTable(begun);
  }

  const FieldType root_{{}, 0, Kind::kTable, 0, false, 0, {}, &table_type("Capture")};
  std::vector<Level> levels_;
  std::vector<Value> values_;
  std::vector<std::uint8_t> structs_;
  std::string text_;
  /// Above the number of levels within a value that is passed over.
  std::size_t depth_ = 0;
  std::uint64_t count_ = 0;
  bool at_version_ = false;
};

void parse(boost::json::basic_parser<Reader>& parser, std::string_view json) {
  if (json.starts_with("\uFEFF")) json.remove_prefix(3);
  Reader::Error error;
  const std::size_t read = parser.write_some(false, json.data(), json.size(), error);
  if (error == boost::json::error::too_deep) {
    throw BadCapture("its JSON nests deeper than the limit of " + std::to_string(kMaxDepth));
  }
  if (error == boost::json::error::array_too_large) {
    throw BadCapture("its JSON has a list of over " + std::to_string(Reader::max_array_size) +
                     " items");
  }
  if (error || read != json.size()) {
    throw BadCapture("its JSON is not valid at byte " + std::to_string(read) + ": " +
                     (error ? error.message() : "more follows its end"));
  }
  if (!parser.handler().problem.empty())
    throw BadCapture("in its JSON, " + parser.handler().problem);
}

}  // namespace

std::string CheckedCapture::json() const { return Writer(*frame_).write(header()); }

CheckedCapture CheckedCapture::from_json(const std::string& json) {
  if (json.size() > kMaxJsonBytes) {
    throw BadCapture("its JSON is over the limit of " + std::to_string(kMaxJsonBytes >> 20) +
                     " MiB");
  }
  boost::json::parse_options options;
  options.max_depth = kMaxDepth;
  boost::json::basic_parser<Reader> parser(options);
  parse(parser, json);

  const flatbuffers::FlatBufferBuilder& builder = parser.handler().builder;
  std::uint8_t* const built = builder.GetBufferPointer();
  const std::string_view bytes(reinterpret_cast<const char*>(built), builder.GetSize());
  const Capture& root = *GetCapture(built);
  if (root.version() == 0) throw BadCapture("its JSON has no version");
  if (root.frame() == nullptr) throw BadCapture("its JSON has no frame");

  // The one buffer serves as both, with its root pointed at each in turn.
  const auto point_at = [&](const void* table) {
    flatbuffers::WriteScalar(built, static_cast<flatbuffers::uoffset_t>(
                                        static_cast<const std::uint8_t*>(table) - built));
  };
  point_at(root.frame());
  CheckedFrame frame(bytes);
  point_at(&root);
  return {bytes, std::move(frame)};
}

}  // namespace framescope::capture
