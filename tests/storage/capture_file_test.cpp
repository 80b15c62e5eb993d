// Verifying captures, their JSON, and capture files: sound ones, repacked ones and damaged ones.
#include "storage/capture_file.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <spng.h>
#include <zip.h>

#include <fstream>

#include "capture_sketch.h"

namespace framescope::storage {
namespace {

using capture::BadCapture;
using capture::CheckedCapture;
using capture::CheckedFrame;
using ::testing::HasSubstr;
using testing::Sketch;
using Entries = std::vector<std::pair<std::string, std::string>>;

/// The cause of the refusal, or "accepted".
std::string refusal(const std::function<void()>& attempt) {
  try {
    attempt();
    return "accepted";
  } catch (const BadCapture& bad) {
    return bad.what();
  }
}

std::string json_refusal(const std::string& json) {
  return refusal([&] { CheckedCapture::from_json(json); });
}

std::string finished(flatbuffers::FlatBufferBuilder& builder, const auto& root) {
  builder.Finish(root);
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

/// Its picture is 2×2, bottom up: the top row is "CD".
Sketch small_capture() {
  Sketch sketch;
  sketch.header = R"("app":"game","notes":["A note."],"history":[{"name":"Scene","gpu_ns":5}],)";
  const std::string color = sketch.picture("ABCD", 2, 2, R"("channels":1,"bottom_up":true)");
  sketch.picture("floatbit", 2, 1, R"("channels":1,"component":"Float32")");
  sketch.add("blobs", R"("size":4096)");
  sketch.blob("");
  sketch.add("geometries",
             R"("attributes":[{"components":3,"buffer":)" + sketch.buffer("twelve bytes") + "}]");
  sketch.pass(R"("outputs":[{"target":9,"after":)" + color + "}]",
              {R"("label":"rock","geometry":1,"state":[0],"calls_before":["glEnable"],
                  "transfer":{"from":{"x0":-1,"y0":2,"x1":3,"y1":4}})"});
  return sketch;
}

TEST(CaptureJson, HasEveryListAndNumberAndNamesItsEnums) {
  Sketch sketch;
  sketch.add("textures", R"("shape":"Cube","from_the_future":[{"a":[1.5,null]}])");
  sketch.add("buffers", R"("label":"\u0001\"é\ud83d\ude00","size":18446744073709551615)");
  EXPECT_EQ(sketch.checked().json(),
            R"({"version":1,"id":"00000000000000c1","stream":0,"frame_number":0,"pause_ns":-1,)"
            R"("usual_ns":-1,"budget_bytes":0,"notes":[],"history":[],"frame":{"blobs":[],)"
            R"("pictures":[],"targets":[],"textures":[{"target":0,"shape":"Cube","width":0,)"
            R"("height":0,"layers":0,"levels":0,"samples":0,"planes":[]}],"buffers":[{"label":)"
            R"("\u0001\"é😀","size":18446744073709551615,"offset":0,"blob":0}],"state_groups":[],)"
            R"("programs":[],"layouts":[],"geometries":[],"passes":[],"draws":[],"calls_after":[],)"
            R"("device":[]}})");
  EXPECT_THAT(small_capture().checked().json(),
              HasSubstr(R"("from":{"x0":-1,"y0":2,"x1":3,"y1":4}})"));
}

TEST(CaptureJson, HashesAreXxh128AsItsOwnToolPrintsThem) {
  EXPECT_EQ(capture::hash_of(""), "99aa06d3014798d86001c324468d497f");
}

TEST(CaptureJson, IsRefusedWithItsCause) {
  const std::string start = R"({"version":1,"id":"00000000000000c1",)";
  std::string zeros;
  for (int count = 0; count < 1 << 20; ++count) zeros += "0,";
  const Entries cases = {
      {"", "not valid at byte 0"},
      {"[]", "capture cannot be a list"},
      {"7", "capture cannot be a number"},
      {start + R"("frame":{"draws":[{},{"state":[0,-1]}]}})",
       "capture.frame.draws[1].state[1] is out of range"},
      {start + R"("frame":{"pictures":[{"channels":256}]}})", "channels is out of range"},
      {start + R"("frame":{"draws":{}}})", "capture.frame.draws must be a list"},
      {start + R"("frame":{"draws":[[]]}})", "draws[0] cannot be a list"},
      {start + R"("app":{}})", "app cannot be an object"},
      {start + R"("stream":1.5})", "stream is not a whole number"},
      {start + R"("stream":null})", "stream cannot be null"},
      {start + R"("id":"00000000000000c2"})", "id is given twice"},
      {start + R"("frame":{"draws":[{"vertices":"many"}]}})", "vertices cannot be \"many\""},
      {start + R"("frame":{"passes":[{"kind":"Trace"}]}})", "Trace"},
      {start + R"("frame":{}} {})", "more follows its end"},
      {start + R"("app":"x"})", "no frame"},
      {R"({"frame":{}})", "no version"},
      {R"({"version":1,"id":"../../etc","frame":{}})", "id is not 16"},
      {R"({"frame":7,"app":"version", "version" : 2})",
       "version 2, and this Framescope reads up to"},
      {start + R"("deep":)" + std::string(100'000, '['), "nests deeper than the limit of 32"},
      {start + R"("frame":{"device":[)" + zeros + "0]}}", "list of over 1048576"},
      {start + R"(/* " */ "frame":{}})", "not valid at byte 37"},
  };
  for (const auto& each : cases) EXPECT_THAT(json_refusal(each.first), HasSubstr(each.second));
}

TEST(CheckedFrame, RefusesEveryReferenceThatIsOutOfRange) {
  const Entries cases = {
      {"pictures", R"("blob":1,"channels":1,"width":1,"height":1)"},
      {"textures", R"("planes":[{"picture":1}])"},
      {"textures", R"("planes":[{"original":1}])"},
      {"buffers", R"("blob":1)"},
      {"programs", R"("shaders":[{"blob":1}])"},
      {"geometries", R"("index_buffer":1)"},
      {"geometries", R"("attributes":[{"buffer":1,"components":1}])"},
      {"passes", R"("outputs":[{"before":1}])"},
      {"passes", R"("outputs":[{"after":1}])"},
      {"draws", R"("program":1)"},
      {"draws", R"("geometry":1)"},
      {"draws", R"("indirect":1)"},
      {"draws", R"("state":[1])"},
      {"draws", R"("pictures":[0,1])"},
      {"draws", R"("blocks":[{"layout":1}])"},
      {"draws", R"("blocks":[{"buffer":1}])"},
      {"draws", R"("inputs":[{"texture":1}])"},
      {"draws", R"("inputs":[{"sampler":1}])"},
  };
  for (const auto& each : cases) {
    Sketch sketch;
    sketch.add(each.first, each.second);
    if (each.first == "draws") sketch.add("passes", R"("draw_count":1)");
    EXPECT_THAT(json_refusal(sketch.json()), HasSubstr(" 1, but the frame has 0")) << each.second;
  }
  EXPECT_THAT(json_refusal(R"({"version":1,"frame":{"device":[1]}})"), HasSubstr("state group 1"));
}

TEST(CheckedFrame, RefusesPartsThatDisagreeOrPassALimit) {
  const auto with = [](const std::string& list, const std::string& fields) {
    Sketch sketch;
    sketch.blob("four");
    sketch.add(list, fields);
    return json_refusal(sketch.json());
  };
  const std::string hash = R"("hash":"0123456789abcdef0123456789abcdef")";
  EXPECT_EQ(with("pictures", R"("blob":1,"channels":4,"width":2,"height":1)"),
            "picture 1 takes 8 bytes, but its blob has 4");
  EXPECT_THAT(with("pictures", R"("channels":4,"width":32769,"height":1)"),
              HasSubstr("limit of 32768"));
  EXPECT_THAT(with("buffers", R"("blob":1,"size":7,"offset":4)"), HasSubstr("past its own end"));
  EXPECT_THAT(with("blobs", R"("hash":"../x")"), HasSubstr("32 lower-case hex digits"));
  EXPECT_THAT(with("blobs", hash + R"(,"size":1073741825)"), HasSubstr("limit of 1073741824"));
  EXPECT_THAT(with("blobs", R"("hash":")" + capture::hash_of("four") + "\""),
              HasSubstr("not its size"));
  EXPECT_THAT(with("geometries", R"("index_bytes":3)"), HasSubstr("1, 2 or 4 bytes"));
  EXPECT_THAT(with("passes", R"("draw_count":1)"), HasSubstr("count 1 draws, but it has 0"));
  EXPECT_EQ(with("blobs", R"("size":99999999999)"), "accepted");
}

TEST(CheckedFrame, RefusesAnEnumThatItDoesNotKnow) {
  flatbuffers::FlatBufferBuilder builder;
  const auto passes = builder.CreateVector({capture::CreatePass(builder, capture::PassKind{99})});
  capture::FrameBuilder frame(builder);
  frame.add_passes(passes);
  const std::string bytes = finished(builder, frame.Finish());
  EXPECT_THAT(refusal([&] { CheckedFrame{bytes}; }), HasSubstr("Pass.kind is 99"));
}

TEST(CheckedFrame, RefusesSharingThatWouldExpandPastTheLimit) {
  flatbuffers::FlatBufferBuilder builder;
  const auto calls =
      builder.CreateVector(std::vector(4096, builder.CreateString(std::string(1024, 'x'))));
  capture::DrawBuilder draw(builder);
  draw.add_calls_before(calls);
  const auto draws = builder.CreateVector(std::vector(100'000, draw.Finish()));
  capture::FrameBuilder frame(builder);
  frame.add_draws(draws);
  const std::string bytes = finished(builder, frame.Finish());
  EXPECT_THAT(refusal([&] { CheckedFrame{bytes}; }), HasSubstr("over the limit of 512 MiB"));
}

CheckedCapture with_call(const std::string& call) {
  flatbuffers::FlatBufferBuilder builder;
  const auto calls = builder.CreateVectorOfStrings({call});
  capture::FrameBuilder frame(builder);
  frame.add_calls_after(calls);
  // One byte in, so that it is not aligned.
  const std::string bytes = " " + finished(builder, frame.Finish());
  return {small_capture().checked().header_bytes(),
          CheckedFrame(std::string_view(bytes).substr(1))};
}

TEST(CheckedFrame, MakesTextValidAndDropsAHistoryOfTheWrongLength) {
  const CheckedCapture capture = with_call("a\xff\xc0\x80\xed\xa0\x80é\xf0\x9f");
  EXPECT_EQ(capture.frame()->calls_after()->Get(0)->str(), "a������é��");
  EXPECT_EQ(capture.header().history()->size(), 0);
}

TEST(CheckedFrame, AnyTextSurvivesJson) {
  EXPECT_TRUE(rc::check([](const std::string& call) {
    const CheckedCapture sent = with_call(call);
    RC_ASSERT(CheckedCapture::from_json(sent.json()).frame().bytes() == sent.frame().bytes());
  }));
}

std::string damaged(std::string bytes) {
  const int changes = *rc::gen::resize(100, rc::gen::inRange(1, 4));
  for (int change = 0; change < changes; ++change) {
    const auto place = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()));
    bytes[place] = *rc::gen::resize(100, rc::gen::arbitrary<char>());
  }
  return bytes;
}

TEST(CheckedFrame, DamagedBytesAreRefusedOrGiveASoundFrame) {
  const CheckedCapture sound = small_capture().checked();
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 20; ++round) {
      const std::string bytes = damaged(std::string(sound.frame().bytes()));
      std::optional<CheckedFrame> frame;
      if (refusal([&] { frame.emplace(bytes); }) != "accepted" || !frame) continue;
      const std::string json = CheckedCapture(sound.header_bytes(), *frame).json();
      RC_ASSERT(CheckedCapture::from_json(json).json() == json);
    }
  }));
}

