#include "table/csv/sniff/advice.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"
#include "table/numbers.h"

namespace basisfit {

void refuse_numbers_with_unit(const ColumnProfile& profile, const std::string& table,
                              const Remedies& remedies) {
  if (profile.word.empty() || !profile.one_unit || profile.one_word) return;
  throw Error(fmt::format("{}: column {} holds numbers with the unit {}, such as {}", table,
                          in_quotes(remedies.column), in_quotes(unit_after_number(profile.word)),
                          in_quotes(profile.word)),
              remedies.or_categorical("remove the unit from the cells"));
}

void refuse_numbers_among_words(const ColumnProfile& profile, const std::string& table,
                                const Remedies& remedies) {
  const std::string name = in_quotes(remedies.column);
  const std::size_t values = profile.numbers + profile.dates;
  const bool has_many_values = 5 * values >= profile.values;
  // Levels such as 1, 2 and "more" are common. Fractions among words are not.
  if ((profile.one_word && values > 1) || (has_many_values && profile.decimal != 0)) {
    throw Error(
        fmt::format("{}: column {} is mostly words, such as {}, but also has numbers or dates",
                    table, name, in_quotes(profile.word)),
        remedies.or_categorical(fmt::format("treat the words as missing with {}={}", option::kNa,
                                            shell_word(profile.word))));
  }
  if (has_many_values)
    note(fmt::format(
        "column {} is text, such as {}, though a fifth or more of it is numbers or dates", name,
        in_quotes(profile.word)));
}

}  // namespace basisfit
