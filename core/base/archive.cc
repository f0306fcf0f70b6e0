#include "core/base/archive.h"

#include <cstring>

#include "core/base/text.h"

namespace engram {

void Archive::Bytes(void* data, size_t size) {
  if (size == 0) return;
  if (mode_ == Mode::kWrite) {
    out_->append(static_cast<const char*>(data), size);
  } else if (mode_ == Mode::kRead && Require(size <= in_.size())) {
    std::memcpy(data, in_.data(), size);
    in_.remove_prefix(size);
  }
}

void Archive::Text(std::string& text, size_t max_bytes) {
  Growing(text, max_bytes);
  if (reading()) Require(IsUtf8(text));
}

void Archive::Transfer(bool& member) {
  uint8_t byte = member ? 1 : 0;
  Bytes(&byte, 1);
  if (reading() && Require(byte <= 1)) member = byte == 1;
}

}  // namespace engram
