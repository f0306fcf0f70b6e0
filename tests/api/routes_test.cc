#include "server/cluster/routes.h"

#include <algorithm>

#include "gmock/gmock.h"
#include "server/cluster/leases.h"
#include "server/runtime/limits.h"

namespace engram {
namespace {

Routes::Table TableWith(int shard) {
  Routes::Table table;
  table[shard].emplace(nullptr);
  return table;
}

TEST(Routes, CallsWaitForAnOwnerAndKeepTheirOrder) {
  Routes routes;
  std::vector<int> order;
  const auto note = [&order](int call) {
    return [&order, call](const auto& to) { order.push_back(to.ok() ? call : -call); };
  };
  routes.Route(1, 1, [&](const auto& to) {
    note(1)(to);
    routes.Route(1, 1, note(3));  // Made while earlier calls are still being dispatched.
  });
  routes.Route(1, 1, note(2));
  routes.Route(2, 1, note(5));
  EXPECT_TRUE(order.empty());

  routes.Update(TableWith(1));
  routes.Route(1, 1, note(4));
  routes.Close();
  routes.Route(1, 1, note(6));
  EXPECT_THAT(order, testing::ElementsAre(1, 2, 3, 4, -5, -6));
}

TEST(Routes, OnlySoMuchMayWait) {
  Routes routes;
  routes.Route(1, kMaxPending, [](const auto&) {});
  absl::Status status;
  routes.Route(2, 1, [&](const auto& to) { status = to.status(); });
  EXPECT_TRUE(absl::IsUnavailable(status));
}

TEST(ClusterView, QuotasCoverEveryShardEvenlyAndSpareNodesThatAreLeaving) {
  ClusterView view;
  view.members[1000].leaving = true;
  for (NodeId nodes = 1; nodes <= 300; ++nodes) {
    view.members[nodes];
    int total = 0;
    for (NodeId node = 1; node <= nodes; ++node) total += view.Quota(node);
    EXPECT_EQ(total, kShards);
    EXPECT_LE(view.Quota(1) - view.Quota(nodes), 1);
    EXPECT_EQ(view.Quota(1000), 0);
  }
}

}  // namespace
}  // namespace engram
