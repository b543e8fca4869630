#include "cli/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/case_conv.hpp>

namespace basisfit {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& app) { return app.get_subcommands({}); }

std::vector<const CLI::Option*> flags_of(const CLI::App& command) {
  return command.get_options([](const CLI::Option* option) { return option->nonpositional(); });
}

std::string troff(const std::string& text) {
  std::string result = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-' || c == '\'') {
      result += c == '\\' ? "\\e" : (c == '-' ? "\\-" : "\\(aq");
    } else {
      result += c == '\n' ? "\n\\&" : std::string(1, c);
    }
  }
  return result;
}

std::string manual_section(const CLI::App& command) {
  std::string page =
      fmt::format(".SH \"BASISFIT {}\"\n.nf\n{}\n.fi\n", boost::to_upper_copy(command.get_name()),
                  troff(command.get_description()));
  std::string group;
  for (const CLI::Option* flag : flags_of(command)) {
    if (flag->get_group() != group) {
      group = flag->get_group();
      page += fmt::format(".SS \"{}\"\n", troff(group));
    }
    page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", troff(flag->get_name(false, true)),
                        troff(flag->get_option_text()), troff(flag->get_description()));
  }
  return page + fmt::format(".PP\n.nf\n{}\n.fi\n", troff(command.get_footer()));
}

}  // namespace

std::string manual_page(const CLI::App& app) {
  std::string page = fmt::format(
      ".\\\" -*- coding: UTF-8 -*-\n.TH BASISFIT 1 \"\" \"{}\" \"User Commands\"\n"
      ".SH NAME\nbasisfit \\- {}\n.SH SYNOPSIS\n.nf\n",
      version_line(), app.get_description());
  for (const CLI::App* command : commands_of(app)) {
    page += fmt::format("\\fBbasisfit {}\\fR {} [FLAGS]\n", command->get_name(),
                        command->get_option("operands")->get_description());
  }
  page += fmt::format(".fi\n.SH DESCRIPTION\n.nf\n{}\n.fi\n", troff(app.get_footer()));
  for (const CLI::App* command : commands_of(app)) page += manual_section(*command);
  return page +
         ".SH \"EXIT STATUS\"\n"
         "0 if it is done; 1 if the data, a file or the fit is at fault; 2 if the command line "
         "is.\n"
         ".SH \"SEE ALSO\"\n"
         "The manual in share/doc/basisfit, and \\fBgnuplot\\fR(1).\n";
}

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> names;
  std::string value_cases;
  std::string flag_cases;
  for (const CLI::App* command : commands_of(app)) {
    const std::string& name = names.emplace_back(command->get_name());
    std::vector<std::string> flags;
    for (const CLI::Option* flag : flags_of(*command)) {
      flags.push_back("--" + flag->get_lnames().front());
      if (flag->get_option_text().empty() || flag->get_type_name().empty()) continue;
      value_cases +=
          fmt::format("    {}:{}) words='{}' ;;\n", name, flags.back(), flag->get_type_name());
    }
    flag_cases += fmt::format("    {}:*:-*) words='{}' ;;\n", name, fmt::join(flags, " "));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
# Completes basisfit's commands, flags and their choices, and otherwise file names.
_basisfit() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=''
  case ${{COMP_WORDS[1]}}:$before:$word in
{}  esac
  case ${{COMP_WORDS[1]}}:$before in
{}  esac
  if ((COMP_CWORD == 1)); then words='{} --help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _basisfit basisfit
)sh",
                     flag_cases, value_cases, fmt::join(names, " "));
}

}  // namespace basisfit
