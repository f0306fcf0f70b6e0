// The tests that every store must pass. Instantiate them with
//
//   INSTANTIATE_TYPED_TEST_SUITE_P(Name, StoreSuite, Backend);
//
// where constructing a Backend makes an empty store, and it has these members:
//
//   static constexpr bool kFences;  // Whether the store checks epochs.
//   Store& store();
//   Lease Take(int shard);          // A lease that replaces any earlier one.
//   void Reopen();                  // Closes the store and opens it again.
#pragma once

#include <map>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "server/storage/store.h"

namespace engram {

template <class Backend>
class StoreSuite : public testing::Test {
 protected:
  using Catalog = std::map<std::string, std::string>;
  using Log = std::vector<LogRecord>;

  static Write Entry(const std::string& name, const std::string& value) {
    return {Write::Kind::kPutEntry, name, 0, value};
  }
  static Write Append(const std::string& name, int64_t sequence, const std::string& value) {
    return {Write::Kind::kAppend, name, sequence, value};
  }
  static Write Snapshot(const std::string& name, int64_t sequence, const std::string& value) {
    return {Write::Kind::kPutSnapshot, name, sequence, value};
  }
  static Write Delete(const std::string& name) { return {Write::Kind::kDelete, name, 0, ""}; }

  Store& store() { return backend_.store(); }

  Lease LeaseFor(const std::string& name) {
    const int shard = ShardOf(name);
    if (!leases_.contains(shard)) leases_[shard] = backend_.Take(shard);
    return leases_.at(shard);
  }

  void Commit(const std::vector<Write>& writes) {
    std::map<int, Lease> needed;
    for (const Write& write : writes) needed[ShardOf(write.name)] = LeaseFor(write.name);
    std::vector<Lease> leases;
    leases.reserve(needed.size());
    for (const auto& [shard, lease] : needed) leases.push_back(lease);
    const absl::StatusOr<std::vector<int>> lost = store().Commit(leases, writes);
    ASSERT_TRUE(lost.ok()) << lost.status();
    EXPECT_TRUE(lost->empty());
  }

  StoredModel Read(const std::string& name) {
    const absl::StatusOr<StoredModel> model = store().Read(name);
    EXPECT_TRUE(model.ok()) << model.status();
    return model.value_or(StoredModel());
  }

  // The catalogue of the shards that `names` fall in.
  Catalog CatalogOf(const std::vector<std::string>& names) {
    std::vector<int> shards;
    shards.reserve(names.size());
    for (const std::string& name : names) shards.push_back(ShardOf(name));
    Catalog catalog;
    const absl::Status status = store().ReadCatalog(
        shards, [&](auto name, auto entry) { EXPECT_TRUE(catalog.emplace(name, entry).second); });
    EXPECT_TRUE(status.ok()) << status;
    return catalog;
  }

  void Reopen() {
    backend_.Reopen();
    leases_.clear();
  }

  Backend& backend() { return backend_; }

