// Typed flags on top of CLI11. That library is slow to compile, so only flags.cc includes this.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/files/text.h"

namespace engram::commands {

// Adds flags to one group of a command's help. Each stores its value as soon as it is read.
class FlagGroup {
 public:
  FlagGroup(CLI::App* command, std::string group) : command_(command), group_(std::move(group)) {}

  using Take = std::function<absl::Status(const std::string&)>;

  CLI::Option* Add(const std::string& name, const std::string& type, const std::string& help,
                   const Take& take) {
    const auto callback = [name, take](const CLI::results_t& values) {
      for (const std::string& value : values) {
        const absl::Status status = take(value);
        if (!status.ok()) throw CLI::ValidationError(name, std::string(status.message()));
      }
      return true;
    };
    return command_->add_option(name, callback, help)->type_name(type)->group(group_);
  }

  CLI::Option* Repeated(const std::string& name, const std::string& type, const std::string& help,
                        const Take& take) {
    return Add(name, type, help, take)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  CLI::Option* Switch(const std::string& name, bool& out, const std::string& help) {
    return command_
        ->add_flag_callback(
            name, [&out] { out = true; }, help)
        ->group(group_);
  }

  CLI::Option* Text(const std::string& name, const std::string& type, std::string& out,
                    const std::string& help) {
    return Add(name, type, help, [&out](const std::string& text) {
      out = text;
      return absl::OkStatus();
    });
  }

  CLI::Option* List(const std::string& name, const std::string& type, std::vector<std::string>& out,
                    const std::string& help) {
    return Repeated(name, type, help, [&out](const std::string& text) {
      for (const absl::string_view part : absl::StrSplit(text, ',')) out.emplace_back(part);
      return absl::OkStatus();
    });
  }

  template <typename Out, typename Parse>
  CLI::Option* Parsed(const std::string& name, const std::string& type, Out& out, Parse parse,
                      const std::string& help) {
    return Add(name, type, help, [&out, parse](const std::string& text) {
      auto value = parse(text);
      if (value.ok()) out = *value;
      return value.status();
    });
  }

  template <typename Out, typename Parse>
  CLI::Option* Pairs(const std::string& name, const std::string& type, Out& out, Parse parse,
                     const std::string& help) {
    return Repeated(name, type, help, [&out, parse](const std::string& text) {
      auto pair = parse(text);
      if (pair.ok()) out[pair->first] = pair->second;
      return pair.status();
    });
  }

  template <typename Out>
  CLI::Option* Number(const std::string& name, Out& out, double least, double most,
                      const std::string& help) {
    constexpr bool kWhole = std::is_integral_v<Out>;
    return Add(name, kWhole ? "N" : "X", help, [&out, least, most](const std::string& text) {
      double value = 0;
      if (!absl::SimpleAtod(text, &value) || !(value >= least && value <= most) ||
          (kWhole && value != std::floor(value))) {
        return absl::InvalidArgumentError(absl::StrCat(files::Quoted(text), " is not a ",
                                                       kWhole ? "whole " : "", "number from ",
                                                       least, " to ", most));
      }
      out = static_cast<Out>(value);
      return absl::OkStatus();
    });
  }

  // `words` name the values of `Choice` from zero up, and are separated by '|'.
  template <typename Choice, typename Out>
  CLI::Option* OneOf(const std::string& name, const std::string& words, Out& out,
                     const std::string& help) {
    return Add(name, words, help, [&out, words](const std::string& text) {
      const std::vector<std::string> choices = absl::StrSplit(words, '|');
      const auto found = std::ranges::find(choices, text);
      if (found == choices.end()) {
        return absl::InvalidArgumentError(files::Quoted(text) + " is not one of " +
                                          absl::StrJoin(choices, ", "));
      }
      out = static_cast<Choice>(found - choices.begin());
      return absl::OkStatus();
    });
  }

 private:
  CLI::App* command_;
  std::string group_;
};

}  // namespace engram::commands
