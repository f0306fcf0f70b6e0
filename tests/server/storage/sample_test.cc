// Opens a stored data directory, which every later release must go on opening.

#include <cstdlib>
#include <filesystem>

#include "server/storage/rocks_store.h"
#include "tests/server/runtime/harness.h"
#include "tests/server/storage/temp_directory.h"

namespace engram::harness {
namespace {

constexpr const char* kSample = ENGRAM_STORE_SAMPLE;

v1::Batch Readings(int64_t seconds, double reading) {
  v1::Batch batch = Plain("counter", 0, 0);
  batch.mutable_spec()->set_counter(true);
  (*batch.mutable_spec()->mutable_labels())["job"] = "sample";
  batch.mutable_spec()->mutable_idle_expiry()->set_seconds(86'400);
  *batch.add_points() = PointAt(seconds, reading);
  return batch;
}

// Two models have a snapshot and a log after it, and one has only a log.
void WriteSample(const std::filesystem::path& directory) {
  std::filesystem::remove_all(directory);
  {
    const std::unique_ptr<Store> store = OpenRocksStore(directory).value();
    std::unique_ptr<Runtime> runtime = Runtime::Open(store.get(), {}).value();
    Start(*runtime, {Resumable("saved", 0, 30, 0), Readings(0, 100)}).get();
    runtime->Shutdown(absl::InfiniteDuration());
    runtime = Runtime::Open(store.get(), {}).value();
    Start(*runtime, {Resumable("saved", 30, 40, 0), Readings(10, 150), Plain("logged", 0, 5)})
        .get();
    v1::UpdateModelRequest update;
    update.mutable_model()->set_name("logged");
    update.mutable_model()->mutable_settings()->set_learning(false);
    ASSERT_TRUE(Await(*runtime, &Service::UpdateModel, update).ok());
  }
  for (const auto& file : std::filesystem::directory_iterator(directory / "db")) {
    const std::string name = file.path().filename();
    if (name.starts_with("LO") || name.starts_with("OPTIONS")) std::filesystem::remove(file);
  }
}

TEST(StoredSampleTest, OpensAndGoesOn) {
  if (std::getenv("ENGRAM_WRITE_SAMPLE") != nullptr) WriteSample(kSample);
  const TempDirectory copy;
  std::filesystem::copy(kSample, copy.path(), std::filesystem::copy_options::recursive);
  const std::unique_ptr<Store> store = OpenRocksStore(copy.path()).value();
  const std::unique_ptr<Runtime> runtime = Runtime::Open(store.get(), {}).value();
  EXPECT_EQ(List(*runtime)->total_size(), 3);

  const absl::StatusOr<v1::Model> saved = Get(*runtime, "saved");
  ASSERT_TRUE(saved.ok()) << saved.status();
  EXPECT_EQ(saved->stats().points(), 40);
  EXPECT_EQ(Feed(*runtime, Resumable("saved", 0, 50, 0)).size(), 50);
  EXPECT_EQ(Ask(*runtime, &Service::GetHistory, "saved").value().points_size(), 50);

  EXPECT_EQ(Get(*runtime, "logged").value().offset(), 5);
  EXPECT_FALSE(Get(*runtime, "logged").value().settings().learning());

  Feed(*runtime, Readings(20, 220));
  const v1::Model counter = Get(*runtime, "counter").value();
  EXPECT_EQ(counter.last_value(), 7);
  EXPECT_EQ(counter.labels().at("job"), "sample");
  EXPECT_EQ(counter.idle_expiry().seconds(), 86'400);
}

}  // namespace
}  // namespace engram::harness
