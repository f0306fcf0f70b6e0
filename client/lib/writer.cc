#include "client/lib/writer.h"

#include <google/protobuf/arena.h>

#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/outbox.h"
#include "proto/rpc.h"

namespace engram {
namespace {

constexpr size_t kMaxQueuedPoints = 16'384;

uint64_t RandomWriterId() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

// Gives one empty message after another, in the same memory.
template <typename Message>
class MessageBuffer {
 public:
  Message* Fresh() {
    arena_.Reset();
    return google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

 private:
  static constexpr size_t kBytes = size_t{1} << 20;
  std::unique_ptr<char[]> block_ = std::make_unique_for_overwrite<char[]>(kBytes);
  google::protobuf::Arena arena_{block_.get(), kBytes};
};

}  // namespace

// One thread connects, reads responses and delivers results. While it has a stream, a second thread
// sends, because a blocked send must not stop the reading that would unblock it.
class Writer::Pipeline {
 public:
  explicit Pipeline(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)), thread_([this] { Run(); }) {}

  ~Pipeline() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
      if (context_) context_->TryCancel();
    }
    work_.notify_all();
    thread_.join();
  }

  void Declare(v1::Model spec) {
    const std::lock_guard lock(mutex_);
    outbox_.Declare(std::move(spec));
  }

  absl::Status Write(std::string_view model, std::vector<Point> points, OnResults on_results) {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return outbox_.points() < kMaxQueuedPoints || !failure_.ok(); });
    if (!failure_.ok()) return failure_;
    absl::Status status = outbox_.Add(model, std::move(points), std::move(on_results));
    lock.unlock();
    work_.notify_all();
    return status;
  }

  absl::Status Flush() {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return (outbox_.empty() && !delivering_) || !failure_.ok(); });
    return outbox_.first_error().ok() ? failure_ : outbox_.first_error();
  }

 private:
  using Stream = grpc::ClientReaderWriter<v1::ObserveRequest, v1::ObserveResponse>;

  void Run() {
    while (AwaitWork()) {
      const absl::StatusOr<const Endpoint*> endpoint = connection_->Reach();
      const absl::Status status = endpoint.ok() ? RunStream(**endpoint) : endpoint.status();
      if (closing_) {
        if (endpoint.ok()) SayFarewell(**endpoint);
        return;
      }
      if (!backoff_) backoff_.emplace();
      if (endpoint.ok()) connection_->Avoid(**endpoint, *backoff_);
      if (!IsTransient(status) || !connection_->KeepTrying(&*backoff_)) {
        const std::lock_guard lock(mutex_);
        failure_ = status;
        progress_.notify_all();
        return;
      }
    }
  }

  bool AwaitWork() {
    std::unique_lock lock(mutex_);
    outbox_.Rewind();
    const bool idle = outbox_.empty();
    work_.wait(lock, [&] { return closing_ || !outbox_.empty(); });
    // Time spent with nothing to send is no part of an outage.
    if (idle) backoff_.emplace();
    return !closing_;
  }

  // Returns why the stream ended, which is never OK.
  absl::Status RunStream(const Endpoint& endpoint) {
    {
      const std::lock_guard lock(mutex_);
      if (closing_) return absl::CancelledError();
      context_ = connection_->NewContext();
      streaming_ = true;
    }
    const std::unique_ptr<Stream> stream = endpoint.predictions->ObserveStream(context_.get());
    std::thread sender([&] { Send(*stream); });
    absl::Status status = Receive(*stream);
    if (!status.ok()) context_->TryCancel();
    {
      const std::lock_guard lock(mutex_);
      streaming_ = false;
    }
    work_.notify_all();
    sender.join();
    status.Update(FromGrpc(stream->Finish()));
    return status.ok() ? absl::UnavailableError("the server ended the stream") : status;
  }

  void Send(Stream& stream) {
    MessageBuffer<v1::ObserveRequest> buffer;
    v1::ObserveRequest* request = nullptr;
    do {
      request = buffer.Fresh();
      std::unique_lock lock(mutex_);
      work_.wait(lock, [&] { return !streaming_ || outbox_.NextRequest(request); });
      if (!streaming_) return;
    } while (stream.Write(*request));
  }

  // OK if the server or the network ended the stream.
  absl::Status Receive(Stream& stream) {
    MessageBuffer<v1::ObserveResponse> buffer;
    for (auto* response = buffer.Fresh(); stream.Read(response); response = buffer.Fresh()) {
      std::unique_lock lock(mutex_);
      absl::Status status = outbox_.Accept(*response);
      if (!status.ok()) streaming_ = false;
      const std::vector<Outbox::Job> finished = outbox_.TakeFinished();
      delivering_ = true;
      lock.unlock();
      work_.notify_all();
      for (const Outbox::Job& job : finished) {
        if (job.on_results) job.on_results(job.points, job.results);
      }
      lock.lock();
      delivering_ = false;
      lock.unlock();
      progress_.notify_all();
      if (!status.ok()) return status;
      backoff_.reset();
    }
    return absl::OkStatus();
  }

  // Only saves the server some memory, so a failure does not matter.
  void SayFarewell(const Endpoint& endpoint) {
    const v1::ObserveRequest request = outbox_.Farewell();
    if (request.batches().empty()) return;
    const std::unique_ptr<grpc::ClientContext> context = connection_->NewContext();
    context->set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
    v1::ObserveResponse response;
    endpoint.predictions->Observe(context.get(), request, &response);
  }

  const std::shared_ptr<Connection> connection_;
  std::optional<Backoff> backoff_;  // Of the present outage. For the reading thread alone.

  std::mutex mutex_;
  std::condition_variable work_;      // For the two threads.
  std::condition_variable progress_;  // For the caller.
  Outbox outbox_{RandomWriterId()};
  std::unique_ptr<grpc::ClientContext> context_;
  bool streaming_ = false;
  bool delivering_ = false;
  std::atomic<bool> closing_ = false;
  absl::Status failure_;

  std::thread thread_;
};

Writer::Writer(const Client& client) : pipeline_(std::make_unique<Pipeline>(client.connection_)) {}

Writer::~Writer() = default;

void Writer::Declare(v1::Model spec) { pipeline_->Declare(std::move(spec)); }

absl::Status Writer::Write(std::string_view model, std::vector<Point> points,
                           OnResults on_results) {
  return pipeline_->Write(model, std::move(points), std::move(on_results));
}

absl::Status Writer::Flush() { return pipeline_->Flush(); }

}  // namespace engram
