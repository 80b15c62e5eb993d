// Times two passes with Direct3D 11's own timestamp queries, and never waits for them.
// timestamps.cpp does the same on any system, and adds Direct3D 12's calibration.
//
//   framescope run -- framescope-example-d3d11.exe [FRAMES]
#include <d3d11.h>
#include <d3dcompiler.h>
#include <wrl/client.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <framescope.hpp>

namespace {

using Microsoft::WRL::ComPtr;

constexpr UINT kWidth = 640;
constexpr UINT kHeight = 360;
constexpr char kShaders[] = R"(
  float4 vertex(float2 corner : POSITION) : SV_Position { return float4(corner, 0, 1); }
  float4 pixel(float4 at : SV_Position) : SV_Target { return float4(at.xy * 0.002, 0.5, 1); })";

void require(HRESULT result, const char* what) {
  if (SUCCEEDED(result)) return;
  std::fprintf(stderr, "cannot %s: 0x%08lX\n", what, static_cast<unsigned long>(result));
  std::exit(1);
}

/// The queries of one frame.
class FrameTimer {
 public:
  void create(ID3D11Device* device) {
    const D3D11_QUERY_DESC disjoint = {D3D11_QUERY_TIMESTAMP_DISJOINT, 0};
    const D3D11_QUERY_DESC timestamp = {D3D11_QUERY_TIMESTAMP, 0};
    require(device->CreateQuery(&disjoint, &disjoint_), "make a query");
    for (Timed& pass : passes_) {
      require(device->CreateQuery(&timestamp, &pass.begin), "make a query");
      require(device->CreateQuery(&timestamp, &pass.end), "make a query");
    }
  }

  bool in_flight() const { return count_ > 0; }
  void begin_frame(ID3D11DeviceContext* gpu) { gpu->Begin(disjoint_.Get()); }
  void end_frame(ID3D11DeviceContext* gpu) { gpu->End(disjoint_.Get()); }
  void begin_pass(ID3D11DeviceContext* gpu, framescope_pass_id id) {
    passes_[count_].id = id;
    gpu->End(passes_[count_].begin.Get());
  }
  void end_pass(ID3D11DeviceContext* gpu) { gpu->End(passes_[count_++].end.Get()); }

  /// Hands the ticks over as they are, if the GPU has all of them.
  void report(ID3D11DeviceContext* gpu, framescope_context* context) {
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock = {};
    if (!in_flight() || !read(gpu, disjoint_, clock)) return;
    for (Timed& pass : passes_) {
      if (!read(gpu, pass.begin, pass.begin_ticks) || !read(gpu, pass.end, pass.end_ticks)) return;
    }
    if (!clock.Disjoint)
      framescope_gpu_clock(context, 1e9 / static_cast<double>(clock.Frequency), 64);
    for (const Timed& pass : passes_) {
      if (clock.Disjoint) {
        framescope_gpu_unknown(context, pass.id, FRAMESCOPE_READING_DISJOINT);
      } else {
        framescope_gpu_timestamps(context, pass.id, pass.begin_ticks, pass.end_ticks);
      }
    }
    count_ = 0;
  }

 private:
  struct Timed {
    framescope_pass_id id;
    ComPtr<ID3D11Query> begin;
    ComPtr<ID3D11Query> end;
    UINT64 begin_ticks;
    UINT64 end_ticks;
  };

  template <class Data>
  static bool read(ID3D11DeviceContext* gpu, const ComPtr<ID3D11Query>& query, Data& data) {
    return gpu->GetData(query.Get(), &data, sizeof data, D3D11_ASYNC_GETDATA_DONOTFLUSH) == S_OK;
  }

  ComPtr<ID3D11Query> disjoint_;
  std::array<Timed, 2> passes_ = {};
  std::size_t count_ = 0;
};

/// A window, and a pipeline that fills a target with one triangle. Nothing here is Framescope's.
struct Graphics {
  Graphics() {
    window = CreateWindowW(L"STATIC", L"Framescope example", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0,
                           kWidth, kHeight, nullptr, nullptr, nullptr, nullptr);
    DXGI_SWAP_CHAIN_DESC chain = {};
    chain.BufferDesc.Width = kWidth;
    chain.BufferDesc.Height = kHeight;
    chain.BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM;
    chain.SampleDesc.Count = 1;
    chain.BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT;
    chain.BufferCount = 1;
    chain.OutputWindow = window;
    chain.Windowed = TRUE;
    require(D3D11CreateDeviceAndSwapChain(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0,
                                          D3D11_SDK_VERSION, &chain, &swap_chain, &device, nullptr,
                                          &gpu),
            "make a device");
    create_targets();
    set_pipeline();
  }

  void create_targets() {
    ComPtr<ID3D11Texture2D> back_buffer;
    ComPtr<ID3D11Texture2D> texture;
    D3D11_TEXTURE2D_DESC like = {};
    require(swap_chain->GetBuffer(0, IID_PPV_ARGS(back_buffer.GetAddressOf())), "get the screen");
    back_buffer->GetDesc(&like);
    require(device->CreateTexture2D(&like, nullptr, &texture), "make a texture");
    require(device->CreateRenderTargetView(texture.Get(), nullptr, &scene), "make a target");
    require(device->CreateRenderTargetView(back_buffer.Get(), nullptr, &screen), "make a target");
  }

