// Gives each of a field's categories a small number. When it is full, the stalest makes room.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/archive.h"

namespace engram {

// The same on every platform.
uint64_t HashText(std::string_view text);

class Dictionary {
 public:
  struct Lookup {
    int id = 0;
    bool added = false;  // The id may have stood for another category until now.
  };

  Dictionary(int capacity, int max_bytes) : capacity_(capacity), max_bytes_(max_bytes) {}

  // A category that is new while not learning has the id size(), and is not kept.
  Lookup Find(std::string_view category, bool learn);

  int size() const { return static_cast<int>(entries_.size()); }
  const std::string& name(int id) const { return entries_[id].name; }

  void Persist(Archive& archive);

 private:
  struct Entry {
    std::string name;
    uint64_t last_used = 0;
  };

  int capacity_;
  int max_bytes_;
  std::vector<Entry> entries_;
  std::vector<uint64_t> hashes_;  // Apart from the entries, so that a search reads little memory.
  uint64_t uses_ = 0;
};

}  // namespace engram
