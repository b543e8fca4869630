#include "cli/app.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "support/text.h"

namespace basisfit {
namespace {

/// Help that wraps at 80 columns, and lists no operands or types.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    const CLI::Option* operands = app->get_option_no_throw("operands");
    return fmt::format("\nUsage: {} {} [FLAGS]\n", name,
                       operands != nullptr ? operands->get_description() : "COMMAND [FILES]");
  }
  // Newer releases of CLI11 would reflow the description and the footer, tables included.
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    const std::string help =
        fmt::format("{}\n{}{}{}\n{}\n", app->get_description(), make_usage(app, name),
                    make_groups(app, mode), make_subcommands(app, mode), app->get_footer());
    return boost::replace_all_copy(help, "\n\n\n", "\n\n");
  }
  std::string make_subcommand(const CLI::App* command) const override {
    const std::string description = command->get_description();
    return entry(command->get_name(), description.substr(0, description.find(".\n")), 14);
  }
  std::string make_option(const CLI::Option* option, bool) const override {
    return entry(option->get_name(false, true) + " " + option->get_option_text(),
                 option->get_description(), 28);
  }

  static std::string entry(const std::string& name, const std::string& text, std::size_t indent) {
    constexpr std::size_t kColumns = 80;
    std::string lines;
    std::string line = fmt::format("  {:<{}}", name, indent - 3);
    for (const std::string& word : split_list(text, ' ')) {
      if (display_width(line + word) >= kColumns) {
        lines += line + "\n";
        line.assign(indent - 1, ' ');
      }
      line += " " + word;
    }
    return lines + line + "\n";
  }
};

void add_flag(CLI::App& app, const Flag& flag, const std::string& group) {
  CLI::Option* option = nullptr;
  if (flag.value.empty()) {
    option = app.add_flag(flag.names)->disable_flag_override();
  } else {
    option = app.add_option(flag.names)->allow_extra_args(false)->option_text(flag.value);
    option->type_name(fmt::format("{}", fmt::join(flag.choices, " ")))->take_all();
  }
  option->description(flag.help)->group(group);
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& added =
      *app.add_subcommand(command.name, fmt::format("{}.\n\n{}", command.summary, command.details));
  added.group("Commands")
      ->footer(fmt::format("{}Examples:\n  {}", command.after_flags,
                           fmt::join(command.examples, "\n  ")));
  added.set_help_flag();
  added.add_option("operands")
      ->description(command.operands)
      ->expected(0, -1)
      ->allow_extra_args()
      ->take_all();
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) add_flag(added, flag, group.title);
  }
  const std::string& last_group = command.groups.back().title;
  added.set_version_flag("--version", version_line(), "Print the version")->group(last_group);
  added.set_help_flag("-h,--help", "Print this help")->group(last_group);
  added.set_help_all_flag("--help-all", "Print it with every flag")->group(last_group);
}

}  // namespace

std::vector<Command> all_commands() {
  return {fit_command(),    path_command(),   predict_command(),   show_command(),
          export_command(), design_command(), summarize_command(), merge_command()};
}

std::string short_help(const Command& command) {
  std::string flags;
  for (const std::string& name : command.common) {
    for (const FlagGroup& group : command.groups) {
      const auto flag = std::ranges::find(group.flags, name, &Flag::name);
      if (flag != group.flags.end())
        flags += HelpFormatter::entry(flag->names + " " + flag->value, flag->help, 22);
    }
  }
  return fmt::format(
      "{}.\nUsage: basisfit {} {} [FLAGS]\n\n{}\nExamples:\n  {}\n\nThese are the common flags. "
      "basisfit {} --help-all lists them all.\n",
      command.summary, command.name, command.operands, flags, fmt::join(command.examples, "\n  "),
      command.name);
}

std::string version_line() { return "basisfit " BASISFIT_VERSION; }

std::unique_ptr<CLI::App> make_app(const std::vector<Command>& commands) {
  auto app =
      std::make_unique<CLI::App>("Fit linear basis-function models to CSV files.", "basisfit");
  app->formatter(std::make_shared<HelpFormatter>());
  app->allow_extras()->require_subcommand(0, 1);
  app->set_help_flag("-h,--help", "Print this help; after a command, its own")->group("Flags");
  app->set_version_flag("--version", version_line(), "Print the version")->group("Flags");
  for (const Command& command : commands) add_command(*app, command);
  app->footer(
      "Tables go to standard output, and messages to standard error. Without a file,\n"
      "standard input is read. Try:\n"
      "  basisfit fit data.csv -y price --solver lasso --standardize");
  return app;
}

}  // namespace basisfit
