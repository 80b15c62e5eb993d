// Puts a diagnosis into words: what holds the frames back, what would help, and what is not known.
#include <cmath>

#include "analysis/timeline/diagnosis.h"

namespace framescope::analysis {
namespace {

/// A cause with less of a range's frames than this does not characterise it.
constexpr double kMinorShare = 0.1;

std::string with_decimals(double number, int decimals) {
  const auto unit = static_cast<std::int64_t>(std::pow(10, decimals));
  const std::int64_t units = std::llround(std::max(number, 0.0) * static_cast<double>(unit));
  if (decimals == 0) return std::to_string(units);
  return std::to_string(units / unit) + "." + std::to_string(unit + units % unit).substr(1);
}

double share_of(std::int64_t frames, std::int64_t all) {
  return static_cast<double>(frames) / static_cast<double>(std::max<std::int64_t>(all, 1));
}

/// Such as "12% of the frames".
std::string some_frames(std::int64_t frames, std::int64_t all) {
  if (frames == all) return all == 1 ? "this frame" : "every frame";
  const double percent = 100 * share_of(frames, all);
  if (percent < 1 || percent > 99 || all < 20) {
    return std::to_string(frames) + " of " + std::to_string(all) + " frames";
  }
  return with_decimals(percent, 0) + "% of frames";
}

/// The name that led in most frames, if it did in a third of them.
struct Lead {
  std::string name;
  /// Its mean in those frames.
  Nanoseconds time{};
  FrameAccount::Place place{};
  Text phase;

  explicit operator bool() const { return time > Nanoseconds(0); }
};

class Speaker {
 public:
  Speaker(const CauseTally& tally, DiagnosisFinding& finding)
      : tally_(tally),
        example_(tally.example),
        finding_(finding),
        software_(example_.traits.software),
        length_(mean(tally.length)),
        cpu_(mean(tally.cpu)),
        gpu_(tally.gpu / std::max<std::int64_t>(tally.timed_frames, 1)),
        pass_(lead(tally.passes, gpu_, 10)),
        work_(lead(tally.works, cpu_, 4)) {}

  void speak(Cause cause) {
    show("The frame took " + spoken_time(example_.whole.length()),
         {nullptr, {}, example_.whole, std::nullopt, {}, {}});
    switch (cause) {
      case Cause::kGpu:
        return gpu_bound();
      case Cause::kCpu:
        return cpu_bound();
      case Cause::kBoth:
        return both();
      case Cause::kLateSubmit:
        return late_submit();
      case Cause::kSleeping:
        return sleeping();
      case Cause::kGpuContention:
        return gpu_contention();
      case Cause::kCoreContention:
        return core_contention();
      default:
        return vsync_bound();
    }
  }

 private:
  [[nodiscard]] Nanoseconds mean(Nanoseconds sum) const { return sum / tally_.frames; }

  /// Nothing unless it has one of that many `parts` of `whole`.
  [[nodiscard]] Lead lead(const CauseTally::Leaders& leaders, Nanoseconds whole, int parts) const {
    const auto best = std::max_element(leaders.begin(), leaders.end(), [](auto& a, auto& b) {
      return a.second.frames < b.second.frames;
    });
    if (best == leaders.end() || best->second.frames * 3 < tally_.frames) return {};
    const Nanoseconds time = best->second.time / best->second.frames;
    return time * parts < whole
               ? Lead()
               : Lead{best->first, std::min(time, whole), best->second.place, best->second.phase};
  }

  [[nodiscard]] std::string of_frame(Nanoseconds time) const {
    // An on-demand frame ends at its present, and the GPU may work on after it.
    if (time > length_) return spoken_time(time) + " a frame";
    return spoken_time(time) + " of a " + spoken_time(length_) + " frame";
  }
  [[nodiscard]] std::string gpu_name() const {
    return software_ ? "the software renderer" : "the GPU";
  }
  [[nodiscard]] bool timed() const { return tally_.timed_frames != 0; }

  static std::string place_of(FrameAccount::Place place, std::string_view name, const Text& phase) {
    const std::string quoted = spoken_name(name);
    if (place == FrameAccount::Place::kThread) return "on thread " + quoted;
    if (place == FrameAccount::Place::kCall) return "in the driver's " + quoted + " call";
    const std::string in_phase = phase && *phase != name ? " of phase " + spoken_name(*phase) : "";
    if (place == FrameAccount::Place::kPass) return "in the calls of pass " + quoted;
    return (phase && *phase == name ? "in phase " : "in span ") + quoted + in_phase;
  }

