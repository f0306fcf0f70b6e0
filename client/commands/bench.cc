// `engram bench`: puts a server under load, and reports throughput and latency.

#include <sys/prctl.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <deque>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/commands/commands.h"
#include "client/commands/feed.h"
#include "client/commands/io.h"
#include "client/commands/remote.h"
#include "client/lib/writer.h"
#include "client/output/format.h"
#include "client/output/latencies.h"
#include "proto/convert.h"

namespace engram::commands {
namespace {

using BenchClock = std::chrono::steady_clock;

// What the callers of one run share.
struct Load {
  BenchOptions options;
  std::string prefix;
  v1::Model spec;
  std::vector<double> values;  // Simulated in advance, so that making them is not measured.
  std::atomic<bool> stop = false;

  // Points in each call or write that is timed. An empty call counts as one.
  int64_t points_per_send() const {
    if (options.call == BenchCall::kEmpty) return 1;
    return int64_t{options.batch} *
           (options.call == BenchCall::kUnary ? options.batches_per_call : 1);
  }
};

// One stream, or one thread of unary calls, with its share of the models.
class Caller {
 public:
  Caller(Load& load, Client client, int index)
      : load_(load), options_(load.options), client_(std::move(client)), index_(index) {}

  // Only a name that this creates is ever fed or deleted.
  void Prepare() {
    for (int i = index_; i < options_.models && Going(); i += options_.streams) {
      v1::Model spec = load_.spec;
      spec.set_name(absl::StrCat(load_.prefix, i));
      Note(client_.CreateModel(spec).status());
      if (status_.ok()) models_.push_back({spec.name(), int64_t{i} * 997});
    }
    if (options_.call == BenchCall::kEmpty) return Note(client_.Observe({}).status());
    // At least one point, so that the stream is open and has greeted each model.
    writer_.emplace(client_);
    for (Fed& model : models_) {
      for (int64_t left = std::max<int64_t>(options_.warm_up, 1); left > 0 && Going();
           left -= 1000) {
        Note(writer_->Write(model.name, NextPoints(model, std::min<int64_t>(left, 1000))));
      }
    }
    Note(writer_->Flush());
    if (options_.call != BenchCall::kStream) writer_.reset();
  }

  void Run(BenchClock::time_point start) {
    prctl(PR_SET_TIMERSLACK,
          1);  // By default a sleep ends 50 µs late, which would count as latency.
    std::this_thread::sleep_until(start);
    const auto end = start + std::chrono::microseconds(options_.duration);
    for (int64_t turn = index_; Going(); turn += options_.streams) {
      BenchClock::time_point due = BenchClock::now();
      if (options_.rate > 0) {
        const auto points = static_cast<double>(turn * load_.points_per_send());
        const std::chrono::duration<double> offset(points / options_.rate);
        if (offset >= end - start) break;
        due = start + std::chrono::duration_cast<BenchClock::duration>(offset);
        while (Going() && BenchClock::now() < due) {
          std::this_thread::sleep_until(std::min(due, BenchClock::now() + std::chrono::seconds(1)));
        }
      } else if (due >= end) {
        break;
      }
      writer_ ? Write(due) : Call(due);
    }
    if (writer_) Note(writer_->Flush());
  }

  void CleanUp() {
    writer_.reset();
    for (const Fed& model : models_) {
      const absl::Status status = client_.DeleteModel(model.name);
      status_.Update(status);
      if (absl::IsUnavailable(status)) return;  // The rest expire by themselves.
    }
  }

  const absl::Status& status() const { return status_; }
  const output::Latencies& latencies() const { return latencies_; }

 private:
  struct Fed {
    std::string name;
    int64_t step;
  };

  bool Going() const { return !load_.stop; }

  void Note(const absl::Status& status) {
    status_.Update(status);
    if (!status.ok()) load_.stop = true;
  }

  Fed& NextModel() { return models_[sends_++ % models_.size()]; }

  std::vector<Point> NextPoints(Fed& model, int64_t count) const {
    std::vector<Point> points(count);
    const SimulateOptions feed;
    for (Point& point : points) {
      const int64_t step = model.step++;
      point.time = feed.start + step * feed.interval;
      point.values = {load_.values[step % load_.values.size()]};
    }
    return points;
  }

  void Write(BenchClock::time_point due) {
    Fed& model = NextModel();
    Note(writer_->Write(model.name, NextPoints(model, options_.batch),
                        [this, due](std::span<const Point>, std::span<const Result>) {
                          latencies_.Add(BenchClock::now() - due);
                        }));
  }

  void Call(BenchClock::time_point due) {
    request_.Clear();
    for (int i = 0; i < options_.batches_per_call && options_.call == BenchCall::kUnary; ++i) {
      Fed& model = NextModel();
      v1::Batch* batch = request_.add_batches();
      batch->set_model(model.name);
      for (const Point& point : NextPoints(model, options_.batch))
        ToProto(point, batch->add_points());
    }
    const absl::StatusOr<v1::ObserveResponse> response = client_.Observe(request_);
    if (!response.ok()) return Note(response.status());
    latencies_.Add(BenchClock::now() - due);
    for (const v1::BatchResult& batch : response->batches()) {
      if (batch.has_error()) Note(FromProto(batch.error()));
    }
  }