TEST(CaptureJson, DamagedTextIsRefusedOrGivesASoundCapture) {
  const std::string sound = small_capture().json();
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 20; ++round) {
      std::string text = sound;
      const auto place = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
      // In place of a value, so that the text mostly stays JSON.
      const std::size_t start = text.find(':', place) + 1;
      text.replace(start, text.find_first_of(",}", start) - start,
                   *rc::gen::element<std::string>("[]", "{}", "[{}]", "[1]", "-1", "2", "1e30",
                                                  "true", "\"x\""));
      if (json_refusal(text) != "accepted") continue;
      const std::string json = CheckedCapture::from_json(text).json();
      RC_ASSERT(CheckedCapture::from_json(json).json() == json);
    }
  }));
}

class CaptureFiles : public ::testing::Test {
 protected:
  CaptureFiles() {
    std::string name = std::filesystem::temp_directory_path() / "framescope-test-XXXXXX";
    folder = mkdtemp(name.data());
    file = folder / "frame.framescope-capture";
    write_capture_file(file, sketch.checked(), sketch.reader());
    sound = unzip();
  }
  ~CaptureFiles() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string file_bytes() const {
    std::ifstream in(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }
  void set_file_bytes(const std::string& bytes) const {
    std::ofstream(file, std::ios::binary) << bytes;
  }

  [[nodiscard]] Entries unzip() const {
    zip_t* zip = zip_open(file.c_str(), ZIP_RDONLY | ZIP_CHECKCONS, nullptr);
    Entries entries;
    for (zip_stat_t status; zip_stat_index(zip, entries.size(), 0, &status) == 0;) {
      std::string& bytes = entries.emplace_back(status.name, std::string(status.size, 0)).second;
      zip_file_t* entry = zip_fopen_index(zip, status.index, 0);
      zip_fread(entry, bytes.data(), bytes.size());
      zip_fclose(entry);
    }
    zip_discard(zip);
    return entries;
  }
  void zip(const Entries& entries) const {
    zip_t* zip = zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& entry : entries) {
      zip_file_add(zip, entry.first.c_str(),
                   zip_source_buffer(zip, entry.second.data(), entry.second.size(), 0), 0);
    }
    ASSERT_EQ(zip_close(zip), 0);
  }