  [[nodiscard]] std::string pass_clause() const {
    if (!pass_) return "";
    return ", " + spoken_time(pass_.time) + " of it in pass " + spoken_name(pass_.name);
  }
  [[nodiscard]] std::string work_clause() const {
    if (!work_) return "";
    return ", " + spoken_time(work_.time) + " of it " +
           place_of(work_.place, work_.name, work_.phase);
  }

  [[nodiscard]] std::string less_gpu_work() const {
    const std::string where = pass_ ? "pass " + spoken_name(pass_.name) : "the longest passes";
    return "Make " + where + " cheaper: fewer pixels, simpler shaders or less geometry." +
           (software_ ? " A real GPU, or more cores, would help most." : "");
  }
  [[nodiscard]] std::string less_cpu_work() const {
    if (!work_) {
      return example_.traits.page
                 ? "Do less in the frame's script. Spans would show where its time goes."
                 : "Do less on the presenting thread. Spans or stack sampling would show where its "
                   "time goes.";
    }
    const std::string name = spoken_name(work_.name);
    switch (work_.place) {
      case FrameAccount::Place::kPass:
        return "Make fewer draw calls and state changes in pass " + name +
               (software_ ? ", or draw fewer vertices: a software renderer shades them in the call."
                          : ", by batching or instancing.");
      case FrameAccount::Place::kThread:
        return "The presenting thread sleeps while thread " + name +
               " runs. If it waits for that thread, shorten or split its work.";
      case FrameAccount::Place::kCall:
        return work_.name == "Present"
                   ? "The CPU copies each frame to the window. Use a smaller window, or a real GPU."
                   : "Call " + name + " less often, or with less to do.";
      default:
        return "Shorten " + name + ", or move it to another thread.";
    }
  }

  void show(const std::string& text, const Culprit& place) {
    finding_.evidence.push_back({text + ".", example_.number, place});
  }
  void show_pass() {
    if (example_.pass.time == Nanoseconds(0)) return;
    show("Pass " + spoken_name(view(example_.pass.name)) + " ran for " +
             spoken_time(example_.pass.time),
         example_.pass);
  }
  void show_work() {
    if (example_.work.time * 4 < example_.cpu || example_.work.time == Nanoseconds(0)) {
      return show("The CPU worked for " + spoken_time(example_.cpu),
                  {nullptr, {}, example_.whole, example_.thread, {}, {}});
    }
    show("The CPU spent " + spoken_time(example_.work.time) + " " +
             place_of(example_.place, view(example_.work.name), example_.phase.name),
         example_.work);
  }
  void show_wait() {
    if (example_.wait.time * 10 < example_.whole.length()) return;
    show("The thread was blocked in " + spoken_name(view(example_.wait.name)) + " for " +
             spoken_time(example_.wait.time),
         example_.wait);
  }

  /// Says so if the other side would then miss the display too.
  [[nodiscard]] std::string then_also(const char* side, Nanoseconds time) const {
    if (!example_.refresh || time <= *example_.refresh) return "";
    return std::string(" To reach the display's ") + spoken_time(*example_.refresh) + ", the " +
           side + "'s " + spoken_time(time) + " must shrink too.";
  }

  void gpu_bound() {
    finding_.text =
        timed() ? "GPU-bound: " + gpu_name() + " works for " + of_frame(gpu_) + pass_clause() + "."
                : "GPU-bound: the CPU waits for " + gpu_name() + " for " +
                      of_frame(mean(tally_.gpu_wait)) + ".";
    finding_.culprit = pass_.name;
    finding_.helps = less_gpu_work() + then_also("CPU", cpu_);
    finding_.does_not_help =
        software_ ? "Faster program code gains " + spoken_time(cpu_) +
                        " at most. The rest of the thread's time is waiting for the renderer."
                  : "Faster CPU code, or batching draw calls: the CPU needs only " +
                        spoken_time(cpu_) + ", and then waits.";
    show_pass();
    show_wait();
  }

