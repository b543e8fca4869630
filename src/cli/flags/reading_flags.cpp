#include "cli/flags/reading_flags.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/text.h"
#include "table/date_format.h"

namespace basisfit {
namespace flag {
const Flag kDelimiter{"--delimiter", "CHAR", "A character, tab, or space for runs of spaces"};
const Flag kHeader{"--header", "", "The first row holds names"};
const Flag kNoHeader{"--no-header", "", "It does not; names are col1, col2..."};
const Flag kSkip{"--skip", "N", "Lines above the table"};
const Flag kSkipFooter{"--skip-footer", "N",
                       "Lines below it, not counting blank ones; 0 keeps totals"};
const Flag kComment{"--comment", "CHAR", "Skip the lines that start with it; none keeps #4,90"};
const Flag kDecimal{"--decimal", "MARK", "The decimal mark: . or ,", {".", ","}};
const Flag kDateFormat{"--date-format", "FORMAT", "As for strptime, such as %d/%m/%Y; or none"};
const Flag kEncoding{"--encoding", "NAME", "A name that iconv knows (default: UTF-8)"};
const Flag kNa{"--na", "A,B", "More words that mean a missing value", {}, true};
const Flag kNoDefaultNa{"--no-default-na", "",
                        "Only empty cells and the words of --na are missing"};
}  // namespace flag

namespace {

char delimiter_from(const Arguments& arguments) {
  const std::string text = arguments.text(flag::kDelimiter).value_or("");
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1 || text == "\"" || text == "\r" || text == "\n" || !is_utf8(text)) {
    arguments.reject(flag::kDelimiter, "tab, space, or one ASCII character other than a quote");
  }
  return text.front();
}

char comment_from(const Arguments& arguments) {
  const std::string text = arguments.text(flag::kComment).value_or("");
  if (text.size() != 1 || text[0] <= ' ' || text[0] > '~' || text[0] == '"') {
    arguments.reject(flag::kComment, "none, or one ASCII character other than a quote or a space");
  }
  return text.front();
}

}  // namespace

FlagGroup reading_flags() {
  return {"Reading files (all but the encoding is detected)",
          {flag::kWhere, flag::kDelimiter, flag::kHeader, flag::kNoHeader, flag::kSkip,
           flag::kSkipFooter, flag::kComment, flag::kDecimal, flag::kDateFormat, flag::kEncoding,
           flag::kNa, flag::kNoDefaultNa}};
}

ReadOptions read_options(const Arguments& arguments) {
  constexpr std::uint64_t kMostSkipped = 1'000'000'000;
  constexpr std::uint64_t kLongestFooter = 1'000'000;
  arguments.exclude(flag::kHeader, {flag::kNoHeader});
  ReadOptions options;
  if (arguments.has(flag::kDelimiter)) options.delimiter = delimiter_from(arguments);
  if (arguments.has(flag::kHeader) || arguments.has(flag::kNoHeader)) {
    options.header = arguments.has(flag::kHeader);
  }
  options.skip = arguments.whole(flag::kSkip, 0, kMostSkipped);
  options.skip_footer = arguments.whole(flag::kSkipFooter, 0, kLongestFooter);
  options.keeps_marked_rows = arguments.text(flag::kComment) == "none";
  if (arguments.has(flag::kComment) && !options.keeps_marked_rows)
    options.comment = comment_from(arguments);
  if (const auto mark = arguments.text(flag::kDecimal)) options.decimal = mark->front();
  options.date_format = arguments.text(flag::kDateFormat).value_or("");
  require_sound_format(options.date_format);
  options.encoding = arguments.text(flag::kEncoding).value_or("");
  for (const std::string& list : arguments.texts(flag::kNa)) {
    for (std::string& word : split_list(list)) options.missing_words.push_back(std::move(word));
  }
  options.default_missing_words = !arguments.has(flag::kNoDefaultNa);
  for (const std::string& rule : arguments.texts(flag::kWhere))
    options.where.push_back(condition_from(flag::kWhere, rule));
  return options;
}

Condition condition_from(const Flag& flag, const std::string& rule) {
  const std::size_t start = std::min(rule.find_first_of("<>="), rule.find("!="));
  if (start == 0 || start == std::string::npos) {
    throw UsageError(fmt::format("{}: {} is not a column, then =, !=, < or >, then a value",
                                 flag.name(), in_quotes(rule)),
                     "quote it for the shell, as in 'year>2015' or 'train=F'");
  }
  const std::size_t end = start + (rule[start + 1] == '=' ? 2 : 1);
  return {std::string(trimmed(rule.substr(0, start))),
          rule[start] == '=' ? "=" : rule.substr(start, end - start),
          composed(trimmed(rule.substr(end)))};
}

}  // namespace basisfit
