// The archive: its version, its lock, its writer and its tables.
#include <gmock/gmock.h>

#include <fstream>
#include <future>
#include <random>

#include "schema/checked_capture.h"
#include "storage/blobs.h"
#include "storage/migrations.h"
#include "storage/segments.h"

namespace framescope::storage {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Storage : public ::testing::Test {
 protected:
  Storage() {
    std::string name = std::filesystem::temp_directory_path() / "framescope-test-XXXXXX";
    folder = mkdtemp(name.data());
  }
  ~Storage() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] Database open() const { return {folder / kDatabaseFile, Database::Access::kWrite}; }
  static RecordingKey add(Database& database, const std::string& id,
                          const std::string& app = "game", std::int64_t started = 0) {
    Labels labels;
    labels.id = id;
    labels.app = app;
    labels.build = id + " build";
    labels.started_unix_ns = started;
    labels.command_line = {"game", "", "--name=\xff"};
    add_recording(database, labels);
    return find_recording(database, id).value().key;
  }

  std::filesystem::path folder;
};

TEST_F(Storage, ANewArchiveIsVersionedAndDurable) {
  Archive archive(folder / "made" / "here");
  archive.writer().commit([](Database& database) {
    EXPECT_EQ(database.integer("PRAGMA application_id"), 0x46534350);
    EXPECT_EQ(database.integer("PRAGMA user_version"), 4);
    EXPECT_EQ(database.integer("PRAGMA synchronous"), 2);
    database.run("PRAGMA journal_mode", {}, [](Row& row) { EXPECT_EQ(row.text(), "wal"); });
  });
}

TEST_F(Storage, ANewerArchiveIsRefusedNamingBothVersions) {
  { const Archive made(folder); }
  open().script("PRAGMA user_version = 99");
  EXPECT_THAT([&] { const Archive archive(folder); },
              ThrowsMessage<StorageError>(AllOf(HasSubstr("version 99"), HasSubstr("version 4;"))));
}

TEST_F(Storage, AFileThatIsNotAnArchiveIsRefusedAndLeftAlone) {
  open().script("CREATE TABLE theirs (x)");
  EXPECT_THAT([&] { const Archive archive(folder); },
              ThrowsMessage<StorageError>(HasSubstr("not a Framescope archive")));
  EXPECT_EQ(open().integer("SELECT count(*) FROM sqlite_schema"), 1);
  std::ofstream(folder / kDatabaseFile) << std::string(4096, 'x');
  EXPECT_THAT([&] { const Archive archive(folder); },
              ThrowsMessage<StorageError>(HasSubstr("not a database")));
}

TEST_F(Storage, AMigrationKeepsTheDataAndHappensWhollyOrNotAtAll) {
  Database database = open();
  migrate(database);
  add(database, "kept");
  std::vector<const char*> steps(migrations().begin(), migrations().end());
  steps.insert(steps.end(), {"CREATE TABLE later (x)", "not SQL"});
  EXPECT_THROW(migrate(database, steps), StorageError);
  EXPECT_EQ(database.integer("PRAGMA user_version"), 4);
  steps.pop_back();
  migrate(database, steps);
  EXPECT_EQ(database.integer("PRAGMA user_version"), 5);
  EXPECT_TRUE(find_recording(database, "kept"));
}

std::string noise(std::size_t size) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

BlobId id_of(const std::string& bytes) { return {capture::hash_of(bytes), bytes.size()}; }

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

TEST_F(Storage, BlobsReadBackOnlyOnceStoredAndOnlyLargeOnesAreFiles) {
  const std::vector<std::string> blobs = {"", "small", std::string(3 << 20, 'z'), noise(2500000)};
  {
    Archive archive(folder);
    BlobIntake intake(archive);
    for (const std::string& blob : blobs) intake.add(id_of(blob), blob);
    EXPECT_FALSE(has_blob(archive, id_of(blobs[3])));
    EXPECT_FALSE(std::filesystem::exists(folder / kBlobFolder));
    intake.store();
  }
  Archive archive(folder);
  for (const std::string& blob : blobs) EXPECT_TRUE(read_blob(archive, id_of(blob).hash) == blob);
  // What `xxh128sum` prints for no bytes.
  EXPECT_TRUE(has_blob(archive, {"99aa06d3014798d86001c324468d497f", 0}));
  EXPECT_FALSE(has_blob(archive, {id_of("small").hash, 6}));
  EXPECT_EQ(files_in(folder / kBlobFolder).size(), 1U);
}

