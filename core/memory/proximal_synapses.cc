#include "core/memory/proximal_synapses.h"

#include <algorithm>
#include <mutex>

#include "core/base/math.h"
#include "core/base/random.h"
#include "core/memory/intensity.h"
#include "core/memory/pooler_kernels.h"

namespace engram {
namespace {

size_t PaddedInputs(int inputs) { return (inputs + kInputBlock - 1) / kInputBlock * kInputBlock; }

}  // namespace

ProximalSynapses::ProximalSynapses(const PoolerConfig& config, int inputs)
    : config_(config),
      inputs_(inputs),
      words_(RowWords(config)),
      connected_(inputs * words_),
      strengths_(config.columns),
      permanences_(config.learning ? config.columns * PaddedInputs(inputs) : 0),
      changes_(PaddedInputs(inputs)) {
  crossed_.reserve(config.learning ? changes_.size() : 0);
  const Permanence connected = ToPermanence(config.connected);
  for (int column = 0; column < config.columns; ++column) {
    const std::span<Permanence> row = config.learning ? Row(column) : changes_;
    DrawColumn(column, row);
    strengths_[column] = Strength(row);
    uint64_t* word = &connected_[column / 64];
    for (const Permanence permanence : row.first(inputs)) {
      *word |= static_cast<uint64_t>(permanence >= connected) << column % 64;
      word += words_;
    }
  }
}

std::shared_ptr<const ProximalSynapses> ProximalSynapses::Shared(const PoolerConfig& config,
                                                                 int inputs) {
  // The cache is the library's only global state. It never changes a result.
  static std::mutex mutex;
  static auto& cache = *new std::vector<std::shared_ptr<const ProximalSynapses>>;
  const auto find = [&] {
    const auto found = std::ranges::find_if(cache, [&](const auto& copy) {
      return copy->inputs_ == inputs && copy->config_ == config;
    });
    return found == cache.end() ? nullptr : *found;
  };
  const auto has_room = [&] {
    size_t bytes = Bytes(config, inputs);
    for (const auto& copy : cache) bytes += Bytes(copy->config_, copy->inputs_);
    return cache.size() < kMostShared && bytes <= kMostSharedBytes;
  };
  const auto make_room = [&] {
    if (!has_room()) std::erase_if(cache, [](const auto& copy) { return copy.use_count() == 1; });
    return has_room();
  };

  std::unique_lock lock(mutex);
  if (auto found = find(); found || !make_room()) return found;
  lock.unlock();  // Drawing a large pooler must not hold up the models of other configs.
  auto drawn = std::make_shared<const ProximalSynapses>(config, inputs);
  lock.lock();
  if (auto found = find(); found || !make_room()) return found;
  return cache.emplace_back(std::move(drawn));
}

size_t ProximalSynapses::Bytes(const PoolerConfig& config, int inputs) {
  const size_t rows = config.learning ? config.columns + 2 : 1;
  return inputs * RowWords(config) * sizeof(uint64_t) + config.columns * sizeof(uint16_t) +
         rows * PaddedInputs(inputs) * sizeof(Permanence);
}

size_t ProximalSynapses::RowWords(const PoolerConfig& config) {
  return (config.columns + kColumnBlock - 1) / kColumnBlock * (kColumnBlock / 64);
}

// Equation 1. The receptive fields' centres are spread evenly over the input.
void ProximalSynapses::DrawColumn(int column, std::span<Permanence> row) const {
  const double centre = (column + 0.5) / config_.columns * inputs_;
  const double reach = std::max(1.0, config_.receptive_field * inputs_);
  const int begin = Nearest(centre - reach, 0, inputs_);
  const int end = Nearest(centre + reach, 0, inputs_);

  constexpr int kOdds = 1 << 16;  // Each choice takes 16 bits of one draw.
  const int potential_odds = Nearest(config_.potential_share * kOdds, 0, kOdds);
  const int connected_odds = Nearest(config_.connected_share * kOdds, 0, kOdds);
  const int threshold = ToPermanence(config_.connected);
  Random random(Random(int64_t{config_.seed} * kMaxColumns + column).Next());
  std::ranges::fill(row, kNoSynapse);
  for (int bit = begin; bit < end; ++bit) {
    const uint64_t draw = random.Next();
    // Arithmetic stands in for branches, which no CPU could predict here.
    const int potential = static_cast<uint16_t>(draw) < potential_odds ? 1 : 0;
    const int connected = static_cast<uint16_t>(draw >> 16) < connected_odds ? 1 : 0;
    const int span = threshold + connected * (kFullPermanence - 2 * threshold);
    const int value = connected * threshold + (static_cast<uint16_t>(draw >> 32) * span >> 16);
    row[bit] = static_cast<Permanence>(kNoSynapse + potential * (value - kNoSynapse));
  }
}

uint16_t ProximalSynapses::Strength(std::span<const Permanence> row) const {
  const double norm = ConnectedNorm(row, ToPermanence(config_.connected)) / kFullPermanence;
  return static_cast<uint16_t>(Nearest(config_.alpha * norm * kIntensitySteps, 0, UINT16_MAX));
}

std::span<Permanence> ProximalSynapses::Row(int column) {
  return std::span(permanences_).subspan(column * changes_.size(), changes_.size());
}

void ProximalSynapses::Learn(SdrView input, SdrView columns) {
  const Permanence increment = ToPermanence(config_.increment);
  const Permanence connected = ToPermanence(config_.connected);
  std::ranges::fill(changes_, static_cast<Permanence>(-ToPermanence(config_.decrement)));
  for (const uint16_t bit : input) changes_[bit] = increment;
  for (const uint16_t column : columns) {
    AdaptColumn(Row(column), changes_.data(), connected, crossed_);
    for (const uint16_t bit : crossed_) {
      connected_[bit * words_ + column / 64] ^= uint64_t{1} << column % 64;
    }
  }
}

void ProximalSynapses::MeasureStrengths(SdrView columns) {
  for (const uint16_t column : columns) strengths_[column] = Strength(Row(column));
}

void ProximalSynapses::Persist(Archive& archive) {
  archive.Scratch(changes_, crossed_);
  if (!config_.learning) return archive.Scratch(connected_, strengths_);
  archive(connected_, strengths_, permanences_);
  if (!archive.reading()) return;
  // Padding must stay out of play: no synapse past the last input, no column past the last.
  for (int column = 0; column < config_.columns; ++column) {
    archive.Require(std::ranges::all_of(Row(column).subspan(inputs_),
                                        [](Permanence p) { return p == kNoSynapse; }));
  }
  for (size_t word = config_.columns / 64; word < words_; ++word) {
    const int used = std::max(0, config_.columns - static_cast<int>(word) * 64);
    for (int bit = 0; bit < inputs_; ++bit) {
      archive.Require(connected_[bit * words_ + word] >> used == 0);
    }
  }
}

}  // namespace engram