 private:
  Backend backend_;
  std::map<int, Lease> leases_;
};

TYPED_TEST_SUITE_P(StoreSuite);

TYPED_TEST_P(StoreSuite, AnUnknownNameIsEmpty) {
  EXPECT_TRUE(this->Read("a").snapshot.empty());
  EXPECT_TRUE(this->Read("a").log.empty());
  EXPECT_TRUE(this->CatalogOf({"a"}).empty());
}

TYPED_TEST_P(StoreSuite, KeepsLogsInOrderAndApartAcrossAReopening) {
  const std::vector<std::string> names = {"a", "ab", "a/../b", "'\"\\{é,}"};
  std::map<std::string, typename TestFixture::Log> expected;
  std::vector<Write> writes;
  for (const std::string& name : names) {
    writes.push_back(this->Entry(name, name));
    for (int64_t sequence = 1; sequence <= 300; ++sequence) {
      const std::string value = name + static_cast<char>(sequence);
      writes.push_back(this->Append(name, sequence, value));
      expected[name].push_back({sequence, value});
    }
  }
  this->Commit(writes);
  this->Reopen();
  for (const std::string& name : names) {
    EXPECT_EQ(this->Read(name).log, expected[name]);
    EXPECT_EQ(this->CatalogOf({name})[name], name);
  }
}

TYPED_TEST_P(StoreSuite, ListsTheLatestEntriesOfTheShardsAskedFor) {
  ASSERT_NE(ShardOf("a"), ShardOf("b"));
  const std::string binary("\0\xff new", 6);
  this->Commit({this->Entry("a", "old"), this->Entry("b", "other")});
  this->Commit({this->Entry("a", binary)});
  EXPECT_EQ(this->CatalogOf({"a"}), (typename TestFixture::Catalog{{"a", binary}}));
  EXPECT_EQ(this->CatalogOf({"a", "b"}).size(), 2);
}

TYPED_TEST_P(StoreSuite, ASnapshotReplacesTheLastAndTrimsItsOwnLog) {
  std::string large(3 << 20, '\0');
  for (size_t i = 0; i < large.size(); ++i) large[i] = static_cast<char>(i * i >> 7);
  this->Commit({this->Entry("a", "e"), this->Append("a", 1, "1"), this->Append("a", 2, "2"),
                this->Append("a", 3, "3"), this->Entry("ab", "e"), this->Append("ab", 1, "x")});
  this->Commit({this->Snapshot("a", 1, "first")});
  this->Commit({this->Snapshot("a", 2, large)});
  this->Commit({this->Entry("a", "later")});
  this->Reopen();
  const StoredModel model = this->Read("a");
  EXPECT_TRUE(model.snapshot == large);
  EXPECT_EQ(model.snapshot_sequence, 2);
  EXPECT_EQ(model.log, (typename TestFixture::Log{{3, "3"}}));
  EXPECT_EQ(this->Read("ab").log.size(), 1);
  EXPECT_GE(this->store().SizeBytes(), 0);
}

TYPED_TEST_P(StoreSuite, ADeletedModelLeavesNothingBehind) {
  this->Commit({this->Entry("a", "e"), this->Append("a", 1, "1"), this->Append("a", 2, "2"),
                this->Entry("ab", "e"), this->Append("ab", 1, "x")});
  this->Commit({this->Snapshot("a", 1, "s")});
  this->Commit({this->Delete("a"), this->Delete("never made")});
  this->Reopen();
  EXPECT_FALSE(this->CatalogOf({"a"}).contains("a"));
  EXPECT_TRUE(this->Read("a").snapshot.empty());
  EXPECT_TRUE(this->Read("a").log.empty());
  EXPECT_EQ(this->Read("ab").log.size(), 1);
}

TYPED_TEST_P(StoreSuite, OneCommitCanReplaceAModel) {
  this->Commit({this->Entry("a", "old"), this->Append("a", 1, "1"), this->Append("a", 2, "2")});
  this->Commit({this->Snapshot("a", 1, "old")});
  this->Commit({this->Delete("a"), this->Snapshot("a", 0, "new"), this->Append("a", 1, "x"),
                this->Entry("a", "new")});
  EXPECT_EQ(this->Read("a").snapshot, "new");
  EXPECT_EQ(this->Read("a").snapshot_sequence, 0);
  EXPECT_EQ(this->Read("a").log, (typename TestFixture::Log{{1, "x"}}));
  EXPECT_EQ(this->CatalogOf({"a"})["a"], "new");

  this->Commit({this->Delete("a"), this->Append("a", 1, "y"), this->Entry("a", "newer")});
  EXPECT_TRUE(this->Read("a").snapshot.empty());
  EXPECT_EQ(this->Read("a").log, (typename TestFixture::Log{{1, "y"}}));
}

TYPED_TEST_P(StoreSuite, SnapshotsMayRunBesideLaterAppends) {
  constexpr int kRecords = 40;
  std::vector<Write> first = {this->Entry("a", "e")};
  for (int i = 1; i <= kRecords; ++i) first.push_back(this->Append("a", i, "early"));
  this->Commit(first);
  std::thread saver([this] {
    for (int i = 1; i <= kRecords; ++i) this->Commit({this->Snapshot("a", i, std::to_string(i))});
  });
  for (int i = 1; i <= kRecords; ++i) {
    this->Commit({this->Append("a", kRecords + i, "late"), this->Entry("a", "e")});
  }
  saver.join();
  const StoredModel model = this->Read("a");
  EXPECT_EQ(model.snapshot, std::to_string(kRecords));
  ASSERT_EQ(model.log.size(), kRecords);
  EXPECT_EQ(model.log[0].sequence, kRecords + 1);
}

TYPED_TEST_P(StoreSuite, ALostLeaseFencesItsOwnShardAlone) {
  this->Commit({this->Entry("a", "a"), this->Append("a", 1, "1"), this->Entry("b", "b")});
  const std::vector<Lease> leases = {this->LeaseFor("a"), this->LeaseFor("b")};
  EXPECT_EQ(this->store().Commit(leases, {}).value(), std::vector<int>());
  if (!TypeParam::kFences) return;

  this->backend().Take(ShardOf("a"));
  const std::vector<int> lost = {ShardOf("a")};
  EXPECT_EQ(this->store().Commit(leases, {}).value(), lost);
  for (const Write& fenced : {this->Append("a", 2, "2"), this->Entry("a", "stale"),
                              this->Snapshot("a", 1, "stale"), this->Delete("a")}) {
    const std::vector<Write> writes = {fenced, this->Entry("b", "newer")};
    EXPECT_EQ(this->store().Commit(leases, writes).value(), lost);
  }
  EXPECT_EQ(this->CatalogOf({"a", "b"}),
            (typename TestFixture::Catalog{{"a", "a"}, {"b", "newer"}}));
  EXPECT_TRUE(this->Read("a").snapshot.empty());
  EXPECT_EQ(this->Read("a").log.size(), 1);
}

REGISTER_TYPED_TEST_SUITE_P(StoreSuite, AnUnknownNameIsEmpty,
                            KeepsLogsInOrderAndApartAcrossAReopening,
                            ListsTheLatestEntriesOfTheShardsAskedFor,
                            ASnapshotReplacesTheLastAndTrimsItsOwnLog,
                            ADeletedModelLeavesNothingBehind, OneCommitCanReplaceAModel,
                            SnapshotsMayRunBesideLaterAppends, ALostLeaseFencesItsOwnShardAlone);

}  // namespace engram
