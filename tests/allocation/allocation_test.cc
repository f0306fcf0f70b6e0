// A grown model takes a point without allocating.
#include <cstdlib>
#include <new>

#include "tests/core/model/streams.h"

namespace {

size_t& Allocations() {
  static size_t count = 0;
  return count;
}

}  // namespace

void* operator new(size_t size, std::align_val_t alignment) {
  ++Allocations();
  void* data = nullptr;
  if (posix_memalign(&data, static_cast<size_t>(alignment), size) != 0) throw std::bad_alloc();
  return data;
}
void* operator new(size_t size) {
  return operator new (size, std::align_val_t{alignof(std::max_align_t)});
}
[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t /*size*/) noexcept { operator delete(data); }

namespace engram {
namespace {

TEST(Allocation, AGrownModelAllocatesNothing) {
  Config mixed = CategoryConfig();
  mixed.fields.push_back({"load"});
  for (const Config& config : {Resolve({}).value(), mixed}) {
    Feeder feeder(kMinute, config);
    Point point{.time = kMonday, .values = {}};
    point.values.resize(config.fields.size());
    const auto feed = [&](int count) {
      for (int i = 0; i < count; ++i) {
        *point.time += kMinute;
        point.values.front() = std::string(1, static_cast<char>('a' + feeder.random.Below(8)));
        point.values.back() =
            Wave(*point.time) + 10 * Noise(feeder.random) + (i % 3000 == 999 ? 900 : 0);
        feeder.model.Observe(point, &feeder.result);
      }
    };
    feed(30'000);
    const size_t before = Allocations();
    feed(20'000);
    EXPECT_EQ(Allocations(), before);
    EXPECT_GT(before, 0);
  }
}

}  // namespace
}  // namespace engram
