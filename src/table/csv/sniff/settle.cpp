#include "table/csv/sniff/settle.h"

#include <fmt/format.h>

#include "support/messages.h"
#include "support/text.h"
#include "table/date_format.h"

namespace basisfit {
namespace {

std::string_view sign_shown(std::string_view unit) { return unit.empty() ? "no sign" : unit; }

/// One column of a file, with all that bears on its spelling.
class ColumnFacts {
 public:
  ColumnFacts(FileProfile& profile, std::size_t column)
      : profile_(profile),
        file_(profile.file()),
        column_(column),
        shown_(profile.start({&column, 1})[column]),
        remembered_(profile.remembered(column)) {}

  ColumnSpelling number_spelling() {
    ColumnSpelling spelling;
    spelling.unit_sign = shown_.unit_sign;
    require_remembered_unit();
    choose_decimal(spelling);
    // Semicolons separate cells where commas are decimal.
    if (spelling.assumes_point && file_.dialect().delimiter == ';') {
      if (whole().decimal == 0) {
        throw Error(
            fmt::format("{}: column {}: a point, as in 1.234, may be decimal or mark thousands",
                        file_.name(), name()),
            fmt::format("use {} . if it is decimal, and {} , if it marks thousands",
                        option::kDecimal, option::kDecimal));
      }
      spelling.decimal_beside_other = spelling.decimal = whole().decimal;
      spelling.assumes_point = false;
    }
    return spelling;
  }

  ColumnSpelling date_spelling() {
    ColumnSpelling spelling;
    spelling.date_format = file_.options().date_format;
    if (spelling.date_format.empty() && fits(remembered_.date_format)) {
      spelling.date_format = remembered_.date_format;
    }
    spelling.has_days = remembered_.has_days.value_or(2 * shown_.times_of_day <= shown_.dates);
    spelling.date_orders = shown_.orders();
    const bool is_open =
        spelling.date_orders.count() > 1 && shown_.order_matters && spelling.date_format.empty();
    if (is_open || (shown_.order_matters && remembered_.date_order)) {
      spelling.date_orders = whole().orders(remembered_.date_order);
    }
    if (is_open || spelling.date_orders.count() == 1) {
      spelling.final_date_orders = spelling.date_orders;
    } else if (profile_.has_read_whole()) {
      spelling.final_date_orders = whole().orders(remembered_.date_order);
    }
    tell_of_dates();
    return spelling;
  }

  Notation number_notation() {
    const ColumnSpelling spelling = number_spelling();
    Notation notation;
    if (spelling.unit_sign) notation.unit_sign = *spelling.unit_sign;
    if (file_.options().decimal || profile_.shared_decimal() != 0 || shown_.decimal != 0 ||
        shown_.doubtful_point || shown_.doubtful_comma) {
      notation.decimal = spelling.decimal;
      notation.is_assumed = !file_.options().decimal && profile_.shared_decimal() == 0 &&
                            shown_.decimal == 0 &&
                            (!profile_.has_read_whole() || whole().decimal == 0);
      notation.delimiter = file_.dialect().delimiter;
    }
    return notation;
  }

  Notation date_notation() {
    const ColumnSpelling spelling = date_spelling();
    Notation notation;
    notation.has_days = spelling.has_days;
    if (fits(spelling.date_format)) notation.date_format = spelling.date_format;
    for (const DateOrder order : {kDayFirst, kMonthFirst, kYearFirst}) {
      if (spelling.date_orders == DateOrders().set(order)) notation.date_order = order;
    }
    return notation;
  }

 private:
  [[nodiscard]] std::string name() const { return in_quotes(file_.dialect().names[column_]); }
  const ColumnProfile& whole() { return profile_.whole()[column_]; }
  [[nodiscard]] bool fits(const std::string& date_format) const {
    return read_formatted_date(shown_.first_value, date_format).has_value();
  }

  void require_remembered_unit() const {
    if (!shown_.unit_sign || !remembered_.unit_sign) return;
    if (!units_conflict(*shown_.unit_sign, *remembered_.unit_sign)) return;
    throw Error(fmt::format("{}: the numbers in column {} carry {}, and those that the model was "
                            "fitted on carry {}",
                            file_.name(), name(), sign_shown(*shown_.unit_sign),
                            sign_shown(*remembered_.unit_sign)),
                "write the column as the training rows have it");
  }

  /// The model's decimal mark, unless this file speaks for the other one; else 0.
  [[nodiscard]] char remembered_decimal() const {
    const char mark = remembered_.decimal;
    if (profile_.shared_decimal() != 0) return profile_.shared_decimal() == mark ? mark : '\0';
    // Commas separate cells where points are decimal, and semicolons where commas are.
    const Dialect& dialect = file_.dialect();
    const bool suggests_other =
        dialect.names.size() > 1 && dialect.delimiter == (mark == ',' ? ',' : ';');
    return suggests_other && dialect.delimiter != remembered_.delimiter ? '\0' : mark;
  }

