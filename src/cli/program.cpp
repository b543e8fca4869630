#include "cli/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "cli/app.h"
#include "cli/flags/general_flags.h"
#include "cli/manual.h"
#include "report/console.h"
#include "report/output.h"
#include "support/machine.h"
#include "support/text.h"

namespace basisfit {
namespace {

void print_text(const std::string& text) {
  Output output("-");
  output.write(text);
  output.commit();
}

std::vector<std::string> flag_names(const Command& command) {
  std::vector<std::string> names;
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) names.push_back(flag.name());
  }
  return names;
}

/// How far `typed` is from `flag`, if it is a likely slip for it: one wrong letter in four
/// (--lamda), or the start of one of its words (--weights for --row-weights). Flags are so many
/// that anything looser finds one by chance.
std::optional<std::size_t> slip_size(std::string_view typed, std::string_view flag) {
  constexpr std::size_t kShortest = 3;
  const std::string name =
      folded(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())));
  flag.remove_prefix(2);
  if (name == flag) return 0;
  if (name.size() < kShortest) return {};
  const std::size_t edits = edit_distance(name, flag);
  if (edits <= std::max<std::size_t>(1, name.size() / 4)) return edits;
  if (name.size() > kShortest && fmt::format("-{}", flag).find('-' + name) != std::string::npos)
    return name.size();
  return {};
}

/// `did you mean "--lambda"?`, or nothing.
std::string flag_suggestion(const std::string& typed, const Command& command) {
  std::map<std::size_t, std::vector<std::string>> by_size;
  for (const std::string& flag : flag_names(command)) {
    if (const auto size = slip_size(typed, flag)) by_size[*size].push_back(in_quotes(flag));
  }
  if (by_size.empty()) return "";
  return fmt::format("did you mean {}?", fmt::join(by_size.begin()->second, " or "));
}

[[noreturn]] void reject_flag(const std::string& word, const Command& command) {
  const std::string flag = word.substr(0, word.find('='));
  std::string hint = flag_suggestion(flag, command);
  for (const Command& other : all_commands()) {
    if (std::ranges::count(flag_names(other), flag) == 0) continue;
    hint = "it is a flag of basisfit " + other.name;
    break;
  }
  throw UsageError(
      fmt::format("{} has no flag {}", command.name, flag),
      hint.empty() ? fmt::format("basisfit {} --help-all lists its flags", command.name) : hint);
}

[[noreturn]] void reject_command(const std::string& word, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  const std::string nearest = suggestion(word, names);
  throw UsageError(fmt::format("{} is not a command", in_quotes(word)),
                   nearest.empty() ? "the commands are " + listed(names) : nearest);
}

Arguments arguments_of(const CLI::App& parsed, const Command& command) {
  if (!parsed.remaining().empty()) reject_flag(parsed.remaining().front(), command);
  Arguments arguments;
  arguments.command = command.name;
  arguments.operands = parsed.get_option("operands")->results();
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) {
      const std::vector<std::string>& values = parsed.get_option(flag.name())->results();
      if (values.size() > 1 && !flag.repeatable && !flag.value.empty()) {
        throw UsageError(flag.name() + " is given more than once");
      }
      if (!values.empty()) arguments.add(flag, values);
    }
  }
  return arguments;
}

/// Returns false if the words asked for help or the version, which it has printed.
bool parse(CLI::App& app, const std::vector<std::string>& words, const Command* command = nullptr) {
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    return true;
  } catch (const CLI::CallForHelp&) {
    print_text(command != nullptr && !command->common.empty() ? short_help(*command) : app.help());
  } catch (const CLI::CallForAllHelp&) {
    print_text(app.help());
  } catch (const CLI::CallForVersion&) {
    print_text(version_line() + "\n");
  } catch (const CLI::ArgumentMismatch& fault) {
    const std::string text = fault.what();
    const std::string flag = text.substr(0, text.find_first_of(": "));
    throw UsageError(flag.starts_with('-') ? flag + " needs a value"
                                           : "--" + flag + " takes no value");
  } catch (const CLI::ParseError& fault) {
    throw UsageError(fault.what());
  }
  return false;
}

void run_without_command(const std::vector<std::string>& words,
                         const std::vector<Command>& commands) {
  const auto app = make_app(commands);
  if (words.empty()) throw UsageError("a command is needed\n\n" + app->help());
  if (words.front() == "help") return print_text(app->help());
  if (words.front() == "--manual-page") return print_text(manual_page(*app));
  if (words.front() == "--bash-completion") return print_text(bash_completion(*app));
  if (!words.front().starts_with('-') || parse(*app, words))
    reject_command(words.front(), commands);
}

void run_words(std::vector<std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (words.size() == 2 && words.front() == "help") words = {words.back(), "--help"};
  // Flags may come before the command.
  const bool flags_first = !words.empty() && words.front().starts_with('-');
  const auto end = flags_first || words.empty() ? words.end() : words.begin() + 1;
  const auto name = std::ranges::find_first_of(words.begin(), end, commands.begin(), commands.end(),
                                               {}, {}, &Command::name);
  if (name == end) return run_without_command(words, commands);
  std::rotate(words.begin(), name, name + 1);

  // Defining the other commands too would take a tenth of a small fit's time.
  const Command& command = *std::ranges::find(commands, words.front(), &Command::name);
  const auto app = make_app({command});
  const auto dashes = std::ranges::find(words, "--");
  if (!parse(*app, {words.begin(), dashes}, &command)) return;
  Arguments arguments = arguments_of(*app->get_subcommand(0), command);
  if (dashes != words.end())
    arguments.operands.insert(arguments.operands.end(), dashes + 1, words.end());
  run_with_general_flags(command.run, arguments);
}

}  // namespace

int run_program(std::vector<std::string> words) {
  try {
    run_words(std::move(words));
    return 0;
  } catch (const UsageError& error) {
    print_error(error);
    return 2;
  } catch (const Error& error) {
    print_error(error);
  } catch (const std::bad_alloc&) {
    print_error(Error("out of memory",
                      std::isinf(free_address_space())
                          ? "use fewer terms or --threads, or a lower --memory"
                          : "raise the limit with ulimit -v or ulimit -d, or use fewer terms"));
  } catch (const std::exception& fault) {
    print_error(Error(fmt::format("internal error: {}", fault.what()),
                      "this is a fault of basisfit; please report it with the command line"));
  }
  return 1;
}

}  // namespace basisfit
