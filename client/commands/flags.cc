#include "client/commands/flags.h"

#include "absl/strings/str_cat.h"
#include "client/commands/flag_group.h"
#include "client/commands/flag_values.h"
#include "client/commands/help.h"
#include "client/files/text.h"

namespace engram::commands {
namespace {

void AddServerFlags(CLI::App* command, ServerOptions& options) {
  FlagGroup flags(command, "Server");
  flags.List("--server", "HOST:PORT,...", options.servers, "By default 127.0.0.1:50051")
      ->envname("ENGRAM_SERVER");
  flags.Switch("--tls", options.tls, "Use TLS, trusting the system's authorities");
  flags.Text("--tls-ca", "FILE", options.ca_file, "Use TLS, trusting this authority");
  flags.Text("--tls-cert", "FILE", options.cert_file, "This client's certificate, for mutual TLS");
  flags.Text("--tls-key", "FILE", options.key_file, "Its key");
  flags.Text("--token-file", "FILE", options.token_file, "Holds the token; or set ENGRAM_TOKEN");
  flags.Switch("--insecure", options.insecure, "Send the token to another host without TLS");
  flags.Parsed("--connect-timeout", "DURATION", options.connect_timeout, ParseDurationFlag,
               "How long to wait for a server at first; by default 2s");
  flags.Parsed("--retry-timeout", "DURATION", options.retry_timeout, ParseDurationFlag,
               "How long to try to get a lost server back; by default 1m");
}

void AddConfigFlags(CLI::App* command, Config& config) {
  FlagGroup flags(command, "Model");
  flags.Text("--preset", "NAME", config.preset, "default, compact, paper-htm-ai or paper-tpl-la");
  flags.Parsed("--algorithm", "NAME", config.algorithm, ParseAlgorithm,
               "hybrid, htm, htm_ai, tpl_la or none");
  flags.Parsed("--horizons", "LIST", config.horizons, ParseHorizons,
               "Intervals ahead to forecast, such as 1-48; by default 1,5");
  flags.Parsed("--coverages", "LIST", config.coverages, ParseCoverages,
               "Of the forecast bands, such as 0.5,0.9; by default 0.9");
  flags.Text("--time-zone", "ZONE", config.time_zone,
             "Of daily cycles and local times, such as Europe/Berlin");
  flags.Parsed("--interval", "DURATION", config.interval, ParsePositiveDuration,
               "The sampling interval, such as 5m; by default it is tracked");
  flags.Pairs("--set", "NAME=NUMBER", config.parameters, ParseParameter,
              "Override a parameter of the preset; repeatable");
}

void AddSettingsFlags(CLI::App* command, ModelOptions& model) {
  FlagGroup flags(command, "Settings");
  SettingsChange& settings = model.settings;
  flags.Number("--sensitivity", settings.sensitivity, 0, 1,
               "From 0, the fewest alerts, to 1; by default 0.5");
  flags.OneOf<Direction>("--direction", "both|up|down", settings.direction,
                         "Which side of the expected value may alert");
  flags.Number("--min-deviation", settings.min_deviation, 0, 1e300,
               "No alert nearer than this to the expected value");
  flags.Pairs("--label", "NAME=VALUE", model.labels, ParseLabel, "Label the model; repeatable");
}

void AddLifeFlags(CLI::App* command, ModelOptions& model) {
  FlagGroup flags(command, "Settings");
  flags.OneOf<bool>("--learning", "off|on", model.settings.learning, "Whether points are learned");
  flags.Parsed("--idle-expiry", "DURATION", model.idle_expiry, ParseDurationFlag,
               "Delete the model after this long without a point; 0 is never");
}

void AddColumnFlags(CLI::App* command, files::ReadOptions& read) {
  FlagGroup flags(command, "Columns");
  flags.List("--time-column", "COLUMN,...", read.time_columns,
             "The time, or its parts in order, or \"none\"");
  const auto add_field = [&](const std::string& name, FieldKind kind, const std::string& help) {
    // CLI11 would call back flag by flag, but the order across the two decides the first field.
    const auto take = [&read, kind](const std::string& column) {
      read.fields.push_back({column, kind});
      return absl::OkStatus();
    };
    flags.Repeated(name, "COLUMN", help, take)->trigger_on_parse();
  };
  add_field("--value-column", FieldKind::kNumber, "Numbers; repeatable, and the first is forecast");
  add_field("--category-column", FieldKind::kCategory, "Categories; repeatable likewise");
  flags.Text("--series-column", "COLUMN", read.series_column, "Feed one model for each name in it");
  flags.Text("--sequence-column", "COLUMN", read.sequence_column,
             "Start a new sequence whenever it changes");
}

absl::StatusOr<char> ParseDecimalMark(const std::string& text) {
  if (files::IsOneOf(text, "dot|point|.")) return '.';
  if (files::IsOneOf(text, "comma|,")) return ',';
  return absl::InvalidArgumentError(files::Quoted(text) + " is not dot or comma");
}

void AddFileFlags(CLI::App* command, FileOptions& file) {
  FlagGroup(command, "Positionals")
      .Text("FILE", "", file.path, "A table, or - for standard input")
      ->required();
  files::ReadOptions& read = file.read;
  AddColumnFlags(command, read);
  FlagGroup form(command, "Where the file leaves doubt");
  form.OneOf<files::DateOrder>("--date-order", "dmy|mdy|ymd", read.date_order,
                               "How to read 01/02/2024");
  form.Parsed("--decimal-mark", "dot|comma", read.decimal_mark, ParseDecimalMark,
              "How to read 1.234 and 1,234");
  form.OneOf<files::TimeUnit>("--time-unit", "s|ms|us|ns|days", read.time_unit,
                              "Of Unix times, or a spreadsheet's days");
  form.Parsed("--delimiter", "CHAR", read.delimiter, ParseDelimiter, "A character, or \"tab\"");
  form.OneOf<bool>("--header", "no|yes", read.header, "Whether a row names the columns");
  form.Repeated("--missing", "TEXT", "Another mark of a missing value, such as -999; repeatable",
                [&read](const std::string& text) {
                  read.missing_marks.push_back(text);
                  return absl::OkStatus();
                });
  FlagGroup run(command, "Options");
  run.Switch("--score-only", file.score_only, "Score the rows without learning from them");
  run.OneOf<output::RowFormat>("--format", "csv|jsonl|none", file.format,
                               "Of the rows; by default csv, or none on a terminal");
  run.Switch("-q,--quiet", file.quiet, "No progress bar and no summary");
}

// Adds commands, and notes which one is chosen.
class CommandLine {
 public:
  explicit CommandLine(Options& options) : options_(options) {
    app_.formatter(std::make_shared<Formatter>());
    app_.set_version_flag("--version", "engram " ENGRAM_VERSION);
    app_.footer(kMainHelp);
    app_.require_subcommand(0, 1);
    AddBacktest();
    AddStream();
    AddQueries();
    AddModels();
    AddSimulate();
    AddBench();
  }

