#include "table/csv/spellings.h"

#include <fmt/format.h>

#include "support/text.h"

namespace basisfit {

void Spellings::add(const BlockParser& parser) {
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const ColumnReader& reader = parser.reader(field);
    Spelling& seen = fields_[field];
    if (!seen.unit_sign) seen.unit_sign = reader.unit_sign();
    if (reader.unit_sign() && reader.unit_sign() != seen.unit_sign) {
      throw Error(
          fmt::format("{}: the numbers in column {} carry {}, and in the files before it {}",
                      parser.file().name(), in_quotes(reader.column_name()),
                      in_quotes(*reader.unit_sign()), in_quotes(*seen.unit_sign)),
          "write the column in one way in all the files, or leave it out with --ignore");
    }
    seen.has_decimal_comma = seen.has_decimal_comma || reader.decimal() == ',';
    seen.has_doubtful_point = seen.has_doubtful_point || reader.assumes_point();
    if (seen.has_decimal_comma && seen.has_doubtful_point) {
      throw Error(fmt::format("{}: column {} has decimal commas in one file, and in another points "
                              "that could be decimal or mark thousands",
                              parser.file().name(), in_quotes(reader.column_name())),
                  "use --decimal , if they mark thousands; else write the files in one way");
    }
  }
}

}  // namespace basisfit
