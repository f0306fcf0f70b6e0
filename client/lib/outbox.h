// Inside the client library: what a writer has been given, has sent and has had answered. This is
// the client's half of the exactly-once rules in prediction_service.proto, with no network in it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/lib/writer.h"

namespace engram {

// Not thread-safe.
class Outbox {
 private:
  struct Feed;

 public:
  // One Write().
  struct Job {
    Feed* feed = nullptr;
    std::vector<Point> points;
    Writer::OnResults on_results;
    std::vector<Result> results = {};  // So far.
    size_t sent = 0;
  };

  explicit Outbox(uint64_t writer) : writer_(writer) {}

  void Declare(v1::Model spec);
  absl::Status Add(std::string_view model, std::vector<Point> points, Writer::OnResults on_results);

  // Fills an empty request. False if nothing may be sent now.
  bool NextRequest(v1::ObserveRequest* request);

  // Takes the response to the oldest request in flight. After Unavailable, Rewind() and reconnect.
  absl::Status Accept(const v1::ObserveResponse& response);

  // Forgets the requests in flight, so that whatever has no result is sent again.
  void Rewind();

  // Removes the oldest writes that are settled, and gives those that have all their results.
  std::vector<Job> TakeFinished();

  // Tells the server of results that it still keeps for a resend, if they are many.
  v1::ObserveRequest Farewell() const;

  bool empty() const { return jobs_.empty(); }
  size_t points() const { return points_; }
  const absl::Status& first_error() const { return first_error_; }

 private:
  // The stream of one model.
  struct Feed {
    std::string name;
    std::optional<v1::Model> spec;
    // The fields of the first points, if they are not what a model expects by default. Sent only
    // once the model proves to be absent, since an existing one will have names of its own for
    // them.
    std::optional<v1::Config> inferred;
    bool absent = false;
    bool started = false;
    absl::Status status;

    uint64_t uid = 0;  // Zero until the server has said where the stream stands.
    size_t result_bytes = 0;
    int64_t told = 0;  // The offsets up to which results were acknowledged, came, and are due.
    int64_t received = 0;
    int64_t sent = 0;
    int batch = -1;  // In the request being built.
  };

  // A batch in flight. With no pieces it opens the feed.
  struct SentBatch {
    struct Piece {
      Job* job;
      size_t points;
    };
    Feed* feed;
    std::vector<Piece> pieces = {};
    int points = 0;
  };

  Feed& FeedOf(std::string_view model);
  void AddOpenings(v1::ObserveRequest* request, std::vector<SentBatch>* sent);
  void AddPoints(v1::ObserveRequest* request, std::vector<SentBatch>* sent);
  void Address(const Feed& feed, v1::Batch* batch) const;
  absl::Status AcceptBatch(const SentBatch& sent, const v1::BatchResult& answer);

  const uint64_t writer_;
  std::map<std::string, Feed, std::less<>> feeds_;
  std::deque<Feed*> unopened_;
  std::deque<Job> jobs_;
  size_t next_job_ = 0;  // Those before it have nothing more to send.
  size_t points_ = 0;
  std::deque<std::vector<SentBatch>> in_flight_;
  absl::Status first_error_;
};

}  // namespace engram