TEST_F(Storage, BytesThatDoNotHaveTheirHashLeaveNothing) {
  Archive archive(folder);
  const BlobId claimed{id_of("other").hash, 300000};
  EXPECT_THROW(BlobIntake(archive).add(claimed, noise(300000)), BadBlob);
  EXPECT_FALSE(has_blob(archive, claimed));
  EXPECT_THAT(files_in(folder / kTemporaryFolder), ElementsAre());
}

TEST_F(Storage, ADamagedBlobIsNeverGivenAndARemovedOneCanBeStoredAgain) {
  Archive archive(folder);
  const std::string blob = noise(300000);
  const auto store = [&] {
    BlobIntake intake(archive);
    intake.add(id_of(blob), blob);
    intake.store();
  };
  const auto read = [&] { return read_blob(archive, id_of(blob).hash); };
  store();
  const std::filesystem::path file = files_in(folder / kBlobFolder).at(0);
  std::fstream(file).seekp(1000) << "damage";
  EXPECT_THAT(read, ThrowsMessage<BadBlob>(HasSubstr("is damaged")));
  std::filesystem::resize_file(file, 500);
  EXPECT_THAT(read, ThrowsMessage<BadBlob>(HasSubstr("is damaged")));
  std::filesystem::remove(file);
  EXPECT_THAT(read, ThrowsMessage<BadBlob>(HasSubstr("is missing")));
  store();
  EXPECT_TRUE(read() == blob);
}

TEST_F(Storage, WhatAKilledServerWasWritingIsRemoved) {
  std::filesystem::create_directory(folder / kTemporaryFolder);
  std::ofstream(folder / kTemporaryFolder / "1") << "half a blob";
  const Archive archive(folder);
  EXPECT_THAT(files_in(folder / kTemporaryFolder), ElementsAre());
}

TEST_F(Storage, AnArchiveHasOneHolderWhoseAddressGoesWithIt) {
  {
    const Archive archive(folder);
    EXPECT_EQ(advertised_address(folder), std::nullopt);
    archive.lock().advertise("http://127.0.0.1:1234");
    EXPECT_EQ(advertised_address(folder), "http://127.0.0.1:1234");
    EXPECT_THAT([&] { const Archive second(folder); }, ThrowsMessage<Locked>(HasSubstr(":1234")));
  }
  EXPECT_EQ(advertised_address(folder), std::nullopt);
  const Archive next(folder);
  EXPECT_EQ(advertised_address(folder), std::nullopt);
}

TEST_F(Storage, AJobIsDoneOnlyOnceReadersCanSeeIt) {
  Archive archive(folder);
  bool seen = false;
  archive.writer().submit(
      {[&](Database& database) {
         add(database, "new");
         EXPECT_FALSE(find_recording(*archive.reader(), "new"));
       },
       [&](const auto& error) { seen = !error && find_recording(*archive.reader(), "new"); }});
  archive.writer().commit();
  EXPECT_TRUE(seen);
}

TEST_F(Storage, AFailedJobLeavesNothingAndTheWriterCarriesOn) {
  Archive archive(folder);
  EXPECT_THROW(archive.writer().commit([](Database& database) {
    add(database, "half");
    database.script("not SQL");
  }),
               StorageError);
  archive.writer().commit([](Database& database) { add(database, "whole"); });
  EXPECT_FALSE(find_recording(*archive.reader(), "half"));
  EXPECT_TRUE(find_recording(*archive.reader(), "whole"));
}