  [[nodiscard]] std::string opening() const {
    return refusal([&] { CaptureFile(file).check_blobs(); });
  }
  /// Opens the file with one entry changed, added or, without `bytes`, removed.
  std::string opening_with(const std::string& name, const std::optional<std::string>& bytes) {
    Entries entries = sound;
    std::erase_if(entries, [&](const auto& entry) { return entry.first == name; });
    if (bytes) entries.emplace_back(name, *bytes);
    zip(entries);
    return opening();
  }
  [[nodiscard]] bool is_same_capture(const Sketch& original) const {
    const CaptureFile opened(file);
    return opened.capture().json() == original.checked().json() &&
           std::all_of(original.stored.begin(), original.stored.end(),
                       [&](const auto& blob) { return opened.read(blob.first) == blob.second; });
  }
  /// The PNG that a capture of this one picture has.
  std::string png_of(const std::string& texels, std::size_t width, std::size_t height,
                     const std::string& fields) {
    Sketch other;
    other.picture(texels, width, height, fields);
    write_capture_file(file, other.checked(), other.reader());
    return unzip().at(1).second;
  }

  Sketch sketch = small_capture();
  const std::string png_name = "pictures/" + capture::hash_of("ABCD") + ".png";
  const std::string raw_name = "data/" + capture::hash_of("floatbit") + ".bin";
  std::filesystem::path folder;
  std::filesystem::path file;
  Entries sound;
};

