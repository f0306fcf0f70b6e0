// The writer's bookkeeping against a real runtime, over a network that loses requests and replies.

#include "client/lib/outbox.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "core/model/model.h"
#include "gmock/gmock.h"
#include "server/runtime/runtime.h"
#include "tests/server/storage/memory_store.h"

namespace engram {
namespace {

class OutboxTest : public testing::Test {
 protected:
  static std::vector<Point> Points(int first, int count, bool categories) {
    std::vector<Point> points(count);
    for (Point& point : points) {
      const int value = first++ % 7;
      point.values = {categories ? Value(absl::StrCat("c", value)) : Value(value * 1.5)};
    }
    return points;
  }

  void Write(Outbox& outbox, const std::string& model, std::vector<Point> points) {
    const auto keep = [this, model](auto, std::span<const Result> results) {
      results_[model].insert(results_[model].end(), results.begin(), results.end());
      order_.push_back(model);
    };
    ASSERT_TRUE(outbox.Add(model, std::move(points), keep).ok());
  }

  // Sends all that may be in flight, again and again. The connection breaks at about one message
  // in `period`, or never if that is 0.
  void Drain(Outbox& outbox, unsigned period = 0) {
    const auto breaks = [&] { return period != 0 && random_() % period == 0; };
    while (!outbox.empty()) {
      std::vector<v1::ObserveResponse> responses;
      for (v1::ObserveRequest request; outbox.NextRequest(&request) && !breaks(); request.Clear()) {
        responses.push_back(Await(*runtime_, &Service::Observe, request).value());
      }
      for (size_t i = 0; i < responses.size() && !breaks(); ++i) {
        ASSERT_TRUE(outbox.Accept(responses[i]).ok());
        for (auto& job : outbox.TakeFinished()) job.on_results(job.points, job.results);
      }
      if (period != 0) outbox.Rewind();
    }
  }

  MemoryStore store_;
  std::unique_ptr<Runtime> runtime_ = Runtime::Open(&store_, {}).value();
  std::mt19937 random_{1};
  std::map<std::string, std::vector<Result>> results_;
  std::vector<std::string> order_;
};

TEST_F(OutboxTest, FaultsChangeNeitherTheResultsNorTheirOrder) {
  Outbox outbox(1);
  std::vector<std::string> order;
  std::array<int, 3> written = {};
  for (int i = 0; i < 40; ++i) {
    const int model = static_cast<int>(random_() % written.size());
    const int count = static_cast<int>(random_() % 5 == 0 ? random_() % 2500 : random_() % 4);
    order.push_back(absl::StrCat(model));
    Write(outbox, order.back(), Points(written[model], count, model == 0));
    written[model] += count;
  }
  Drain(outbox, 4);
  EXPECT_TRUE(outbox.first_error().ok()) << outbox.first_error();
  EXPECT_EQ(order_, order);

  for (int index = 0; index < std::ssize(written); ++index) {
    Config config;
    config.fields = {{"value", index == 0 ? FieldKind::kCategory : FieldKind::kNumber}};
    Model model = Model::Create(config, absl::LoadTimeZone).value();
    std::vector<Result> expected;
    for (const Point& point : Points(0, written[index], index == 0)) {
      model.Observe(point, &expected.emplace_back());
    }
    EXPECT_TRUE(results_[absl::StrCat(index)] == expected);
  }
}

TEST_F(OutboxTest, ABadWriteStopsItsOwnModelAlone) {
  Outbox outbox(1);
  Write(outbox, "bad", Points(0, 3, false));
  Drain(outbox);
  Write(outbox, "bad", Points(0, 3000, true));
  Write(outbox, "good", Points(0, 3, false));
  Drain(outbox);
  EXPECT_TRUE(absl::IsInvalidArgument(outbox.first_error()));
  EXPECT_EQ(outbox.Add("bad", {}, {}), outbox.first_error());
  EXPECT_THAT(order_, testing::ElementsAre("bad", "good"));
}

TEST_F(OutboxTest, AWriterThatWasOvertakenIsTold) {
  Outbox first(1);
  Outbox second(2);
  for (Outbox* outbox : {&first, &second, &first}) {
    Write(*outbox, "shared", Points(0, 3, false));
    Drain(*outbox);
  }
  EXPECT_TRUE(second.first_error().ok());
  EXPECT_TRUE(absl::IsAborted(first.first_error())) << first.first_error();
}

}  // namespace
}  // namespace engram
