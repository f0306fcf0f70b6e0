#include "core/forecast/category_forecaster.h"

#include <algorithm>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr double kRepeatMismatch = 0.05;
constexpr double kTrustRate = 0.05;
constexpr double kLeastTrust = 0.005;  // So that a witness can always win it back.

}  // namespace

CategoryForecaster::CategoryForecaster(std::span<const int> horizons, int cells)
    : unpublished_(!horizons.empty() && horizons.front() == 1 ? 0 : 1) {
  lately_.fill(kNobody);
  for (const int horizon : WithNextStep(horizons)) {
    horizons_.push_back({.bets = Pending<Bet>(horizon),
                         .scoreboard = Scoreboard(horizon),
                         .after_cell = std::vector(cells, kNobody),
                         .after_category = {}});
  }
}

size_t CategoryForecaster::FullBytes(std::span<const int> horizons, int cells) {
  size_t bytes = size_t{kMaxCategories} * (kMaxNameBytes + 64);  // The dictionary.
  for (const int horizon : WithNextStep(horizons)) {
    bytes +=
        sizeof(Horizon) + Pending<Bet>::Bytes(horizon) + sizeof(int16_t) * (cells + kMaxCategories);
  }
  return bytes;
}

std::optional<CategoryForecaster::Expectation> CategoryForecaster::Observe(const Reading& reading,
                                                                           const Tick& tick) {
  const auto id = static_cast<int16_t>(reading.id());
  std::optional<Expectation> expectation;
  for (Horizon& horizon : horizons_) {
    const Bet* bet = horizon.bets.Due(tick.slot);
    if (bet == nullptr) continue;
    const auto* found = std::ranges::find(bet->ranked, id, &Candidate::id);
    const Candidate* right = found == bet->ranked.end() || reading.unseen ? nullptr : found;
    const double naive_error = bet->latest == id ? 0 : 1;
    horizon.scoreboard.Add({.count = 1,
                            .magnitude = 1,
                            .error = right == bet->ranked.data() ? 0.0 : 1.0,
                            .covered = right != nullptr ? 1.0 : 0.0,
                            .naive_errors = {naive_error, naive_error, naive_error}});
    if (horizon.bets.horizon() == 1) {
      expectation = {bet->ranked[0].id, right != nullptr ? right->probability : 0};
    }
    if (tick.learn) Learn(*bet, right, id, horizon);
  }
  std::shift_right(lately_.begin(), lately_.end(), 1);
  lately_[0] = id;
  return expectation;
}

// One step of expectation maximisation: trust moves towards each witness's share of the credit.
void CategoryForecaster::Learn(const Bet& bet, const Candidate* right, int16_t id,
                               Horizon& horizon) {
  for (int witness = 0; witness < kWitnesses; ++witness) {
    float& trust = horizon.trust[bet.repeating ? 1 : 0][witness];
    const double credit = right != nullptr ? trust * right->votes[witness] / right->probability : 0;
    trust = static_cast<float>(
        Bound(trust + kTrustRate * (Bound(credit, 0, 1) - trust), kLeastTrust, 1));
  }
  for (const uint16_t cell : bet.cells.cells()) {
    if (cell < horizon.after_cell.size()) horizon.after_cell[cell] = id;
  }
  if (bet.latest < 0 || bet.latest >= kMaxCategories) return;
  if (bet.latest >= std::ssize(horizon.after_category)) {
    horizon.after_category.resize(bet.latest + 1, kNobody);
  }
  horizon.after_category[bet.latest] = id;
}

