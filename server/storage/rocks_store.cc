#include "server/storage/rocks_store.h"

#include <atomic>
#include <cstring>
#include <filesystem>
#include <limits>
#include <mutex>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "rocksdb/cache.h"
#include "rocksdb/db.h"
#include "rocksdb/table.h"
#include "server/storage/rocks_status.h"
#include "server/storage/snapshot_files.h"

namespace engram {
namespace {

constexpr std::string_view kVersionKey = "version";
constexpr std::string_view kStoreVersion = "1";
constexpr char kEntryTag = 'e';
constexpr char kLogTag = 'l';
constexpr char kSnapshotTag = 's';
constexpr int64_t kEndOfLog = std::numeric_limits<int64_t>::max();

// Each read sorts all the range deletions that are in the memtable, so it is flushed early.
constexpr int kTrimsPerFlush = 256;

// The value under a snapshot's key.
struct SnapshotPointer {
  int64_t sequence = 0;
  uint64_t file = 0;
  uint64_t size = 0;
};

std::optional<SnapshotPointer> DecodePointer(std::string_view bytes) {
  SnapshotPointer pointer;
  if (bytes.size() != sizeof pointer) return std::nullopt;
  std::memcpy(&pointer, bytes.data(), sizeof pointer);
  return pointer;
}

std::string Key(char tag, std::string_view name) { return tag + std::string(name); }

// Names hold no zero byte, and the sequence is big-endian, so a model's records sort together.
std::string LogKey(std::string_view name, int64_t sequence) {
  std::string key;
  key.reserve(name.size() + 10);
  key.append(1, kLogTag).append(name).append(1, '\0');
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(sequence >> shift);
  return key;
}

int64_t SequenceOf(std::string_view log_key) {
  uint64_t sequence = 0;
  for (const char byte : log_key.substr(log_key.size() - 8)) {
    sequence = sequence << 8 | static_cast<uint8_t>(byte);
  }
  return static_cast<int64_t>(sequence);
}

rocksdb::Options DatabaseOptions(rocksdb::Env* env) {
  rocksdb::Options options;
  options.env = env;
  // A torn last record was never acknowledged. The default mode would also drop, without a word,
  // all that follows damage in the middle of the write-ahead log.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.db_host_id = "";
  options.compression = rocksdb::kLZ4Compression;

  // About 20 MiB of memory in all, and levels so small that trimmed records soon leave the disk.
  options.write_buffer_size = 4 << 20;
  options.max_write_buffer_number = 3;
  options.target_file_size_base = 8 << 20;
  options.max_bytes_for_level_base = 16 << 20;
  options.max_manifest_file_size = 1 << 20;
  options.max_open_files = 256;
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(8 << 20, /*num_shard_bits=*/2);
  table.cache_index_and_filter_blocks = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));

  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.max_log_file_size = 1 << 20;
  options.stats_dump_period_sec = 0;
  // A writer that waits for another's sync should sleep, and leave the core to a model.
  options.enable_write_thread_adaptive_yield = false;
  options.allow_concurrent_memtable_write = false;
  return options;
}

class RocksStore final : public Store {
 public:
  RocksStore(std::string directory, rocksdb::Env* env)
      : directory_(std::move(directory)), env_(env), files_(env, directory_ + "/snapshots") {}

  absl::Status Open() {
    absl::Status status = OpenDatabase();
    if (status.ok()) status = CheckVersion();
    if (status.ok()) status = OpenSnapshots();
    if (!status.ok()) return status;
    std::unique_ptr<rocksdb::Directory> directory;
    const rocksdb::Status opened = env_->NewDirectory(directory_, &directory);
    return FromRocks(opened.ok() ? directory->Fsync() : opened, "sync the data directory");
  }

  absl::StatusOr<std::vector<int>> Commit(std::span<const Lease> /*leases*/,
                                          std::span<const Write> writes) override {
    absl::Status status = failure();
    Transaction transaction;
    for (const Write& write : writes) {
      if (status.ok()) status = Stage(write, transaction);
    }
    if (status.ok() && !writes.empty()) status = Apply(transaction);
    if (!status.ok()) return status;
    return std::vector<int>();
  }

