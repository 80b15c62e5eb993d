// A source comes from anyone who may read, so neither compiler is linked in: one that crashes,
// loops or swallows memory costs a refusal and nothing more. Neither of them runs the shader.
#include "cli/shader_translator.h"

#include <fstream>
#include <iterator>
#include <system_error>

#include "cli/host.h"
#include "cli/process.h"

namespace framescope::cli {
namespace {
namespace translator {

using namespace std::chrono_literals;

/// The limit on CPU time is what ends a busy compiler. This is for one that waits.
constexpr auto kPatience = 60s;
constexpr std::size_t kMostLogBytes = 64U << 10;
/// prlimit's status for a program that is not installed.
constexpr int kNotFound = 127;

struct Workplace {
  Workplace() = default;
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;
  ~Workplace() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  const std::filesystem::path path = make_temporary_folder("framescope-shader-");
};

/// It is killed, and has no exit, if it takes too long or prints too much.
Finished run_limited(const std::vector<std::string>& command) {
  Launch launch{.command = {"prlimit", "--cpu=5", "--as=536870912", "--fsize=8388608", "--core=0"},
                .inherit_files = false,
                .captured = true};
  launch.command.insert(launch.command.end(), command.begin(), command.end());
  Process process(launch);
  const Printed& printed = process.printed();
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::optional<Exit> exit;
  while (!exit && printed.output.size() + printed.errors.size() <= kMostLogBytes &&
         std::chrono::steady_clock::now() < deadline) {
    exit = process.wait(20ms);
  }
  process.kill();
  return {{printed.output.substr(0, kMostLogBytes), printed.errors.substr(0, kMostLogBytes)}, exit};
}

api::ShaderTranslation refused(const std::string& program, const Finished& run) {
  if (run.exit && run.exit->status == kNotFound) {
    return {.refusal =
                "Desktop OpenGL shaders are translated by glslang and SPIRV-Cross, and the "
                "server lacks " +
                program + ". Install the packages glslang-tools and spirv-cross there."};
  }
  // SPIRV-Cross says what it cannot express, and ends by throwing that.
  constexpr std::string_view kThrown = "threw an exception: ";
  if (const std::size_t at = run.errors.find(kThrown); at != std::string::npos) {
    const std::string rest = run.errors.substr(at + kThrown.size());
    return {.refusal =
                "SPIRV-Cross cannot put it in GLSL ES 3.00: " + rest.substr(0, rest.find('\n'))};
  }
  return {.refusal = program + " " + (run.exit ? "ended" : "was stopped") + " with no result" +
                     (run.exit ? " (" + run.exit->words + ")" : "") +
                     ". It gets 5 s of CPU time and 512 MB for a shader."};
}

/// glslang would read any file that an #include names. A continued line could hide the word.
bool may_include(std::string_view source) {
  constexpr std::string_view kWord = "include";
  const auto goes_on = [&](std::size_t at) {
    if (at >= source.size()) return false;
    const char next = source[at];
    return next == '_' || (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z');
  };
  for (auto at = source.find(kWord); at != std::string_view::npos;
       at = source.find(kWord, at + 1)) {
    if (!goes_on(at - 1) && !goes_on(at + kWord.size())) return true;
  }
  return source.find('\\') != std::string_view::npos;
}

std::string with_name_replaced(std::string log, const std::string& name) {
  for (std::size_t at = 0; (at = log.find(name, at)) != std::string::npos;) {
    log.replace(at, name.size(), "shader");
  }
  return log;
}

api::ShaderTranslation translate(api::ShaderStage stage, const std::string& source) {
  const Workplace workplace;
  const std::string input =
      (workplace.path / (stage == api::ShaderStage::kVertex ? "in.vert" : "in.frag")).string();
  const std::string spirv = (workplace.path / "out.spv").string();
  const std::string output = (workplace.path / "out.glsl").string();
  if (!(std::ofstream(input, std::ios::binary) << source << std::flush)) {
    return {.refusal = "The server cannot write the shader to its temporary folder."};
  }

  const Finished compiled = run_limited({"glslangValidator", "-G", "--auto-map-locations",
                                         "--auto-map-bindings", "--quiet", "-o", spirv, input});
  if (!compiled.succeeded() || !std::filesystem::exists(spirv)) {
    if (compiled.output.find("ERROR: ") == std::string::npos) {
      return refused("glslangValidator", compiled);
    }
    return {.errors = with_name_replaced(compiled.output, input)};
  }

  const Finished crossed =
      run_limited({"spirv-cross", spirv, "--es", "--version", "300", "--remove-unused-variables",
                   "--no-support-nonzero-baseinstance", "--output", output});
  std::ifstream file(output, std::ios::binary);
  if (!crossed.succeeded() || !file) return refused("spirv-cross", crossed);
  return {.source = std::string(std::istreambuf_iterator<char>(file), {})};
}

}  // namespace translator
}  // namespace

api::ShaderTranslation translate_shader(api::ShaderStage stage, const std::string& source) {
  if (translator::may_include(source)) {
    return {.refusal = "A shader with the word \"include\" or a backslash is not translated."};
  }
  try {
    return translator::translate(stage, source);
  } catch (const std::system_error& error) {
    return {.refusal = std::string("Translating desktop OpenGL shaders needs a server on Linux, "
                                   "with prlimit and a temporary folder: ") +
                       error.what()};
  }
}

}  // namespace framescope::cli
