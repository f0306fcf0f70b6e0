// Runs one trial of the papers' experiments on the serving code, for `run` in this folder:
//
//   engram_experiment epochs|race|replay htm|htm_ai|tpl_la [NAME=VALUE...] <points >table.csv
//
// A point is a line with a value and a time of day, which `replay` ignores.
// A name is one of Trial's members, or a parameter such as pooler.columns.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/encoding/encoders.h"
#include "core/forecast/bucket_decoder.h"
#include "core/memory/region.h"

namespace engram {
namespace {

constexpr BitRange kValueBits{.bits = 50, .active = 21};
constexpr BitRange kTimeBits{.offset = 50, .bits = 54, .active = 21};
constexpr BitRange kSymbolBits{.bits = 1024, .active = 40};

struct Trial {
  RegionConfig region;
  int epochs = 1;
  int horizon = 0;  // Of the forecasts that are scored, or 0 for none.
  // Precision needs a look at every segment, so it is measured at one point in this many, or never.
  int stride = 0;
  std::vector<double> values;
  std::vector<double> times_of_day;  // In [0, 1).
};

class Mean {
 public:
  void Add(double x) {
    sum_ += x;
    ++count_;
  }
  double value() const { return count_ > 0 ? sum_ / count_ : NAN; }

 private:
  double sum_ = 0;
  int count_ = 0;
};

template <class... Cells>
void PrintRow(double first, Cells... rest) {
  std::cout << first;
  ((std::cout << ',' << rest), ...);
  std::cout << '\n';
}

struct Outcome {
  double recall = 0;  // The share of active columns that were predicted: HTM_AI's equation 12.
  std::optional<double> precision;  // The share of predicted columns that came true; 0 if none.
};

Outcome StepAndScore(Region& region, SdrView input, bool learn, bool with_precision) {
  Sdr predicted;
  if (with_precision) region.memory().PredictColumns(predicted);
  region.Step(input, learn);
  Outcome outcome{1 - region.memory().raw_anomaly(), std::nullopt};
  if (with_precision) {
    const double hits = outcome.recall * static_cast<double>(region.columns().size());
    outcome.precision = predicted.empty() ? 0 : hits / static_cast<double>(predicted.size());
  }
  return outcome;
}

// Each value's place in the range of the whole series, which the paper's encoder is given.
std::vector<double> Positions(std::vector<double> values) {
  const auto [low, high] = std::ranges::minmax(values);
  for (double& value : values) value = high > low ? (value - low) / (high - low) : 0;
  return values;
}

std::vector<Sdr> EncodePoints(const Trial& trial) {
  const std::vector<double> positions = Positions(trial.values);
  std::vector<Sdr> inputs(positions.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    EncodePosition(positions[i], kValueBits, inputs[i]);
    EncodePhase(trial.times_of_day[i], kTimeBits, inputs[i]);
  }
  return inputs;
}

// Learns the series again and again, scoring each point before it is learned. With a horizon, a
// second table follows: the last epoch's forecasts, by the point that they were for.
void RunEpochs(const Trial& trial) {
  const std::vector<double> positions = Positions(trial.values);
  const std::vector<Sdr> inputs = EncodePoints(trial);
  Region region(trial.region, kTimeBits.end());
  BucketDecoder decoder(region.memory().cell_count(), std::vector{std::max(1, trial.horizon)});
  std::vector<double> forecasts(inputs.size(), NAN);
  Sdr cells;
  std::cout << "epoch,accuracy,precision,rmse,segments\n";
  for (int epoch = 1; epoch <= trial.epochs; ++epoch) {
    Mean accuracy;
    Mean precision;
    Mean squared_error;
    region.Reset();
    decoder.Reset();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool sampled = trial.stride > 0 && (i + epoch) % trial.stride == 0;
      const Outcome outcome = StepAndScore(region, inputs[i], true, sampled);
      if (i > 0) accuracy.Add(outcome.recall);
      if (i > 0 && outcome.precision) precision.Add(*outcome.precision);
      if (trial.horizon == 0) continue;
      region.memory().ActiveCells(cells);
      decoder.Step(cells, trial.values[i], positions[i], true);
      if (const size_t target = i + trial.horizon; target < inputs.size()) {
        forecasts[target] = decoder.Forecast(0);
        squared_error.Add(std::pow(forecasts[target] - trial.values[target], 2));
      }
    }
    PrintRow(epoch, accuracy.value(), precision.value(), std::sqrt(squared_error.value()),
             region.memory().segments().size());
  }
  if (trial.horizon == 0) return;
  std::cout << "\nforecast\n";
  for (const double forecast : forecasts) PrintRow(forecast);
}

// The training that it takes for the accuracy over the last 200 points to reach each level.
void RunRace(const Trial& trial) {
  const std::vector<Sdr> inputs = EncodePoints(trial);
  Region region(trial.region, kTimeBits.end());
  std::vector<double> window(200);
  double sum = 0;
  size_t step = 0;
  std::cout << "level,points,seconds\n";
  const std::clock_t start = std::clock();
  for (const double level : {0.8, 0.85, 0.9, 0.95}) {
    const auto reached = [&] { return sum >= level * static_cast<double>(window.size()); };
    for (; !reached() && step < trial.epochs * inputs.size(); ++step) {
      if (step % inputs.size() == 0) region.Reset();
      double& slot = window[step % window.size()];
      sum -= slot;
      sum += slot = StepAndScore(region, inputs[step % inputs.size()], true, false).recall;
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    PrintRow(level, reached() ? static_cast<double>(step) : NAN, reached() ? seconds : NAN);
  }
}

// Learns a sequence of symbols, and then scores each step of a replay with learning off.
void RunReplay(const Trial& trial) {
  std::vector<Sdr> inputs(trial.values.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    EncodeCategory(std::llround(trial.values[i]), kSymbolBits, inputs[i]);
  }
  Region region(trial.region, kSymbolBits.bits);
  for (int epoch = 0; epoch < trial.epochs; ++epoch) {
    for (const Sdr& input : inputs) region.Step(input, true);
    region.Reset();
  }
  std::cout << "step,recall,precision\n";
  region.Step(inputs[0], false);
  for (int i = 1; i < std::ssize(inputs); ++i) {
    const bool sampled = trial.stride > 0 && i % trial.stride == 0;
    const Outcome outcome = StepAndScore(region, inputs[i], false, sampled);
    PrintRow(i + 1, outcome.recall, outcome.precision.value_or(NAN));
  }
}

absl::Status Assign(const std::string& assignment, Trial& trial) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(assignment, '=');
  double value = 0;
  const bool is_number = absl::SimpleAtod(parts.second, &value);
  bool assigned = false;
  const auto under = [&](const char* prefix) {
    return [&, prefix](const char* name, auto& member, double least, double most) {
      if (is_number && parts.first == absl::StrCat(prefix, name) && value >= least &&
          value <= most) {
        member = static_cast<std::remove_reference_t<decltype(member)>>(value);
        assigned = true;
      }
    };
  };
  trial.region.pooler.ForEachParameter(under("pooler."));
  trial.region.temporal_memory.ForEachParameter(under("temporal_memory."));
  under("")("epochs", trial.epochs, 1, 1e6);
  under("")("horizon", trial.horizon, 0, 1000);
  under("")("stride", trial.stride, 0, 1e6);
  return assigned ? absl::OkStatus()
                  : absl::InvalidArgumentError("unknown name or value out of range: " + assignment);
}

absl::Status Run(const std::vector<std::string>& args) {
  const std::map<std::string, void (*)(const Trial&)> kinds{
      {"epochs", RunEpochs}, {"race", RunRace}, {"replay", RunReplay}};
  const std::map<std::string, LearningRule> rules{{"htm", LearningRule::kHtm},
                                                  {"htm_ai", LearningRule::kHtmAi},
                                                  {"tpl_la", LearningRule::kTplLa}};
  if (args.size() < 2 || !kinds.contains(args[0]) || !rules.contains(args[1])) {
    return absl::InvalidArgumentError(
        "usage: engram_experiment epochs|race|replay htm|htm_ai|tpl_la [NAME=VALUE...] <points");
  }
  Trial trial;
  trial.region = args[0] == "replay" ? PaperTplLaRegion() : PaperHtmAiRegion();
  trial.region.temporal_memory.rule = rules.at(args[1]);
  for (size_t i = 2; i < args.size(); ++i) {
    if (absl::Status status = Assign(args[i], trial); !status.ok()) return status;
  }
  if (absl::Status status = trial.region.Validate(); !status.ok()) return status;
  for (double value = 0, time = 0; std::cin >> value >> time;) {
    trial.values.push_back(value);
    trial.times_of_day.push_back(time);
  }
  if (trial.values.empty() || !std::cin.eof()) {
    return absl::InvalidArgumentError("standard input must hold two numbers a line");
  }
  kinds.at(args[0])(trial);
  return absl::OkStatus();
}

}  // namespace
}  // namespace engram

int main(int argc, char** argv) {
  const absl::Status status = engram::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 2;
}
