// What needs a service that fails on cue. tests/e2e/test_remote_write.py has the rest.
#include "server/http/remote_write.h"

#include <gtest/gtest.h>
#include <snappy.h>

#include <random>

#include "prometheus/remote_write.pb.h"

namespace engram {
namespace {

// Takes every batch, except that the first of call number `failing_call` is unavailable.
class FlakyService : public Service {
 public:
  void Observe(v1::ObserveRequest request, Reply<v1::ObserveResponse> reply) override {
    const bool fails = ++calls == failing_call;
    v1::ObserveResponse response;
    for (const v1::Batch& batch : request.batches()) {
      v1::BatchResult* result = response.add_batches();
      if (fails && response.batches_size() == 1) {
        result->mutable_error()->set_code(static_cast<int>(absl::StatusCode::kUnavailable));
        continue;
      }
      for (const v1::Point& point : batch.points()) taken.push_back(point.value());
    }
    reply(response);
  }

  void CreateModel(v1::CreateModelRequest, Reply<v1::Model>) override {}
  void GetModel(v1::GetModelRequest, Reply<v1::Model>) override {}
  void ListModels(v1::ListModelsRequest, Reply<v1::ListModelsResponse>) override {}
  void UpdateModel(v1::UpdateModelRequest, Reply<v1::Model>) override {}
  void DeleteModel(v1::DeleteModelRequest, Reply<google::protobuf::Empty>) override {}
  void ExportModel(v1::ExportModelRequest, Reply<v1::ExportModelResponse>) override {}
  void ImportModel(v1::ImportModelRequest, Reply<v1::Model>) override {}
  void Forecast(v1::ForecastRequest, Reply<v1::ForecastResponse>) override {}
  void ListAlerts(v1::ListAlertsRequest, Reply<v1::ListAlertsResponse>) override {}
  void GetHistory(v1::GetHistoryRequest, Reply<v1::GetHistoryResponse>) override {}

  int failing_call = 0;
  int calls = 0;
  std::vector<double> taken;
};

// One series with the values 0, 1, 2 and so on, a sample to a TimeSeries as Prometheus sends them.
std::string CountingWrite(int samples) {
  prometheus::remote::WriteRequest request;
  for (int i = 0; i < samples; ++i) {
    auto* series = request.add_timeseries();
    auto* label = series->add_labels();
    label->set_name("__name__");
    label->set_value("load");
    auto* sample = series->add_samples();
    sample->set_value(i);
    sample->set_timestamp(i);
  }
  return request.SerializeAsString();
}

absl::Status SendWrite(const std::string& message, Service& service) {
  std::string body;
  snappy::Compress(message.data(), message.size(), &body);
  return ReceiveRemoteWrite(body, v1::Model(), service);
}

TEST(RemoteWrite, NoSampleOvertakesOneThatMustBeSentAgain) {
  FlakyService service;
  service.failing_call = 2;
  EXPECT_TRUE(absl::IsUnavailable(SendWrite(CountingWrite(20'000), service)));
  ASSERT_FALSE(service.taken.empty());
  EXPECT_LT(service.taken.size(), 20'000);
  EXPECT_EQ(service.taken.back(), service.taken.size() - 1);
}

TEST(RemoteWrite, ADamagedMessageIsNeverWorthSendingAgain) {
  const std::string message = CountingWrite(5);
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string damaged = message;
    for (int edit = 0; edit < 3; ++edit) damaged[random() % damaged.size()] = random() % 128;
    damaged.resize(damaged.size() - random() % 3);
    FlakyService service;
    const absl::Status status = SendWrite(damaged, service);
    ASSERT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << status;
  }
}

}  // namespace
}  // namespace engram
