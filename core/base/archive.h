// Saves, restores and sizes state. A stateful class lists its members once, in
// `void Persist(Archive&)`, and that one list serves all three jobs.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace engram {

static_assert(std::endian::native == std::endian::little, "Snapshots are little-endian.");

// A reader's bytes are untrusted. It refuses numbers that are not finite and lengths that the
// bytes cannot fill; a class states its other invariants with Require(). After a failure, reads
// leave their arguments unchanged and the object must be thrown away.
class Archive {
 public:
  static Archive Writer(std::string* out) { return {Mode::kWrite, out, {}}; }
  static Archive Reader(std::string_view in) { return {Mode::kRead, nullptr, in}; }
  static Archive Sizer() { return {Mode::kSize, nullptr, {}}; }

  // Members whose shape the constructor fixed: numbers, enums, classes with Persist(), and
  // arrays and vectors of those. A vector's length is not stored.
  template <class... Members>
  void operator()(Members&... members) {
    (Transfer(members), ...);
  }

  // A vector that grows, up to `max_size` elements.
  template <class Sequence>
  void Growing(Sequence& sequence, size_t max_size) {
    if (Length(sequence, max_size)) Elements(std::span(sequence));
  }

  // Only the length of such a vector, for a caller that lists its elements' members itself.
  template <class Sequence>
  bool Length(Sequence& sequence, size_t max_size) {
    auto size = static_cast<uint32_t>(sequence.size());
    Transfer(size);
    if (reading()) {
      using Element = typename Sequence::value_type;
      const size_t least_bytes = std::is_arithmetic_v<Element> ? sizeof(Element) : 1;
      if (!Require(size <= max_size && size * least_bytes <= in_.size())) return false;
      sequence.resize(size);
    }
    Scratch(sequence);
    return true;
  }

  // UTF-8 of up to `max_bytes`.
  void Text(std::string& text, size_t max_bytes);

  // A number that may be absent.
  template <class T>
  void Optional(std::optional<T>& member) {
    bool present = member.has_value();
    T value = member.value_or(T{});
    (*this)(present, value);
    if (reading()) member = present ? std::optional(value) : std::nullopt;
  }

  // Vectors that count towards the size but are not saved.
  template <class... Sequences>
  void Scratch(const Sequences&... sequences) {
    ((heap_bytes_ += sequences.capacity() * sizeof(typename Sequences::value_type)), ...);
  }

  // Fails the archive unless `condition` holds. Returns whether all is well so far.
  bool Require(bool condition) { return ok_ = ok_ && condition; }

  bool ok() const { return ok_; }
  // Checks that take time belong under `if (archive.reading())`: sizing must stay cheap.
  bool reading() const { return mode_ == Mode::kRead; }
  bool exhausted() const { return in_.empty(); }
  size_t heap_bytes() const { return heap_bytes_; }

 private:
  enum class Mode { kWrite, kRead, kSize };

  Archive(Mode mode, std::string* out, std::string_view in) : mode_(mode), out_(out), in_(in) {}

  void Bytes(void* data, size_t size);

  template <class T>
  void Elements(std::span<T> elements) {
    if (mode_ == Mode::kSize && std::is_trivially_copyable_v<T>) return;  // They own no heap.
    if constexpr (std::is_arithmetic_v<T>) {
      Bytes(elements.data(), elements.size_bytes());
      if constexpr (std::is_floating_point_v<T>) {
        if (reading()) Require(std::ranges::all_of(elements, [](T x) { return std::isfinite(x); }));
      }
    } else {
      for (T& element : elements) Transfer(element);
    }
  }

  template <class T>
  void Transfer(T& member) {
    if constexpr (std::is_enum_v<T>) {
      Bytes(&member, sizeof member);
    } else if constexpr (std::is_arithmetic_v<T>) {
      Elements(std::span<T>(&member, 1));
    } else {
      member.Persist(*this);
    }
  }

  void Transfer(bool& member);

  template <class T, size_t N>
  void Transfer(std::array<T, N>& member) {
    Elements(std::span<T>(member));
  }

  template <class T, class Allocator>
  void Transfer(std::vector<T, Allocator>& member) {
    Scratch(member);
    Elements(std::span<T>(member));
  }

  // A part that the config switches on or off.
  template <class T>
  void Transfer(std::optional<T>& member) {
    if (member) Transfer(*member);
  }

  Mode mode_;
  std::string* out_;
  std::string_view in_;
  size_t heap_bytes_ = 0;
  bool ok_ = true;
};

}  // namespace engram
