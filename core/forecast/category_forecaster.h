// Forecasts one category field at each horizon. Several witnesses each name likely categories, and
// each is trusted as far as it has been right.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/encoding/point_encoder.h"
#include "core/forecast/cell_readout.h"
#include "core/forecast/forecast.h"
#include "core/forecast/overlap_decoder.h"
#include "core/forecast/pending.h"
#include "core/forecast/scoreboard.h"

namespace engram {

inline constexpr int kRankedCategories = 5;

class CategoryForecaster {
 public:
  // What the rest of the model recalls. Any of it may be absent.
  struct Recalled {
    const EpisodeMemory* episodes = nullptr;
    CellSample cells;
    std::span<const OverlapDecoder::Candidate> imposed;  // Another decoder's answer for horizon 1.
  };

  struct Expectation {
    int likeliest = 0;
    double probability = 0;  // That had been given to the category that came.
  };

  // `horizons` rise.
  CategoryForecaster(std::span<const int> horizons, int cells);

  static size_t FullBytes(std::span<const int> horizons, int cells);

  // Learns from a category, and returns what was expected, unless a gap came before.
  std::optional<Expectation> Observe(const Reading& reading, const Tick& tick);

  // Follows Observe(). Fills in the categories of one forecast for each horizon.
  void Predict(const Dictionary& dictionary, const Recalled& recalled, const Tick& tick,
               std::span<Forecast> forecasts);

  const Accuracy& accuracy(size_t index) const {
    return horizons_[index + unpublished_].scoreboard.accuracy();
  }

  void Persist(Archive& archive);

 private:
  // The first two are also the numbers of their views of the episode memory.
  enum Witness { kLongEpisodes, kShortEpisodes, kCells, kLastTime, kLately, kWitnesses };
  static constexpr int16_t kNobody = -1;

  // In each witness. What they leave of 1 is the chance that none of them knows.
  using Trust = std::array<float, kWitnesses>;

  struct Candidate {
    int16_t id = kNobody;
    float probability = 0;
    std::array<float, kWitnesses> votes = {};

    void Persist(Archive& archive) { archive(id, probability, votes); }
  };

  struct Bet {
    std::array<Candidate, kRankedCategories> ranked;
    CellSample cells;
    int16_t latest = kNobody;
    bool repeating = false;

    void Persist(Archive& archive) { archive(ranked, cells, latest, repeating); }
  };

  struct Horizon {
    Pending<Bet> bets;
    Scoreboard scoreboard;
    std::vector<int16_t> after_cell;      // What last followed each cell.
    std::vector<int16_t> after_category;  // What last followed each category.
    // For when the present is new, and for when it repeats a remembered sequence.
    std::array<Trust, 2> trust = {Trust{0.3F, 0.2F, 0.2F, 0.1F, 0.1F},
                                  Trust{0.9F, 0.02F, 0.02F, 0.02F, 0.02F}};

    void Persist(Archive& archive);
  };

  static void Learn(const Bet& bet, const Candidate* right, int16_t id, Horizon& horizon);
  void Poll(const Horizon& horizon, const Recalled& recalled);
  void PollEpisodes(const EpisodeMemory& episodes, Witness witness, int horizon);
  void Vote(Witness witness, int id, double weight);
  void Rank(const Trust& trust, int known);

  std::vector<Horizon> horizons_;
  size_t unpublished_;
  std::array<int16_t, 16> lately_ = {};  // The latest first.
  std::vector<Candidate> candidates_;    // Scratch.
};

}  // namespace engram
