// The store that the nodes of a cluster share. Every commit checks its epochs in the statement that
// makes its writes.
#pragma once

#include <memory>

#include "server/storage/postgres_database.h"
#include "server/storage/store.h"

namespace engram {

// `database` must outlive the store.
std::unique_ptr<Store> MakePostgresStore(Database& database);

}  // namespace engram
