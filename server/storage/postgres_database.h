// A pool of connections to PostgreSQL, on which each call is one statement and one transaction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

struct pg_conn;
struct pg_result;

namespace engram {

// A statement's parameter in PostgreSQL's binary form. The statement gives its type with a cast.
namespace sql {
std::string Bigint(int64_t value);
std::string BigintArray(std::span<const int64_t> values);
std::string ByteaArray(std::span<const std::string_view> values);
}  // namespace sql

class Rows {
 public:
  explicit Rows(pg_result* result);

  int size() const;
  std::string_view Bytes(int row, int column) const;  // Of a bytea or a text.
  int64_t Integer(int row, int column) const;         // Of any width, or a boolean. Null is 0.

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

// Thread-safe. Calls block, and each has a connection to itself.
class Database {
 public:
  // Connects, and creates Engram's schema if it is absent. No error quotes the URL, which may hold
  // a password.
  static absl::StatusOr<std::unique_ptr<Database>> Open(std::string url);

  // Damage that PostgreSQL finds gives DataLoss. Any other failure gives Unavailable, and the
  // statement may have taken effect.
  absl::StatusOr<Rows> Run(const char* statement,
                           std::initializer_list<std::string_view> parameters = {});

 private:
  using Link = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

  explicit Database(std::string url) : url_(std::move(url)) {}

  absl::StatusOr<Link> Borrow();
  absl::StatusOr<Link> Connect() const;

  const std::string url_;
  std::mutex mutex_;
  std::vector<Link> idle_;
};

// Creates the tables and functions, or checks that those present are of this release's version.
absl::Status PrepareSchema(Database& database);

}  // namespace engram
