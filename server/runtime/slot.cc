#include "server/runtime/slot.h"

#include <algorithm>

namespace engram {

bool Slot::Expired(Micros now) const {
  // No model could be fed while its shard was down, so the feeds get time to come back.
  const Micros grace = std::min(summary.idle_expiry, kHour);
  return summary.idle_expiry != 0 && now - summary.active_time >= summary.idle_expiry &&
         now - shard->acquired_time >= grace;
}

std::vector<SlotPointer> Shard::AllSlots() {
  const std::scoped_lock lock(mutex);
  std::vector<SlotPointer> all;
  all.reserve(slots.size());
  for (const auto& [name, slot] : slots) all.push_back(slot);
  return all;
}

}  // namespace engram