TEST_F(CaptureFiles, HoldJsonUprightPngsAndRawData) {
  std::map<std::string, std::string> entries(sound.begin(), sound.end());
  EXPECT_TRUE(starts_like_capture_file(file_bytes()));
  EXPECT_EQ(sound.size(), 5);
  EXPECT_EQ(sound[0].first, "capture.json");
  EXPECT_EQ(entries[raw_name], "floatbit");

  spng_ctx* decoder = spng_ctx_new(0);
  std::string texels(12, 0);
  spng_set_png_buffer(decoder, entries[png_name].data(), entries[png_name].size());
  EXPECT_EQ(spng_decode_image(decoder, texels.data(), texels.size(), SPNG_FMT_RGB8, 0), 0);
  spng_ctx_free(decoder);
  EXPECT_EQ(texels, "CCCDDDAAABBB");
}

TEST_F(CaptureFiles, ExportingWhatWasOpenedGivesTheSameFile) {
  const std::string first = file_bytes();
  const CaptureFile opened(file);
  write_capture_file(file, opened.capture(), opened.reader());
  EXPECT_TRUE(file_bytes() == first);
  EXPECT_TRUE(is_same_capture(sketch));
}

TEST_F(CaptureFiles, AnyPicturesComeBackToTheByte) {
  EXPECT_TRUE(rc::check([&] {
    const auto width = *rc::gen::inRange<std::size_t>(1, 9);
    const auto height = *rc::gen::inRange<std::size_t>(1, 9);
    const auto channels = *rc::gen::element<std::size_t>(1, 2, 3, 4);
    const auto texels =
        *rc::gen::container<std::string>(width * height * channels, rc::gen::arbitrary<char>());
    Sketch pictures;
    // The same bytes may be two pictures of different shapes, and a buffer too.
    for (const std::size_t across : {width, height}) {
      pictures.picture(texels, across, width * height / across,
                       R"("channels":)" + std::to_string(channels) + R"(,"component":")" +
                           *rc::gen::element<std::string>("Unorm8", "Snorm8", "Uint8", "Sint8") +
                           R"(","bottom_up":)" + *rc::gen::element<std::string>("true", "false"));
    }
    pictures.buffer(texels);
    write_capture_file(file, pictures.checked(), pictures.reader());
    RC_ASSERT(is_same_capture(pictures));
  }));
}

