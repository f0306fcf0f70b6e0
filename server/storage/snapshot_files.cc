#include "server/storage/snapshot_files.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/storage/rocks_status.h"

namespace engram {

absl::Status SnapshotFiles::Open(const absl::flat_hash_set<uint64_t>& in_use) {
  std::vector<std::string> names;
  rocksdb::Status status = env_->CreateDirIfMissing(folder_);
  if (status.ok()) status = env_->NewDirectory(folder_, &directory_);
  if (status.ok()) status = env_->GetChildren(folder_, &names);
  for (const std::string& name : names) {
    uint64_t number = 0;
    if (absl::SimpleAtoi(name, &number) && !in_use.contains(number)) Remove(number);
  }
  if (!in_use.empty()) last_number_ = *std::max_element(in_use.begin(), in_use.end());
  return FromRocks(status, "open the snapshot folder");
}

absl::StatusOr<uint64_t> SnapshotFiles::Add(std::string_view bytes) {
  const uint64_t number = ++last_number_;
  const rocksdb::Status status = WriteFile(number, bytes);
  if (status.ok()) return number;
  Remove(number);
  return FromRocks(status, "write a snapshot");
}

absl::StatusOr<std::string> SnapshotFiles::Read(uint64_t number, uint64_t size) const {
  const std::string path = Path(number);
  uint64_t found = 0;
  rocksdb::Status status = env_->GetFileSize(path, &found);
  if (status.IsPathNotFound() || (status.ok() && found != size)) {
    return absl::DataLossError(absl::StrCat("snapshot file ", number, " is missing or cut short"));
  }
  std::unique_ptr<rocksdb::RandomAccessFile> file;
  if (status.ok()) status = env_->NewRandomAccessFile(path, &file, {});
  std::string bytes(found, '\0');
  rocksdb::Slice read;
  if (status.ok()) status = file->Read(0, found, &read, bytes.data());
  if (!status.ok()) return FromRocks(status, "read a snapshot");
  bytes.resize(read.size());
  return bytes;
}

void SnapshotFiles::Remove(uint64_t number) {
  env_->DeleteFile(Path(number)).PermitUncheckedError();
}

std::string SnapshotFiles::Path(uint64_t number) const {
  return absl::StrCat(folder_, "/", number);
}

rocksdb::Status SnapshotFiles::WriteFile(uint64_t number, std::string_view bytes) {
  rocksdb::EnvOptions options;
  options.use_mmap_writes = false;
  std::unique_ptr<rocksdb::WritableFile> file;
  rocksdb::Status status = env_->NewWritableFile(Path(number), &file, options);
  if (status.ok()) status = file->Append(bytes);
  if (status.ok()) status = file->Sync();
  if (status.ok()) status = file->Close();
  return status.ok() ? directory_->Fsync() : status;
}

}  // namespace engram
