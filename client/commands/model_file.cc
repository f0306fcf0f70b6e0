#include "client/commands/model_file.h"

#include "client/commands/io.h"
#include "proto/convert.h"
#include "proto/rules.h"

namespace engram::commands {

absl::StatusOr<SavedModel> ReadModelFile(const std::string& path) {
  const absl::StatusOr<std::string> bytes = ReadFile(path, kMaxModelFileBytes);
  if (!bytes.ok()) return bytes.status();
  const absl::StatusOr<v1::ModelFile> file = DecodeModelFile(*bytes);
  if (!file.ok()) return About(path, file.status());
  if (file->model().counter()) {
    return absl::InvalidArgumentError(path + " is a counter's model, which only a server can run");
  }
  const absl::StatusOr<Model> model = Model::Load(file->snapshot(), absl::LoadTimeZone);
  if (!model.ok()) return About(path, model.status());
  const auto& labels = file->model().labels();
  return SavedModel{model->config(), file->snapshot(), {labels.begin(), labels.end()}};
}

absl::Status WriteModelFile(const std::string& path, const Model& model, const Labels& labels) {
  v1::ModelFile file;
  file.mutable_model()->mutable_labels()->insert(labels.begin(), labels.end());
  file.set_snapshot(model.Save());
  return WriteFile(path, EncodeModelFile(file));
}

absl::Status CheckSameConfig(const Config& wanted, const Config& existing) {
  v1::Batch batch;
  ToProto(wanted, batch.mutable_spec()->mutable_config());
  return CheckMatches(batch, existing);
}

}  // namespace engram::commands
