#include "server/http/remote_write.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <snappy.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "server/http/series.h"

namespace engram {
namespace {

// Few enough for any limit of the service, and enough to make a disk sync negligible.
constexpr size_t kSamplesPerCall = 4096;

// Gathers series into calls to the service. Each call ends before the next begins and holds one
// batch for a model, so no sample overtakes an earlier one that is going to be sent again.
class SeriesFeeder {
 public:
  SeriesFeeder(const v1::Model& spec, Service& service) : spec_(spec), service_(service) {}

  // These two fail only if the request should be sent again. `encoded` must outlive the feeder.
  absl::Status Add(std::string_view encoded);
  absl::Status Flush();

  // Tells of the series that can never be taken.
  absl::Status Rejections() const;

 private:
  struct Pending {
    std::string model;
    std::string_view encoded;  // For the labels, should the model be new.
    absl::InlinedVector<std::pair<Micros, double>, 1> samples;
  };

  absl::Status Parse(std::string_view encoded);
  void FillBatch(const Pending& pending, bool create, v1::Batch* batch);
  absl::Status Send(bool create);
  void Reject(const absl::Status& cause);

  const v1::Model& spec_;
  Service& service_;
  Series series_;  // Reused, so that parsing seldom allocates.
  std::vector<Pending> pending_;
  absl::flat_hash_map<std::string, size_t> places_;  // In `pending_`, by model.
  size_t pending_samples_ = 0;
  int rejections_ = 0;
  absl::Status first_rejection_;
};

absl::Status SeriesFeeder::Parse(std::string_view encoded) {
  if (encoded.size() > kMaxSeriesBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a series may take ", kMaxSeriesBytes >> 20, " MiB of a request; split it"));
  }
  if (!series_.ParseFromArray(encoded.data(), encoded.size())) {
    return absl::InvalidArgumentError("a series must be a TimeSeries message");
  }
  return CheckSeries(series_);
}

absl::Status SeriesFeeder::Add(std::string_view encoded) {
  if (const absl::Status status = Parse(encoded); !status.ok()) {
    Reject(status);
    return absl::OkStatus();
  }
  if (IsEngramSeries(series_)) return absl::OkStatus();
  const std::string model = SeriesModelName(series_);
  // Flush() parses other series, so what is needed of this one is copied first.
  decltype(Pending::samples) samples;
  for (const auto& sample : series_.samples()) {
    if (!IsStaleMarker(sample.value()))
      samples.push_back({sample.timestamp() * 1000, sample.value()});
  }
  for (const auto& sample : samples) {
    const auto [place, is_new] = places_.try_emplace(model, pending_.size());
    if (is_new) pending_.push_back({model, encoded, {}});
    pending_[place->second].samples.push_back(sample);
    if (++pending_samples_ < kSamplesPerCall) continue;
    if (absl::Status status = Flush(); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status SeriesFeeder::Flush() {
  places_.clear();
  pending_samples_ = 0;
  // Labels cost more to pass on than a sample, and nearly every model exists. Sending no spec also
  // lets a model go on after the server's options for new ones have changed.
  const absl::Status status = Send(/*create=*/false);
  return status.ok() ? Send(/*create=*/true) : status;
}

void SeriesFeeder::FillBatch(const Pending& pending, bool create, v1::Batch* batch) {
  batch->set_model(pending.model);
  batch->set_must_exist(!create);
  batch->set_omit_results(true);
  for (const auto& [time, value] : pending.samples) {
    v1::Point* point = batch->add_points();
    ToProto(time, point->mutable_time());
    point->set_value(value);
  }
  if (!create) return;
  Parse(pending.encoded).IgnoreError();  // It passed in Add().
  v1::Model& spec = *batch->mutable_spec() = spec_;
  spec.set_counter(IsCounterSeries(series_));
  for (const auto& label : series_.labels()) (*spec.mutable_labels())[label.name()] = label.value();
}

// Leaves in `pending_` the series whose models are yet to be created.
absl::Status SeriesFeeder::Send(bool create) {
  if (pending_.empty()) return absl::OkStatus();
  v1::ObserveRequest request;
  for (const Pending& pending : pending_) FillBatch(pending, create, request.add_batches());
  const auto response = Await(service_, &Service::Observe, std::move(request));
  if (!response.ok()) return absl::UnavailableError(response.status().message());

  std::vector<Pending> sent = std::exchange(pending_, {});
  for (int i = 0; i < response->batches_size(); ++i) {
    if (!response->batches(i).has_error()) continue;
    absl::Status error = FromProto(response->batches(i).error());
    // Retrying anything else, such as the cap on models, would hold up every other series.
    if (absl::IsUnavailable(error)) return error;
    if (absl::IsNotFound(error) && !create) {
      pending_.push_back(std::move(sent[i]));
    } else {
      Reject(absl::Status(error.code(), absl::StrCat(sent[i].model, ": ", error.message())));
    }
  }
  return absl::OkStatus();
}

void SeriesFeeder::Reject(const absl::Status& cause) {
  ++rejections_;
  first_rejection_.Update(cause);
}

absl::Status SeriesFeeder::Rejections() const {
  if (rejections_ == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      rejections_, " series refused, and any others taken. ", first_rejection_.message()));
}

absl::StatusOr<std::string> DecompressWrite(std::string_view body) {
  size_t size = 0;
  if (snappy::GetUncompressedLength(body.data(), body.size(), &size) && size > kMaxWriteBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a request may hold ", kMaxWriteBytes >> 20,
                     " MiB uncompressed; lower max_samples_per_send"));
  }
  std::string message;
  if (!snappy::Uncompress(body.data(), body.size(), &message)) {
    return absl::InvalidArgumentError("the body must be compressed in Snappy's block format");
  }
  return message;
}

}  // namespace

absl::Status ReceiveRemoteWrite(std::string_view body, const v1::Model& spec, Service& service) {
  const absl::StatusOr<std::string> message = DecompressWrite(body);
  if (!message.ok()) return message.status();

  // One series is parsed at a time: a whole WriteRequest would take many times its size in memory.
  using Wire = google::protobuf::internal::WireFormatLite;
  constexpr uint32_t kSeriesTag = Wire::MakeTag(
      prometheus::remote::WriteRequest::kTimeseriesFieldNumber, Wire::WIRETYPE_LENGTH_DELIMITED);
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message->data()),
                                               message->size());
  SeriesFeeder feeder(spec, service);
  while (!input.ExpectAtEnd()) {
    const uint32_t tag = input.ReadTag();
    int size = 0;
    const bool whole = tag == kSeriesTag ? input.ReadVarintSizeAsInt(&size) && input.Skip(size)
                                         : Wire::SkipField(&input, tag);
    if (!whole) return absl::InvalidArgumentError("the body must be a WriteRequest message");
    if (tag != kSeriesTag) continue;
    const std::string_view encoded(message->data() + input.CurrentPosition() - size, size);
    if (absl::Status status = feeder.Add(encoded); !status.ok()) return status;
  }
  const absl::Status status = feeder.Flush();
  return status.ok() ? feeder.Rejections() : status;
}

}  // namespace engram
