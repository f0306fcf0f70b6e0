// A file system for RocksDB that fails on cue, and can lose what was never synced.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "rocksdb/env.h"

namespace engram {

class FaultyEnv final : public rocksdb::EnvWrapper {
 public:
  enum class Fault {
    kPowerCut,    // Nothing more reaches the disk.
    kFailedSync,  // One sync fails and its bytes are lost, yet later ones succeed, as in Linux.
    kFullDisk,    // A write is cut short, and later ones are refused.
  };

  FaultyEnv() : EnvWrapper(Default()) {}

  // The fault strikes after this many more writes and syncs.
  void Arm(Fault fault, int operations) {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
    countdown_ = operations;
  }

  // Ends the fault. Except after a full disk, files lose all that was not synced.
  void Reboot() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [path, file] : files_) {
      if (fault_ == Fault::kFullDisk || !std::filesystem::exists(path)) continue;
      std::filesystem::resize_file(path, file.synced_bytes);
      if (!file.name_synced) std::filesystem::remove(path);
    }
    files_.clear();
    countdown_ = -1;
    struck_ = false;
  }

  rocksdb::Status NewWritableFile(const std::string& path,
                                  std::unique_ptr<rocksdb::WritableFile>* file,
                                  const rocksdb::EnvOptions& options) override {
    const std::scoped_lock lock(mutex_);
    if (PowerIsOff()) return Broken();
    rocksdb::Status status = target()->NewWritableFile(path, file, options);
    if (!status.ok()) return status;
    *file = std::make_unique<File>(this, path, std::move(*file));
    files_[path] = {};
    return status;
  }

  rocksdb::Status NewDirectory(const std::string& path,
                               std::unique_ptr<rocksdb::Directory>* directory) override {
    *directory = std::make_unique<Folder>(this, path);
    return rocksdb::Status::OK();
  }

  rocksdb::Status DeleteFile(const std::string& path) override {
    const std::scoped_lock lock(mutex_);
    return PowerIsOff() ? Broken() : target()->DeleteFile(path);
  }

  // A rename is taken to be durable at once.
  rocksdb::Status RenameFile(const std::string& from, const std::string& to) override {
    const std::scoped_lock lock(mutex_);
    if (PowerIsOff()) return Broken();
    files_.erase(to);
    if (files_.contains(from)) {
      files_[to] = files_.extract(from).mapped();
      SyncNames(std::filesystem::path(to).parent_path());
    }
    return target()->RenameFile(from, to);
  }

 private:
  struct FileState {
    uint64_t bytes = 0;
    uint64_t synced_bytes = 0;
    bool name_synced = false;
    bool sync_failed = false;
  };

  class File final : public rocksdb::WritableFile {
   public:
    File(FaultyEnv* env, std::string path, std::unique_ptr<WritableFile> file)
        : env_(env), path_(std::move(path)), file_(std::move(file)) {}

    using WritableFile::Append;
    rocksdb::Status Append(const rocksdb::Slice& data) override {
      const std::scoped_lock lock(env_->mutex_);
      if (env_->fault_ != Fault::kFailedSync) {
        if (env_->Strikes()) file_->Append({data.data(), data.size() / 2}).PermitUncheckedError();
        if (env_->struck_) return env_->Broken();
      }
      env_->files_[path_].bytes += data.size();
      return file_->Append(data);
    }

    rocksdb::Status Sync() override {
      const std::scoped_lock lock(env_->mutex_);
      FileState& state = env_->files_[path_];
      if ((env_->fault_ != Fault::kFullDisk && env_->Strikes()) || env_->PowerIsOff()) {
        state.sync_failed = true;
        return env_->Broken();
      }
      if (!state.sync_failed) state.synced_bytes = state.bytes;
      return rocksdb::Status::OK();
    }

    rocksdb::Status Flush() override { return file_->Flush(); }
    rocksdb::Status Close() override { return file_->Close(); }
    bool IsSyncThreadSafe() const override { return true; }

   private:
    FaultyEnv* env_;
    std::string path_;
    std::unique_ptr<WritableFile> file_;
  };

  class Folder final : public rocksdb::Directory {
   public:
    Folder(FaultyEnv* env, std::string path) : env_(env), path_(std::move(path)) {}

    rocksdb::Status Fsync() override {
      const std::scoped_lock lock(env_->mutex_);
      if (env_->PowerIsOff()) return env_->Broken();
      env_->SyncNames(path_);
      return rocksdb::Status::OK();
    }

    rocksdb::Status Close() override { return rocksdb::Status::OK(); }

   private:
    FaultyEnv* env_;
    std::string path_;
  };

  void SyncNames(const std::filesystem::path& folder) {
    for (auto& [path, file] : files_) {
      if (std::filesystem::path(path).parent_path() == folder) file.name_synced = true;
    }
  }

  // Counts an operation, and returns whether the fault begins with it.
  bool Strikes() {
    if (countdown_ < 0 || countdown_-- > 0) return false;
    return struck_ = true;
  }

  bool PowerIsOff() const { return struck_ && fault_ == Fault::kPowerCut; }

  rocksdb::Status Broken() const {
    return fault_ == Fault::kFullDisk ? rocksdb::Status::NoSpace("simulated")
                                      : rocksdb::Status::IOError("simulated");
  }

  std::mutex mutex_;
  std::map<std::string, FileState> files_;
  Fault fault_ = Fault::kPowerCut;
  int countdown_ = -1;
  bool struck_ = false;
};

}  // namespace engram
