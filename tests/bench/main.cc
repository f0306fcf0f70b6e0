// Times the learning library: engram_bench [--benchmark_filter=REGEX ...] [--avx2] [FILE.csv]
// Without a file it runs on a simulated series. --avx2 keeps the kernels from using AVX-512.

#include <iostream>
#include <string>

#include "benchmark/benchmark.h"
#include "hwy/targets.h"
#include "tests/bench/series.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  absl::StatusOr<engram::bench::Series> series = engram::bench::SimulateSeries();
  for (int i = 1; i < argc && series.ok(); ++i) {
    if (std::string(argv[i]) == "--avx2") {
      hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
    } else {
      series = engram::bench::ReadSeries(argv[i]);
    }
  }
  if (!series.ok()) {
    std::cerr << series.status().message() << '\n';
    return 2;
  }
  engram::bench::RegisterStageBenchmarks(*series);
  engram::bench::RegisterModelBenchmarks(*series);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
