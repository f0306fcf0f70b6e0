// TPL_LA as its paper describes it, against its streaming form, the episode memory.

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "core/base/random.h"
#include "core/model/model.h"
#include "gtest/gtest.h"

namespace engram {
namespace {

// Learns `sequence` once, and returns the symbol expected after each one when it is replayed.
std::string ExpectedOnReplay(const std::string& preset, const std::string& sequence) {
  Config config;
  config.preset = preset;
  config.algorithm = Algorithm::kTplLa;
  config.fields = {{"symbol", FieldKind::kCategory}};
  config.horizons = {1};
  Model model = Model::Create(config, absl::LoadTimeZone).value();
  std::string expected;
  Result result;
  for (const bool learn : {true, false}) {
    for (size_t i = 0; i < sequence.size(); ++i) {
      Point point;
      point.values = {sequence.substr(i, 1)};
      point.new_sequence = i == 0;
      point.learn = learn;
      model.Observe(point, &result);
      const std::vector<RankedCategory>& ranked = result.forecasts.at(0).categories;
      if (!learn && i + 1 < sequence.size()) expected += ranked.empty() ? "?" : ranked[0].category;
    }
  }
  return expected;
}

// Each sequence opens with a symbol of its own. Otherwise the first steps are ambiguous to the
// paper's memory, which does not know where a sequence starts.
TEST(Replay, ThePapersMemoryAndTheEpisodeMemoryExpectTheSameNextSymbols) {
  std::vector<std::string> sequences{".14159265358979323846264338327950288419716939937510",
                                     "2" + std::string(48, '1') + "3"};
  for (const int alphabet : {2, 4, 10, 26}) {
    Random random(alphabet);
    std::string& sequence = sequences.emplace_back(".");
    while (sequence.size() < 300) sequence += static_cast<char>('a' + random.Below(alphabet));
  }
  for (const std::string& sequence : sequences) {
    EXPECT_EQ(ExpectedOnReplay("paper-tpl-la", sequence), sequence.substr(1));
    EXPECT_EQ(ExpectedOnReplay("default", sequence), sequence.substr(1));
  }
}

}  // namespace
}  // namespace engram