TEST_F(CaptureFiles, OpenTheSameOnceUnzippedAndZippedAgain) {
  for (const std::string top : {"", "./", "my frame/", "a/b/", "windows\\"}) {
    Entries entries = {
        {top + "data/", ""}, {top + ".DS_Store", "x"}, {"__MACOSX/" + top + "._capture.json", "x"}};
    for (auto entry = sound.rbegin(); entry != sound.rend(); ++entry) {
      entries.emplace_back(top + entry->first, entry->second);
    }
    zip(entries);
    EXPECT_TRUE(is_same_capture(sketch)) << top;
  }
}

TEST_F(CaptureFiles, AreRefusedWhereverTheyAreCut) {
  const std::string whole = file_bytes();
  for (std::size_t size = 4; size < whole.size(); size += 7) {
    set_file_bytes(whole.substr(0, size));
    ASSERT_EQ(opening(), "it is cut short, or is not a zip file") << size;
  }
}

TEST_F(CaptureFiles, DamageIsRefusedUnlessItChangesNothing) {
  const std::string whole = file_bytes();
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 5; ++round) {
      set_file_bytes(damaged(whole));
      if (opening() == "accepted") RC_ASSERT(is_same_capture(sketch));
    }
  }));
}

TEST_F(CaptureFiles, AreRefusedWithTheEntryAndTheCause) {
  for (const char* name : {"../up", "/root", "data/../../up", "..\\up", "C:\\up"}) {
    EXPECT_THAT(opening_with(name, "x"), HasSubstr("escapes from the file")) << name;
  }
  EXPECT_THAT(opening_with("./capture.json", "{}"), HasSubstr("two entries named"));
  EXPECT_THAT(opening_with("capture.json", std::nullopt), HasSubstr("no capture.json"));
  EXPECT_THAT(opening_with("capture.json", R"({"version":2})"), HasSubstr("update Framescope"));
  EXPECT_EQ(opening_with(png_name, std::nullopt), "it lacks " + png_name);
  EXPECT_EQ(opening_with(raw_name, "floatbiT"),
            "\"" + raw_name + "\" is damaged: its content does not match its hash");
  EXPECT_THAT(opening_with(raw_name, std::string(1 << 20, 0)), HasSubstr("gives it 8"));
  EXPECT_THAT(opening_with(png_name, "not a PNG"), HasSubstr("is a damaged PNG"));
  EXPECT_THAT(opening_with(png_name, std::string(2 << 20, 0)), HasSubstr("far larger than"));
  EXPECT_THAT(
      opening_with(png_name, png_of(std::string(1 << 20, 0), 1024, 1024, R"("channels":1)")),
      HasSubstr("is 1024×1024, but capture.json gives it 2×2"));
  EXPECT_THAT(opening_with(png_name, png_of("ABCDEFGH", 2, 2, R"("channels":2)")),
              HasSubstr("channels of 8 bits"));
  EXPECT_THAT(opening_with(png_name, png_of("ABCE", 2, 2, R"("channels":1)")),
              HasSubstr("does not match its hash"));
}

TEST_F(CaptureFiles, AStatedSizeIsNeitherPassedNorBelieved) {
  const std::string whole = file_bytes();
  // The first `entries` records of the central directory each hold a size 24 bytes in.
  const auto stating = [&](std::uint32_t size, int entries) {
    std::string bytes = whole;
    for (std::size_t record = 0; entries-- > 0;) {
      record = bytes.find("PK\x01\x02", record + 1);
      std::memcpy(&bytes[record + 24], &size, sizeof size);
    }
    set_file_bytes(bytes);
    return opening();
  };
  EXPECT_EQ(stating(600U << 20, 1), "its capture.json is over the limit of 512 MiB");
  EXPECT_EQ(stating(3U << 30, 2), "unzipped, it would be over the limit of 5 GiB");
  EXPECT_THAT(stating(10, 1), HasSubstr("\"capture.json\" is damaged"));
  EXPECT_THAT(stating(500U << 20, 1), HasSubstr("\"capture.json\" is damaged"));
}

TEST_F(CaptureFiles, AFailedExportLeavesTheOldFileAlone) {
  const std::string before = file_bytes();
  sketch.stored.erase(capture::hash_of("floatbit"));
  EXPECT_THROW(write_capture_file(file, sketch.checked(), sketch.reader()), std::out_of_range);
  EXPECT_TRUE(file_bytes() == before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace framescope::storage
