#include "cli/reading_flags.h"

#include "support/text.h"

namespace basisfit {
namespace {

char delimiter_from(const Arguments& arguments) {
  const std::string text = arguments.text("--delimiter").value_or("");
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1 || text == "\"" || text == "\r" || text == "\n" || !is_utf8(text)) {
    arguments.reject("--delimiter", "tab, space, or one ASCII character other than a quote");
  }
  return text.front();
}

}  // namespace

FlagGroup reading_flags() {
  return {"Reading files (all but the encoding is detected)",
          {{"--delimiter", "CHAR", "A character, tab, or space for runs of spaces"},
           {"--header", "", "The first row holds names"},
           {"--no-header", "", "It does not; names are col1, col2..."},
           {"--skip", "N", "Lines above the table"},
           {"--decimal", "MARK", "The decimal mark: . or ,", {".", ","}},
           {"--date-format", "FORMAT", "As for strptime, such as %d/%m/%Y"},
           {"--encoding", "NAME", "A name that iconv knows (default: UTF-8)"},
           {"--na", "A,B", "More words that mean a missing value", {}, true},
           {"--no-default-na", "", "Only empty cells and the words of --na are missing"}}};
}

ReadOptions read_options(const Arguments& arguments) {
  constexpr std::uint64_t kMostSkipped = 1'000'000'000;
  arguments.exclude("--header", {"--no-header"});
  ReadOptions options;
  if (arguments.has("--delimiter")) options.delimiter = delimiter_from(arguments);
  if (arguments.has("--header") || arguments.has("--no-header")) {
    options.header = arguments.has("--header");
  }
  options.skip = arguments.whole("--skip", 0, kMostSkipped);
  if (const auto mark = arguments.text("--decimal")) options.decimal = mark->front();
  options.date_format = arguments.text("--date-format").value_or("");
  options.encoding = arguments.text("--encoding").value_or("");
  for (const std::string& list : arguments.texts("--na")) {
    for (std::string& word : split_list(list)) options.missing_words.push_back(std::move(word));
  }
  options.default_missing_words = !arguments.has("--no-default-na");
  return options;
}

}  // namespace basisfit
