// The memory limit, and calls that race one another under it.

#include <atomic>
#include <fstream>
#include <thread>

#include "server/runtime/machine.h"
#include "tests/server/runtime/harness.h"
#include "tests/server/storage/temp_directory.h"

namespace engram::harness {
namespace {

class MemoryTest : public RuntimeTest {
 protected:
  // Sets the limit to what `models` models take after `points` points.
  void LimitTo(int models, int points) {
    Feed(runtime(), Plain("gauge", 0, points));
    options().memory_limit = models * runtime().totals().memory_bytes;
    ASSERT_TRUE(Ask(runtime(), &Service::DeleteModel, "gauge").ok());
    Crash();
  }

  // Gives point `round` to each of `models` models in turn.
  Results Rotate(int models, int round) {
    Results results;
    for (int i = 0; i < models; ++i) {
      results.push_back(Feed(runtime(), Plain(std::to_string(i), round, round + 1)).at(0));
    }
    return results;
  }
};

TEST_F(MemoryTest, EvictedModelsComeBackExactlyAndAreSeldomSaved) {
  constexpr int kModels = 20;
  constexpr int kRounds = 60;
  LimitTo(3, kRounds);
  const Results expected = Expected(0, kRounds);
  for (int round = 0; round < kRounds; ++round) {
    ASSERT_EQ(Rotate(kModels, round), Results(kModels, expected[round]));
    ASSERT_TRUE(
        Eventually([&] { return runtime().totals().memory_bytes <= options().memory_limit; }));
  }
  const Totals totals = runtime().totals();
  EXPECT_GT(totals.evictions, kModels * kRounds / 2);
  EXPECT_GT(totals.snapshots, 0);
  EXPECT_LT(totals.snapshots, totals.evictions / 8);
  EXPECT_EQ(SummaryOf("0").stats.points, kRounds);
}

TEST_F(MemoryTest, ACycleThatNearlyFitsMostlyStaysInMemory) {
  constexpr int kModels = 50;
  constexpr int kRounds = 20;
  LimitTo(40, kRounds);
  for (int round = 0; round < kRounds; ++round) Rotate(kModels, round);
  EXPECT_GT(runtime().totals().loads, 0);
  EXPECT_LT(runtime().totals().loads, kModels * kRounds * 2 / 3);  // LRU would load every time.
}

TEST_F(MemoryTest, AModelLargerThanTheLimitStaysWhileItIsAlone) {
  options().memory_limit = 1;
  Crash();
  for (int round = 0; round < 10; ++round) Rotate(1, round);
  EXPECT_EQ(runtime().totals().evictions, 0);
}

TEST_F(MemoryTest, RacingDeletesImportsAndReadsHarmNoOtherModel) {
  constexpr int kPoints = 600;
  options().snapshot_points = 32;
  options().sweep_interval = absl::Milliseconds(10);
  options().workers = 3;
  LimitTo(2, 50);
  Feed(runtime(), Plain("contested", 0, 20));
  const std::string file = Export(runtime(), "contested");

  std::atomic<bool> done = false;
  std::vector<std::thread> rivals;
  const auto repeat = [&](const std::function<absl::StatusCode(int)>& call) {
    rivals.emplace_back([&done, call] {
      for (int i = 0; !done; ++i) {
        const absl::StatusCode code = call(i);
        EXPECT_TRUE(code == absl::StatusCode::kOk || code == absl::StatusCode::kNotFound) << code;
      }
    });
  };
  repeat([&](int i) { return CodeOf(Send(runtime(), Plain("contested", i, i + 1 + i % 2 * 50))); });
  repeat([&](int) { return Ask(runtime(), &Service::DeleteModel, "contested").status().code(); });
  repeat([&](int) { return Import(runtime(), "contested", file, true).status().code(); });
  repeat([&](int) { return Ask(runtime(), &Service::GetHistory, "contested").status().code(); });
  repeat([&](int) {
    SummaryOf("contested");
    return List(runtime()).status().code();
  });

  const Results expected = Expected(0, kPoints);
  for (int i = 0; i < kPoints; i += 10) {
    const auto response = Start(runtime(), {Plain("a", i, i + 10), Plain("b", i, i + 10)}).get();
    for (const v1::BatchResult& batch : response.batches()) {
      EXPECT_EQ(ResultsOf(batch), Results(expected.begin() + i, expected.begin() + i + 10));
    }
  }
  done = true;
  for (std::thread& rival : rivals) rival.join();

  const absl::StatusOr<v1::Model> before = Get(runtime(), "contested");
  Crash();
  const absl::StatusOr<v1::Model> after = Get(runtime(), "contested");
  ASSERT_EQ(after.status(), before.status());
  EXPECT_EQ(after.value_or(v1::Model()).offset(), before.value_or(v1::Model()).offset());
}

TEST_F(MemoryTest, EveryCallIsAnsweredWhenTheRuntimeGoes) {
  LimitTo(2, 10);
  std::vector<std::future<v1::ObserveResponse>> replies;
  replies.reserve(100);
  for (int i = 0; i < 100; ++i) {
    replies.push_back(Start(runtime(), {Plain(std::to_string(i % 10), i, i + 50)}));
  }
  Crash();
  for (auto& reply : replies) {
    EXPECT_EQ(reply.wait_for(std::chrono::seconds(0)), std::future_status::ready);
  }
}

int64_t AvailableMemoryWith(const std::map<std::string, std::string>& files) {
  const TempDirectory root;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root.path() + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return AvailableMemory(root.path());
}

TEST(MachineTest, AvailableMemoryRespectsControlGroups) {
  EXPECT_EQ(AvailableMemoryWith({{"proc/self/cgroup", "0::/pod/app\n"},
                                 {"sys/fs/cgroup/pod/app/memory.max", "max\n"},
                                 {"sys/fs/cgroup/pod/memory.max", "1000\n"}}),
            1000);
  EXPECT_EQ(AvailableMemoryWith({{"proc/self/cgroup", "3:cpu:/x\n2:memory:/docker/1\n"},
                                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n"}}),
            2000);
  EXPECT_GT(AvailableMemoryWith({}), 1 << 20);
}

}  // namespace
}  // namespace engram::harness
