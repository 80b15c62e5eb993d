// The route that translates a desktop GL shader, so that a browser can replay it.
#include "api/body.h"
#include "api/route.h"
#include "api/service.h"

namespace framescope::api {
namespace {

constexpr std::size_t kMaxShaderBytes = 512U << 10;

void post_shader_translation(Service& service, const Request& request, Json& json) {
  const Body body(request.body, {"stage", "source"});
  const std::string stage = body.required_text("stage");
  if (stage != "vertex" && stage != "fragment") {
    throw HttpError(400, "stage must be vertex or fragment");
  }
  const std::string source = body.required_text("source", kMaxShaderBytes);
  const ShaderTranslator translate = service.config.translate_shader;
  const ShaderTranslation made =
      translate != nullptr
          ? translate(stage == "vertex" ? ShaderStage::kVertex : ShaderStage::kFragment, source)
          : ShaderTranslation{.refusal = "This server translates no shaders."};
  json.object([&] {
    json.field("source", made.source).field("errors", made.errors).field("refusal", made.refusal);
  });
}

constexpr Route kShaderRoutes[] = {
    {Method::kPost, "/api/v1/shaders/translation", Role::kRead, as_json<post_shader_translation>,
     Effort::kCapture},
};

}  // namespace

std::span<const Route> shader_routes() { return kShaderRoutes; }

}  // namespace framescope::api
