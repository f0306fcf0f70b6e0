// Version 1 of Engram's schema in PostgreSQL. docs/scaling.md describes it.

#include "absl/strings/str_cat.h"
#include "server/storage/postgres_database.h"
#include "server/storage/store.h"

namespace engram {
namespace {

constexpr int64_t kSchemaVersion = 1;

// The schema spells these as numbers.
static_assert(kShards == 256);
static_assert(static_cast<int>(Write::Kind::kDelete) == 0 &&
              static_cast<int>(Write::Kind::kPutEntry) == 1 &&
              static_cast<int>(Write::Kind::kPutSnapshot) == 2 &&
              static_cast<int>(Write::Kind::kAppend) == 3);

// The lock lets nodes start at the same time on an empty database.
constexpr char kCreateSchema[] = R"(DO $create$ BEGIN
PERFORM pg_advisory_xact_lock(hashtext('engram schema'));
IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'engram' AND tablename = 'cluster') THEN
  RETURN;
END IF;
IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'engram') THEN
  CREATE SCHEMA engram;
END IF;

CREATE TABLE engram.cluster (version integer NOT NULL, secret text NOT NULL);
INSERT INTO engram.cluster VALUES (1, gen_random_uuid()::text || gen_random_uuid()::text);

CREATE TABLE engram.nodes (
  id bigint PRIMARY KEY,
  address text NOT NULL,
  lease_end timestamptz NOT NULL,
  leaving boolean NOT NULL
);

CREATE TABLE engram.shards (
  shard integer PRIMARY KEY,
  owner bigint,
  epoch bigint NOT NULL DEFAULT 0,
  serving boolean NOT NULL DEFAULT false
);
INSERT INTO engram.shards SELECT generate_series(0, 255);

CREATE TABLE engram.entries (
  shard integer, name bytea, value bytea NOT NULL, PRIMARY KEY (shard, name));
CREATE TABLE engram.snapshots (
  name bytea PRIMARY KEY, sequence bigint NOT NULL, value bytea NOT NULL);
CREATE TABLE engram.log (
  name bytea, sequence bigint, value bytea NOT NULL, PRIMARY KEY (name, sequence));
-- PostgreSQL's default compression would take longer than the write.
ALTER TABLE engram.snapshots ALTER value SET STORAGE EXTERNAL;
ALTER TABLE engram.log ALTER value SET STORAGE EXTERNAL;

-- Returns the shards whose leases are lost, and makes the writes for the others. The plans are
-- kept, and may be made while the tables are empty, hence no sequential scans.
CREATE FUNCTION engram.commit(lease_shards bigint[], epochs bigint[], kinds bigint[],
                              shards bigint[], names bytea[], sequences bigint[], payloads bytea[])
RETURNS SETOF bigint LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $commit$
DECLARE
  lost bigint[];
  item record;
BEGIN
  -- A new owner must update these rows, so it either waits for this commit or is seen below.
  PERFORM FROM engram.shards s WHERE s.shard = ANY (ARRAY(SELECT DISTINCT unnest(shards)))
  ORDER BY s.shard FOR SHARE;
  lost := ARRAY(SELECT l.shard FROM unnest(lease_shards, epochs) l (shard, epoch)
                JOIN engram.shards s ON s.shard = l.shard WHERE s.epoch <> l.epoch);

  IF kinds && '{0, 2}' THEN
    FOR item IN SELECT * FROM unnest(kinds, shards, names, sequences)
                WITH ORDINALITY w (kind, shard, name, sequence, place)
                WHERE kind IN (0, 2) AND shard <> ALL (lost) ORDER BY kind LOOP
      IF item.kind = 0 THEN
        DELETE FROM engram.entries WHERE shard = item.shard AND name = item.name;
        DELETE FROM engram.snapshots WHERE name = item.name;
        DELETE FROM engram.log WHERE name = item.name;
      ELSE
        INSERT INTO engram.snapshots VALUES (item.name, item.sequence, payloads[item.place])
        ON CONFLICT (name) DO UPDATE SET sequence = excluded.sequence, value = excluded.value;
        DELETE FROM engram.log WHERE name = item.name AND sequence <= item.sequence;
      END IF;
    END LOOP;
  END IF;
  IF 1 = ANY (kinds) THEN
    INSERT INTO engram.entries
    SELECT shard, name, value FROM unnest(kinds, shards, names, payloads) w (kind, shard, name, value)
    WHERE kind = 1 AND shard <> ALL (lost)
    ON CONFLICT (shard, name) DO UPDATE SET value = excluded.value;
  END IF;
  IF 3 = ANY (kinds) THEN
    INSERT INTO engram.log
    SELECT name, sequence, value
    FROM unnest(kinds, shards, names, sequences, payloads) w (kind, shard, name, sequence, value)
    WHERE kind = 3 AND shard <> ALL (lost);
  END IF;
  RETURN QUERY SELECT unnest(lost);
END $commit$;
END $create$)";

}  // namespace

absl::Status PrepareSchema(Database& database) {
  absl::StatusOr<Rows> rows = database.Run(kCreateSchema);
  if (rows.ok()) rows = database.Run("SELECT max(version) FROM engram.cluster");
  if (!rows.ok()) return rows.status();
  if (rows->Integer(0, 0) == kSchemaVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the database has version ", rows->Integer(0, 0),
      " of Engram's schema and this release knows ", kSchemaVersion, "; upgrade engramd"));
}

}  // namespace engram
