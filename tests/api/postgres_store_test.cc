// These need a database that they may empty. tests/e2e/test_cluster.py starts one, and runs them
// with its URL in ENGRAM_TEST_POSTGRES.

#include "server/storage/postgres_store.h"

#include <cstdlib>

#include "server/cluster/leases.h"
#include "tests/server/storage/store_suite.h"

namespace engram {
namespace {

class PostgresBackend {
 public:
  static constexpr bool kFences = true;

  PostgresBackend() { StartEmpty(); }

  Database& database() { return *database_; }
  Store& store() { return *store_; }

  Lease Take(int shard) { return Leases(*database_, 1).Claim({&shard, 1}, 1).value().at(0); }

  void Reopen() {
    database_ = Database::Open(url_).value();
    store_ = MakePostgresStore(*database_);
  }

 private:
  void StartEmpty() {
    if (url_ == nullptr) GTEST_SKIP() << "tests/e2e/test_cluster.py runs this";
    ASSERT_TRUE(Database::Open(url_).value()->Run("DROP SCHEMA engram CASCADE").ok());
    Reopen();
  }

  const char* url_ = std::getenv("ENGRAM_TEST_POSTGRES");
  std::unique_ptr<Database> database_;
  std::unique_ptr<Store> store_;
};

TEST(PostgresLeases, AShardCanBeClaimedOnlyOnceItsOwnersLeaseHasEnded) {
  PostgresBackend backend;
  if (IsSkipped()) return;
  Leases first(backend.database(), 1);
  Leases second(backend.database(), 2);
  const std::vector<int> shards = {7};
  ASSERT_TRUE(first.Renew("a:1", false).ok());
  ASSERT_EQ(first.Claim(shards, 1).value(), (std::vector<Lease>{{7, 1}}));
  ASSERT_TRUE(backend.database().Run("UPDATE engram.nodes SET lease_end = 'infinity'").ok());
  EXPECT_TRUE(second.Claim(shards, 1).value().empty());

  ASSERT_TRUE(backend.database().Run("UPDATE engram.nodes SET lease_end = now()").ok());
  EXPECT_EQ(second.Renew("b:1", false).value().shards[7].owner, 0);
  EXPECT_EQ(second.Claim(shards, 1).value(), (std::vector<Lease>{{7, 2}}));

  ASSERT_TRUE(first.Free(shards).ok());
  EXPECT_EQ(second.Renew("b:1", false).value().shards[7].owner, 2);
}

}  // namespace

INSTANTIATE_TYPED_TEST_SUITE_P(Postgres, StoreSuite, PostgresBackend);

}  // namespace engram
