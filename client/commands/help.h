// The examples at the foot of each command's --help.
#pragma once

namespace engram::commands {

inline constexpr char kMainHelp[] = R"(Examples:
  engram backtest rides.csv --report rides.html    Try a file, with no server
  engram simulate | engram backtest -              Try a simulated feed
  engram stream rides rides.csv                    Feed the model "rides" on a server
  engram forecast rides                            Ask it what comes next

Exit codes: 0 done; 1 failed; 2 wrong flags or input; 3 no such model; 4 no server answers;
5 not allowed; 6 conflicts with a model as it stands; 141 the output pipe was closed.)";

inline constexpr char kBacktestHelp[] = R"(A COLUMN is a name or a position counted from 1.
On a terminal only the summary is shown; otherwise each row's result is printed too.

Examples:
  engram backtest rides.csv --report rides.html
  engram backtest prices.csv --value-column 3 --time-zone Europe/Berlin --horizons 1-24 > out.csv
  engram backtest plant.csv --value-column flow --value-column pressure --category-column mode
  engram backtest sensors.csv --series-column sensor
  engram backtest good.csv --category-column step --sequence-column order --save rules.engram
  engram backtest new.csv --category-column step --sequence-column order \
      --load rules.engram --score-only)";

inline constexpr char kStreamHelp[] = R"(A COLUMN is a name or a position counted from 1.
Prints what `backtest` would. The model is created if need be; otherwise the rows are appended to
it, and any model flags must match it. With --series-column, the models are called NAME/SERIES.

Examples:
  engram stream rides rides.csv --server host:50051 > results.csv
  engram stream rides rides.csv --speed 3600
  tail -n +1 -f meter.csv | engram stream meter - --format jsonl)";

inline constexpr char kForecastHelp[] = R"(Examples:
  engram forecast rides
  engram forecast rides --precedents --format json)";

inline constexpr char kAlertsHelp[] = R"(Example:
  engram alerts rides --format csv)";

inline constexpr char kModelsHelp[] = R"(Examples:
  engram models list --label site=north
  engram models create rides --horizons 1-48 --time-zone America/New_York
  engram models create pump --field flow --field mode:category
  engram models update rides --sensitivity 0.3 --direction down
  engram models export rides rides.engram
  engram models import rides-copy rides.engram)";

inline constexpr char kSimulateHelp[] = R"(Examples:
  engram simulate traffic --rows 5000 --seed 7 > traffic.csv
  engram simulate --live --sensors 4 --interval 5s --day-length 10m --rows 3000 |
      engram stream demo - --series-column sensor)";

inline constexpr char kBenchHelp[] =
    R"(It makes models of its own, called engram-bench/..., and deletes them afterwards. With --rate,
latency counts from when a batch was due, so a stall shows in every batch that it delays.

Examples:
  engram bench                                       One stream, flat out
  engram bench --streams 4 --models 1000 --batch 1 --rate 20000
  engram bench --call unary --rate 500               One point a call
  engram bench --call empty --rate 500               What the network and gRPC cost)";

}  // namespace engram::commands
