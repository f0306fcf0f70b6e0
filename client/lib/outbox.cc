#include "client/lib/outbox.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/rules.h"

namespace engram {
namespace {

// Large enough to share the cost of a sync, and small enough that several overlap.
constexpr size_t kPointsPerRequest = 1024;
constexpr size_t kRequestsInFlight = 8;
constexpr size_t kOpeningsPerRequest = 256;
// A request is closed once it passes this, so one more point of this size must still fit.
constexpr size_t kFullRequestBytes = kMaxMessageBytes / 4;

size_t MaxPointBytes(const Point& point) {
  size_t bytes = 32;
  for (const Value& value : point.values) {
    const auto* category = std::get_if<std::string>(&value);
    bytes += 12 + (category != nullptr ? category->size() : 0);
  }
  return bytes;
}

// A config of the points' fields alone, unless the default field will do.
std::optional<v1::Config> UnusualFields(const std::vector<Point>& points) {
  constexpr size_t kSample = 100;
  v1::Batch batch;
  for (size_t i = 0; i < std::min(points.size(), kSample); ++i) {
    ToProto(points[i], batch.add_points());
  }
  const Config config = RequestedConfig(batch).value_or(Config());
  if (config.fields.empty() || config.fields == std::vector<Field>{{"value"}}) return std::nullopt;
  v1::Config message;
  ToProto(config, &message);
  return message;
}

}  // namespace

Outbox::Feed& Outbox::FeedOf(std::string_view model) {
  auto found = feeds_.find(model);
  if (found == feeds_.end()) {
    found = feeds_.try_emplace(std::string(model)).first;
    found->second.name = model;
  }
  return found->second;
}

void Outbox::Declare(v1::Model spec) {
  Feed& feed = FeedOf(spec.name());
  if (!feed.started) feed.spec = std::move(spec);
}

absl::Status Outbox::Add(std::string_view model, std::vector<Point> points,
                         Writer::OnResults on_results) {
  Feed& feed = FeedOf(model);
  if (!feed.status.ok()) return feed.status;
  if (std::ranges::any_of(points, [](auto& p) { return MaxPointBytes(p) > kFullRequestBytes; })) {
    return absl::InvalidArgumentError(absl::StrCat("a point has at most ", kMaxFields,
                                                   " values, and a category at most ",
                                                   kMaxNameBytes, " bytes"));
  }
  if (!std::exchange(feed.started, true)) {
    if (!feed.spec || feed.spec->config().fields().empty()) {
      feed.inferred = UnusualFields(points);
    }
    unopened_.push_back(&feed);
  }
  points_ += points.size();
  jobs_.push_back({&feed, std::move(points), std::move(on_results)});
  return absl::OkStatus();
}

bool Outbox::NextRequest(v1::ObserveRequest* request) {
  if (in_flight_.size() >= kRequestsInFlight) return false;
  std::vector<SentBatch> sent;
  AddPoints(request, &sent);
  if (sent.empty()) AddOpenings(request, &sent);
  if (sent.empty()) return false;
  in_flight_.push_back(std::move(sent));
  return true;
}

void Outbox::AddOpenings(v1::ObserveRequest* request, std::vector<SentBatch>* sent) {
  size_t bytes = 0;
  while (!unopened_.empty() && sent->size() < kOpeningsPerRequest && bytes < kFullRequestBytes) {
    Feed& feed = *unopened_.front();
    unopened_.pop_front();
    v1::Batch* batch = request->add_batches();
    batch->set_model(feed.name);
    if (feed.spec) *batch->mutable_spec() = *feed.spec;
    if (feed.absent) batch->mutable_spec()->mutable_config()->MergeFrom(*feed.inferred);
    batch->set_must_exist(feed.inferred && !feed.absent);
    bytes += batch->ByteSizeLong();
    sent->push_back({&feed});
  }
}

// Points leave in the order of the writes, so a feed that has to wait holds up those behind it.
void Outbox::AddPoints(v1::ObserveRequest* request, std::vector<SentBatch>* sent) {
  size_t points = 0;
  size_t request_bytes = 0;
  size_t reply_bytes = 0;
  const auto has_room = [&](const Feed& feed) {
    const size_t unreceived = feed.sent - feed.received + 1;
    return feed.uid != 0 && unreceived <= kMaxUnreceivedPoints &&
           unreceived * feed.result_bytes <= kMaxUnreceivedBytes && points < kPointsPerRequest &&
           request_bytes < kFullRequestBytes &&
           reply_bytes + feed.result_bytes <= kMaxReplyResultBytes;
  };
  for (; next_job_ < jobs_.size(); ++next_job_) {
    Job& job = jobs_[next_job_];
    Feed& feed = *job.feed;
    if (!feed.status.ok() || job.sent == job.points.size()) continue;
    if (!has_room(feed)) break;
    if (feed.batch < 0) {
      feed.batch = request->batches_size();
      feed.told = feed.received;
      Address(feed, request->add_batches());
      sent->push_back({&feed});
    }
    v1::Batch* batch = request->mutable_batches(feed.batch);
    const size_t first = job.sent;
    for (; job.sent < job.points.size() && has_room(feed); ++job.sent, ++feed.sent, ++points) {
      ToProto(job.points[job.sent], batch->add_points());
      request_bytes += MaxPointBytes(job.points[job.sent]);
      reply_bytes += feed.result_bytes;
    }
    (*sent)[feed.batch].pieces.push_back({&job, job.sent - first});
    (*sent)[feed.batch].points = batch->points_size();
    if (job.sent < job.points.size()) break;
  }
  for (const SentBatch& batch : *sent) batch.feed->batch = -1;
}

void Outbox::Address(const Feed& feed, v1::Batch* batch) const {
  batch->set_model(feed.name);
  batch->set_model_uid(feed.uid);
  batch->set_writer(writer_);
  batch->set_offset(feed.sent);
  batch->set_received(feed.received);
}

absl::Status Outbox::Accept(const v1::ObserveResponse& response) {
  if (in_flight_.empty() || std::ssize(in_flight_.front()) != response.batches_size()) {
    return absl::InternalError("the server's response does not match the request");
  }
  absl::Status unavailable;
  for (int i = 0; i < response.batches_size(); ++i) {
    Feed& feed = *in_flight_.front()[i].feed;
    if (!feed.status.ok()) continue;  // Its jobs may be gone.
    const absl::Status status = AcceptBatch(in_flight_.front()[i], response.batches(i));
    if (absl::IsUnavailable(status)) {
      unavailable = status;
    } else if (!status.ok()) {
      feed.status = status;
      first_error_.Update(status);
    }
  }
  if (unavailable.ok()) in_flight_.pop_front();
  return unavailable;
}

absl::Status Outbox::AcceptBatch(const SentBatch& sent, const v1::BatchResult& answer) {
  Feed& feed = *sent.feed;
  if (answer.has_error()) {
    absl::Status status = FromProto(answer.error());
    const bool create =
        sent.pieces.empty() && absl::IsNotFound(status) && feed.inferred && !feed.absent;
    if (!create) return status;
    feed.absent = true;
    unopened_.push_back(&feed);
    return absl::OkStatus();
  }
  if (answer.results_size() != sent.points || answer.model_uid() == 0) {
    return absl::InternalError("the server's results do not match the points");
  }
  if (sent.pieces.empty()) {
    feed.uid = answer.model_uid();
    feed.result_bytes = answer.result_bytes();
    feed.told = feed.received = feed.sent = answer.next_offset();
    feed.spec.reset();
  }
  auto result = answer.results().begin();
  for (const SentBatch::Piece& piece : sent.pieces) {
    piece.job->results.reserve(piece.job->points.size());
    for (size_t i = 0; i < piece.points; ++i) {
      FromProto(*result++, &piece.job->results.emplace_back());
    }
  }
  feed.received += sent.points;
  return absl::OkStatus();
}

void Outbox::Rewind() {
  in_flight_.clear();
  unopened_.clear();
  for (auto& [name, feed] : feeds_) {
    feed.sent = feed.received;
    if (feed.started && feed.uid == 0 && feed.status.ok()) unopened_.push_back(&feed);
  }
  for (Job& job : jobs_) job.sent = job.results.size();
  next_job_ = 0;
}

std::vector<Outbox::Job> Outbox::TakeFinished() {
  std::vector<Job> finished;
  while (!jobs_.empty()) {
    Job& job = jobs_.front();
    const bool complete = job.feed->uid != 0 && job.results.size() == job.points.size();
    if (!complete && job.feed->status.ok()) break;
    points_ -= job.points.size();
    if (complete) finished.push_back(std::move(job));
    jobs_.pop_front();
    if (next_job_ > 0) --next_job_;
  }
  return finished;
}

v1::ObserveRequest Outbox::Farewell() const {
  constexpr int64_t kWorthACall = 16;
  v1::ObserveRequest request;
  for (const auto& [name, feed] : feeds_) {
    if (feed.status.ok() && feed.sent == feed.received && feed.sent - feed.told >= kWorthACall &&
        std::cmp_less(request.batches_size(), kPointsPerRequest)) {
      Address(feed, request.add_batches());
    }
  }
  return request;
}

}  // namespace engram
