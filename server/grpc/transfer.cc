#include "server/grpc/transfer.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/rules.h"

namespace engram {
namespace {

// What an export and an import share. One step runs at a time, so neither needs a lock.
template <typename Reactor>
class Transfer : public Reactor {
 public:
  void OnDone() override { delete this; }

 protected:
  Transfer(Door& door, MethodMetrics& metrics)
      : door_(door), timer_(metrics), place_(door.streams), bytes_(door.transfer_bytes) {}

  // These two end the call when they return false.
  bool Admit(const grpc::CallbackServerContext& context, Access access) {
    const absl::Status status = door_.AdmitStream(context, access, &place_);
    if (!status.ok()) End(status);
    return status.ok();
  }

  bool Hold(size_t bytes) {
    if (bytes_.Add(static_cast<int64_t>(bytes)) <= kMaxTransferBytes) return true;
    End(absl::ResourceExhaustedError("too many imports and exports are under way; try again"));
    return false;
  }

  void End(const absl::Status& status) { this->Finish(timer_.Stop(status)); }

  Service& service() const { return door_.service; }

 private:
  Door& door_;
  CallTimer timer_;
  Claim place_;
  Claim bytes_;
};

class ExportStream : public Transfer<grpc::ServerWriteReactor<v1::ExportModelResponse>> {
 public:
  ExportStream(Door& door, MethodMetrics& metrics, const grpc::CallbackServerContext& context,
               const v1::ExportModelRequest& request)
      : Transfer(door, metrics) {
    if (!Admit(context, Access::kRead)) return;
    service().ExportModel(request, [this](absl::StatusOr<v1::ExportModelResponse> file) {
      if (!file.ok()) return End(file.status());
      file_ = std::move(*file->mutable_chunk());
      if (Hold(file_.size())) OnWriteDone(true);
    });
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return End(absl::CancelledError("the client went away"));
    if (sent_ == file_.size()) return End(absl::OkStatus());
    chunk_.set_chunk(file_.substr(sent_, kChunkBytes));
    sent_ += chunk_.chunk().size();
    StartWrite(&chunk_);
  }

 private:
  std::string file_;
  size_t sent_ = 0;
  v1::ExportModelResponse chunk_;
};

class ImportStream : public Transfer<grpc::ServerReadReactor<v1::ImportModelRequest>> {
 public:
  ImportStream(Door& door, MethodMetrics& metrics, const grpc::CallbackServerContext& context,
               v1::Model* response)
      : Transfer(door, metrics), context_(context), response_(response) {
    if (Admit(context, Access::kWrite)) StartRead(&message_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return Import();
    if (std::exchange(first_, false)) {
      whole_.set_name(message_.name());
      whole_.set_replace(message_.replace());
    }
    if (whole_.chunk().size() + message_.chunk().size() > kMaxModelFileBytes) {
      return End(absl::InvalidArgumentError(
          absl::StrCat("a model file has at most ", kMaxModelFileBytes >> 20, " MiB")));
    }
    if (!Hold(message_.chunk().size())) return;
    whole_.mutable_chunk()->append(message_.chunk());
    StartRead(&message_);
  }

 private:
  void Import() {
    if (context_.IsCancelled()) return End(absl::CancelledError("the client went away"));
    service().ImportModel(std::move(whole_), [this](absl::StatusOr<v1::Model> model) {
      if (model.ok()) response_->Swap(&*model);
      End(model.status());
    });
  }

  const grpc::CallbackServerContext& context_;
  v1::Model* response_;
  v1::ImportModelRequest message_;
  v1::ImportModelRequest whole_;
  bool first_ = true;
};

}  // namespace

grpc::ServerWriteReactor<v1::ExportModelResponse>* StartExport(
    Door& door, MethodMetrics& metrics, grpc::CallbackServerContext* context,
    const v1::ExportModelRequest& request) {
  return new ExportStream(door, metrics, *context, request);
}

grpc::ServerReadReactor<v1::ImportModelRequest>* StartImport(Door& door, MethodMetrics& metrics,
                                                             grpc::CallbackServerContext* context,
                                                             v1::Model* response) {
  return new ImportStream(door, metrics, *context, response);
}

}  // namespace engram
