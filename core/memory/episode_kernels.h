// The episode memory's search, vectorised. Every instruction set gives the same answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace engram {

inline constexpr int kMostEpisodeSteps = 32768;
inline constexpr int kEpisodeBlock = 32;         // Rows are padded to a whole number of these.
inline constexpr int16_t kFullMismatch = 32767;  // Stands for 1.

struct EpisodeQuery {
  struct Term {
    const int16_t* codes;
    int16_t now;
    int16_t width;
    int16_t weight;  // 65,536 would be 1.
  };

  int size;  // Of the ring.
  int next;  // The location after the newest.
  // Updated in place. The row has one block of padding before it too.
  int16_t* mismatches;
  int fade_bits;
  std::span<const Term> terms;
  const int16_t* day_phases;
  const int16_t* week_phases;
  int16_t day_phase;
  int16_t week_phase;
  int16_t day_weight;
  int16_t week_weight;
};

struct ScoredLocation {
  int16_t score;
  uint16_t location;
};

// Moves every location's mismatch on by one step, and returns the least. Fills `best`, which must
// not be longer than the ring or 64, with the lowest scores: mismatches plus the clock's part. The
// newer location wins a tie.
int16_t SearchEpisodes(const EpisodeQuery& query, std::span<ScoredLocation> best);

}  // namespace engram
