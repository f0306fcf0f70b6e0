#include "server/storage/postgres_store.h"

#include <atomic>
#include <set>

namespace engram {
namespace {

class PostgresStore final : public Store {
 public:
  explicit PostgresStore(Database& database) : database_(database) {}

  absl::StatusOr<std::vector<int>> Commit(std::span<const Lease> leases,
                                          std::span<const Write> writes) override {
    std::vector<int64_t> lease_shards, epochs, kinds, shards, sequences;
    std::vector<std::string_view> names, values;
    for (const Lease& lease : leases) {
      lease_shards.push_back(lease.shard);
      epochs.push_back(lease.epoch);
    }
    for (const Write& write : writes) {
      kinds.push_back(static_cast<int64_t>(write.kind));
      shards.push_back(ShardOf(write.name));
      names.push_back(write.name);
      sequences.push_back(write.sequence);
      values.push_back(write.value);
    }
    const absl::StatusOr<Rows> rows =
        database_.Run("SELECT engram.commit($1, $2, $3, $4, $5, $6, $7)",
                      {sql::BigintArray(lease_shards), sql::BigintArray(epochs),
                       sql::BigintArray(kinds), sql::BigintArray(shards), sql::ByteaArray(names),
                       sql::BigintArray(sequences), sql::ByteaArray(values)});
    if (!rows.ok()) return rows.status();
    std::vector<int> lost(rows->size());
    for (int row = 0; row < rows->size(); ++row)
      lost[row] = static_cast<int>(rows->Integer(row, 0));
    return lost;
  }

  absl::Status ReadCatalog(std::span<const int> shards, EntryVisitor visit) override {
    // One shard at a time, since libpq holds a whole result in memory.
    for (const int shard : std::set(shards.begin(), shards.end())) {
      const absl::StatusOr<Rows> rows = database_.Run(
          "SELECT name, value FROM engram.entries WHERE shard = $1::bigint", {sql::Bigint(shard)});
      if (!rows.ok()) return rows.status();
      for (int row = 0; row < rows->size(); ++row) visit(rows->Bytes(row, 0), rows->Bytes(row, 1));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<StoredModel> Read(std::string_view name) override {
    const absl::StatusOr<Rows> rows = database_.Run(R"(
        SELECT true, sequence, value FROM engram.snapshots WHERE name = $1::bytea UNION ALL
        SELECT false, sequence, value FROM engram.log WHERE name = $1::bytea ORDER BY 2)",
                                                    {name});
    if (!rows.ok()) return rows.status();
    StoredModel model;
    for (int row = 0; row < rows->size(); ++row) {
      if (rows->Integer(row, 0) != 0) {
        model.snapshot_sequence = rows->Integer(row, 1);
        model.snapshot = rows->Bytes(row, 2);
      } else {
        model.log.push_back({rows->Integer(row, 1), std::string(rows->Bytes(row, 2))});
      }
    }
    return model;
  }

  int64_t SizeBytes() override {
    const absl::StatusOr<Rows> rows = database_.Run(R"(
        SELECT pg_total_relation_size('engram.entries') + pg_total_relation_size('engram.log') +
               pg_total_relation_size('engram.snapshots'))");
    if (rows.ok()) last_size_ = rows->Integer(0, 0);
    return last_size_;
  }

 private:
  Database& database_;
  std::atomic<int64_t> last_size_ = 0;
};

}  // namespace

std::unique_ptr<Store> MakePostgresStore(Database& database) {
  return std::make_unique<PostgresStore>(database);
}

}  // namespace engram
