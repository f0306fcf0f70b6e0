#include "server/grpc/observe.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/rpc.h"
#include "proto/rules.h"
#include "server/runtime/limits.h"

namespace engram {
namespace {

// Calls `visit` with the bytes of each occurrence of a message field.
template <typename Visitor>
void ForEachEncoded(std::string_view message, int field, Visitor visit) {
  using Wire = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                               static_cast<int>(message.size()));
  while (const uint32_t tag = input.ReadTag()) {
    int size = 0;
    if (tag != Wire::MakeTag(field, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Wire::SkipField(&input, tag)) return;
    } else if (input.ReadVarintSizeAsInt(&size) && input.Skip(size)) {
      visit(message.substr(input.CurrentPosition() - size, size));
    } else {
      return;
    }
  }
}

struct ParsedRequest {
  v1::ObserveRequest message;
  int64_t points = 0;  // A batch counts as at least one.
};

// Two bytes can spell a point or a batch that takes a hundred once parsed, so they are counted
// first.
absl::StatusOr<ParsedRequest> ParseObserveRequest(const grpc::ByteBuffer& buffer) {
  grpc::Slice slice;
  if (!buffer.TrySingleSlice(&slice).ok() && !buffer.DumpToSingleSlice(&slice).ok()) {
    return absl::InvalidArgumentError("the request cannot be read");
  }
  const std::string_view bytes(reinterpret_cast<const char*>(slice.begin()), slice.size());
  ParsedRequest request;
  ForEachEncoded(bytes, v1::ObserveRequest::kBatchesFieldNumber, [&](std::string_view batch) {
    int64_t points = 0;
    ForEachEncoded(batch, v1::Batch::kPointsFieldNumber, [&](std::string_view) { ++points; });
    request.points += std::max<int64_t>(points, 1);
  });
  if (request.points > kMaxRequestPoints) {
    return absl::InvalidArgumentError(absl::StrCat("the request has ", request.points,
                                                   " points; split it into requests of at most ",
                                                   kMaxRequestPoints));
  }
  if (!request.message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return absl::InvalidArgumentError(
        "the request is not an engram.v1.ObserveRequest, or holds text that is not UTF-8");
  }
  return request;
}

grpc::ByteBuffer EncodeResponse(const v1::ObserveResponse& response) {
  grpc::Slice slice(response.ByteSizeLong());
  response.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
  return {&slice, 1};
}

// The call succeeds even if a batch fails, but the metrics should show that it did.
absl::Status FirstBatchError(const v1::ObserveResponse& response) {
  const auto failed = std::ranges::find_if(response.batches(), &v1::BatchResult::has_error);
  return failed == response.batches().end() ? absl::OkStatus() : FromProto(failed->error());
}

// Reads ahead of the replies, so that the next requests are learned while the last are synced, and
// stops reading when the client stops taking replies.
class ObserveStream : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  ObserveStream(Door& door, MethodMetrics& metrics, const grpc::CallbackServerContext& context)
      : door_(door), metrics_(metrics), place_(door.streams), backlog_(door.backlog_bytes) {
    const std::lock_guard lock(mutex_);
    const absl::Status admitted = door.AdmitStream(context, Access::kWrite, &place_);
    if (!admitted.ok()) end_ = CallTimer(metrics).Stop(admitted);
    Advance();
  }

  void OnReadDone(bool ok) override {
    std::optional<grpc::Status> end = ok ? Submit() : grpc::Status::OK;

    // Only now may the next read start, or it could overtake this request.
    const std::lock_guard lock(mutex_);
    reading_ = false;
    end_ = std::move(end);
    Advance();
  }

  void OnWriteDone(bool ok) override {
    const std::lock_guard lock(mutex_);
    writing_ = false;
    if (!ok) broken_ = true;
    DropFirst();
    Advance();
  }

  void OnDone() override {
    { const std::lock_guard wait_for_the_finisher(mutex_); }
    delete this;
  }

 private:
  static constexpr size_t kMaxRequests = 64;

  struct Exchange {
    int64_t points = 0;
    int64_t bytes = 0;  // Of the request, and then of the reply.
    std::optional<grpc::ByteBuffer> reply = {};
  };