  void cpu_bound() {
    // A page's script cannot sleep.
    const bool ran = example_.scheduler != SchedulerSource::kNone || example_.traits.page;
    finding_.text = (ran ? "CPU-bound: the CPU works for "
                         : "CPU-bound, unless it sleeps there: the program's own code takes ") +
                    of_frame(cpu_) + work_clause() + ".";
    finding_.culprit = work_.name;
    finding_.helps = less_cpu_work() + (timed() ? then_also("GPU", gpu_) : "");
    finding_.does_not_help =
        !timed()    ? "Simpler shaders are unlikely to: the CPU alone fills the frame."
        : software_ ? "Simpler pixel shaders gain " + spoken_time(gpu_) + " at most."
                    : "A lower resolution or simpler shaders: the GPU needs only " +
                          spoken_time(gpu_) + ", and then idles.";
    show_work();
  }

  void both() {
    finding_.text = "CPU- and GPU-bound at once: the CPU works for " + of_frame(cpu_) +
                    work_clause() + ", and " + gpu_name() + " for " +
                    spoken_time(timed() ? gpu_ : mean(tally_.gpu_wait)) + pass_clause() + ".";
    finding_.culprit = finding_.kind == std::string_view("gpu-bound") ? pass_.name : work_.name;
    finding_.helps = less_cpu_work() + " " + less_gpu_work();
    const bool overlap = ratio_of(cpu_ + gpu_, length_) > 1.3;
    finding_.does_not_help = overlap ? "Speeding up only one of them: the other then sets the pace."
                                     : "Speeding up only one of them gains about half at most.";
    show_work();
    show_pass();
  }

  void late_submit() {
    finding_.text = "Late submit: after a present, " + gpu_name() + " idles for " +
                    of_frame(mean(tally_.starved)) +
                    ", until it is given work. Then it works for " + spoken_time(gpu_) + ".";
    finding_.culprit = work_.name;
    finding_.helps = "Submit the first passes sooner, or start the next frame's CPU work" +
                     (work_ ? " (" + spoken_name(work_.name) + ")" : "") +
                     " without waiting for this one to finish. " +
                     (software_ ? "A software renderer needs spare cores for that."
                                : "Overlapped, a frame would take about " +
                                      spoken_time(std::max(cpu_, gpu_)) + ".");
    finding_.does_not_help =
        "A faster GPU or CPU alone gains only its own part, since each idles while the other "
        "works.";
    show("Nothing was submitted, and the GPU idled, for " + spoken_time(example_.starved.time),
         {nullptr, {}, example_.starved.period, example_.thread, {}, {}});
    Culprit first = example_.starved;
    first.period.begin = first.period.end;
    first.period.end = example_.whole.end;
    show("Then the frame's first packet was submitted", first);
    show_work();
    show_wait();
  }

  void sleeping() {
    const Lead nap = lead(tally_.naps, length_, 10);
    const bool free = example_.free_cores && *example_.free_cores >= 0.5;
    finding_.text = std::string(example_.refresh ? "Sleeping through vsync" : "Sleeping") +
                    ": the presenting thread sleeps for " + of_frame(mean(tally_.sleep)) +
                    (nap ? ", in " + spoken_name(nap.name) : "") +
                    (free ? ", with cores free." : ".");
    finding_.culprit = nap.name;
    finding_.helps =
        "Shorten or remove the sleep, or the wait for a lock, a file or the network. " +
        std::string(example_.refresh ? "Let the present wait for the display."
                                     : "If it is a frame limiter, nothing is wrong.");
    finding_.does_not_help =
        "Faster code or shaders gain little: the CPU works for only " + spoken_time(cpu_) +
        (timed() ? ", and " + gpu_name() + " for " + spoken_time(gpu_) : "") + ".";
    std::string text = "The thread slept for " + spoken_time(example_.sleep);
    if (example_.free_cores) {
      text += free ? ", with " + with_decimals(*example_.free_cores, 1) + " cores idle"
                   : ", while other work kept the cores busy";
    }
    show(text, example_.nap);
  }

  void contention(const std::string& app) {
    finding_.culprit = app;
    finding_.helps = "Close " + spoken_name(app) + ", cap its frame rate or lower its priority.";
    finding_.does_not_help =
        "Tuning this program first: its times are inflated until it runs alone.";
    if (example_.clocks_approximate) finding_.text += " Their clocks are matched only roughly.";
  }

