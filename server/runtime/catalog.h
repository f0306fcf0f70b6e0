// A model's name and labels, and its summary as a catalogue entry and as the API shows it.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engram/v1/model.pb.h"
#include "server/runtime/monitor.h"

namespace engram {

absl::Status CheckModelName(std::string_view name);

// Checks the labels and idle expiry of `model`, and copies them and `counter` to `summary`.
absl::Status ReadAttributes(const v1::Model& model, ModelSummary* summary);
void WriteAttributes(const ModelSummary& summary, v1::Model* model);

// All of a model but its config and settings.
v1::Model Describe(std::string_view name, const ModelSummary& summary, Micros now);

struct CatalogEntry {
  ModelSummary summary;
  bool has_log = false;
};

std::string EncodeEntry(const ModelSummary& summary, bool has_log);

// An entry that cannot be read gives the summary of a damaged model.
CatalogEntry DecodeEntry(std::string_view name, std::string_view bytes);

// The error that a damaged model answers with.
absl::Status Damaged(std::string_view name, const absl::Status& cause);

// Roughly what a summary holds beyond its own size.
size_t HeapBytes(const ModelSummary& summary);

}  // namespace engram