  absl::StatusOr<Command> Parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return nullptr;
    } catch (const CLI::ParseError& error) {
      return absl::InvalidArgumentError(absl::StrCat(error.what(), "\nSee `", Path(), " --help`."));
    }
    if (chosen_ != nullptr) return chosen_;
    return absl::InvalidArgumentError("choose a command\n\n" + app_.help());
  }

 private:
  // Leaves out CLI11's notes on how flags depend on each other, which crowd the page.
  struct Formatter : CLI::Formatter {
    Formatter() { column_width(32); }
    std::string make_option_opts(const CLI::Option* option) const override {
      return option->get_type_size() == 0 ? "" : absl::StrCat(" ", option->get_type_name());
    }
  };

  std::string Path() const {
    std::string path = "engram";
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands()[0];
      absl::StrAppend(&path, " ", app->get_name());
    }
    return path;
  }

  CLI::App* Add(CLI::App* parent, const std::string& name, Command command,
                const std::string& description, const char* examples) {
    return parent->add_subcommand(name, description)->footer(examples)->callback([this, command] {
      chosen_ = command;
    });
  }

  // A command on one model of a server.
  CLI::App* AddNamed(CLI::App* parent, const std::string& name, Command command,
                     const std::string& description, const char* examples = kModelsHelp) {
    CLI::App* app = Add(parent, name, command, description, examples);
    FlagGroup(app, "Positionals").Text("NAME", "", options_.name, "The model")->required();
    return app;
  }

  void AddListFormat(CLI::App* app) {
    FlagGroup(app, "Options")
        .OneOf<ListFormat>("--format", "table|csv|json", options_.manage.format,
                           "By default a table on a terminal, otherwise csv");
    AddServerFlags(app, options_.server);
  }

  void AddBacktest() {
    CLI::App* app = Add(&app_, "backtest", RunBacktest,
                        "Forecast a file and find its anomalies, with no server", kBacktestHelp);
    FlagGroup flags(app, "Options");
    BacktestOptions& backtest = options_.backtest;
    flags.Text("--report", "FILE.html", backtest.report, "Write a page with charts and alerts");
    flags.Text("--save", "FILE", backtest.save, "Keep the model, for --load or `models import`");
    flags.Text("--load", "FILE", backtest.load, "Start from a saved or exported model");
    AddFileFlags(app, options_.file);
    AddConfigFlags(app, options_.model.config);
    AddSettingsFlags(app, options_.model);
  }

  void AddStream() {
    CLI::App* app =
        AddNamed(&app_, "stream", RunStream, "Feed a file to a model on a server", kStreamHelp);
    FlagGroup flags(app, "Options");
    flags.Number("--rate", options_.file.rate, 1e-6, 1e9, "Send this many rows a second")
        ->excludes(flags.Number("--speed", options_.file.speed, 1e-6, 1e12,
                                "Replay the rows' times at this multiple of real time"));
    AddFileFlags(app, options_.file);
    AddConfigFlags(app, options_.model.config);
    AddSettingsFlags(app, options_.model);
    AddServerFlags(app, options_.server);
  }

  void AddQueries() {
    CLI::App* app =
        AddNamed(&app_, "forecast", RunForecast, "Show what a model expects next", kForecastHelp);
    FlagGroup(app, "Options")
        .Switch("--precedents", options_.manage.precedents, "Add the past moments that it recalls");
    AddListFormat(app);
    AddListFormat(
        AddNamed(&app_, "alerts", RunAlerts, "List a model's latest alerts", kAlertsHelp));
  }

  void AddModels() {
    CLI::App* models = app_.add_subcommand("models", "Manage the models on a server");
    models->footer(kModelsHelp);
    ManageOptions& manage = options_.manage;
    ModelOptions& model = options_.model;

    CLI::App* app = Add(models, "list", RunList, "List models", kModelsHelp);
    FlagGroup list(app, "Options");
    list.Pairs("--label", "NAME=VALUE", model.labels, ParseLabel, "Only with it; repeatable");
    list.Text("--contains", "TEXT", manage.contains, "Only names that hold this text");
    list.Switch("--by-anomaly", manage.by_anomaly, "The 100 with the highest anomaly scores");
    AddListFormat(app);
    AddListFormat(AddNamed(models, "get", RunGet, "Show a model's config, size and accuracy"));

    app = AddNamed(models, "create", RunCreate, "Create a model");
    FlagGroup create(app, "Model");
    create.Repeated("--field", "NAME[:category]", "Repeatable, and the first is forecast",
                    [&model](const std::string& text) {
                      model.config.fields.push_back(ParseField(text));
                      return absl::OkStatus();
                    });
    create.Switch("--counter", model.counter, "Learn the rate at which the first field grows");
    AddConfigFlags(app, model.config);
    AddSettingsFlags(app, model);
    AddLifeFlags(app, model);
    AddServerFlags(app, options_.server);

    app = AddNamed(models, "update", RunUpdate, "Change a model's settings or labels");
    AddSettingsFlags(app, model);
    FlagGroup(app, "Settings")
        .List("--remove-label", "NAME,...", manage.removed_labels, "Drop labels");
    AddLifeFlags(app, model);
    AddServerFlags(app, options_.server);

    app = AddNamed(models, "delete", RunDelete, "Delete a model and all that it has learned");
    FlagGroup(app, "Options").Switch("--if-exists", manage.if_exists, "No error if there is none");
    AddServerFlags(app, options_.server);

    for (CLI::App* transfer :
         {AddNamed(models, "export", RunExport, "Write a model to a file"),
          AddNamed(models, "import", RunImport, "Create a model from a file")}) {
      FlagGroup(transfer, "Positionals")
          .Text("FILE", "", manage.path, "A model file, or -")
          ->required();
      AddServerFlags(transfer, options_.server);
    }
    FlagGroup(models->get_subcommand("import"), "Options")
        .Switch("--replace", manage.replace, "Take the place of a model of that name");
  }

  void AddSimulate() {
    CLI::App* app =
        Add(&app_, "simulate", RunSimulate, "Print a simulated feed with incidents", kSimulateHelp);
    SimulateOptions& feed = options_.simulate;
    FlagGroup(app, "Positionals")
        .OneOf<Scenario>("FEED", "taxi|traffic", feed.scenario, "By default taxi");
    FlagGroup flags(app, "Options");
    flags.Number("--rows", feed.rows, 1, 1e12, "For each sensor; by default 10000");
    flags.Switch("--endless", feed.endless, "Never stop");
    CLI::Option* live =
        flags.Switch("--live", feed.live, "End the rows now, then go on in real time");
    flags.Number("--rate", feed.rate, 1e-6, 1e9, "Rows a second for each sensor")->excludes(live);
    flags.Parsed("--start", "TIME", feed.start, ParseTimeFlag, "By default 2024-01-01")
        ->excludes(live);
    flags.Parsed("--interval", "DURATION", feed.interval, ParsePositiveDuration, "By default 30m");
    flags.Parsed("--day-length", "DURATION", feed.day_length, ParsePositiveDuration,
                 "Of the daily cycle; by default 24h");
    flags.Number("--sensors", feed.sensors, 1, files::kMaxSeries, "Above 1, adds a sensor column");
    flags.Number("--seed", feed.seed, 0, 1e15, "Another seed gives another feed");
    flags.Switch("--incidents", feed.labels, "Add a column that marks the incidents");
  }

  void AddBench() {
    CLI::App* app =
        Add(&app_, "bench", RunBench, "Measure a server's throughput and latency", kBenchHelp);
    BenchOptions& bench = options_.bench;
    FlagGroup flags(app, "Options");
    flags.OneOf<BenchCall>("--call", "stream|unary|empty", bench.call,
                           "ObserveStream, Observe, or Observe with no points");
    flags.Number("--streams", bench.streams, 1, 1024, "Streams or callers at once; by default 1");
    flags.Number("--models", bench.models, 1, 1e6, "Fed in rotation; by default one a stream");
    flags.Number("--batch", bench.batch, 1, 10'000,
                 "Points for a model at a time; by default 256, or 1 if unary");
    flags.Number("--batches-per-call", bench.batches_per_call, 1, 10'000,
                 "If unary; a stream packs batches by itself");
    flags.Number("--rate", bench.rate, 1e-3, 1e9, "Points or empty calls a second; else flat out");
    flags.Parsed("--duration", "DURATION", bench.duration, ParsePositiveDuration, "By default 10s");
    flags.Number("--warm-up", bench.warm_up, 0, 1e9, "Points for each model before timing starts");
    flags.Switch("--json", bench.json, "Print the figures as JSON");
    AddConfigFlags(app, options_.model.config);
    AddServerFlags(app, options_.server);
  }

  Options& options_;
  CLI::App app_{"Engram: forecasts and anomaly alerts that learn as the data arrives.", "engram"};
  Command chosen_ = nullptr;
};

}  // namespace

absl::StatusOr<Command> ParseCommandLine(int argc, const char* const* argv, Options* options) {
  return CommandLine(*options).Parse(argc, argv);
}

}  // namespace engram::commands