  // Passes on the request that was read, or gives the error that ends the stream.
  std::optional<grpc::Status> Submit() {
    const CallTimer timer(metrics_);
    absl::StatusOr<ParsedRequest> parsed = ParseObserveRequest(incoming_);
    if (!parsed.ok()) return timer.Stop(parsed.status());
    ParsedRequest& request = *parsed;
    Exchange* exchange = nullptr;
    {
      const std::lock_guard lock(mutex_);
      exchange = &exchanges_.emplace_back();
      exchange->points = request.points;
      points_ += request.points;
      Resize(exchange, incoming_.Length());
    }
    incoming_.Clear();
    const int batches = request.message.batches_size();
    door_.service.Observe(std::move(request.message),
                          [this, exchange, timer, batches](auto response) {
                            Answer(exchange, timer, batches, std::move(response));
                          });
    return std::nullopt;
  }

  void Answer(Exchange* exchange, const CallTimer& timer, int batches,
              absl::StatusOr<v1::ObserveResponse> response) {
    if (!response.ok()) {
      v1::ObserveResponse refusal;
      while (batches-- > 0) ToProto(response.status(), refusal.add_batches()->mutable_error());
      response = std::move(refusal);
    }
    grpc::ByteBuffer reply = EncodeResponse(*response);
    timer.Stop(FirstBatchError(*response));

    const std::lock_guard lock(mutex_);
    Resize(exchange, reply.Length());
    exchange->reply.emplace().Swap(&reply);
    Advance();
  }

  void Resize(Exchange* exchange, size_t bytes) {
    backlog_.Add(static_cast<int64_t>(bytes) - exchange->bytes);
    exchange->bytes = static_cast<int64_t>(bytes);
  }

  void DropFirst() {
    Resize(&exchanges_.front(), 0);
    points_ -= exchanges_.front().points;
    exchanges_.pop_front();
  }

  bool HasRoom() const {
    return exchanges_.empty() || (exchanges_.size() < kMaxRequests && points_ < kMaxRequestPoints &&
                                  std::cmp_less(backlog_.held(), kMaxMessageBytes) &&
                                  door_.backlog_bytes < kMaxBacklogBytes);
  }

  // Starts whatever can start. The stream finishes only when the service has answered every
  // request, because those replies refer to it.
  void Advance() {
    while (!writing_ && !exchanges_.empty() && exchanges_.front().reply) {
      if (broken_) {
        DropFirst();
      } else {
        writing_ = true;
        StartWrite(&*exchanges_.front().reply);
      }
    }
    if (reading_) return;
    if (end_ || broken_) {
      if (exchanges_.empty()) Finish(broken_ ? grpc::Status::CANCELLED : *end_);
    } else if (HasRoom()) {
      reading_ = true;
      StartRead(&incoming_);
    }
  }

  Door& door_;
  MethodMetrics& metrics_;
  Claim place_;
  grpc::ByteBuffer incoming_;

  std::mutex mutex_;
  std::deque<Exchange> exchanges_;  // In the order of the requests.
  Claim backlog_;
  int64_t points_ = 0;
  bool reading_ = false;
  bool writing_ = false;
  bool broken_ = false;
  std::optional<grpc::Status> end_;  // Set when no more will be read.
};

}  // namespace

grpc::ServerUnaryReactor* StartObserve(Door& door, MethodMetrics& metrics,
                                       grpc::CallbackServerContext* context,
                                       const grpc::ByteBuffer& request,
                                       grpc::ByteBuffer* response) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const CallTimer timer(metrics);
  const absl::Status admitted = door.Admit(*context, Access::kWrite);
  absl::StatusOr<ParsedRequest> parsed = admitted.ok() ? ParseObserveRequest(request) : admitted;
  if (!parsed.ok()) {
    reactor->Finish(timer.Stop(parsed.status()));
    return reactor;
  }
  door.service.Observe(std::move(parsed->message), [=](absl::StatusOr<v1::ObserveResponse> reply) {
    if (reply.ok()) *response = EncodeResponse(*reply);
    timer.Stop(reply.ok() ? FirstBatchError(*reply) : reply.status());
    reactor->Finish(ToGrpc(reply.status()));
  });
  return reactor;
}

grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* StartObserveStream(
    Door& door, MethodMetrics& metrics, grpc::CallbackServerContext* context) {
  return new ObserveStream(door, metrics, *context);
}

}  // namespace engram
