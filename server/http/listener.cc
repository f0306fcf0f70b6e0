#include "server/http/listener.h"

#include <httplib.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace engram {
namespace {

// An idle connection holds its thread, and delays a shutdown, for this long.
constexpr time_t kKeepAliveSeconds = 2;
constexpr time_t kStallSeconds = 10;

// For a handshake, a request line and headers.
constexpr size_t kMaxHeadBytes = 128 << 10;

// cpp-httplib serves a connection on one thread from start to end. Its own pool has a fixed few, so
// Prometheus's many remote-write connections would lock out scrapes and health checks.
class GrowingPool : public httplib::TaskQueue {
 public:
  using Accepted = decltype(std::declval<TaskQueue&>().enqueue({}));  // Once void, now bool.

  Accepted enqueue(std::function<void()> connection) override {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(connection));
    if (waiting_.size() > idle_ && threads_.size() < kMaxHttpConnections) {
      threads_.emplace_back([this] { Work(); });
    }
    changed_.notify_one();
    return static_cast<Accepted>(true);
  }

  void shutdown() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  void Work() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      changed_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
      --idle_;
      if (waiting_.empty()) return;
      const std::function<void()> serve = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      serve();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  std::vector<std::thread> threads_;
  size_t idle_ = 0;
  bool stopping_ = false;
};

// Runs for each TLS record. A connection's app data is the byte count that AllowInput() last set.
void EnforceInputLimit(int, int, int, const void*, size_t, SSL* connection, void*) {
  const auto allowed = reinterpret_cast<uintptr_t>(SSL_get_app_data(connection));
  if (BIO_number_read(SSL_get_rbio(connection)) > allowed + kMaxHeadBytes) {
    shutdown(SSL_get_fd(connection), SHUT_RDWR);
  }
}

bool SetUpTls(const SecurityOptions& files, SSL_CTX* tls) {
  SSL_CTX_set_msg_callback(tls, EnforceInputLimit);
  if (!SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION) ||
      !SSL_CTX_use_certificate_chain_file(tls, files.cert_file.c_str()) ||
      !SSL_CTX_use_PrivateKey_file(tls, files.key_file.c_str(), SSL_FILETYPE_PEM)) {
    return false;
  }
  if (files.client_ca_file.empty()) return true;
  // A wrong certificate fails the handshake. Having none is judged with each request, because a
  // health probe has none.
  SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, nullptr);
  constexpr unsigned char kSessionContext[] = "engram";  // Without one, resuming a session fails.
  return SSL_CTX_set_session_id_context(tls, kSessionContext, sizeof(kSessionContext)) &&
         SSL_CTX_load_verify_locations(tls, files.client_ca_file.c_str(), nullptr);
}

std::unique_ptr<httplib::Server> NewHttplibServer(const Security& security) {
  if (!security.has_tls()) return std::make_unique<httplib::Server>();
  return std::make_unique<httplib::SSLServer>(
      [&](SSL_CTX& tls) { return SetUpTls(security.options(), &tls); });
}

}  // namespace

void AllowInput(const httplib::Request& request, size_t bytes) {
  if (request.ssl == nullptr) return;
  const uintptr_t allowed = BIO_number_read(SSL_get_rbio(request.ssl)) + bytes;
  SSL_set_app_data(const_cast<SSL*>(request.ssl), reinterpret_cast<void*>(allowed));
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(
    const std::string& host, int port, const Security& security,
    const std::function<void(httplib::Server&)>& add_routes) {
  std::unique_ptr<httplib::Server> server = NewHttplibServer(security);
  if (!server->is_valid()) {
    return absl::InvalidArgumentError("HTTP cannot use the files of --tls-cert and --tls-key");
  }
  server->new_task_queue = [] { return new GrowingPool; };
  server->set_tcp_nodelay(true)
      .set_keep_alive_max_count(10'000)
      .set_keep_alive_timeout(kKeepAliveSeconds)
      .set_read_timeout(kStallSeconds)
      .set_write_timeout(kStallSeconds);
  add_routes(*server);

  // The default is SO_REUSEPORT, with which a second server would silently share the port.
  int listening = -1;
  server->set_socket_options([&listening](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    listening = socket;
  });
  const int bound =
      port == 0 ? server->bind_to_any_port(host) : (server->bind_to_port(host, port) ? port : -1);
  server->set_socket_options(nullptr);
  // Listening again lengthens the backlog, which the library fixes at five.
  if (bound < 0 || listen(listening, SOMAXCONN) != 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot listen on ", host, ":", port,
        "; stop whatever is using that address, or choose another with --http-address"));
  }
  return std::make_unique<Listener>(std::move(server), bound);
}

Listener::Listener(std::unique_ptr<httplib::Server> bound_server, int port)
    : server_(std::move(bound_server)),
      port_(port),
      thread_([this] { server_->listen_after_bind(); }) {
  // Until then, stop() would do nothing.
  while (!server_->is_running()) std::this_thread::yield();
}

Listener::~Listener() {
  server_->stop();
  thread_.join();
}

}  // namespace engram