  [[nodiscard]] Lead rival(const Culprit& in_example) const {
    const Lead most = lead(tally_.rivals, length_, 100);
    return most ? most : Lead{std::string(view(in_example.name)), in_example.time, {}, {}};
  }

  void gpu_contention() {
    const Lead other = rival(example_.gpu_rival);
    finding_.text = "Contention for the GPU: " + spoken_name(other.name) + " holds it for " +
                    of_frame(other.time) + ", while this program's work waits.";
    contention(other.name);
    show(spoken_name(view(example_.gpu_rival.name)) + " held the GPU for " +
             spoken_time(example_.gpu_rival.time),
         example_.gpu_rival);
    show_wait();
  }

  void core_contention() {
    const Lead other = rival(example_.core_rival);
    finding_.text = "Contention for cores: a thread waits for one for " +
                    of_frame(mean(tally_.ready)) + ", " + spoken_time(other.time) +
                    " of it while " + spoken_name(other.name) + " runs.";
    contention(other.name);
    Culprit own = example_.core_rival;
    own.recording = nullptr;
    show("A thread waited for a core for " + spoken_time(example_.ready), own);
    Culprit theirs = example_.core_rival;
    theirs.thread.reset();
    show(spoken_name(view(theirs.name)) + " ran for " + spoken_time(theirs.time) + " of that",
         theirs);
  }

  void vsync_bound() {
    const bool every = example_.refresh && ratio_of(length_, *example_.refresh) < 1.5;
    const std::string pace =
        every ? "frames keep up with the display's " +
                    with_decimals(ratio_of(std::chrono::seconds(1), *example_.refresh), 0) + " Hz"
              : "frames wait for the display, and take " + spoken_time(length_);
    finding_.text = "Vsync-bound: " + pace + ". The CPU needs " + spoken_time(cpu_) +
                    (timed() ? " and " + gpu_name() + " " + spoken_time(gpu_) : "") + ".";
    finding_.helps = every || !example_.refresh
                         ? "Nothing is wrong with these frames. For more frames, use a faster "
                           "display or turn vsync off."
                         : "Frames wait for more than one refresh. Check the swap interval.";
    finding_.does_not_help = "Optimising saves power and adds headroom, but gives no more frames.";
    show_wait();
  }

