#include "server/runtime/observe.h"

#include <algorithm>
#include <atomic>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/rules.h"
#include "server/runtime/calls.h"

namespace engram {
namespace {

constexpr int kQuickPoints = 4;

// Each job touches only its own batch and result.
struct ObserveCall {
  v1::ObserveRequest request;
  v1::ObserveResponse response;
  Reply<v1::ObserveResponse> reply;
  std::atomic<int> unfinished = 0;
  std::atomic<int64_t> result_room = 0;
  std::atomic<int64_t> error_room = (kMaxMessageBytes - kMaxReplyResultBytes) / 2;
};

int64_t WeightOf(const v1::Batch& batch) { return std::max(1, batch.points_size()); }

class BatchJob final : public Job {
 public:
  BatchJob(std::shared_ptr<ObserveCall> call, int index, bool may_create)
      : Job(may_create ? Needs::kModelOrNew : Needs::kModel,
            WeightOf(call->request.batches(index))),
        call_(std::move(call)),
        batch_(*call_->request.mutable_batches(index)),
        result_(*call_->response.mutable_batches(index)) {}

  void Run(Turn& turn) override {
    if (batch_.offset() < 0 || batch_.received() < 0) {
      status_ = absl::InvalidArgumentError("`offset` and `received` cannot be negative");
    } else if (batch_.model_uid() != 0 && batch_.model_uid() != turn.summary().uid) {
      status_ = absl::FailedPreconditionError(absl::StrCat(
          "the model was ", turn.exists() ? "replaced" : "deleted",
          " since this writer began; start a new stream if its points should go to the new one"));
    } else if (!turn.exists() && needs() == Needs::kModelOrNew) {
      status_ = CreateAndObserve(turn);
    } else {
      const absl::StatusOr<LiveModel*> live = turn.Load();
      status_ = live.ok() ? Observe(**live) : live.status();
    }
    if (!status_.ok()) return;
    result_.set_model_uid(turn.summary().uid);
    if (tally_.points != Tally().points) turn.Count(tally_);
  }

  void Finish(const absl::Status& committed) override {
    if (!committed.ok()) status_ = committed;
    if (!status_.ok()) {
      if ((call_->error_room -= std::ssize(status_.message())) < 0) {
        status_ = absl::Status(status_.code(), "see other errors");
      }
      result_.Clear();
      ToProto(status_, result_.mutable_error());
    }
    if (--call_->unfinished == 0) call_->reply(std::move(call_->response));
  }

 private:
  // The model is installed last, so that a bad batch creates nothing.
  absl::Status CreateAndObserve(Turn& turn) {
    absl::StatusOr<calls::NewModel> model =
        calls::Make(RequestedConfig(batch_), batch_.spec(), turn);
    if (!model.ok()) return model.status();
    if (absl::Status status = Observe(*model->live); !status.ok()) return status;
    turn.Install(std::move(model->live), std::move(model->summary));
    return absl::OkStatus();
  }

  absl::Status Observe(LiveModel& live) {
    const int points = batch_.points_size();
    const auto result_bytes = static_cast<int64_t>(live.result_bytes(batch_.precedents()));
    if (points > 0 && !batch_.omit_results() && (call_->result_room -= points * result_bytes) < 0) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the results might not fit in a reply; send this model at most ",
                       kMaxReplyResultBytes / result_bytes, " points in a request"));
    }
    const int64_t offset = batch_.has_offset() && points > 0 ? batch_.offset() : live.offset();
    if (absl::Status status = live.Observe(batch_, &result_, &tally_); !status.ok()) return status;
    result_.set_next_offset(offset + points);
    if (points == 0) result_.set_result_bytes(static_cast<int32_t>(result_bytes));
    return absl::OkStatus();
  }

  const std::shared_ptr<ObserveCall> call_;
  v1::Batch& batch_;
  v1::BatchResult& result_;
  absl::Status status_;
  Tally tally_;
};

}  // namespace

void StartObserve(v1::ObserveRequest request, Reply<v1::ObserveResponse> reply, bool auto_create,
                  JobSink submit) {
  int64_t points = 0;
  for (const v1::Batch& batch : request.batches()) points += WeightOf(batch);
  if (points > kMaxRequestPoints) {
    return reply(absl::InvalidArgumentError(absl::StrCat(
        "a request has at most ", kMaxRequestPoints, " points or batches; send several requests")));
  }
  const int batches = request.batches_size();
  if (batches == 0) return reply(v1::ObserveResponse());

  const auto call = std::make_shared<ObserveCall>();
  call->request = std::move(request);
  call->reply = std::move(reply);
  call->unfinished = batches;
  call->result_room = ResultRoom(call->request);
  call->response.mutable_batches()->Reserve(batches);
  for (int i = 0; i < batches; ++i) call->response.add_batches();
  for (int i = 0; i < batches; ++i) {
    const v1::Batch& batch = call->request.batches(i);
    const bool may_create = auto_create && !batch.must_exist();
    submit(batch.model(), std::make_unique<BatchJob>(call, i, may_create),
           batches == 1 && points <= kQuickPoints);
  }
}

}  // namespace engram
