// The command line of senzing-tune.
#include <fcntl.h>
#include <unistd.h>
#include <CLI/CLI.hpp>
#include <iostream>

#include "client/commands.h"
#include "client/interrupt.h"
#include "core/advice.h"
#include "core/settings/quantity.h"
#include "core/settings/stock_server.h"
#include "core/text.h"

namespace senzing_tune::client {

namespace {

constexpr const char* kExamples = R"(Examples:
  senzing-tune -d 'host=db.example.com dbname=G2 user=senzing' apply --dry-run
  senzing-tune -d service=senzing swap --free-disk=500GB
  senzing-tune --engine-config=engine.json guard
  senzing-tune -d G2 settings --memory=512GB --cpus=64 --disk=20TB --provider=rds
  senzing-tune --engine-config=engine.json forecast --records=1000000000
  senzing-tune -d G2 report > report.html

Without -d, -h, -p or --engine-config, it reads SENZING_ENGINE_CONFIGURATION_JSON or
SENZING_TOOLS_ENGINE_CONFIGURATION_JSON, and else libpq's variables.
Keep passwords in ~/.pgpass, since other users can see a command line.

Exit codes: 0 ok, 1 warning, 2 critical, 3 unknown or failed.)";

using Command = std::function<std::vector<Result>(const std::vector<Node>&)>;

template <typename Value, std::size_t kCount, typename Target>
void add_choice(CLI::App& app, const std::string& name, Target& target,
                const std::array<core::Word<Value>, kCount>& words, const std::string& help) {
  std::vector<std::string> texts;
  texts.reserve(kCount);
  for (const auto& word : words) texts.emplace_back(word.text);
  const auto take = [&target, &words, name](const std::string& given) {
    target = core::parse_word(name, given, words);
  };
  app.add_option_function<std::string>(name, take, help)->type_name(core::join(texts, "|"));
}

// In PostgreSQL's units, where a bare number has `unit`.
void add_quantity(CLI::App& app, const std::string& name, const char* unit, std::int64_t least,
                  std::int64_t most, const std::function<void(std::int64_t)>& take,
                  const std::string& help) {
  const auto parse = [=](const std::string& given) {
    const std::optional<std::int64_t> amount = core::settings::in_unit(given, unit);
    if (amount && *amount >= least && *amount <= most) return take(*amount);
    throw core::Error(
        core::sqlstate::kInvalidParameterValue,
        {core::concat("invalid value for ", name, ": \"", given, "\""),
         core::concat("It must be between ", core::settings::shown_value(core::concat(least), unit),
                      " and ", core::settings::shown_value(core::concat(most), unit), ".")});
  };
  app.add_option_function<std::string>(name, parse, help)->type_name("AMOUNT");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_help_flag("-?,--help", "Print this help");
    app_.footer(kExamples)->require_subcommand(1)->fallthrough();
    app_.set_version_flag("-V,--version", "senzing-tune " SENZING_TUNE_VERSION);
    auto* databases = app_.add_option(
        "-d,--dbname", where_.conninfos,
        "A database's name, connection string or URL; repeat it for each HYBRID node");
    databases->allow_extra_args(false)->type_name("CONNINFO");
    auto* config = app_.add_option("--engine-config", where_.engine_config,
                                   "Senzing's engine configuration, which names all nodes")
                       ->type_name("FILE")
                       ->excludes(databases);
    add_parameter("-h,--host", "host", "The server's host, or its socket's folder")
        ->excludes(config);
    add_parameter("-p,--port", "port", "The server's port")->excludes(config);
    add_parameter("-U,--username", "user", "The role to connect as");
    app_.add_flag("--json", as_json_, "Print the result as JSON");
    add_watching("status", "Show the ages, the burn rate and the load's progress", monitor::status);
    add_watching("diagnose", "Say what is wrong, worst first", diagnose::run);
    add_watching("report", "Print an HTML report", report::run);
    add_settings();
    add_forecast();
    add_tuning();
    add_finish();
    add_swaps();
    add_guard();
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      throw core::Error(core::sqlstate::kInvalidParameterValue,
                        {describe(error), "", "Try senzing-tune --help."});
    }
    std::vector<Node> nodes = find_nodes(where_);
    give_free_space(nodes, free_disks_);
    for (Node& node : nodes) node.schema = schema_ ? schema_ : node.schema;
    swap_.is_one_of_several = nodes.size() > 1;
    catch_interrupts();
    const std::vector<Result> results = command_(nodes);
    if (app_.got_subcommand("report") && !as_json_) {
      std::cout << report::join(nodes, results);
    } else if (!app_.got_subcommand("guard") || guard_.once || as_json_) {
      print(nodes, results, as_json_);
    }
    if (!std::cout.flush())
      throw core::Error(core::sqlstate::kDiskFull, {"could not write the output"});
    return static_cast<int>(worst_of(results));
  }

 private:
  // A stray argument may be a password, so only an option's name is ever repeated.
  [[nodiscard]] std::string describe(const CLI::ParseError& error) const {
    const std::vector<std::string> strays = app_.remaining(/*recurse=*/true);
    if (strays.empty()) return may_hold_password(error.what()) ? "invalid argument" : error.what();
    const std::string& first = strays.front();
    if (first.starts_with("-W") || first.starts_with("--password"))
      return "a password cannot be given here; put it in ~/.pgpass or in PGPASSWORD";
    if (first.starts_with("--")) return "unknown option " + first.substr(0, first.find('='));
    if (first.starts_with('-')) return "unknown option " + first.substr(0, 2);
    return app_.get_subcommands().empty()
               ? "a command is required, and a connection string needs -d and quotes around it"
               : "unexpected argument; a connection string needs -d, and quotes around it";
  }

  CLI::App& add(const std::string& name, const std::string& help,
                const std::function<Result(const Node&)>& work) {
    return *app_.add_subcommand(name, help)->callback([this, work] {
      command_ = [work](const std::vector<Node>& nodes) { return for_each_node(nodes, work); };
    });
  }

  CLI::Option* add_parameter(const std::string& names, const std::string& keyword,
                             const std::string& help) {
    const auto take = [this, keyword](const std::string& value) {
      where_.options[keyword] = value;
    };
    return app_.add_option_function<std::string>(names, take, help);
  }

  void add_sample(CLI::App& command, const std::string& usual) {
    add_quantity(
        command, "--sample", "s", 1, 3600,
        [this](std::int64_t seconds) { sample_time_ = core::Seconds(seconds); },
        core::concat("How long to measure the rates (", usual, ")"));
  }

  void add_forecast() {
    CLI::App& command = *app_.add_subcommand(
        "forecast", "Say when the load ends, and whether each disk and age lasts");
    command.add_option("--records", machine_.records, "Of the whole load")->required();
    add_sample(command, "30s");
    add_schema(command);
    add_free_disk(command);
    command.callback([this] {
      command_ = [this, records = core::settings::parse_records(machine_.records)](
                     const std::vector<Node>& nodes) {
        return forecast::run(nodes, records.value_or(0), sample_time_.value_or(core::Seconds(30)));
      };
    });
  }

  void add_finish() {
    CLI::App& command = add("finish", "Take the way back after a load", [this](const Node& node) {
      return load::finish(node, tuning_.dry_run);
    });
    command.add_flag("--dry-run", tuning_.dry_run, "Show the steps, and change nothing");
    add_schema(command);
    add_free_disk(command);
  }

  void add_schema(CLI::App& command) {
    command.add_option("--schema", schema_, "The Senzing schema, if the search_path does not tell")
        ->type_name("NAME");
  }

  void add_watching(const std::string& name, const std::string& help,
                    Result (*work)(const Node&, core::Seconds)) {
    const auto watch = [this, work](const Node& node) {
      return work(node, sample_time_.value_or(core::Seconds(5)));
    };
    add_sample(add(name, help, watch), "5s");
  }

  void add_settings() {
    CLI::App& command =
        *app_.add_subcommand("settings", "Print the server profile for the hardware given");
    command.add_option("--memory", machine_.memory, "Of one host, such as 512GB")->required();
    command.add_option("--cpus", machine_.cpus, "Of one host")->required();
    command.add_option("--disk", machine_.disk,
                       "The size of its data volume, such as 20TB; needed without --records");
    command.add_option("--records", machine_.records, "Of the whole load, to size the disk");
    command
        .add_option("--server-version", settings_.server_version,
                    "Of servers that do not exist yet")
        ->check(CLI::Range(core::settings::kOldestMajor, core::settings::kNewestMajor));
    command.add_option("--storage", machine_.storage, "ssd (the default) or hdd");
    command.add_option("--filesystem", machine_.filesystem, "ext4, xfs, zfs, btrfs or other");
    command.add_option("--connections", machine_.connections,
                       "The engine's total number of threads");
    command.add_option("--goal", machine_.goal,
                       "durable (the default), or bulk_load, which can lose data in a crash");
    add_choice(command, "--provider", settings_.provider, core::settings::kProviders,
               "Leave out what it locks, and use its units");
    command.callback([this] {
      settings_.host = parse_request(machine_);
      if (!machine_.disk && !machine_.records) throw CLI::RequiredError("--disk or --records");
      command_ = [this](const std::vector<Node>& nodes) { return settings::run(nodes, settings_); };
    });
  }

  void add_tuning() {
    CLI::App& apply = add("apply", "Tune the Senzing tables",
                          [this](const Node& node) { return schema::apply(node, tuning_); });
    core::schema::Request& request = tuning_.request;
    add_choice(apply, "--fillfactors", request.fillfactors, core::schema::kFillfactorWords,
               "The guide's first values, or those for Senzing 4.4.3 (as they are, or standard)");
    add_choice(apply, "--index-cleanup", request.index_cleanup, core::schema::kIndexCleanupWords,
               "For the two feature tables (as they are, or off)");
    apply.add_flag("--feature-store", request.feature_store,
                   "Add res_ent.features, for Senzing 4.4 and later");
    apply.add_flag("--drop-queue-index", request.drop_queue_index,
                   "Drop ix_eval_queue; only for Senzing 4.4.3 and later");
    apply.add_flag("--skip-locked", tuning_.skip_locked,
                   "Do the rest if a vacuum or another session has a table");
    apply.add_flag_callback(
        "--skip-indexes", [&request] { request.covering_index = false; },
        "Leave the indexes of res_feat_ekey as they are");
    CLI::App& revert = add("revert", "Undo the tuning", [this](const Node& node) {
      return schema::revert(node, tuning_.dry_run);
    });
    for (CLI::App* command : {&apply, &revert}) {
      add_schema(*command);
      command->add_flag("--dry-run", tuning_.dry_run, "Show the steps, and change nothing");
    }
  }

  void add_free_disk(CLI::App& command) {
    command
        .add_option("--free-disk", free_disks_,
                    "The free space on the server's volume, such as 500GB; or NODE=SIZE, repeated")
        ->allow_extra_args(false)
        ->type_name("SIZE");
  }

  void add_swaps() {
    CLI::App& swap = add("swap", "Replace the indexes of a loaded res_feat_ekey online",
                         [this](const Node& node) { return swap::run(node, swap_); });
    swap.add_flag_callback(
        "--revert", [this] { swap_.aim = core::swap::Aim::kRevert; },
        "Bring the stock indexes back");
    CLI::App& rebuild =
        add("rebuild", "Pack the indexes on lib_feat_id online", [this](const Node& node) {
          return swap::run(node, {core::swap::Aim::kRebuild, swap_.is_one_of_several});
        });
    for (CLI::App* command : {&swap, &rebuild}) {
      add_schema(*command);
      add_free_disk(*command);
    }
  }

  void add_guard() {
    static constexpr std::array<core::Word<core::guard::IndexCleanupMode>, 3> kCleanupModes{
        {{"off", core::guard::IndexCleanupMode::kOff},
         {"skipped", core::guard::IndexCleanupMode::kSkipped},
         {"senzing", core::guard::IndexCleanupMode::kSenzing}}};
    CLI::App& command =
        add("guard", "Freeze what autovacuum does not reach in time, until it is stopped",
            [this](const Node& node) { return guard::run(node, guard_); });
    command.preparse_callback([](std::size_t) { stamp_messages(); });
    command.add_flag("--once", guard_.once, "Do what is due now, and exit; for cron");
    add_free_disk(command);
    const auto add_age = [&command](const std::string& name, auto& age, std::int64_t least,
                                    const std::string& help) {
      add_quantity(
          command, name, "", least, core::kGreatestAgeSetting,
          [&age](std::int64_t given) { age = given; }, help);
    };
    add_age("--freeze-age", guard_.settings.freeze_age.xid, core::guard::kLeastFreezeAge,
            "The age at which a small relation is frozen (50000000)");
    add_age("--target-age", guard_.settings.target_age, 0,
            "The age to stay under; 0 follows autovacuum_freeze_max_age");
    add_age("--rescue-age", guard_.settings.rescue_age, 0,
            "The age at which a large relation is frozen; 0 lets the guard decide");
    add_age("--takeover-age", guard_.takeover_age, 0,
            "The age from which a slow autovacuum may be cancelled; 0 means never (the target age, "
            "if the role may)");
    add_quantity(
        command, "--rescue-workers", "", 0, 8,
        [this](std::int64_t count) { guard_.settings.rescue_workers = static_cast<int>(count); },
        "Large relations frozen at once (1)");
    add_quantity(
        command, "--rescue-cost-delay", "ms", 0, 100,
        [this](std::int64_t ms) {
          guard_.settings.rescue_cost_delay = std::chrono::milliseconds(ms);
        },
        "Their throttle (0)");
    add_quantity(
        command, "--small-relation-size", "kB", 0, 1 << 30,
        [this](std::int64_t kb) { guard_.settings.small_relation_bytes = kb * 1024; },
        "The largest heap that counts as small (64MB)");
    add_quantity(
        command, "--naptime", "ms", 100, 3'600'000,
        [this](std::int64_t ms) { guard_.settings.naptime = std::chrono::milliseconds(ms); },
        "The time between checks (10s)");
    add_choice(command, "--index-cleanup", guard_.settings.index_cleanup, kCleanupModes,
               "Which skipped cleanup to make up for (skipped)");
  }

  CLI::App app_{
      "Tunes, guards and diagnoses a Senzing v4 datastore, with nothing installed on the server.",
      "senzing-tune"};
  Command command_;
  Where where_;
  std::vector<std::string> free_disks_;
  std::optional<std::string> schema_;
  bool as_json_ = false;
  std::optional<core::Seconds> sample_time_;
  core::settings::Arguments machine_;
  SettingsOptions settings_;
  TuningOptions tuning_;
  SwapOptions swap_;
  GuardOptions guard_{{.assists = false, .reaches_autovacuum = false}};
};

// A connection would otherwise get the number of a closed stream, and with it all that is printed.
// Each is opened for reading, so that printing there still fails.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) ::open("/dev/null", O_RDONLY);
  }
}

int run_command(int count, char** arguments) {
  fill_closed_streams();
  core::set_front_end(core::FrontEnd::kCommand);
  // Even a command line that cannot be parsed has to answer in JSON.
  const bool as_json = std::count(arguments, arguments + count, std::string_view("--json")) > 0;
  try {
    return CommandLine().run(count, arguments);
  } catch (const core::Error& error) {
    print_failure(error.message(), as_json);
  } catch (const std::exception& error) {
    print_failure({error.what()}, as_json);
  }
  return static_cast<int>(Status::kUnknown);
}

}  // namespace

}  // namespace senzing_tune::client

int main(int count, char** arguments) {
  return senzing_tune::client::run_command(count, arguments);
}