  Load& load_;
  const BenchOptions& options_;
  const Client client_;
  const int index_;
  std::vector<Fed> models_;
  size_t sends_ = 0;
  v1::ObserveRequest request_;
  output::Latencies latencies_;
  absl::Status status_;
  std::optional<Writer> writer_;
};

template <typename Step>
void OnEachCaller(std::deque<Caller>& callers, Step step) {
  std::vector<std::jthread> threads;
  threads.reserve(callers.size());
  for (Caller& caller : callers) threads.emplace_back([&caller, step] { step(caller); });
}

// Turns SIGINT and SIGTERM into `stop`, so that the models are deleted on the way out. It must be
// called before any other thread starts.
std::jthread WatchForInterrupts(std::atomic<bool>& stop) {
  sigset_t interrupts;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
  return std::jthread([&stop, interrupts](const std::stop_token& done) {
    const timespec pause = {.tv_sec = 0, .tv_nsec = 100'000'000};
    while (!done.stop_requested()) {
      if (sigtimedwait(&interrupts, nullptr, &pause) > 0) stop = true;
    }
  });
}

absl::Status Plan(const Options& options, Load& load) {
  BenchOptions& bench = load.options = options.bench;
  if (bench.models == 0) bench.models = bench.streams;
  if (bench.batch == 0) bench.batch = bench.call == BenchCall::kStream ? 256 : 1;
  if (bench.models < bench.streams) {
    return absl::InvalidArgumentError("each stream needs a model of its own; raise --models");
  }
  if (bench.call == BenchCall::kEmpty) bench.models = 0;

  std::random_device entropy;
  load.prefix = absl::StrFormat("engram-bench/%08x%08x/", entropy(), entropy());
  ModelOptions model = options.model;
  model.labels["created_by"] = "engram-bench";
  model.idle_expiry = bench.duration + kHour;  // In case this process is killed.
  load.spec = ModelSpec("", model);

  const SimulateOptions simulation;
  const Feed feed(simulation, 0);
  for (Micros time = 0; time < 104 * kWeek; time += simulation.interval) {
    load.values.push_back(feed.At(simulation.start + time).value);
  }
  return absl::OkStatus();
}

std::string Figures(const Load& load, const output::Latencies& latencies, double seconds,
                    double cpu_seconds) {
  const BenchOptions& bench = load.options;
  const int64_t points = latencies.count() * load.points_per_send();
  const double rate = static_cast<double>(points) / seconds;
  const double cpu = 1e6 * cpu_seconds / static_cast<double>(std::max<int64_t>(points, 1));
  const char* call = std::array{"stream", "unary", "empty"}[static_cast<size_t>(bench.call)];
  const auto at = [&](double share) { return latencies.Percentile(share).count(); };
  if (bench.json) {
    return absl::StrFormat(
        R"({"call":"%s","streams":%d,"models":%d,"batch":%d,"target_rate":%g,"seconds":%.3f,)"
        R"("count":%d,"rate":%.1f,"client_cpu_us":%.3f,"latency_us":{"p50":%.1f,"p90":%.1f,)"
        R"("p99":%.1f,"p999":%.1f,"max":%.1f}})"
        "\n",
        call, bench.streams, bench.models, bench.batch, bench.rate, seconds, points, rate, cpu,
        at(0.5), at(0.9), at(0.99), at(0.999), at(1));
  }
  const char* unit = bench.call == BenchCall::kEmpty ? "call" : "point";
  std::string text = absl::StrFormat(
      "Load        %s calls, %d at once, %s, %s at a time\n"
      "Throughput  %s a second (%s in %.2f s)\n"
      "Latency     p50 %.3f ms, p90 %.3f ms, p99 %.3f ms, p99.9 %.3f ms, max %.3f ms\n"
      "Client CPU  %.2f µs a %s\n",
      call, bench.streams, output::Counted(bench.models, "model"),
      output::Counted(load.points_per_send(), unit), output::Counted(std::llround(rate), unit),
      output::Grouped(points), seconds, at(0.5) / 1e3, at(0.9) / 1e3, at(0.99) / 1e3,
      at(0.999) / 1e3, at(1) / 1e3, cpu, unit);
  if (bench.rate == 0 && bench.call == BenchCall::kStream) {
    text += "Flat out, latency is mostly time in the queue; pass --rate to measure it.\n";
  } else if (rate < 0.95 * bench.rate && !load.stop) {
    text += "The rate that was asked for was not kept up, so latency grew throughout.\n";
  }
  return text;
}

}  // namespace

absl::Status RunBench(const Options& options) {
  Load load;
  if (absl::Status status = Plan(options, load); !status.ok()) return status;
  const std::jthread watcher = WatchForInterrupts(load.stop);
  std::deque<Caller> callers;
  for (int i = 0; i < load.options.streams; ++i) {
    absl::StatusOr<Client> client = ConnectTo(options.server);
    if (!client.ok()) return client.status();
    callers.emplace_back(load, *std::move(client), i);
  }

  OnEachCaller(callers, [](Caller& caller) { caller.Prepare(); });
  const std::clock_t cpu_start = std::clock();
  // A moment is left for the threads to start.
  const auto start = BenchClock::now() + std::chrono::microseconds(1000 + 200 * callers.size());
  OnEachCaller(callers, [start](Caller& caller) { caller.Run(start); });
  std::chrono::duration<double> elapsed = BenchClock::now() - start;
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  if (!load.stop)
    elapsed =
        std::max<decltype(elapsed)>(elapsed, std::chrono::microseconds(load.options.duration));
  OnEachCaller(callers, [](Caller& caller) { caller.CleanUp(); });

  output::Latencies latencies;
  for (const Caller& caller : callers) {
    if (!caller.status().ok()) return caller.status();
    latencies.Merge(caller.latencies());
  }
  if (latencies.count() == 0) return absl::CancelledError("stopped before anything was measured");
  return Print(Figures(load, latencies, elapsed.count(), cpu_seconds));
}

}  // namespace engram::commands
