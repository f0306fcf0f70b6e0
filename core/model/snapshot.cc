#include "core/model/snapshot.h"

#include <xxhash.h>

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "core/base/archive.h"

namespace engram {
namespace {

constexpr std::string_view kMagic = "ENGRAMHM";
constexpr uint32_t kVersion = 1;
constexpr size_t kHeaderBytes = kMagic.size() + sizeof kVersion;

}  // namespace

std::string BeginSnapshot() {
  std::string snapshot(kMagic);
  uint32_t version = kVersion;
  Archive writer = Archive::Writer(&snapshot);
  writer(version);
  return snapshot;
}

void SealSnapshot(std::string* snapshot) {
  uint64_t checksum = XXH3_64bits(snapshot->data(), snapshot->size());
  Archive writer = Archive::Writer(snapshot);
  writer(checksum);
}

absl::StatusOr<std::string_view> SnapshotBody(std::string_view snapshot) {
  uint32_t version = 0;
  uint64_t checksum = 0;
  if (!snapshot.starts_with(kMagic) || snapshot.size() < kHeaderBytes + sizeof checksum) {
    return absl::DataLossError("this is not a saved Engram model");
  }
  const std::string_view sealed = snapshot.substr(0, snapshot.size() - sizeof checksum);
  Archive header = Archive::Reader(snapshot.substr(kMagic.size()));
  Archive trailer = Archive::Reader(snapshot.substr(sealed.size()));
  header(version);
  trailer(checksum);
  if (checksum != XXH3_64bits(sealed.data(), sealed.size())) {
    return absl::DataLossError("the saved model is damaged or cut short: its checksum is wrong");
  }
  if (version != kVersion) {
    return absl::DataLossError(absl::StrCat("the saved model has format ", version,
                                            " and this Engram reads format ", kVersion,
                                            "; use a newer Engram"));
  }
  return sealed.substr(kHeaderBytes);
}

}  // namespace engram