  absl::Status ReadCatalog(std::span<const int> shards, EntryVisitor visit) override {
    std::vector<bool> wanted(kShards);
    for (const int shard : shards) wanted[shard] = true;
    return ScanTag(kEntryTag, [&](std::string_view key, std::string_view entry) {
      if (wanted[ShardOf(key.substr(1))]) visit(key.substr(1), entry);
    });
  }

  absl::StatusOr<StoredModel> Read(std::string_view name) override {
    const absl::StatusOr<SnapshotPointer> pointer = FindSnapshot(name);
    if (!pointer.ok()) return pointer.status();
    StoredModel model;
    if (pointer->file != 0) {
      absl::StatusOr<std::string> bytes = files_.Read(pointer->file, pointer->size);
      if (!bytes.ok()) return bytes.status();
      model.snapshot = *std::move(bytes);
      model.snapshot_sequence = pointer->sequence;
    }
    const absl::Status status = Scan(LogKey(name, pointer->sequence + 1), LogKey(name, kEndOfLog),
                                     [&](std::string_view key, std::string_view value) {
                                       model.log.push_back({SequenceOf(key), std::string(value)});
                                     });
    if (!status.ok()) return status;
    return model;
  }

  int64_t SizeBytes() override {
    uint64_t tables = 0;
    uint64_t recent = 0;
    db_->GetIntProperty(rocksdb::DB::Properties::kTotalSstFilesSize, &tables);
    db_->GetIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &recent);
    return static_cast<int64_t>(tables + recent) + snapshot_bytes_;
  }

 private:
  struct Transaction {
    rocksdb::WriteBatch batch;
    absl::flat_hash_set<uint64_t> replaced_files;
    int64_t snapshot_growth = 0;
    int trims = 0;
  };

  absl::Status OpenDatabase() {
    rocksdb::DB* db = nullptr;
    rocksdb::Options options = DatabaseOptions(env_);
    // An empty database would disown the snapshots, and they would be removed.
    options.create_if_missing = env_->FileExists(directory_ + "/snapshots").IsNotFound();
    const rocksdb::Status status = rocksdb::DB::Open(options, directory_ + "/db", &db);
    db_.reset(db);
    if (status.IsIOError() && absl::StrContains(status.ToString(), "lock ")) {
      return absl::FailedPreconditionError(absl::StrCat("another server is using ", directory_,
                                                        "; stop it, or choose another --data-dir"));
    }
    return FromRocks(status, "open the database");
  }

  absl::Status CheckVersion() {
    std::string version;
    const rocksdb::Status status = db_->Get({}, kVersionKey, &version);
    if (status.IsNotFound()) {
      Transaction transaction;
      transaction.batch.Put(kVersionKey, kStoreVersion);
      return Apply(transaction);
    }
    if (status.ok() && version != kStoreVersion) {
      return absl::FailedPreconditionError(absl::StrCat(directory_, " has format ", version,
                                                        ", which needs a later release of Engram"));
    }
    return FromRocks(status, "read the format's version");
  }

  absl::Status OpenSnapshots() {
    absl::flat_hash_set<uint64_t> in_use;
    const absl::Status status =
        ScanTag(kSnapshotTag, [&](std::string_view, std::string_view value) {
          const SnapshotPointer pointer = DecodePointer(value).value_or(SnapshotPointer{});
          in_use.insert(pointer.file);
          snapshot_bytes_ += static_cast<int64_t>(pointer.size);
        });
    return status.ok() ? files_.Open(in_use) : status;
  }

  absl::Status Stage(const Write& write, Transaction& transaction) {
    switch (write.kind) {
      case Write::Kind::kAppend:
        transaction.batch.Put(LogKey(write.name, write.sequence), write.value);
        return absl::OkStatus();
      case Write::Kind::kPutEntry:
        transaction.batch.Put(Key(kEntryTag, write.name), write.value);
        return absl::OkStatus();
      case Write::Kind::kDelete:
        Retire(write.name, kEndOfLog, transaction);
        transaction.batch.Delete(Key(kEntryTag, write.name));
        transaction.batch.Delete(Key(kSnapshotTag, write.name));
        return absl::OkStatus();
      case Write::Kind::kPutSnapshot:
        break;
    }
    const absl::StatusOr<uint64_t> file = files_.Add(write.value);
    if (!file.ok()) return file.status();
    Retire(write.name, write.sequence + 1, transaction);
    const SnapshotPointer pointer{write.sequence, *file, write.value.size()};
    transaction.batch.Put(Key(kSnapshotTag, write.name),
                          {reinterpret_cast<const char*>(&pointer), sizeof pointer});
    transaction.snapshot_growth += std::ssize(write.value);
    return absl::OkStatus();
  }

  // Gives up a model's snapshot, and its log before `end`.
  void Retire(std::string_view name, int64_t end, Transaction& transaction) {
    const SnapshotPointer old = FindSnapshot(name).value_or(SnapshotPointer{});
    if (old.file != 0 && transaction.replaced_files.insert(old.file).second) {
      transaction.snapshot_growth -= static_cast<int64_t>(old.size);
    }
    transaction.batch.DeleteRange(LogKey(name, 0), LogKey(name, end));
    ++transaction.trims;
  }

  absl::Status Apply(Transaction& transaction) {
    rocksdb::WriteOptions options;
    options.sync = true;
    const rocksdb::Status status = db_->Write(options, &transaction.batch);
    if (!status.ok()) {
      // The kernel may have dropped the unwritten pages, so a later sync would prove nothing.
      const std::scoped_lock lock(mutex_);
      return failure_ = FromRocks(status, "write to the database");
    }
    for (const uint64_t file : transaction.replaced_files) files_.Remove(file);
    snapshot_bytes_ += transaction.snapshot_growth;
    if ((trims_ += transaction.trims) >= kTrimsPerFlush) {
      trims_ = 0;
      rocksdb::FlushOptions flush;
      flush.wait = false;
      flush.allow_write_stall = true;
      db_->Flush(flush).PermitUncheckedError();  // The next write reports a failure.
    }
    return absl::OkStatus();
  }

  // With no snapshot, the pointer is all zeros.
  absl::StatusOr<SnapshotPointer> FindSnapshot(std::string_view name) {
    std::string value;
    const rocksdb::Status status = db_->Get({}, Key(kSnapshotTag, name), &value);
    if (status.IsNotFound()) return SnapshotPointer{};
    if (!status.ok()) return FromRocks(status, "read the database");
    if (const auto pointer = DecodePointer(value)) return *pointer;
    return absl::DataLossError("the record of its snapshot is unreadable");
  }

  absl::Status ScanTag(char tag, EntryVisitor visit) {
    return Scan(Key(tag, ""), Key(static_cast<char>(tag + 1), ""), visit);
  }

  absl::Status Scan(const std::string& begin, const std::string& end, EntryVisitor visit) {
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &bound;
    const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
    for (it->Seek(begin); it->Valid(); it->Next()) {
      visit(it->key().ToStringView(), it->value().ToStringView());
    }
    return FromRocks(it->status(), "read the database");
  }

  absl::Status failure() {
    const std::scoped_lock lock(mutex_);
    return failure_;
  }

  const std::string directory_;
  rocksdb::Env* const env_;
  std::unique_ptr<rocksdb::DB> db_;
  SnapshotFiles files_;
  std::atomic<int64_t> snapshot_bytes_ = 0;
  std::atomic<int> trims_ = 0;
  std::mutex mutex_;
  absl::Status failure_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenRocksStore(const std::string& directory,
                                                      rocksdb::Env* env) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::create_directories(directory, error)) {
    fs::permissions(directory, fs::perms::owner_all, error);
  }
  if (error) {
    return absl::FailedPreconditionError(absl::StrCat(
        "could not create ", directory, ": ", error.message(), "; choose another --data-dir"));
  }
  auto store = std::make_unique<RocksStore>(directory, env ? env : rocksdb::Env::Default());
  if (absl::Status status = store->Open(); !status.ok()) return status;
  return store;
}

}  // namespace engram
