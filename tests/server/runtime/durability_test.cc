// Commits, snapshots, damage, and the hand-over of shards between runtimes.

#include <atomic>

#include "tests/server/runtime/harness.h"

namespace engram::harness {
namespace {

using DurabilityTest = RuntimeTest;

TEST_F(DurabilityTest, NothingIsToldBeforeItIsCommitted) {
  Feed(runtime(), Plain("a", 0, 10));
  store().Pause(true);
  std::atomic<int> replies = 0;
  const auto count = [&replies](auto reply) { replies += reply.ok() ? 1 : 100; };
  auto write = Start(runtime(), {Plain("a", 10, 20)});
  ASSERT_TRUE(Eventually([&] { return SummaryOf("a").offset == 20; }));
  v1::ForecastRequest forecast;
  forecast.set_model("a");
  runtime().Forecast(forecast, count);
  runtime().ListModels({}, count);
  EXPECT_EQ(write.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_EQ(replies, 0);
  store().Pause(false);
  EXPECT_TRUE(Eventually([&] { return replies == 2; }));
}

TEST_F(DurabilityTest, ManyModelsShareACommit) {
  store().Pause(true);
  std::vector<std::future<v1::ObserveResponse>> replies;
  replies.reserve(20);
  for (int i = 0; i < 20; ++i)
    replies.push_back(Start(runtime(), {Plain(std::to_string(i), 0, 1)}));
  ASSERT_TRUE(Eventually([&] {
    int made = 0;
    runtime().ForEachModel([&](auto, const auto&) { ++made; });
    return made == 20;
  }));
  store().Pause(false);
  for (auto& reply : replies) reply.get();
  int64_t commits = 0;
  for (const int64_t bucket : runtime().totals().commit_buckets) commits += bucket;
  EXPECT_LE(commits, 3);
}

TEST_F(DurabilityTest, AFailedCommitStopsAllServing) {
  Feed(runtime(), Plain("a", 0, 10));
  Feed(runtime(), Plain("b", 0, 10));
  store().SetFault(MemoryStore::Fault::kFailBefore);
  EXPECT_EQ(CodeOf(Send(runtime(), Plain("a", 10, 20))), absl::StatusCode::kUnavailable);
  store().SetFault(MemoryStore::Fault::kNone);
  EXPECT_TRUE(absl::StrContains(runtime().health().message(), "storage has failed"));
  EXPECT_EQ(Get(runtime(), "b").status(), runtime().health());
  EXPECT_EQ(List(runtime()).status(), runtime().health());
  Crash();
  EXPECT_EQ(Get(runtime(), "a")->offset(), 10);
}

TEST_F(DurabilityTest, AFailedSnapshotOrReadLosesNothing) {
  options().snapshot_points = 16;
  Crash();
  store().SetFault(MemoryStore::Fault::kFailSnapshots);
  Feed(runtime(), Plain("a", 0, 100));
  ASSERT_TRUE(Eventually([&] { return runtime().totals().storage_errors > 0; }));
  Feed(runtime(), Plain("a", 100, 200));
  Crash();
  store().SetFault(MemoryStore::Fault::kFailReads);
  EXPECT_TRUE(absl::IsUnavailable(Get(runtime(), "a").status()));
  store().SetFault(MemoryStore::Fault::kNone);
  EXPECT_EQ(Feed(runtime(), Plain("a", 200, 210)), Expected(200, 210));
}

TEST_F(DurabilityTest, SnapshotsTrimTheLog) {
  options().snapshot_points = 100;
  Crash();
  Feed(runtime(), Plain("a", 0, 200));
  EXPECT_TRUE(Eventually([&] { return LogSize("a") == 0; }));
}

TEST_F(DurabilityTest, AShutdownAnswersEveryCallAndLeavesNoLog) {
  options().memory_limit = 1;
  Crash();
  Feed(runtime(), Plain("evicted", 0, 5));
  auto reply = Start(runtime(), {Plain("busy", 0, 100)});
  runtime().Shutdown(absl::InfiniteDuration());
  EXPECT_EQ(ResultsOf(reply.get().batches(0)).size(), 100);
  EXPECT_EQ(CodeOf(Send(runtime(), Plain("busy", 100, 101))), absl::StatusCode::kUnavailable);
  EXPECT_EQ(LogSize("evicted") + LogSize("busy"), 0);
}

TEST_F(DurabilityTest, AShutdownWithNoTimeLeavesTheLog) {
  Feed(runtime(), Plain("a", 0, 5));
  runtime().Shutdown(absl::ZeroDuration());
  EXPECT_EQ(LogSize("a"), 2);
  Crash();
  Restart();
  EXPECT_EQ(LogSize("a"), 0);
}

TEST_F(DurabilityTest, DamageAffectsOneModelAndSaysSo) {
  using Row = MemoryStore::Row;
  const std::map<std::string, void (*)(Row&)> damages = {
      {"model", [](Row& row) { row.model.snapshot[100] ^= 1; }},
      {"state", [](Row& row) { row.model.snapshot.end()[-30] ^= 1; }},
      {"short", [](Row& row) { row.model.snapshot.resize(5); }},
      {"no snapshot", [](Row& row) { row.model.snapshot.clear(); }},
      {"nothing", [](Row& row) { row.model = {}; }},
      {"gap", [](Row& row) { row.model.log.erase(row.model.log.begin()); }},
      {"record", [](Row& row) { row.model.log[0].value = "\xff"; }},
      {"entry", [](Row& row) { row.entry = "\xff"; }},
      {"sound", [](Row&) {}}};
  for (const auto& [name, damage] : damages) Feed(runtime(), Plain(name, 0, 10));
  Restart();
  for (const auto& [name, damage] : damages) {
    Start(runtime(), {Plain(name, 10, 15), Plain(name, 15, 20)}).get();
  }
  runtime().Shutdown(absl::ZeroDuration());
  for (const auto& [name, damage] : damages) store().With(name, damage);
  Crash();

  for (const auto& [name, damage] : damages) {
    if (name == "sound") continue;
    const v1::BatchResult result = Send(runtime(), Plain(name, 20, 30));
    EXPECT_EQ(CodeOf(result), absl::StatusCode::kDataLoss) << name;
    EXPECT_TRUE(absl::StrContains(result.error().message(), "\"" + name + "\" is damaged"));
  }
  EXPECT_EQ(Feed(runtime(), Plain("sound", 20, 30)), Expected(20, 30));
  EXPECT_EQ(runtime().totals().damaged_models, damages.size() - 1);
  EXPECT_TRUE(List(runtime())->models(0).has_error());

  Restart();
  EXPECT_TRUE(absl::IsDataLoss(Get(runtime(), "gap").status()));
  EXPECT_TRUE(Ask(runtime(), &Service::DeleteModel, "entry").ok());
  EXPECT_TRUE(Import(runtime(), "gap", Export(runtime(), "sound"), /*replace=*/true).ok());
  EXPECT_EQ(Feed(runtime(), Plain("gap", 30, 40)), Expected(30, 40));
}

// Two nodes on one store, with the shard of the model "a" on the first.
class HandoverTest : public testing::Test {
 protected:
  HandoverTest() {
    RuntimeOptions options;
    options.clustered = true;
    for (auto& node : nodes_) node = Runtime::Open(&store_, options).value();
    Take(first());
    Feed(first(), Resumable("a", 0, 50, 0));
  }

  void Take(Runtime& node, const std::string& name = "a") {
    const Lease lease = store_.Take(ShardOf(name));
    ASSERT_TRUE(node.Acquire({&lease, 1}).ok());
  }

  Runtime& first() { return *nodes_[0]; }
  Runtime& second() { return *nodes_[1]; }
  MemoryStore& store() { return store_; }

 private:
  MemoryStore store_;
  std::array<std::unique_ptr<Runtime>, 2> nodes_;
};

TEST_F(HandoverTest, UnreceivedResultsMoveWithTheShard) {
  EXPECT_TRUE(absl::IsUnavailable(Get(second(), "a").status()));
  first().Release(std::array{ShardOf("a")}, absl::InfiniteDuration());
  EXPECT_TRUE(absl::IsUnavailable(Get(first(), "a").status()));
  EXPECT_TRUE(Eventually([&] { return first().totals().memory_bytes == 0; }));
  EXPECT_TRUE(store().Read("a")->log.empty());
  Take(second());
  EXPECT_EQ(Feed(second(), Resumable("a", 0, 100, 0)), Expected(0, 100));
}

TEST_F(HandoverTest, AFormerOwnerCannotWrite) {
  Take(first(), "b");
  Take(second());
  const auto response = Start(first(), {Plain("a", 50, 60), Plain("b", 0, 10)}).get();
  EXPECT_EQ(CodeOf(response.batches(0)), absl::StatusCode::kUnavailable);
  EXPECT_EQ(CodeOf(response.batches(1)), absl::StatusCode::kOk);
  EXPECT_FALSE(first().Holds(ShardOf("a")));
  EXPECT_EQ(Get(second(), "a")->offset(), 50);
}

TEST_F(HandoverTest, AFormerOwnerAnswersNoRead) {
  const std::vector<std::function<absl::StatusCode()>> reads = {
      [&] { return Ask(first(), &Service::Forecast, "a").status().code(); },
      [&] { return CodeOf(Send(first(), Resumable("a", 0, 50, 0))); },
      [&] { return CodeOf(Send(first(), Resumable("a", 70, 80, 70))); },
      [&] {
        const auto code = std::make_shared<std::promise<absl::StatusCode>>();
        auto future = code->get_future();
        first().ListShards({}, std::array{ShardOf("a")},
                           [code](auto page) { code->set_value(page.status().code()); });
        return future.get();
      }};
  for (const auto& read : reads) {
    store().Take(ShardOf("a"));
    EXPECT_EQ(read(), absl::StatusCode::kUnavailable);
    Take(first());
  }
}

TEST_F(HandoverTest, AnUnknownOutcomeDropsTheShardUntilItIsTakenAgain) {
  store().SetFault(MemoryStore::Fault::kFailAfter);
  EXPECT_EQ(CodeOf(Send(first(), Resumable("a", 50, 60, 50))), absl::StatusCode::kUnavailable);
  store().SetFault(MemoryStore::Fault::kNone);
  EXPECT_FALSE(first().Holds(ShardOf("a")));
  EXPECT_TRUE(first().health().ok());
  Take(first());
  EXPECT_EQ(Feed(first(), Resumable("a", 50, 70, 50)), Expected(50, 70));
}

}  // namespace
}  // namespace engram::harness
