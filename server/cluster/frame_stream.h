// What both ends of a stream between two nodes share: messages of any size, sent as frames.
#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <utility>

#include "engram/cluster/v1/peer.pb.h"
#include "proto/rules.h"

namespace engram {

using cluster::v1::Frame;

inline constexpr char kSecretHeader[] = "engram-secret";

// `Reactor` is gRPC's bidirectional reactor for a client or a server. The queue needs no limit of
// its own, because the doors limit the calls that are unanswered.
template <typename Reactor>
class FrameStream : public Reactor {
 public:
  // Thread-safe. Does nothing once the stream has ended.
  void Send(Frame message) {
    const std::lock_guard lock(mutex_);
    if (ended_) return;
    const bool idle = outgoing_.empty();
    std::string& payload = *message.mutable_payload();
    size_t sent = 0;
    for (; payload.size() - sent > kChunkBytes; sent += kChunkBytes) {
      outgoing_.emplace_back().set_payload(payload.substr(sent, kChunkBytes));
      outgoing_.back().set_more(true);
    }
    payload.erase(0, sent);
    outgoing_.push_back(std::move(message));
    if (idle) this->StartWrite(&outgoing_.front());
  }

  void OnWriteDone(bool ok) final {
    std::unique_lock lock(mutex_);
    outgoing_.pop_front();
    if (!ok || ended_) outgoing_.clear();
    if (!outgoing_.empty()) return this->StartWrite(&outgoing_.front());
    if (!ended_) return;
    lock.unlock();
    OnEnded();
  }

  void OnReadDone(bool ok) final {
    if (!ok) return End();
    if (incoming_.more() || !pieces_.empty()) pieces_ += incoming_.payload();
    if (!incoming_.more()) {
      if (!pieces_.empty()) incoming_.set_payload(std::exchange(pieces_, {}));
      OnMessage(std::move(incoming_));
    }
    Listen();
  }

 protected:
  void Listen() { this->StartRead(&incoming_); }

  // Messages come one at a time, in order.
  virtual void OnMessage(Frame message) = 0;

  // Called once, when nothing is being read or written and nothing more will be.
  virtual void OnEnded() = 0;

 private:
  void End() {
    std::unique_lock lock(mutex_);
    ended_ = true;
    if (!outgoing_.empty()) return;
    lock.unlock();
    OnEnded();
  }

  Frame incoming_;
  std::string pieces_;

  std::mutex mutex_;
  std::deque<Frame> outgoing_;  // The first is being written.
  bool ended_ = false;
};

}  // namespace engram
