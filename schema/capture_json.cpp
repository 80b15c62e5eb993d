// A capture to and from JSON. FlatBuffers' parser reads it, once its size is known to be safe. Its
// writer is not used, because that leaves out empty lists and cannot join a header to a frame.
#include <flatbuffers/idl.h>

#include <array>
#include <charconv>
#include <cstdio>

#include "schema/capture_bfbs_generated.h"
#include "schema/capture_tables.h"
#include "schema/protocol.h"

namespace framescope::capture {
namespace {

using Kind = FieldType::Kind;

constexpr std::size_t kMaxDepth = 32;
constexpr std::size_t kMaxQuotedBytes = 200;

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

/// `rest` follows the root's "version" key.
void check_version(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(": \t\r\n"), rest.size()));
  std::uint64_t version = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), version);
  if (version <= kVersion) return;
  throw BadCapture("it is of version " + std::to_string(version) +
                   ", and this Framescope reads up to version " + std::to_string(kVersion) +
                   ": update Framescope to open it");
}

/// The parser takes many times a list's size in memory, and a newer version may not parse at all,
/// so both are looked at first. Comments and single quotes, which the parser would allow, are
/// refused: they could hide brackets from this count.
void survey(std::string_view json) {
  std::array<std::uint32_t, kMaxDepth + 1> commas{};
  std::size_t depth = 0;
  std::uint64_t values = 0;
  bool after_colon = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char byte = json[at];
    if (byte == '"') {
      const std::size_t start = at;
      for (++at; at < json.size() && json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
      if (depth == 1 && !after_colon && json.substr(start, at - start + 1) == "\"version\"") {
        check_version(json.substr(at + 1));
      }
    } else if (byte == '{' || byte == '[' || byte == '(') {
      if (++depth > kMaxDepth) {
        throw BadCapture("its JSON nests deeper than the limit of " + std::to_string(kMaxDepth));
      }
      commas[depth] = 0;
      after_colon = false;
    } else if (byte == '}' || byte == ']') {
      depth -= depth == 0 ? 0 : 1;
    } else if (byte == ':') {
      after_colon = true;
    } else if (byte == ',') {
      after_colon = false;
      if (++commas[depth] >= wire::kMaxCaptureItems) {
        throw BadCapture("its JSON has a list of over " + std::to_string(wire::kMaxCaptureItems) +
                         " items");
      }
      ++values;
    } else if (byte == '/' || byte == '\'' || byte == '\0') {
      throw BadCapture("its JSON is not valid at byte " + std::to_string(at));
    }
  }
  if (values > kMaxValues) {
    throw BadCapture("its JSON has over " + std::to_string(kMaxValues) + " values");
  }
}

/// The parser words an error as "LINE: COLUMN: error: CAUSE", and may quote any amount of the
/// input.
std::string reworded(std::string_view error) {
  unsigned line = 0;
  unsigned column = 0;
  int cause = 0;
  const std::string valid = valid_utf8(error.substr(0, kMaxQuotedBytes));
  std::sscanf(valid.c_str(), "%u: %u: error: %n", &line, &column, &cause);
  return valid.substr(cause) + ", at line " + std::to_string(line) + ", column " +
         std::to_string(column);
}

}  // namespace

std::string CheckedCapture::json() const { return Writer(*frame_).write(header()); }

CheckedCapture CheckedCapture::from_json(const std::string& json) {
  if (json.size() > kMaxJsonBytes) {
    throw BadCapture("its JSON is over the limit of " + std::to_string(kMaxJsonBytes >> 20) +
                     " MiB");
  }
  survey(json);

  flatbuffers::IDLOptions options;
  options.strict_json = true;
  options.skip_unexpected_fields_in_json = true;
  options.allow_non_utf8 = true;
  options.no_warnings = true;
  flatbuffers::Parser parser(options);
  const std::vector<std::uint8_t> schema(CaptureBinarySchema::data(),
                                         CaptureBinarySchema::data() + CaptureBinarySchema::size());
  if (!parser.Deserialize(schema.data(), schema.size())) throw std::logic_error(parser.error_);
  // Tables that each leave out other fields would make its search for a layout quadratic.
  parser.builder_.DedupVtables(false);
  if (!parser.ParseJson(json.c_str())) {
    throw BadCapture("its JSON does not describe a capture: " + reworded(parser.error_));
  }

  std::uint8_t* const built = parser.builder_.GetBufferPointer();
  const std::string_view bytes(reinterpret_cast<const char*>(built), parser.builder_.GetSize());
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
