// The routes that keep the cost maps which viewers measure. The server checks their shape only.
#include "analysis/packing.h"
#include "api/body.h"
#include "api/capture_routes.h"
#include "api/route.h"
#include "storage/cost_maps.h"

namespace framescope::api {
namespace {

/// The place of {map} in /api/v1/captures/{capture}/cost-maps/{map}.
constexpr std::size_t kCostMapId = 5;
constexpr std::int64_t kMaxTilesAcross = 64;
constexpr std::int64_t kMaxCostMapSide = 65536;
constexpr std::size_t kMaxGpuNameBytes = 256;
constexpr double kMaxCostNs = 1e12;
constexpr std::array<std::string_view, 4> kRoughnesses = {"timer-steps", "vertex-cost", "noise",
                                                          "skipped-repeats"};

/// dashboard/client/cost-types.ts explains the members.
struct CostMap {
  std::string gpu;
  std::string timer;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t tile = 0;
  std::vector<std::optional<double>> ns_per_pixel;
  std::optional<double> draw_ns;
  std::optional<double> vertex_ns;
  std::vector<std::string> rough;

  static void fields(auto& self, auto& io) {
    io(self.gpu, self.timer, self.width, self.height, self.tile, self.ns_per_pixel, self.draw_ns,
       self.vertex_ns, self.rough);
  }
};

std::int64_t required_integer(const Body& body, const std::string& name, std::int64_t low,
                              std::int64_t high) {
  if (const std::optional<std::int64_t> given = body.integer(name, low, high)) return *given;
  throw HttpError(400, name + " must be given");
}

CostMap read_cost_map(const Body& body) {
  CostMap map;
  map.gpu = body.required_text("gpu", kMaxGpuNameBytes);
  map.timer = body.required_text("timer");
  if (map.timer != "gpu" && map.timer != "clock") {
    throw HttpError(400, "timer must be gpu or clock, not " + quote(map.timer));
  }
  map.width = required_integer(body, "width", 1, kMaxCostMapSide);
  map.height = required_integer(body, "height", 1, kMaxCostMapSide);
  map.tile = required_integer(body, "tile", 1, kMaxCostMapSide);
  const std::int64_t columns = (map.width + map.tile - 1) / map.tile;
  const std::int64_t rows = (map.height + map.tile - 1) / map.tile;
  const std::string grid = std::to_string(columns) + " by " + std::to_string(rows) + " tiles";
  if (std::max(columns, rows) > kMaxTilesAcross) {
    throw HttpError(400, "the map has " + grid + ", and the most is " +
                             std::to_string(kMaxTilesAcross) + " each way");
  }
  map.ns_per_pixel = body.numbers("ns_per_pixel", 0, kMaxCostNs);
  if (std::ssize(map.ns_per_pixel) != columns * rows) {
    throw HttpError(400, "the map has " + grid + ", but ns_per_pixel has " +
                             std::to_string(map.ns_per_pixel.size()) + " values");
  }
  map.draw_ns = body.number("draw_ns", 0, kMaxCostNs);
  map.vertex_ns = body.number("vertex_ns", 0, kMaxCostNs);
  map.rough = body.texts("rough", kRoughnesses.size()).value_or(std::vector<std::string>());
  for (const std::string& cause : map.rough) {
    if (std::find(kRoughnesses.begin(), kRoughnesses.end(), cause) != kRoughnesses.end()) continue;
    throw HttpError(400,
                    "each of rough must be timer-steps, vertex-cost, noise or "
                    "skipped-repeats, not " +
                        quote(cause));
  }
  return map;
}

bool may_delete_cost_map(const Caller& caller, const storage::CostMapRow& row) {
  return caller.may(Role::kAdmin) || (caller.may(Role::kWrite) && caller.identity == row.author);
}

void write_cost_map(Json& json, const Caller& caller, const storage::CostMapRow& row) {
  const auto map = analysis::unpack<CostMap>(row.map);
  json.object([&] {
    json.field("id", std::to_string(row.key))
        .field("by", row.author_name)
        .field("at", ingest::iso_8601(row.unix_ns))
        .field("mine", may_delete_cost_map(caller, row))
        .field("step", row.step)
        .field("gpu", map.gpu)
        .field("timer", map.timer)
        .field("width", map.width)
        .field("height", map.height)
        .field("tile", map.tile)
        .field("ns_per_pixel", map.ns_per_pixel)
        .field("draw_ns", map.draw_ns)
        .field("vertex_ns", map.vertex_ns)
        .field("rough", map.rough);
  });
}

void get_cost_maps(Service& service, const Request& request, Json& json) {
  const std::int64_t capture = stored_capture(service, request).key;
  const std::optional<std::int64_t> step = request.integer("step", 0, UINT32_MAX);
  json.array(storage::cost_maps_of(*service.archive.reader(), capture, step),
             [&](const storage::CostMapRow& row) { write_cost_map(json, request.caller, row); });
}

void require_draw(const capture::CheckedFrame& frame, std::int64_t step) {
  const auto& steps = *frame->draws();
  if (step >= std::int64_t{steps.size()}) {
    throw HttpError(
        400, "the capture has " + std::to_string(steps.size()) + " steps, which count from 0");
  }
  if (steps.Get(static_cast<std::uint32_t>(step))->kind() != capture::DrawKind::Draw) {
    throw HttpError(400, "step " + std::to_string(step) + " is not a draw");
  }
}

void post_cost_map(Service& service, const Request& request, Json& json) {
  const storage::CaptureRow capture = stored_capture(service, request);
  const Body body(request.body, {"step", "gpu", "timer", "width", "height", "tile", "ns_per_pixel",
                                 "draw_ns", "vertex_ns", "rough"});
  storage::CostMapRow row;
  row.capture = capture.key;
  row.step = required_integer(body, "step", 0, UINT32_MAX);
  row.author = request.caller.identity;
  row.author_name = request.caller.name;
  row.unix_ns = storage::unix_now_ns();
  row.map = analysis::pack(read_cost_map(body));
  require_draw(service.captures.open(capture).frame(), row.step);

  using Added = storage::CostMapAdded;
  Added added = Added::kYes;
  service.archive.writer().commit(
      [&](storage::Database& database) { added = storage::add_cost_map(database, row); });
  const auto full = [](const std::string& holder, std::int64_t most) {
    return HttpError(409, holder + " has " + std::to_string(most) +
                              " cost maps, which is the most; delete one first");
  };
  if (added == Added::kCaptureGone) throw live::NotFound("the capture has just been deleted");
  if (added == Added::kStepFull) throw full("this draw", storage::kMaxCostMapsOfStep);
  if (added == Added::kCaptureFull) throw full("the capture", storage::kMaxCostMapsOfCapture);
  write_cost_map(json, request.caller, row);
}

void delete_cost_map(Service& service, const Request& request, Json& json) {
  const storage::CaptureRow capture = stored_capture(service, request);
  const std::string& id = request.path[kCostMapId];
  const std::optional<storage::CostMapRow> row =
      storage::find_cost_map(*service.archive.reader(), capture.key, parse_integer(id).value_or(0));
  if (!row) throw live::NotFound("the capture has no cost map " + quote(id));
  if (!may_delete_cost_map(request.caller, *row)) {
    throw HttpError(403, "only its author or an admin may delete a cost map");
  }
  service.archive.writer().commit([&](storage::Database& database) {
    if (!storage::remove_cost_map(database, row->key)) return;
    storage::audit(database, request.caller.name, "cost-map.delete", capture.id,
                   "by " + row->author_name);
  });
  json.object([] {});
}

constexpr Route kCostMapRoutes[] = {
    {Method::kGet, "/api/v1/captures/{capture}/cost-maps", Role::kRead, as_json<get_cost_maps>},
    {Method::kPost, "/api/v1/captures/{capture}/cost-maps", Role::kWrite,
     as_json<post_cost_map, 201>},
    {Method::kDelete, "/api/v1/captures/{capture}/cost-maps/{map}", Role::kWrite,
     as_json<delete_cost_map>},
};

}  // namespace

std::span<const Route> cost_map_routes() { return kCostMapRoutes; }

}  // namespace framescope::api