  const CauseTally& tally_;
  const FrameAccount& example_;
  DiagnosisFinding& finding_;
  bool software_;
  Nanoseconds length_;
  Nanoseconds cpu_;
  Nanoseconds gpu_;
  Lead pass_;
  Lead work_;
};

}  // namespace

std::string spoken_time(Nanoseconds time) {
  const double ms = ratio_of(time, std::chrono::milliseconds(1));
  if (ms >= 10'000) return with_decimals(ms / 1000, 1) + " s";
  return with_decimals(ms, ms >= 100 ? 0 : ms >= 1 ? 1 : 2) + " ms";
}

std::string spoken_name(std::string_view name) {
  constexpr std::size_t kLongest = 60;
  if (name.empty()) return "(unnamed)";
  std::size_t size = std::min(name.size(), kLongest);
  while (size != 0 && size < name.size() && (name[size] & 0xC0) == 0x80) --size;
  return '"' + std::string(name.substr(0, size)) + (size < name.size() ? "...\"" : "\"");
}

const char* word_for(Cause cause) {
  constexpr std::array<const char*, kCauses> kWords = {"gpu-bound",   "cpu-bound",  "both",
                                                       "late-submit", "sleeping",   "contention",
                                                       "contention",  "vsync-bound"};
  return kWords[static_cast<std::size_t>(cause)];
}

std::vector<DiagnosisFinding> findings_of(const Diagnosis& diagnosis) {
  // Frames that are bound by both go with the side that is busier in them.
  const CauseTally& both = diagnosis.of(Cause::kBoth);
  const Cause side = std::max(both.gpu, both.gpu_wait) >= both.cpu ? Cause::kGpu : Cause::kCpu;
  const std::int64_t all = diagnosis.frames();
  std::vector<DiagnosisFinding> findings;
  for (const Cause first : {Cause::kGpu, Cause::kCpu, Cause::kLateSubmit, Cause::kSleeping,
                            Cause::kGpuContention, Cause::kVsync}) {
    const Cause second = first == side                    ? Cause::kBoth
                         : first == Cause::kGpuContention ? Cause::kCoreContention
                                                          : first;
    const std::int64_t of_first = diagnosis.of(first).frames;
    const std::int64_t of_second = second == first ? 0 : diagnosis.of(second).frames;
    if (of_first + of_second == 0) continue;
    const Cause spoken = of_second > of_first ? second : first;
    DiagnosisFinding& finding = findings.emplace_back();
    finding.kind = word_for(first);
    if (spoken == Cause::kBoth)
      finding.also = word_for(side == Cause::kGpu ? Cause::kCpu : Cause::kGpu);
    finding.frames = of_first + of_second;
    finding.share = share_of(finding.frames, all);
    finding.minor = finding.share < kMinorShare;
    Speaker(diagnosis.of(spoken), finding).speak(spoken);
  }
  std::stable_sort(
      findings.begin(), findings.end(),
      [](const DiagnosisFinding& a, const DiagnosisFinding& b) { return a.frames > b.frames; });
  return findings;
}

std::string verdict_of(const Diagnosis& diagnosis, std::span<const DiagnosisFinding> findings) {
  const std::int64_t all = diagnosis.frames();
  if (all == 0) {
    return diagnosis.left_out == 0 ? "No frames to diagnose here."
                                   : "No diagnosis: first frames, captured or interrupted frames "
                                     "and those with lost data do not count.";
  }
  const std::int64_t found = findings.empty() ? 0 : findings.front().frames;
  const std::int64_t crowded = diagnosis.of(Cause::kCrowded).frames;
  const std::int64_t prompt = diagnosis.of(Cause::kPrompt).frames;
  if (prompt > found && prompt >= crowded) {
    return "Drawn on demand, and within a refresh in " + some_frames(prompt, all) + ".";
  }
  if (crowded > found) {
    return "The cores were busy with work that is not recorded, in " + some_frames(crowded, all) +
           ".";
  }
  if (found == 0 || findings.front().minor) return "What was recorded does not show a cause.";
  return findings.front().text;
}

std::vector<std::string> notes_of(const Diagnosis& diagnosis, StreamTraits traits) {
  const std::int64_t all = diagnosis.frames();
  std::vector<std::string> notes;
  const auto note = [&](std::int64_t frames, const char* before, const char* after) {
    if (share_of(frames, all) >= kMinorShare)
      notes.push_back(before + some_frames(frames, all) + after);
  };
  note(diagnosis.of(Cause::kCrowded).frames, "In ",
       ", threads were late because they waited for cores that no other recording held.");
  note(diagnosis.of(Cause::kPrompt).frames, "Nothing is slow in ",
       ": drawing is on demand, and takes no longer than a refresh.");
  note(diagnosis.of(Cause::kUnknown).frames, "For ", ", what was recorded does not show a cause.");
  note(diagnosis.without_detail, "Passes, spans and waits were not recorded in ", ".");
  note(diagnosis.without_gpu, "GPU times are missing in ",
       ", so a busy GPU shows only where the CPU waits for it, and a late submit cannot.");
  if (traits.page) {
    note(all, "In ",
         ", only the page's own work is seen: not the browser's layout, compositing or threads.");
  } else {
    note(diagnosis.without_scheduler, "Scheduler data is missing in ",
         ", so CPU time may include sleeping and waiting for a core.");
  }
  note(diagnosis.with_counters, "Thread states come from the scheduler's counters in ",
       ", and are averages over several frames.");
  if (!traits.software) {
    note(diagnosis.estimated, "When the GPU ran each packet is estimated in ",
         "; how long it took is measured.");
  } else if (all != 0) {
    notes.emplace_back(
        "This is a software renderer: its \"GPU\" is the driver's threads, on the program's own "
        "cores. A real GPU may be bound by something else.");
  }
  Nanoseconds ready{};
  Nanoseconds length{};
  for (const Cause cause : {Cause::kGpu, Cause::kCpu, Cause::kBoth, Cause::kLateSubmit}) {
    ready += diagnosis.of(cause).ready;
    length += diagnosis.of(cause).length;
  }
  if (ratio_of(ready, length) >= 0.25) {
    notes.push_back("The cores were crowded: " + with_decimals(100 * ratio_of(ready, length), 0) +
                    "% of the slow frames' time was spent waiting for one, and counts as work.");
  }
  return notes;
}

}  // namespace framescope::analysis
