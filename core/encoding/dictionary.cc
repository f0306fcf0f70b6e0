#include "core/encoding/dictionary.h"

#include <xxhash.h>

#include <algorithm>

namespace engram {

uint64_t HashText(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

Dictionary::Lookup Dictionary::Find(std::string_view category, bool learn) {
  const uint64_t hash = HashText(category);
  Lookup found{.id = static_cast<int>(std::ranges::find(hashes_, hash) - hashes_.begin())};
  if (!learn) return found;
  if (found.id == size()) {
    found.added = true;
    if (size() < capacity_) {
      entries_.emplace_back();
      hashes_.emplace_back();
    } else {
      const auto stalest = std::ranges::min_element(entries_, {}, &Entry::last_used);
      found.id = static_cast<int>(stalest - entries_.begin());
    }
    entries_[found.id].name = category;
    hashes_[found.id] = hash;
  }
  entries_[found.id].last_used = ++uses_;
  return found;
}

void Dictionary::Persist(Archive& archive) {
  archive(uses_);
  archive.Growing(hashes_, capacity_);
  entries_.resize(hashes_.size());
  archive.Scratch(entries_);
  for (Entry& entry : entries_) {
    archive.Text(entry.name, max_bytes_);
    archive(entry.last_used);
  }
}

}  // namespace engram