  static ComPtr<ID3DBlob> compiled(const char* entry, const char* profile) {
    ComPtr<ID3DBlob> code;
    require(D3DCompile(kShaders, sizeof kShaders - 1, nullptr, nullptr, nullptr, entry, profile, 0,
                       0, &code, nullptr),
            "compile a shader");
    return code;
  }

  void set_pipeline() {
    const ComPtr<ID3DBlob> vs = compiled("vertex", "vs_4_0");
    const ComPtr<ID3DBlob> ps = compiled("pixel", "ps_4_0");
    const float corners[] = {-1, -1, -1, 3, 3, -1};
    const D3D11_BUFFER_DESC size = {
        sizeof corners, D3D11_USAGE_IMMUTABLE, D3D11_BIND_VERTEX_BUFFER, 0, 0, 0};
    const D3D11_SUBRESOURCE_DATA data = {corners, 0, 0};
    const D3D11_INPUT_ELEMENT_DESC corner = {
        "POSITION", 0, DXGI_FORMAT_R32G32_FLOAT, 0, 0, D3D11_INPUT_PER_VERTEX_DATA, 0};
    ComPtr<ID3D11VertexShader> vertex;
    ComPtr<ID3D11PixelShader> pixel;
    ComPtr<ID3D11InputLayout> layout;
    ComPtr<ID3D11Buffer> buffer;
    require(
        device->CreateVertexShader(vs->GetBufferPointer(), vs->GetBufferSize(), nullptr, &vertex),
        "make a shader");
    require(device->CreatePixelShader(ps->GetBufferPointer(), ps->GetBufferSize(), nullptr, &pixel),
            "make a shader");
    require(
        device->CreateInputLayout(&corner, 1, vs->GetBufferPointer(), vs->GetBufferSize(), &layout),
        "make a layout");
    require(device->CreateBuffer(&size, &data, &buffer), "make a buffer");

    const UINT stride = 2 * sizeof(float);
    const UINT offset = 0;
    const D3D11_VIEWPORT viewport = {0, 0, kWidth, kHeight, 0, 1};
    gpu->IASetVertexBuffers(0, 1, buffer.GetAddressOf(), &stride, &offset);
    gpu->IASetInputLayout(layout.Get());
    gpu->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    gpu->VSSetShader(vertex.Get(), nullptr, 0);
    gpu->PSSetShader(pixel.Get(), nullptr, 0);
    gpu->RSSetViewports(1, &viewport);
  }

  /// False once the window has been closed.
  bool take_messages() const {
    for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);) DispatchMessageW(&message);
    return IsWindow(window) != 0;
  }

  HWND window;
  ComPtr<IDXGISwapChain> swap_chain;
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> gpu;
  ComPtr<ID3D11RenderTargetView> scene;
  ComPtr<ID3D11RenderTargetView> screen;
};

}  // namespace

int main(int argc, char** argv) {
  const long frames = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 600;
  const Graphics graphics;
  ID3D11DeviceContext* const gpu = graphics.gpu.Get();
  std::array<FrameTimer, 4> timers;
  for (FrameTimer& timer : timers) timer.create(graphics.device.Get());

  const framescope::Recording recording;
  const framescope::Context context(recording, "Immediate context");
  const framescope_stream_id window = recording.open_stream("Window", "d3d11");
  const auto target = [&](framescope_target_kind kind, const char* label) {
    framescope_target_info info = {};
    info.kind = kind;
    info.label = recording.name(label);
    info.format = recording.name("R8G8B8A8_UNORM");
    info.width = kWidth;
    info.height = kHeight;
    info.stream = kind == FRAMESCOPE_TARGET_SCREEN ? window : 0;
    return framescope_target_create(context, &info);
  };
  const struct {
    framescope_name_id label;
    framescope_target_id target;
    ID3D11RenderTargetView* view;
    int draws;
  } passes[] = {{recording.name("Scene"), target(FRAMESCOPE_TARGET_TEXTURE, "Scene colour"),
                 graphics.scene.Get(), 40},
                {recording.name("Overlay"), target(FRAMESCOPE_TARGET_SCREEN, "Back buffer"),
                 graphics.screen.Get(), 1}};

  for (long number = 0; number < frames && graphics.take_messages(); ++number) {
    for (FrameTimer& timer : timers) timer.report(gpu, context);
    // Where the GPU is so far behind that these are still in use, the frame goes untimed.
    FrameTimer& timer = timers[static_cast<std::size_t>(number) % timers.size()];
    const bool timed = !timer.in_flight();
    if (timed) timer.begin_frame(gpu);
    for (const auto& each : passes) {
      const framescope::Pass pass(context, each.label, {framescope::color(each.target)});
      gpu->OMSetRenderTargets(1, &each.view, nullptr);
      if (timed) timer.begin_pass(gpu, pass.id());
      for (int draw = 0; draw < each.draws; ++draw) {
        gpu->Draw(3, 0);
        context.draw(FRAMESCOPE_MODE_TRIANGLES, 3);
      }
      timed ? timer.end_pass(gpu)
            : framescope_gpu_unknown(context, pass.id(), FRAMESCOPE_READING_NO_QUERY);
    }
    if (timed) timer.end_frame(gpu);
    framescope_present_begin(context);
    require(graphics.swap_chain->Present(1, 0), "present");
    context.present(window);
  }

  // The last frames are still in flight.
  gpu->Flush();
  for (FrameTimer& timer : timers) {
    for (int tries = 0; timer.in_flight() && tries < 1000; ++tries) {
      Sleep(1);
      timer.report(gpu, context);
    }
  }
}
