#include "server/storage/postgres_database.h"

#include <libpq-fe.h>
#include <poll.h>

#include <utility>

namespace engram {
namespace {

// A database that is set not to wait for its disk would lose acknowledged points. The keepalives
// free the locks of a node that has been cut off.
constexpr char kSessionSettings[] = R"(
  SELECT set_config('synchronous_commit', 'on', false)
  WHERE current_setting('synchronous_commit') = 'off';
  SET default_transaction_isolation = 'read committed';
  SET statement_timeout = '60s';
  SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 3)";

void AppendBigEndian(uint64_t value, int bytes, std::string* out) {
  while (bytes-- > 0) out->push_back(static_cast<char>(value >> (8 * bytes)));
}

std::string ArrayHeader(uint32_t element_type, size_t size) {
  std::string out;
  // One dimension, no nulls, the type, the size, and the index of the first element.
  for (const uint64_t word : std::initializer_list<uint64_t>{1, 0, element_type, size, 1}) {
    AppendBigEndian(word, 4, &out);
  }
  return out;
}

absl::Status FailureOf(const pg_conn* link, const pg_result* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string text = primary != nullptr ? primary : PQerrorMessage(link);
  const bool damage = state != nullptr && std::string_view(state) == "XX001";
  return {damage ? absl::StatusCode::kDataLoss : absl::StatusCode::kUnavailable,
          "PostgreSQL: " + text.substr(0, text.find('\n'))};
}

// libpq's errors quote a URL that it cannot parse, and the pieces of a password that it mistook
// for a host, a port or a database.
absl::Status CheckUrl(const std::string& url) {
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  bool valid = options != nullptr;
  for (const PQconninfoOption* option = options; valid && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    if (key == "host" || key == "dbname") valid = value.find('@') == std::string_view::npos;
    if (key == "port") valid = value.find_first_not_of("0123456789,") == std::string_view::npos;
  }
  PQconninfoFree(options);
  if (valid) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "--postgres takes a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE, with any "
      "punctuation in the password percent-encoded");
}

// An idle connection has something to read only if the server has closed it.
bool IsStale(const pg_conn* link) {
  pollfd socket = {.fd = PQsocket(link), .events = POLLIN, .revents = 0};
  return poll(&socket, 1, 0) != 0;
}

}  // namespace

std::string sql::Bigint(int64_t value) {
  std::string out;
  AppendBigEndian(value, 8, &out);
  return out;
}

std::string sql::BigintArray(std::span<const int64_t> values) {
  constexpr uint32_t kBigintType = 20;
  std::string out = ArrayHeader(kBigintType, values.size());
  for (const int64_t value : values) {
    AppendBigEndian(8, 4, &out);
    AppendBigEndian(value, 8, &out);
  }
  return out;
}

std::string sql::ByteaArray(std::span<const std::string_view> values) {
  constexpr uint32_t kByteaType = 17;
  std::string out = ArrayHeader(kByteaType, values.size());
  for (const std::string_view value : values) {
    AppendBigEndian(value.size(), 4, &out);
    out += value;
  }
  return out;
}

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

std::string_view Rows::Bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

int64_t Rows::Integer(int row, int column) const {
  uint64_t value = 0;
  for (const char byte : Bytes(row, column)) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(value);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(std::string url) {
  absl::Status status = CheckUrl(url);
  std::unique_ptr<Database> database(new Database(std::move(url)));
  if (status.ok()) status = PrepareSchema(*database);
  if (!status.ok()) return status;
  return database;
}

absl::StatusOr<Rows> Database::Run(const char* statement,
                                   std::initializer_list<std::string_view> parameters) {
  absl::StatusOr<Link> link = Borrow();
  if (!link.ok()) return link.status();
  constexpr int kBinary = 1;
  const std::vector<int> formats(parameters.size(), kBinary);
  std::vector<const char*> values;
  std::vector<int> sizes;
  for (const std::string_view parameter : parameters) {
    values.push_back(parameter.data());
    sizes.push_back(static_cast<int>(parameter.size()));
  }
  pg_result* result = PQexecParams(link->get(), statement, static_cast<int>(values.size()), nullptr,
                                   values.data(), sizes.data(), formats.data(), kBinary);
  Rows rows(result);
  if (PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK) {
    // The connection is closed too, in case it leads to what is now a read-only standby.
    return FailureOf(link->get(), result);
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(*std::move(link));
  return rows;
}

absl::StatusOr<Database::Link> Database::Borrow() {
  {
    const std::lock_guard lock(mutex_);
    while (!idle_.empty()) {
      Link link = std::move(idle_.back());
      idle_.pop_back();
      if (!IsStale(link.get())) return link;
    }
  }
  return Connect();
}

absl::StatusOr<Database::Link> Database::Connect() const {
  // The URL comes last, so that it can override the rest.
  const char* const keys[] = {
      "application_name", "target_session_attrs", "connect_timeout", "tcp_user_timeout",
      "keepalives_idle",  "keepalives_interval",  "dbname",          nullptr};
  const char* const values[] = {"engramd", "read-write", "5",          "5000",
                                "2",       "1",          url_.c_str(), nullptr};
  Link link(PQconnectdbParams(keys, values, /*expand_dbname=*/1), PQfinish);
  if (PQstatus(link.get()) != CONNECTION_OK) return FailureOf(link.get(), nullptr);
  PQsetNoticeProcessor(
      link.get(), [](void*, const char*) {}, nullptr);
  pg_result* result = PQexec(link.get(), kSessionSettings);
  const Rows owner(result);
  if (PQresultStatus(result) != PGRES_COMMAND_OK) return FailureOf(link.get(), result);
  return link;
}

}  // namespace engram
