// The encoders, the pooler and the temporal memory, apart and together. OnePass/standard is the
// standard workload, on which HTM implementations are compared.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "core/encoding/encoders.h"
#include "core/memory/region.h"
#include "tests/bench/series.h"

namespace engram::bench {
namespace {

constexpr BitRange kValueRange{.bits = 400, .active = 21};
constexpr BitRange kClockRange{.offset = 400, .bits = 54, .active = 21};
constexpr int kStageInputs = kClockRange.offset + kClockRange.bits;

void EncodeSample(double position, Micros time, Sdr& input) {
  input.clear();
  EncodePosition(position, kValueRange, input);
  EncodePhase(static_cast<double>(time % kDay) / kDay, kClockRange, input);
}

std::vector<Sdr> EncodeSeries(const Series& series) {
  const auto [low, high] = std::ranges::minmax(series, {}, &Sample::value);
  std::vector<Sdr> inputs(series.size());
  for (size_t i = 0; i < series.size(); ++i) {
    const double position = (series[i].value - low.value) / (high.value - low.value);
    EncodeSample(position, series[i].time, inputs[i]);
  }
  return inputs;
}

// Times step(i) for i going round the series, after one untimed pass.
template <class F>
void Cycle(benchmark::State& state, size_t size, F step) {
  for (size_t i = 0; i < size; ++i) step(i);
  size_t i = 0;
  for ([[maybe_unused]] auto _ : state) {
    step(i);
    i = i + 1 == size ? 0 : i + 1;
  }
}

void Encoders(benchmark::State& state, const Series* series) {
  Sdr input;
  Cycle(state, series->size(), [&](size_t i) { EncodeSample(0.5, (*series)[i].time, input); });
}

void Pooler(benchmark::State& state, const Series* series, const RegionConfig& config) {
  const std::vector<Sdr> inputs = EncodeSeries(*series);
  SpatialPooler pooler(config.pooler, kStageInputs, config.temporal_memory.intensity_form());
  Cycle(state, inputs.size(), [&](size_t i) { pooler.Step(inputs[i], true); });
}

void Memory(benchmark::State& state, const Series* series, const RegionConfig& config) {
  SpatialPooler pooler(config.pooler, kStageInputs, config.temporal_memory.intensity_form());
  std::vector<Sdr> columns;
  std::vector<std::vector<Intensity>> intensities;
  for (const Sdr& input : EncodeSeries(*series)) {
    pooler.Step(input, true);
    columns.push_back(pooler.columns());
    intensities.emplace_back(pooler.intensities().begin(), pooler.intensities().end());
  }
  TemporalMemory memory(config.temporal_memory, config.pooler.columns,
                        config.pooler.active_columns);
  Cycle(state, columns.size(), [&](size_t i) { memory.Step(columns[i], intensities[i], true); });
}

void PredictedColumns(benchmark::State& state, const Series* series, const RegionConfig& config) {
  Region region(config, kStageInputs);
  for (const Sdr& input : EncodeSeries(*series)) region.Step(input, true);
  Sdr columns;
  for ([[maybe_unused]] auto _ : state) region.memory().PredictColumns(columns);
}

// A new region learns the whole series once. The counters show how well it learned.
void OnePass(benchmark::State& state, const Series* series, const RegionConfig& config) {
  const std::vector<Sdr> inputs = EncodeSeries(*series);
  const size_t scored = std::min<size_t>(2000, inputs.size());
  while (state.KeepRunningBatch(std::ssize(inputs))) {
    state.PauseTiming();
    Region region(config, kStageInputs);
    state.ResumeTiming();
    double anomaly = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      region.Step(inputs[i], true);
      if (i + scored >= inputs.size()) anomaly += region.memory().raw_anomaly();
    }
    state.counters["segments"] = static_cast<double>(region.memory().segments().size());
    state.counters["late_raw_anomaly"] = anomaly / static_cast<double>(scored);
  }
}

}  // namespace

void RegisterStageBenchmarks(const Series& series) {
  benchmark::RegisterBenchmark("Encoders", Encoders, &series);
  const std::map<std::string, RegionConfig> configs{
      {"compact", CompactRegion()}, {"default", DefaultRegion()}, {"standard", StandardRegion()}};
  for (const auto& [name, config] : configs) {
    benchmark::RegisterBenchmark(("Pooler/" + name).c_str(), Pooler, &series, config);
    benchmark::RegisterBenchmark(("TemporalMemory/" + name).c_str(), Memory, &series, config);
    benchmark::RegisterBenchmark(("PredictColumns/" + name).c_str(), PredictedColumns, &series,
                                 config);
    benchmark::RegisterBenchmark(("OnePass/" + name).c_str(), OnePass, &series, config);
  }
}

}  // namespace engram::bench
