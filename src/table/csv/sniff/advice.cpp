#include "table/csv/sniff/advice.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"
#include "table/numbers.h"

namespace basisfit {

void check_text_column(const ColumnProfile& profile, const std::string& table,
                       const Remedies& remedies) {
  if (profile.word.empty()) return;
  const std::string name = in_quotes(remedies.column);
  if (profile.one_unit && !profile.one_word) {
    throw Error(fmt::format("{}: column {} holds numbers with the unit {}, such as {}", table, name,
                            in_quotes(unit_after_number(profile.word)), in_quotes(profile.word)),
                remedies.or_categorical("remove the unit from the cells"));
  }
  const std::size_t values = profile.numbers + profile.dates;
  if (profile.one_word && values > 0) {
    warn(fmt::format(
        "column {} is text, because most of it is {}; if that means missing, use --na={}", name,
        in_quotes(profile.word), shell_word(profile.word)));
  } else if (5 * values >= profile.values) {
    warn(
        fmt::format("column {} is text, such as {}, though a fifth or more of it is numbers or "
                    "dates; --na marks words as missing{}",
                    name, in_quotes(profile.word),
                    remedies.chosen == Chosen::fixed ? "" : ", and --categorical confirms it"));
  }
}

void check_number_input(const ColumnProfile& profile, bool is_only_input,
                        const Remedies& remedies) {
  const std::string_view name = remedies.column;
  if (remedies.chosen == Chosen::by_default && !is_only_input && profile.counts_rows(name)) {
    warn(fmt::format("column {} is an input, though it seems to number the rows; {}",
                     in_quotes(name), remedies.or_leave_out("name the inputs with -x")));
  } else if (!profile.padded_code.empty() && profile.whole_numbers == profile.values) {
    warn(
        fmt::format("column {} is read as numbers, though {} looks like a code; if it is one, use "
                    "--categorical {}",
                    in_quotes(name), in_quotes(profile.padded_code), shell_word(name)));
  }
}

}  // namespace basisfit
