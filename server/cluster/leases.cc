#include "server/cluster/leases.h"

namespace engram {
namespace {

std::string ShardArray(std::span<const int> shards) {
  return sql::BigintArray(std::vector<int64_t>(shards.begin(), shards.end()));
}

}  // namespace

int ClusterView::Quota(NodeId node) const {
  int staying = 0;
  int rank = -1;
  for (const auto& [id, member] : members) {
    if (member.leaving) continue;
    if (id == node) rank = staying;
    ++staying;
  }
  return rank < 0 ? 0 : kShards / staying + (rank < kShards % staying ? 1 : 0);
}

absl::StatusOr<std::string> Leases::Secret() {
  const absl::StatusOr<Rows> rows = database_.Run("SELECT max(secret) FROM engram.cluster");
  if (!rows.ok()) return rows.status();
  return std::string(rows->Bytes(0, 0));
}

absl::StatusOr<ClusterView> Leases::Renew(const std::string& address, bool leaving) {
  // A renewal that a crash loses does no harm, so it need not queue for the disk.
  absl::StatusOr<Rows> rows = database_.Run(
      R"(INSERT INTO engram.nodes
         SELECT $1::bigint, $2::text, now() + $3::bigint * interval '1 ms', $4::bigint <> 0
         FROM set_config('synchronous_commit', 'off', true)
         ON CONFLICT (id) DO UPDATE SET lease_end = excluded.lease_end, leaving = excluded.leaving)",
      {sql::Bigint(self_), address, sql::Bigint(absl::ToInt64Milliseconds(kLeaseTime)),
       sql::Bigint(leaving ? 1 : 0)});
  if (!rows.ok()) return rows.status();
  // A row for each shard and for each live node without one.
  rows = database_.Run(R"(
      SELECT shard + 1, epoch, serving, id, address, leaving
      FROM engram.shards FULL JOIN (SELECT * FROM engram.nodes WHERE lease_end > now()) live
      ON owner = id)");
  if (!rows.ok()) return rows.status();
  ClusterView view;
  for (int row = 0; row < rows->size(); ++row) {
    const int64_t shard = rows->Integer(row, 0) - 1;
    const NodeId node = rows->Integer(row, 3);
    if (shard >= 0 && shard < kShards) {
      view.shards[shard] = {node, rows->Integer(row, 1), rows->Integer(row, 2) != 0};
    }
    if (node != 0 && !view.members.contains(node)) {
      view.members[node] = {std::string(rows->Bytes(row, 4)), rows->Integer(row, 5) != 0};
    }
  }
  return view;
}

absl::StatusOr<std::vector<Lease>> Leases::Claim(std::span<const int> shards, int count) {
  // A row that is locked has a commit under way, or another claimant. It can wait for next time.
  const absl::StatusOr<Rows> rows = database_.Run(
      R"(WITH forgotten AS (DELETE FROM engram.nodes WHERE lease_end < now() - interval '1 hour'),
         chosen AS (
           SELECT shard FROM engram.shards
           WHERE shard = ANY ($2::bigint[])
             AND (owner IS NULL OR owner = $1::bigint
                  OR owner NOT IN (SELECT id FROM engram.nodes WHERE lease_end > now()))
           ORDER BY shard LIMIT $3::bigint FOR UPDATE SKIP LOCKED)
         UPDATE engram.shards s SET owner = $1::bigint, epoch = epoch + 1, serving = false
         FROM chosen WHERE s.shard = chosen.shard RETURNING s.shard, s.epoch)",
      {sql::Bigint(self_), ShardArray(shards), sql::Bigint(count)});
  if (!rows.ok()) return rows.status();
  std::vector<Lease> leases(rows->size());
  for (int row = 0; row < rows->size(); ++row) {
    leases[row] = {static_cast<int>(rows->Integer(row, 0)), rows->Integer(row, 1)};
  }
  return leases;
}

absl::Status Leases::SetServing(std::span<const int> shards, bool serving) {
  return UpdateOwn(shards, self_, serving);
}

absl::Status Leases::Free(std::span<const int> shards) { return UpdateOwn(shards, 0, false); }

absl::Status Leases::UpdateOwn(std::span<const int> shards, NodeId owner, bool serving) {
  // The rows are locked in the order in which commits lock them, or the two could deadlock.
  const absl::StatusOr<Rows> rows = database_.Run(
      R"(UPDATE engram.shards SET owner = nullif($3::bigint, 0), serving = $4::bigint <> 0
         WHERE shard = ANY (ARRAY(SELECT shard FROM engram.shards
                                  WHERE owner = $1::bigint AND shard = ANY ($2::bigint[])
                                  ORDER BY shard FOR UPDATE)))",
      {sql::Bigint(self_), ShardArray(shards), sql::Bigint(owner), sql::Bigint(serving ? 1 : 0)});
  return rows.status();
}

absl::Status Leases::Leave() {
  return database_.Run("DELETE FROM engram.nodes WHERE id = $1::bigint", {sql::Bigint(self_)})
      .status();
}

}  // namespace engram