  void choose_decimal(ColumnSpelling& spelling) {
    const auto settle_on = [&](char mark) {
      spelling.decimal_beside_other = spelling.decimal = mark;
    };
    const char known = file_.options().decimal.value_or(shown_.decimal);
    if (known != 0) return settle_on(known);

    // Beside 2.5, the comma of 1,234 marks thousands; beside 2,5 it is decimal.
    const char shared = profile_.shared_decimal();
    if (shared != 0 && shown_.doubtful_comma) {
      note(fmt::format("{}: the commas in column {} are {}, as the other columns imply ({})",
                       file_.name(), name(), shared == '.' ? "thousands marks" : "decimal commas",
                       option::kDecimal));
    }
    if (shared == '.') return settle_on('.');

    const char remembered = remembered_decimal();
    spelling.decimal = shared == ',' || remembered == ',' ? ',' : '.';
    if (shown_.has_doubtful(spelling.other_mark())) {
      if (whole().decimal != 0) return settle_on(whole().decimal);
      if (remembered != 0) {
        note(fmt::format("{}: \"{}\" marks thousands in column {}, as in the training rows ({})",
                         file_.name(), spelling.other_mark(), name(), option::kDecimal));
      }
    }
    const bool is_open = remembered == 0 && spelling.decimal == '.';
    const bool has_semicolons = file_.dialect().delimiter == ';';
    spelling.assumes_point =
        is_open && (has_semicolons && profile_.has_read_whole() ? whole() : shown_).doubtful_point;
    spelling.doubts_points =
        is_open && has_semicolons && !spelling.assumes_point && !profile_.has_read_whole();
    spelling.decimal_beside_other.reset();
    if (!profile_.has_read_whole()) return;
    // A mark that shows far down cannot change how the rows above it were read.
    const char late = whole().decimal == 0 ? remembered : whole().decimal;
    const bool contradicts = late != spelling.decimal && whole().has_doubtful(spelling.decimal);
    spelling.decimal_beside_other = contradicts ? '\0' : late;
  }

  void tell_of_dates() const {
    const auto about = [&](std::string_view what) {
      return fmt::format("column {}: {}", name(), what);
    };
    if (shown_.has_short_years) note(about("two-digit years stand for 1969 to 2068"));
    if (shown_.compact_dates == shown_.values && shown_.values > 0) {
      note(about(fmt::format("numbers such as {} are dates ({} {} keeps them numbers)",
                             shown_.first_value, option::kDateFormat, kNoDateFormat)));
    }
    if (2 * shown_.times_of_day > shown_.dates)
      note(about("hours and minutes are read as a fraction of a day"));
    if (shown_.is_date_of_digits() && profile_.numbers_taken_as_dates() > 1) {
      warn(about(
          fmt::format("its numbers are read as dates, since they fit {}, as another column's do",
                      option::kDateFormat)));
    }
  }

  FileProfile& profile_;
  const CsvFile& file_;
  std::size_t column_;
  const ColumnProfile& shown_;  ///< By the start of the file.
  Notation remembered_;
};

}  // namespace

ColumnSpelling settle_spelling(FileProfile& profile, Field field) {
  if (field.reading == Reading::number) return ColumnFacts(profile, field.column).number_spelling();
  if (!field.is_text()) return ColumnFacts(profile, field.column).date_spelling();
  return {};
}

Notation notation_of(FileProfile& profile, Field field) {
  if (field.reading == Reading::number) return ColumnFacts(profile, field.column).number_notation();
  if (field.reading == Reading::date) return ColumnFacts(profile, field.column).date_notation();
  return {};
}

void SpellingAcrossFiles::add(const ColumnSpelling& spelling, const std::string& file,
                              const std::string& column) {
  if (!unit_sign_) unit_sign_ = spelling.unit_sign;
  if (unit_sign_ && spelling.unit_sign && spelling.unit_sign != unit_sign_) {
    throw Error(
        fmt::format("{}: the numbers in column {} carry {}, and in the files before it {}", file,
                    in_quotes(column), in_quotes(*spelling.unit_sign), in_quotes(*unit_sign_)),
        "write the column in one way in all the files");
  }
  has_decimal_comma_ = has_decimal_comma_ || spelling.decimal == ',';
  has_doubtful_point_ = has_doubtful_point_ || spelling.assumes_point;
  if (has_decimal_comma_ && has_doubtful_point_) {
    throw Error(fmt::format("{}: column {} has decimal commas in one file, and in another points "
                            "that could be decimal or mark thousands",
                            file, in_quotes(column)),
                fmt::format("use {} , if they mark thousands; else write the files in one way",
                            option::kDecimal));
  }
}

}  // namespace basisfit
