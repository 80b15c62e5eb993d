// What the server asks of whatever turns desktop GLSL into GLSL ES 3.00 for replay.
#pragma once

#include <optional>
#include <string>

namespace framescope::api {

enum class ShaderStage { kVertex, kFragment };

/// Exactly one is set.
struct ShaderTranslation {
  std::optional<std::string> source = {};
  /// The compiler's log, in which each error reads "ERROR: shader:LINE: ...".
  std::optional<std::string> errors = {};
  /// Why a shader that may be valid cannot be translated here, as a sentence.
  std::optional<std::string> refusal = {};
};

/// Safe from any thread. It takes some seconds at most, whatever the source holds.
using ShaderTranslator = ShaderTranslation (*)(ShaderStage stage, const std::string& source);

}  // namespace framescope::api
