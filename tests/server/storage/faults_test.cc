// The runtime on the embedded store, with a disk that lets it down.

#include <fstream>
#include <random>

#include "server/storage/rocks_store.h"
#include "tests/server/runtime/harness.h"
#include "tests/server/storage/faulty_env.h"
#include "tests/server/storage/temp_directory.h"

namespace engram::harness {
namespace {

class DiskFaultTest : public testing::TestWithParam<FaultyEnv::Fault> {
 protected:
  static constexpr int64_t kPoints = 4000;

  // Checks that each model holds what was acknowledged, and returns whether any has more to take.
  bool CheckRecovered(Runtime& runtime) {
    bool more = false;
    for (const auto& [name, results] : acknowledged_) {
      more = more || results.size() < kPoints;
      if (results.empty()) continue;
      const v1::Model model = Get(runtime, name).value();
      EXPECT_GE(model.offset(), std::ssize(results));
      EXPECT_EQ(model.stats().points(), model.offset());
    }
    return more;
  }

  // Sends each model two batches, and returns whether to go on.
  bool FeedAll(Runtime& runtime) {
    std::vector<v1::Batch> batches;
    for (const auto& [name, results] : acknowledged_) {
      int64_t begin = std::ssize(results);
      for (int i = 0; i < 2 && begin < kPoints; ++i) {
        const int64_t end = std::min<int64_t>(kPoints, begin + 1 + Random(20));
        batches.push_back(Resumable(name, begin, end, std::ssize(results)));
        begin = end;
      }
    }
    const v1::ObserveResponse response = Start(runtime, batches).get();
    for (int i = 0; i < response.batches_size(); ++i) {
      if (CodeOf(response.batches(i)) == absl::StatusCode::kUnavailable) continue;
      Results& results = acknowledged_[batches[i].model()];
      for (const std::string& result : ResultsOf(response.batches(i))) results.push_back(result);
    }
    return !batches.empty() && runtime.health().ok() && !HasFailure();
  }

  int Random(int bound) { return static_cast<int>(random_() % bound); }
  const std::map<std::string, Results>& acknowledged() const { return acknowledged_; }

 private:
  std::minstd_rand random_;
  std::map<std::string, Results> acknowledged_ = {{"a", {}}, {"b", {}}, {"c", {}}};
};

TEST_P(DiskFaultTest, NoAcknowledgedPointIsLostOrLearnedTwice) {
  const TempDirectory directory;
  FaultyEnv env;
  RuntimeOptions options;
  options.snapshot_points = 50;
  int faults = 0;
  for (; !HasFailure(); env.Reboot()) {
    const absl::StatusOr<std::unique_ptr<Store>> store = OpenRocksStore(directory.path(), &env);
    ASSERT_TRUE(store.ok()) << store.status();
    const std::unique_ptr<Runtime> runtime = Runtime::Open(store->get(), options).value();
    if (!CheckRecovered(*runtime)) break;
    env.Arm(GetParam(), Random(30));
    for (int round = 0; round < 10 && FeedAll(*runtime);) ++round;
    faults += runtime->totals().storage_errors > 0 ? 1 : 0;
  }
  EXPECT_GE(faults, 5);
  const Results expected = Expected(0, kPoints);
  for (const auto& [name, results] : acknowledged()) EXPECT_TRUE(results == expected) << name;
}

std::string FaultName(const testing::TestParamInfo<FaultyEnv::Fault>& info) {
  return std::array{"PowerCut", "FailedSync", "FullDisk"}[info.index];
}

INSTANTIATE_TEST_SUITE_P(Disk, DiskFaultTest,
                         testing::Values(FaultyEnv::Fault::kPowerCut, FaultyEnv::Fault::kFailedSync,
                                         FaultyEnv::Fault::kFullDisk),
                         FaultName);

TEST(DamagedFileTest, AffectsOneModelAndSaysSo) {
  const TempDirectory directory;
  const std::unique_ptr<Store> store = OpenRocksStore(directory.path()).value();
  for (const char* name : {"damaged", "sound"}) {
    const std::unique_ptr<Runtime> runtime = Runtime::Open(store.get(), {}).value();
    Feed(*runtime, Plain(name, 0, 100));
    runtime->Shutdown(absl::InfiniteDuration());
  }
  std::fstream(directory.path() + "/snapshots/1").seekp(1000) << "damage";
  const std::unique_ptr<Runtime> runtime = Runtime::Open(store.get(), {}).value();
  EXPECT_TRUE(absl::IsDataLoss(Get(*runtime, "damaged").status()));
  EXPECT_EQ(Feed(*runtime, Plain("sound", 100, 110)), Expected(100, 110));
}

}  // namespace
}  // namespace engram::harness
