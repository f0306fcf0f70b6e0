// A writer that sends again whatever was not acknowledged gets the results of an unbroken run.

#include <random>

#include "proto/rules.h"
#include "tests/server/runtime/harness.h"

namespace engram::harness {
namespace {

using ResumeTest = RuntimeTest;

TEST_F(ResumeTest, AnEmptyBatchTellsWhereTheStreamStands) {
  Feed(runtime(), Plain("a", 0, 10));
  const v1::BatchResult result = Send(runtime(), Plain("a", 0, 0));
  EXPECT_EQ(result.next_offset(), 10);
  EXPECT_EQ(result.model_uid(), Get(runtime(), "a")->uid());
  EXPECT_GT(result.result_bytes(), 0);
}

TEST_F(ResumeTest, AResendMayBeSplitDifferently) {
  Feed(runtime(), Resumable("a", 0, 30, 0));
  Feed(runtime(), Resumable("a", 30, 60, 10));
  EXPECT_EQ(Send(runtime(), Resumable("a", 10, 20, 10)).next_offset(), 20);
  EXPECT_EQ(Feed(runtime(), Resumable("a", 20, 80, 10)), Expected(20, 80));
  Crash();
  EXPECT_EQ(Feed(runtime(), Resumable("a", 25, 90, 25)), Expected(25, 90));
  EXPECT_EQ(Get(runtime(), "a")->stats().points(), 90);
}

TEST_F(ResumeTest, AGapIsRefused) {
  Feed(runtime(), Resumable("a", 0, 10, 0));
  const v1::BatchResult result = Send(runtime(), Resumable("a", 11, 20, 10));
  EXPECT_EQ(CodeOf(result), absl::StatusCode::kOutOfRange);
  EXPECT_TRUE(absl::StrContains(result.error().message(), "from offset 10"));
  EXPECT_EQ(CodeOf(Send(runtime(), Resumable("new", 5, 6, 5))), absl::StatusCode::kOutOfRange);
  EXPECT_EQ(runtime().totals().models, 1);
}

TEST_F(ResumeTest, ASecondWriterIsRefused) {
  Feed(runtime(), Resumable("a", 0, 10, 0, 1));
  Restart();
  EXPECT_EQ(CodeOf(Send(runtime(), Resumable("a", 0, 10, 0, 2))), absl::StatusCode::kAborted);
  // The loser's next batch was already on its way, and happens to fit.
  EXPECT_EQ(CodeOf(Send(runtime(), Resumable("a", 10, 20, 0, 2))), absl::StatusCode::kAborted);
  // A writer that starts where the model stands takes over.
  EXPECT_EQ(Feed(runtime(), Resumable("a", 10, 20, 10, 3)), Expected(10, 20));
  EXPECT_EQ(CodeOf(Send(runtime(), Resumable("a", 10, 20, 10, 1))), absl::StatusCode::kAborted);
}

TEST_F(ResumeTest, OtherPointsAtATakenOffsetAreRefused) {
  v1::Batch batch = Resumable("a", 0, 10, 0, /*writer=*/0);
  Feed(runtime(), batch);
  batch.mutable_points(5)->set_value(-1);
  EXPECT_EQ(CodeOf(Send(runtime(), batch)), absl::StatusCode::kAborted);
}

TEST_F(ResumeTest, AModelThatWasMadeAgainIsRefused) {
  v1::Batch batch = Resumable("a", 0, 10, 0);
  batch.set_model_uid(Send(runtime(), batch).model_uid());
  ASSERT_TRUE(Ask(runtime(), &Service::DeleteModel, "a").ok());
  EXPECT_EQ(CodeOf(Send(runtime(), batch)), absl::StatusCode::kFailedPrecondition);
  Feed(runtime(), Plain("a", 0, 0));
  EXPECT_EQ(CodeOf(Send(runtime(), batch)), absl::StatusCode::kFailedPrecondition);
}

TEST_F(ResumeTest, KeepsResultsUntilTheyAreReceivedOrLeaveTheWindow) {
  constexpr int64_t kSize = 4096;
  const auto missing = [](int64_t index, int64_t received) {
    v1::Batch batch = Resumable("a", index * kSize, 0, received);
    for (int i = 0; i < kSize; ++i) batch.add_points();
    return batch;
  };
  constexpr int64_t kBatches = kMaxUnreceivedPoints / kSize + 1;
  for (int64_t i = 0; i < kBatches; ++i) Feed(runtime(), missing(i, 0));
  EXPECT_EQ(CodeOf(Send(runtime(), missing(0, 0))), absl::StatusCode::kOutOfRange);
  EXPECT_EQ(Feed(runtime(), missing(1, 0)).size(), kSize);

  const int64_t before = Get(runtime(), "a")->memory_bytes();
  Feed(runtime(), Resumable("a", kBatches * kSize, 0, kBatches * kSize));
  EXPECT_LT(Get(runtime(), "a")->memory_bytes(), before - 4 * kSize);
  EXPECT_EQ(CodeOf(Send(runtime(), missing(1, 0))), absl::StatusCode::kOutOfRange);
}

TEST_F(ResumeTest, LostRepliesCrashesSnapshotsAndEvictionsChangeNoResult) {
  constexpr int64_t kPoints = 1500;
  options().snapshot_points = 64;
  options().memory_limit = 1;
  Crash();
  std::minstd_rand random(1);
  std::map<std::string, Results> received = {{"a", {}}, {"b", {}}};
  for (bool more = true; std::exchange(more, false);) {
    for (auto& [name, results] : received) {
      const int64_t begin = std::ssize(results);
      const int64_t end = std::min<int64_t>(kPoints, begin + 1 + random() % 60);
      more = more || end < kPoints;
      const auto fate = random() % 8;
      if (fate == 0) store().SetFault(MemoryStore::Fault::kFailBefore);
      if (fate == 1) store().SetFault(MemoryStore::Fault::kFailAfter);
      const v1::BatchResult reply = Send(runtime(), Resumable(name, begin, end, begin));
      store().SetFault(MemoryStore::Fault::kNone);
      if (fate <= 2) Crash();
      if (fate == 3) Restart();
      if (fate <= 4) {
        more = true;
        continue;
      }
      for (const std::string& result : ResultsOf(reply)) results.push_back(result);
    }
  }
  EXPECT_EQ(received["a"], Expected(0, kPoints));
  EXPECT_EQ(received["b"], received["a"]);
}

}  // namespace
}  // namespace engram::harness
