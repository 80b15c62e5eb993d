// A stand-in for a Direct3D queue, so that timestamps.cpp runs anywhere and has known answers. Each
// function's comment names the calls that it stands for. Its work takes no real effort: it only
// keeps the timetable that a GPU would.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

class SimulatedGpu {
 public:
  /// A command list, with its part of a query heap.
  struct Commands {
    /// ID3D12GraphicsCommandList::EndQuery, or End of a D3D11_QUERY_TIMESTAMP. Returns its index.
    std::size_t timestamp() {
      stamps.push_back(milliseconds);
      return stamps.size() - 1;
    }
    void draw(double costs_milliseconds) { milliseconds += costs_milliseconds; }

    double milliseconds = 0;
    std::vector<double> stamps;
  };

  /// What ResolveQueryData leaves in a readback buffer, with the fence that guards it.
  struct Readback {
    std::uint64_t fence = 0;
    std::vector<std::uint64_t> ticks;
    /// D3D11_QUERY_DATA_TIMESTAMP_DISJOINT::Disjoint. Direct3D 12 has none.
    bool disjoint = false;
  };

  /// ID3D12CommandQueue::GetTimestampFrequency, or the disjoint query's Frequency.
  static std::uint64_t frequency() { return 19200000; }

  /// ID3D12CommandQueue::GetClockCalibration. This GPU has been on for three days.
  std::uint64_t ticks_now() const {
    const std::chrono::duration<double, std::milli> age = Clock::now() - began_;
    return frequency() * 3 * 86400 + ticks_in(age.count());
  }

  /// ExecuteCommandLists, then Signal. The work starts when what came before it is done.
  Readback execute(const Commands& commands) {
    const std::uint64_t start = std::max(ticks_now(), busy_until_);
    busy_until_ = start + ticks_in(commands.milliseconds);
    Readback readback;
    readback.fence = busy_until_;
    // In one frame the power supply changes, and the counter runs three times too fast.
    readback.disjoint = ++submits_ == kDisjointFrame;
    for (const double stamp : commands.stamps) {
      readback.ticks.push_back(start + ticks_in(stamp) * (readback.disjoint ? 3 : 1));
    }
    return readback;
  }

  /// ID3D12Fence::SetEventOnCompletion and a wait, as before a frame's resources are used again.
  void wait_for(std::uint64_t fence) const {
    while (ticks_now() < fence) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

 private:
  using Clock = std::chrono::steady_clock;
  enum { kDisjointFrame = 20 };

  static std::uint64_t ticks_in(double milliseconds) {
    return std::llround(milliseconds * static_cast<double>(frequency()) / 1000);
  }

  Clock::time_point began_ = Clock::now();
  std::uint64_t busy_until_ = 0;
  int submits_ = 0;
};