void CategoryForecaster::Predict(const Dictionary& dictionary, const Recalled& recalled,
                                 const Tick& tick, std::span<Forecast> forecasts) {
  const bool repeating = recalled.episodes != nullptr &&
                         recalled.episodes->least_mismatch(kLongEpisodes) < kRepeatMismatch;
  for (size_t i = 0; i < horizons_.size(); ++i) {
    Horizon& horizon = horizons_[i];
    Poll(horizon, recalled);
    Rank(horizon.trust[repeating ? 1 : 0], dictionary.size());
    Bet& bet = horizon.bets.Put(tick.slot);
    bet = {.ranked = {}, .cells = recalled.cells, .latest = lately_[0], .repeating = repeating};
    std::ranges::copy(candidates_, bet.ranked.begin());
    if (i < unpublished_) continue;

    std::vector<RankedCategory>& categories = forecasts[i - unpublished_].categories;
    categories.resize(candidates_.size());
    for (size_t rank = 0; rank < categories.size(); ++rank) {
      categories[rank].category = dictionary.name(candidates_[rank].id);
      categories[rank].probability = candidates_[rank].probability;
    }
  }
}

void CategoryForecaster::Poll(const Horizon& horizon, const Recalled& recalled) {
  candidates_.clear();
  const int steps = horizon.bets.horizon();
  if (steps == 1 && !recalled.imposed.empty()) {
    for (const auto& candidate : recalled.imposed)
      Vote(kCells, candidate.category, candidate.overlap);
    return;
  }
  if (recalled.episodes != nullptr) {
    PollEpisodes(*recalled.episodes, kLongEpisodes, steps);
    PollEpisodes(*recalled.episodes, kShortEpisodes, steps);
  }
  for (const uint16_t cell : recalled.cells.cells()) Vote(kCells, horizon.after_cell[cell], 1);
  if (lately_[0] < std::ssize(horizon.after_category)) {
    Vote(kLastTime, horizon.after_category[lately_[0]], 1);
  }
  for (const int16_t id : lately_) Vote(kLately, id, 1);
}

// The long context trusts its best precedents most, and the short one counts all alike.
void CategoryForecaster::PollEpisodes(const EpisodeMemory& episodes, Witness witness, int horizon) {
  const std::span<const Episode> matches = episodes.matches(witness);
  for (const Episode& match : matches) {
    const std::optional<int> following = episodes.Following(match.location, horizon);
    if (!following) continue;
    const double weight = match.Weight(matches.front());
    Vote(witness, Nearest(episodes.value(*following), kNobody, kMaxCategories),
         witness == kLongEpisodes ? (weight * weight) * (weight * weight) + 1e-30 : 1);
  }
}

void CategoryForecaster::Vote(Witness witness, int id, double weight) {
  if (id < 0) return;
  auto candidate = std::ranges::find(candidates_, id, &Candidate::id);
  if (candidate == candidates_.end()) {
    candidate = candidates_.insert(candidate, {.id = static_cast<int16_t>(id)});
  }
  candidate->votes[witness] += static_cast<float>(weight);
}

void CategoryForecaster::Rank(const Trust& trust, int known) {
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.id >= known; });
  float all_trust = 0;
  for (const float share : trust) all_trust += share;
  for (int witness = 0; witness < kWitnesses; ++witness) {
    float total = 0;
    for (const Candidate& candidate : candidates_) total += candidate.votes[witness];
    if (total == 0) continue;
    for (Candidate& candidate : candidates_) {
      candidate.votes[witness] /= total;
      candidate.probability +=
          trust[witness] * candidate.votes[witness] / std::max(all_trust, 1.0F);
    }
  }
  std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
    return a.probability != b.probability ? a.probability > b.probability : a.id < b.id;
  });
  candidates_.resize(std::min<size_t>(candidates_.size(), kRankedCategories));
}

void CategoryForecaster::Horizon::Persist(Archive& archive) {
  archive(bets, scoreboard, after_cell, trust);
  archive.Growing(after_category, kMaxCategories);
  for (const Trust& shares : trust) {
    archive.Require(
        std::ranges::all_of(shares, [](float share) { return share > 0 && share <= 1; }));
  }
}

void CategoryForecaster::Persist(Archive& archive) {
  archive(horizons_, lately_);
  archive.Scratch(candidates_);
}

}  // namespace engram