TEST_F(Storage, AFullQueueHoldsUpWhoeverAddsToIt) {
  Archive archive(folder);
  std::promise<void> started;
  std::promise<void> disk;
  archive.writer().submit({[&](Database&) {
                             started.set_value();
                             disk.get_future().wait();
                           },
                           {}});
  started.get_future().wait();
  archive.writer().submit({{}, {}, Writer::kMaxQueuedBytes});
  auto next = std::async(std::launch::async, [&] { archive.writer().commit(); });
  auto added = std::async(std::launch::async, [&] { archive.writer().submit({}); });
  EXPECT_EQ(added.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  disk.set_value();
  added.get();
  next.get();
}

TEST_F(Storage, ALongReadDoesNotHoldUpTheWriter) {
  Archive archive(folder);
  const auto reader = archive.reader();
  reader->transaction([&] {
    EXPECT_FALSE(find_recording(*reader, "new"));
    archive.writer().commit([](Database& database) { add(database, "new"); });
  });
  EXPECT_TRUE(find_recording(*reader, "new"));
}

TEST_F(Storage, ClosingCommitsWhatIsQueuedAndLeavesOneFile) {
  {
    Archive archive(folder);
    find_recording(*archive.reader(), "any");
    archive.writer().submit({[](Database& database) { add(database, "queued"); }, {}});
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "archive.sqlite-wal"));
  Database database = open();
  EXPECT_THAT(find_recording(database, "queued").value().labels.command_line,
              ElementsAre("game", "", "--name=\xff"));
}

TEST_F(Storage, RecordingsAreListedNewestFirstAndFiltered) {
  Database database = open();
  migrate(database);
  add(database, "b", "game", 2);
  add(database, "c", "' OR ''='", 3);
  add(database, "a", "game", 1);
  const auto ids = [&](const RecordingFilter& filter) {
    std::string all;
    for (const RecordingRow& row : list_recordings(database, filter)) all += row.labels.id;
    return all;
  };
  EXPECT_EQ(ids({}), "cba");
  EXPECT_EQ(ids({"game", {}}), "ba");
  EXPECT_EQ(ids({"' OR ''='", {}}), "c");
  EXPECT_EQ(ids({{}, "a build"}), "a");
  EXPECT_EQ(ids({{}, {}, 1, 1}), "b");
}

TEST_F(Storage, BatchesAreReadFromTheirSegmentsStartAndTiersCanGoApart) {
  Database database = open();
  migrate(database);
  const RecordingKey key = add(database, "r");
  for (std::int64_t sequence = 1; sequence <= 9; ++sequence) {
    add_batch(database, key,
              {sequence, (sequence + 2) / 3, (sequence + 2) % 3, 0, {"f", 1}, {"p", 1}, {"d", 1}});
  }
  const auto read = [&](Tiers tiers) {
    std::string all;
    read_batches(database, key, 5, 7, tiers, [&](const BatchRow& batch) {
      all.append(std::to_string(batch.sequence))
          .append(batch.frames.bytes)
          .append(batch.passes.bytes)
          .append(batch.draws.bytes);
    });
    return all;
  };
  EXPECT_EQ(read(Tiers::kFramesAndPasses), "4fp5fp6fp7fp");
  database.script("DELETE FROM draw_tier WHERE sequence < 7");
  EXPECT_EQ(read(Tiers::kAll), "4fp5fp6fp7fpd");
  EXPECT_EQ(segment_around(database, key, 5), (std::pair<std::int64_t, std::int64_t>(4, 6)));
}

TEST_F(Storage, SummariesAreReadInOrderFromATime) {
  Database database = open();
  migrate(database);
  const RecordingKey key = add(database, "r");
  database.transaction([&] {
    for (std::int64_t segment = 1; segment <= 200; ++segment) {
      set_summary(database, key, {1, segment, segment * 10 - 9, segment * 10, segment / 3, 0, 0},
                  {});
    }
  });
  std::int64_t expected = 30;
  read_summaries(database, key, 1, 10,
                 [&](const SummaryRow& row) { return row.segment == expected++; });
  EXPECT_EQ(expected, 201);
  EXPECT_EQ(summary_reaching(database, key, 1, 11).value().segment, 2);
}

}  // namespace
}  // namespace framescope::storage
