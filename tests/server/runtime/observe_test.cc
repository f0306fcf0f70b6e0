// What a batch does, and what a bad one does not.

#include "proto/convert.h"
#include "proto/rules.h"
#include "tests/server/runtime/harness.h"

namespace engram::harness {
namespace {

using ObserveTest = RuntimeTest;

TEST_F(ObserveTest, GivesWhatTheModelGivesInProcess) {
  const v1::Batch batch = Plain("a", 0, 200);
  Model model = Model::Create(RequestedConfig(batch).value(), absl::LoadTimeZone).value();
  Results expected;
  for (const v1::Point& message : batch.points()) {
    Point point;
    Result result;
    v1::Result converted;
    ASSERT_TRUE(FromProto(message, 1, &point).ok());
    model.Observe(point, &result);
    ToProto(result, model.config().fields, &converted);
    expected.push_back(converted.SerializeAsString());
  }
  EXPECT_EQ(Feed(runtime(), batch), expected);
  EXPECT_EQ(runtime().totals().points[static_cast<int>(PointStatus::kOk)], 200);
}

TEST_F(ObserveTest, KeepsEachModelsBatchesInOrder) {
  std::vector<std::future<v1::ObserveResponse>> replies;
  replies.reserve(100);
  for (int i = 0; i < 200; i += 2) {
    replies.push_back(
        Start(runtime(), {Plain("a", i, i + 1), Plain("b", i, i + 2), Plain("a", i + 1, i + 2)}));
  }
  std::map<int, Results> results;
  for (auto& reply : replies) {
    const v1::ObserveResponse response = reply.get();
    for (int i = 0; i < 3; ++i) {
      for (const std::string& result : ResultsOf(response.batches(i))) {
        results[i % 2].push_back(result);
      }
    }
  }
  EXPECT_EQ(results[0], Expected(0, 200));
  EXPECT_EQ(results[1], results[0]);
}

TEST_F(ObserveTest, ABadBatchChangesNothingAndSparesTheOthers) {
  Feed(runtime(), Plain("a", 0, 10));
  std::vector<v1::Batch> batches = {Plain("a", 10, 20), Plain("new", 0, 10), Plain("a", 10, 20)};
  for (const int bad : {0, 1}) batches[bad].mutable_points(9)->set_category("no number");
  const v1::ObserveResponse response = Start(runtime(), batches).get();
  EXPECT_EQ(CodeOf(response.batches(0)), absl::StatusCode::kInvalidArgument);
  EXPECT_TRUE(absl::StrContains(response.batches(0).error().message(), "points[9]"));
  EXPECT_EQ(CodeOf(response.batches(1)), absl::StatusCode::kInvalidArgument);
  EXPECT_EQ(ResultsOf(response.batches(2)), Expected(10, 20));
  EXPECT_TRUE(absl::IsNotFound(Get(runtime(), "new").status()));
  EXPECT_EQ(runtime().totals().models, 1);
}

TEST_F(ObserveTest, CreatesAModelFromItsFirstBatch) {
  v1::Batch batch;
  batch.set_model("a");
  batch.add_fields("speed");
  batch.add_fields("weather");
  (*batch.mutable_spec()->mutable_labels())["road"] = "A7";
  v1::Point* point = batch.add_points();
  point->add_values()->set_number_value(80);
  point->add_values()->set_string_value("rain");
  Feed(runtime(), batch);
  Crash();
  const v1::Model model = Get(runtime(), "a").value();
  EXPECT_EQ(model.config().fields(1).name(), "weather");
  EXPECT_EQ(model.config().fields(1).kind(), v1::FIELD_KIND_CATEGORY);
  EXPECT_EQ(model.labels().at("road"), "A7");

  batch.set_fields(0, "flow");
  EXPECT_EQ(CodeOf(Send(runtime(), batch)), absl::StatusCode::kFailedPrecondition);
}

TEST_F(ObserveTest, CreatesNoModelWhenToldNotTo) {
  v1::Batch batch = Plain("a", 0, 1);
  batch.set_must_exist(true);
  EXPECT_EQ(CodeOf(Send(runtime(), batch)), absl::StatusCode::kNotFound);
  options().auto_create = false;
  Crash();
  EXPECT_EQ(CodeOf(Send(runtime(), Plain("a", 0, 1))), absl::StatusCode::kNotFound);
}

TEST_F(ObserveTest, ANameIsAnyPrintableText) {
  for (const std::string& name : {std::string("<script>/../é 時🚕"), std::string(256, 'x')}) {
    EXPECT_EQ(CodeOf(Send(runtime(), Plain(name, 0, 1))), absl::StatusCode::kOk) << name;
  }
  for (const std::string& name : std::vector<std::string>{"",
                                                          "a\nb",
                                                          {'a', '\0'},
                                                          "\xc2\x85",
                                                          "\xff",
                                                          "\xc0\xaf",
                                                          "\xed\xa0\x80",
                                                          "\xe6\x99",
                                                          std::string(257, 'x')}) {
    EXPECT_EQ(CodeOf(Send(runtime(), Plain(name, 0, 1))), absl::StatusCode::kInvalidArgument);
  }
}

TEST_F(ObserveTest, RefusesARequestOrAReplyThatIsTooLarge) {
  v1::ObserveRequest request;
  *request.add_batches() = Plain("a", 0, kMaxRequestPoints + 1);
  EXPECT_TRUE(absl::IsInvalidArgument(Await(runtime(), &Service::Observe, request).status()));

  v1::Batch wide = Plain("a", 0, 1000);
  for (int h = 1; h <= 48; ++h) wide.mutable_spec()->mutable_config()->add_horizons(h);
  EXPECT_EQ(CodeOf(Send(runtime(), wide)), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(runtime().totals().models, 0);
  wide.set_omit_results(true);
  EXPECT_TRUE(Feed(runtime(), wide).empty());
  EXPECT_EQ(Get(runtime(), "a")->offset(), 1000);
}

TEST_F(ObserveTest, AReplyFitsEvenIfEveryBatchFails) {
  v1::Batch batch = Plain(std::string(kMaxModelNameBytes, 'x'), 0, 0);
  batch.set_must_exist(true);
  EXPECT_LT(Start(runtime(), {kMaxRequestPoints, batch}).get().ByteSizeLong(),
            kMaxMessageBytes - kMaxReplyResultBytes);
}

TEST_F(ObserveTest, PushesBackOnOneModelAndServesTheOthers) {
  v1::Batch missing = Plain("flooded", 0, 0);
  missing.set_omit_results(true);
  for (int i = 0; i < 8192; ++i) missing.add_points();
  store().Pause(true);
  std::vector<std::future<v1::ObserveResponse>> accepted;
  while (std::ssize(accepted) * 8192 < kMaxPendingPerModel) {
    accepted.push_back(Start(runtime(), {missing}));
  }
  EXPECT_EQ(CodeOf(Send(runtime(), missing)), absl::StatusCode::kUnavailable);
  accepted.push_back(Start(runtime(), {Plain("other", 0, 1)}));
  store().Pause(false);
  for (auto& reply : accepted) EXPECT_FALSE(reply.get().batches(0).has_error());
  EXPECT_EQ(runtime().totals().pending_points, 0);
}

class CounterTest : public RuntimeTest {
 protected:
  // Returns the status of a reading.
  v1::PointStatus Read(int64_t seconds, double reading) {
    v1::Batch batch = Plain("c", 0, 0);
    batch.mutable_spec()->set_counter(true);
    *batch.add_points() = PointAt(seconds, reading);
    return Send(runtime(), batch).results(0).status();
  }
  double Rate() { return Get(runtime(), "c")->last_value(); }
};

TEST_F(CounterTest, LearnsRatesThroughResetsAndRestarts) {
  EXPECT_EQ(Read(0, 1000), v1::POINT_STATUS_MISSING);
  EXPECT_EQ(Read(10, 1050), v1::POINT_STATUS_OK);
  EXPECT_EQ(Rate(), 5);
  Crash();
  Read(30, 1250);
  EXPECT_EQ(Rate(), 10);
  Restart();
  Read(40, 30);
  EXPECT_EQ(Rate(), 3);
  EXPECT_EQ(Read(50, NAN), v1::POINT_STATUS_MISSING);
  Read(60, 70);
  EXPECT_EQ(Rate(), 2);
}

TEST_F(CounterTest, DoesNotLearnAReadingTwice) {
  for (const int64_t i : {0, 1, 2, 3}) Read(i * 10, static_cast<double>(i * i * 10));
  EXPECT_EQ(Read(0, 0), v1::POINT_STATUS_LATE);
  EXPECT_EQ(Read(20, 40), v1::POINT_STATUS_LATE);
  EXPECT_EQ(Read(30, 90), v1::POINT_STATUS_DUPLICATE);
  Read(40, 160);
  EXPECT_EQ(Rate(), 7);
  EXPECT_EQ(Get(runtime(), "c")->stats().points(), 4);
}

TEST_F(CounterTest, FollowsAClockThatIsPutRight) {
  for (int i = 0; i < 50; ++i) Read(int64_t{10} * i, i * 20);
  Read(100'000'000, 1000);
  for (int i = 51; i < 100; ++i) Read(int64_t{10} * i, i * 20);
  EXPECT_EQ(Read(1000, 2000), v1::POINT_STATUS_OK);
  EXPECT_EQ(Rate(), 2);
}

TEST_F(CounterTest, CannotBeAskedOfAnotherModel) {
  v1::Batch batch = Plain("a", 0, 1);
  Feed(runtime(), batch);
  batch.mutable_spec()->set_counter(true);
  EXPECT_EQ(CodeOf(Send(runtime(), batch)), absl::StatusCode::kFailedPrecondition);
}

}  // namespace
}  // namespace engram::harness
