#include "server/storage/rocks_store.h"

#include <fstream>

#include "absl/strings/match.h"
#include "rocksdb/db.h"
#include "tests/server/storage/memory_store.h"
#include "tests/server/storage/store_suite.h"
#include "tests/server/storage/temp_directory.h"

namespace engram {

class RocksBackend {
 public:
  static constexpr bool kFences = false;

  RocksBackend() { Reopen(); }
  Store& store() { return *store_; }
  static Lease Take(int shard) { return {shard, 0}; }
  void Close() { store_.reset(); }
  void Reopen() {
    Close();
    store_ = OpenRocksStore(path()).value();
  }
  const std::string& path() const { return directory_.path(); }

 private:
  TempDirectory directory_;
  std::unique_ptr<Store> store_;
};

// The runtime's tests are only as good as the store that they run on.
class MemoryBackend {
 public:
  static constexpr bool kFences = true;

  Store& store() { return store_; }
  Lease Take(int shard) { return store_.Take(shard); }
  void Reopen() {}

 private:
  MemoryStore store_;
};

INSTANTIATE_TYPED_TEST_SUITE_P(Rocks, StoreSuite, RocksBackend);
INSTANTIATE_TYPED_TEST_SUITE_P(Memory, StoreSuite, MemoryBackend);

namespace {

class RocksStoreTest : public StoreSuite<RocksBackend> {
 protected:
  std::filesystem::path Path(const char* name) { return backend().path() + "/" + name; }
  auto SnapshotFiles() {
    return std::distance(std::filesystem::directory_iterator(Path("snapshots")), {});
  }

  absl::Status OpenAgain() { return OpenRocksStore(backend().path()).status(); }
};

TEST(ShardTest, NamesKeepTheirShardsForEver) {
  EXPECT_EQ(ShardOf("a"), 0x1f);  // XXH3 of "a" is 0xe6c632b61e964e1f.
}

TEST_F(RocksStoreTest, LocksItsDirectory) {
  EXPECT_TRUE(absl::StrContains(OpenAgain().message(), "another server is using")) << OpenAgain();
}

TEST_F(RocksStoreTest, MakesANewDirectoryPrivate) {
  ASSERT_TRUE(OpenRocksStore(Path("new/data")).ok());
  EXPECT_EQ(std::filesystem::status(Path("new/data")).permissions(),
            std::filesystem::perms::owner_all);
}

TEST_F(RocksStoreTest, RefusesALaterFormat) {
  backend().Close();
  rocksdb::DB* db = nullptr;
  ASSERT_TRUE(rocksdb::DB::Open({}, Path("db"), &db).ok());
  ASSERT_TRUE(std::unique_ptr<rocksdb::DB>(db)->Put({}, "version", "2").ok());
  EXPECT_TRUE(absl::StrContains(OpenAgain().message(), "later release")) << OpenAgain();
}

TEST_F(RocksStoreTest, KeepsNoSnapshotFileThatIsNotInUse) {
  Commit({Entry("a", "e"), Snapshot("a", 0, "first"), Entry("b", "e"), Snapshot("b", 0, "b")});
  Commit({Snapshot("a", 0, "second")});
  Commit({Delete("b")});
  EXPECT_EQ(SnapshotFiles(), 1);
  std::ofstream(Path("snapshots/99")) << "left by a crash";
  Reopen();
  EXPECT_EQ(SnapshotFiles(), 1);
  EXPECT_EQ(Read("a").snapshot, "second");
}

TEST_F(RocksStoreTest, AMissingSnapshotIsDataLossForItsModelAlone) {
  Commit({Entry("a", "e"), Snapshot("a", 0, "a"), Entry("b", "e"), Snapshot("b", 0, "b")});
  std::filesystem::remove(Path("snapshots/1"));
  Reopen();
  EXPECT_TRUE(absl::IsDataLoss(store().Read("a").status())) << store().Read("a").status();
  EXPECT_EQ(Read("b").snapshot, "b");
}

TEST_F(RocksStoreTest, NeverStartsEmptyBesideItsSnapshots) {
  Commit({Entry("a", "e"), Snapshot("a", 0, "a")});
  backend().Close();
  std::filesystem::remove_all(Path("db"));
  EXPECT_FALSE(OpenAgain().ok());
  EXPECT_EQ(SnapshotFiles(), 1);
}

TEST_F(RocksStoreTest, RefusesToSkipDamageInTheMiddleOfItsWriteAheadLog) {
  for (int i = 1; i <= 100; ++i) Commit({Append("a", i, std::string(1000, 'x'))});
  backend().Close();
  for (const auto& file : std::filesystem::directory_iterator(Path("db"))) {
    if (file.path().extension() == ".log") std::fstream(file.path()).seekp(20'000) << "damage";
  }
  EXPECT_TRUE(absl::IsDataLoss(OpenAgain())) << OpenAgain();
}

}  // namespace
}  // namespace engram
