#include "table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <deque>
#include <mutex>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "support/messages.h"
#include "support/text.h"
#include "table/combinations.h"
#include "table/csv/file_scan.h"
#include "table/csv/heap.h"
#include "table/csv/sniff/advice.h"
#include "table/csv/sniff/settle.h"
#include "table/csv/sniff/sniffer.h"
#include "table/kept_rows.h"
#include "table/names.h"

namespace basisfit {
namespace {

std::string describe(const Sources& sources) {
  if (sources.size() == 1) return sources[0]->name();
  return fmt::format("{} and {}", sources.at(0)->name(), counted(sources.size() - 1, "more file"));
}

/// Tells what was found in a file. The notes of thousands of files would drown the rest.
void report_dialect(const CsvFile& file, std::size_t& files_noted) {
  constexpr std::size_t kMostFilesNoted = 5;
  const Dialect& dialect = file.dialect();
  detail(fmt::format("{}: {} separated by {}, {} a header; rows start on line {}", file.name(),
                     counted(dialect.names.size(), "column"),
                     dialect.delimiter == ' ' ? "spaces" : in_quotes({&dialect.delimiter, 1}),
                     dialect.has_header ? "with" : "without", dialect.data.line));
  for (const std::string& text : dialect.warnings) warn(text);
  if (!dialect.notes.empty()) ++files_noted;
  for (const std::string& text : dialect.notes)
    (files_noted > kMostFilesNoted ? detail : note)(text);
  if (files_noted > kMostFilesNoted)
    note(fmt::format("more files have such notes, which {} shows", option::kVerbose));
}

/// Where `file` has each of `names`. An exact name comes first, and no column serves twice.
std::vector<std::optional<std::size_t>> match_columns(const std::vector<std::string>& names,
                                                      const CsvFile& file) {
  const std::vector<std::string>& own_names = file.dialect().names;
  std::vector<std::optional<std::size_t>> columns(names.size());
  if (own_names == names) {
    std::iota(columns.begin(), columns.end(), std::size_t{0});
    return columns;
  }
  NameIndex ours(names);
  std::vector<std::string> extra;
  for (std::size_t own = 0; own < own_names.size(); ++own) {
    const std::optional<std::size_t> column = ours.find(own_names[own]);
    if (!column) {
      extra.push_back(own_names[own]);
    } else if (!columns[*column] || names[*column] == own_names[own]) {
      columns[*column] = own;
    }
  }
  if (!extra.empty()) {
    note(fmt::format("columns that the first file lacks are not read: {}", listed(extra)));
  }
  return columns;
}

}  // namespace

/// A file, and where it has the table's columns.
struct TablePart {
  TablePart(std::shared_ptr<Source> source, Dialect dialect, const ReadOptions& options)
      : file(std::move(source), std::move(dialect), options), profile(file) {}

  CsvFile file;
  FileProfile profile;
  std::vector<std::optional<std::size_t>> own_columns;
};

struct Table::State {
  ReadOptions options;
  std::string name;
  std::deque<TablePart> parts;
  std::vector<std::string> names;
  Combinations combinations;
  std::optional<NameIndex> index;
  std::vector<Chosen> chosen;  ///< Per column.
  std::set<std::size_t> case_sensitive;
  std::map<std::size_t, CaseSpellings> cases;  ///< By column, where case does not count.
  std::optional<std::vector<std::pair<std::size_t, Comparison>>>
      conditions;  ///< With their columns.
  std::mutex mutex;
  std::map<std::size_t, bool> is_shorter;
  std::optional<KeptRows> kept;
  std::vector<std::size_t> copied;
  bool copies_all_kept = false;
  std::atomic<bool> has_had_pass = false;

  [[nodiscard]] const Dialect& first_dialect() const { return parts[0].file.dialect(); }
  [[nodiscard]] Remedies remedies(std::size_t column) const {
    return {names.at(column), chosen[column]};
  }

  bool is_small() {
    return std::ranges::all_of(parts,
                               [](TablePart& part) { return part.profile.fits_one_chunk(); });
  }

  /// The bytes of all the files; 0 if one is a pipe.
  [[nodiscard]] std::uint64_t size() const {
    std::uint64_t bytes = 0;
    for (const TablePart& part : parts) {
      if (part.file.size() == 0) return 0;
      bytes += part.file.size();
    }
    return bytes;
  }

  [[nodiscard]] std::vector<Field> own_fields(const TablePart& part,
                                              std::vector<Field> fields) const {
    for (Field& field : fields) {
      const std::optional<std::size_t> own = part.own_columns.at(field.column);
      if (!own) {
        throw Error(
            fmt::format("{} has no column {}, which {} has", part.file.name(),
                        in_quotes(first_dialect().names[field.column]), parts[0].file.name()),
            fmt::format("its columns are {}; use only columns that every file has",
                        listed(part.file.dialect().names)));
      }
      field.column = *own;
    }
    return fields;
  }

  /// What the first rows of these columns show. Files that are too short to tell are heard
  /// together.
  std::vector<ColumnProfile> profiles(std::span<const std::size_t> columns) {
    constexpr std::size_t kEnoughValues = 100;
    std::vector<ColumnProfile> pooled(columns.size());
    for (TablePart& part : parts) {
      std::vector<std::size_t> open;
      std::vector<std::size_t> own;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (pooled[i].values >= kEnoughValues || !part.own_columns.at(columns[i])) continue;
        open.push_back(i);
        own.push_back(*part.own_columns[columns[i]]);
      }
      if (open.empty()) continue;
      const std::vector<ColumnProfile>& profile = part.profile.start(own);
      for (std::size_t i = 0; i < open.size(); ++i) pooled[open[i]].add_kind(profile[own[i]]);
    }
    return pooled;
  }
  ColumnProfile profile(std::size_t column) { return profiles({&column, 1}).front(); }

  /// True if a column with these texts has words whose case does not count.
  [[nodiscard]] bool ignores_case(std::size_t column, const Texts& texts) const {
    const auto has = [&](Casing casing) {
      return std::ranges::count(texts, casing, casing_of) > 0;
    };
    return !case_sensitive.contains(column) && has(Casing::plain) && !has(Casing::mixed);
  }

  RowFilter filter_for(TablePart& part) const {
    RowFilter filter;
    for (const auto& [column, comparison] : *conditions) {
      const Field own = own_fields(part, {{column, comparison.reading()}}).front();
      filter.add(
          comparison,
          {part.file, own, settle_spelling(part.profile, own), {first_dialect().names[column]}});
    }
    return filter;
  }

  BlockParser parser_for(TablePart& part, const std::vector<Field>& fields,
                         std::vector<SpellingAcrossFiles>& earlier,
                         const KnownByField& known) const {
    const std::vector<Field> own = own_fields(part, fields);
    // Columns that start far down are sought together.
    std::vector<std::size_t> spelled;
    for (const Field& field : own) {
      if (!field.is_text()) spelled.push_back(field.column);
    }
    part.profile.start(spelled);
    std::vector<ColumnReader> readers;
    readers.reserve(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      ColumnSpelling spelling = settle_spelling(part.profile, own[i]);
      if (own[i].reading == Reading::category && cases.contains(fields[i].column))
        spelling.cases = &cases.at(fields[i].column);
      if (known.contains(i)) spelling.known = known.at(i);
      readers.emplace_back(part.file, own[i], std::move(spelling), remedies(fields[i].column));
      earlier[i].add(readers[i].spelling(), part.file.name(),
                     first_dialect().names[fields[i].column]);
    }
    return {part.file, std::move(readers), filter_for(part)};
  }

  void read(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight,
            const KnownByField& known = {}) {
    for (const TablePart& part : parts) std::ignore = own_fields(part, fields);
    Progress progress("bytes", size());
    std::vector<SpellingAcrossFiles> spellings(fields.size());
    auto next_part = parts.begin();
    std::shared_ptr<FileScan> scan;
    const auto cut = [&]() -> Parse {
      if (!scan || scan->done()) {
        if (next_part == parts.end()) return {};
        scan = std::make_shared<FileScan>(parser_for(*next_part++, fields, spellings, known), admit,
                                          progress);
      }
      return scan->cut();
    };
    const bool is_little = (parts.size() == 1 || size() <= options.chunk_bytes) && is_small();
    std::optional<HeapReuse> reuse;
    if (!is_little) reuse.emplace();
    while (true) {
      try {
        return run_pipeline(cut, is_little ? 1 : most_in_flight);
      } catch (const FileScan::Interruption& interruption) {
        scan = interruption.scan;
        next_part = std::ranges::find(parts, &scan->file(),
                                      [](const TablePart& part) { return &part.file; });
        if (interruption.needs_whole_file) next_part->profile.whole();
        scan->resume(parser_for(*next_part++, fields, spellings, known));
      }
    }
  }
};

Table::Table(Sources sources, ReadOptions options) : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
  state_->name = describe(sources);
  std::vector<std::string> empty;
  std::size_t files_noted = 0;
  for (std::shared_ptr<Source>& source : sources) {
    std::optional<Dialect> dialect = sniff_dialect(*source, state_->options);
    if (!dialect) {
      empty.push_back(source->name());
      continue;
    }
    TablePart& part =
        state_->parts.emplace_back(std::move(source), std::move(*dialect), state_->options);
    report_dialect(part.file, files_noted);
    part.own_columns = match_columns(state_->first_dialect().names, part.file);
  }
  if (state_->parts.empty()) {
    throw EmptyInput(fmt::format("{}: there is no table, as it is empty{}", name(),
                                 state_->options.skip || state_->options.skip_footer > 0U
                                     ? fmt::format(" without the lines of {} and {}", option::kSkip,
                                                   option::kSkipFooter)
                                     : ""),
                     "a table has a line for each row; blank lines and # comments do not count");
  }
  if (!empty.empty()) warn(fmt::format("empty files add no rows: {}", listed(empty)));
  state_->names = state_->first_dialect().names;
  state_->index.emplace(state_->first_dialect().names);
  for (const std::string& combination : state_->options.combinations) {
    const std::vector<std::string> words = split_list(combination, ':');
    std::vector<std::size_t> columns;
    for (const std::string& word : words) {
      if (const auto column = named(word)) columns.push_back(*column);
    }
    if (words.size() < 2 || columns.size() < words.size() || named(combination) ||
        std::ranges::count(names(), combination) > 0)
      continue;
    state_->combinations[names().size()] = columns;
    state_->names.push_back(combination);
  }
  if (!state_->combinations.empty()) state_->index.emplace(names());
  for (TablePart& part : state_->parts) part.own_columns.resize(names().size());
  state_->chosen.assign(names().size(), Chosen::fixed);
  for (const auto& [name, levels] : state_->options.caseless_levels) {
    const std::optional<std::size_t> column = named(name);
    if (!column) continue;
    CaseSpellings& cases = state_->cases[*column];
    for (const std::string& level : levels) cases.add(level);
  }
}

Table::~Table() = default;

std::string Table::name() const { return state_->name; }

const std::vector<std::string>& Table::names() const { return state_->names; }

std::size_t Table::own_columns() const { return state_->first_dialect().names.size(); }

bool Table::has_header() const { return state_->first_dialect().has_header; }

const std::vector<std::size_t>& Table::row_labels() const {
  return state_->first_dialect().row_labels;
}

bool Table::is_filtered() const { return !state_->options.where.empty(); }

bool Table::is_shorter_than(std::size_t bytes) const {
  const std::scoped_lock lock(state_->mutex);
  const auto [known, is_new] = state_->is_shorter.try_emplace(bytes);
  if (!is_new) return known->second;
  std::size_t seen = 0;
  return known->second = std::ranges::all_of(state_->parts, [&](const TablePart& part) {
           return (seen += part.file.text_bytes(bytes - seen)) < bytes;
         });
}

// A cell and its separator take two bytes, unless the cell is empty.
std::size_t Table::most_rows_per_block() const {
  return state_->options.chunk_bytes / (2 * own_columns()) + 1;
}

std::optional<std::size_t> Table::named(std::string_view name) const {
  return state_->index->find(name);
}

std::size_t Table::find(std::string_view name_or_number) const {
  if (const auto column = named(name_or_number)) return *column;
  std::size_t number = 0;
  const char* const end = name_or_number.data() + name_or_number.size();
  const bool is_number = std::from_chars(name_or_number.data(), end, number).ptr == end;
  if (is_number && number >= 1 && number <= own_columns()) return number - 1;
  const std::string nearest = is_number ? "" : suggestion(name_or_number, names());
  throw Error(fmt::format("{} has no column {}", name(), in_quotes(name_or_number)),
              nearest.empty()
                  ? fmt::format("it has {}: {}", counted(names().size(), "column"), listed(names()))
                  : nearest);
}

std::vector<ColumnKind> Table::kinds(std::span<const std::size_t> columns) {
  std::vector<ColumnKind> kinds;
  for (const ColumnProfile& profile : state_->profiles(columns)) kinds.push_back(profile.kind());
  return kinds;
}

void Table::refuse_units(std::size_t column) {
  refuse_numbers_with_unit(state_->profile(column), name(), state_->remedies(column));
}

void Table::require_plain_text(std::size_t column) {
  refuse_units(column);
  refuse_numbers_among_words(state_->profile(column), name(), state_->remedies(column));
}

std::string Table::first_value(std::size_t column) { return state_->profile(column).first_value; }

std::string Table::padded_code(std::size_t column) {
  const ColumnProfile profile = state_->profile(column);
  return profile.has_codes() ? profile.padded_code : "";
}

double Table::utc_offset(std::size_t column) { return state_->profile(column).utc_offset; }

void Table::mark_inputs(std::span<const std::size_t> columns, Chosen how) {
  for (const std::size_t column : columns) state_->chosen.at(column) = how;
}

std::string Table::way_to_leave_out(std::size_t column) const {
  return state_->remedies(column).leave_out();
}

Chosen Table::chosen(std::size_t column) const { return state_->chosen.at(column); }

Notation Table::notation(Field field) {
  for (TablePart& part : state_->parts) {
    const std::optional<std::size_t> own = part.own_columns.at(field.column);
    if (own && part.profile.start({&*own, 1})[*own].values > 0) {
      return notation_of(part.profile, {*own, field.reading});
    }
  }
  return {};
}

void Table::keep_case(std::size_t column) { state_->case_sensitive.insert(column); }

bool Table::unify_case(std::size_t column) {
  if (const auto found = state_->combinations.find(column); found != state_->combinations.end()) {
    bool has_changed = false;
    for (const std::size_t part : found->second) {
      if (!state_->cases.contains(part)) unify_case(part);
      has_changed = has_changed || levels(part) != state_->kept->levels(part)->index.texts();
    }
    if (has_changed) state_->kept.reset();  // The next pass combines the new spellings.
    return false;
  }
  KeptRows::Levels& levels = *state_->kept->levels(column);
  if (!state_->ignores_case(column, *levels.texts)) return state_->cases.contains(column);
  Texts texts = *levels.texts;
  std::vector<std::size_t> words;
  for (std::size_t k = 0; k < texts.size(); ++k) {
    if (casing_of(texts[k]) == Casing::plain) words.push_back(k);
  }
  std::ranges::sort(words, [&](std::size_t a, std::size_t b) {
    return std::tie(levels.rows[b], texts[a]) < std::tie(levels.rows[a], texts[b]);
  });
  CaseSpellings& cases = state_->cases[column];
  for (const std::size_t k : words) cases.add(texts[k]);
  cases.apply(texts, names()[column]);
  levels.texts = std::make_shared<const Texts>(std::move(texts));
  return true;
}

std::map<std::string, Texts> Table::caseless_levels() const {
  std::map<std::string, Texts> levels;
  for (const auto& [column, cases] : state_->cases) levels[names()[column]] = cases.all();
  return levels;
}

Comparison Table::comparison(const Condition& condition, std::string_view flag) {
  const std::size_t column = find(condition.column);
  const ColumnProfile profile = state_->profile(column);
  return {condition, profile.kind(),
          !profile.mixes_cases && !state_->case_sensitive.contains(column), flag};
}

std::vector<Field> Table::fields_to_keep(const std::vector<Field>& fields) const {
  std::vector<Field> distinct;
  std::set<Field> seen;
  std::ranges::copy_if(fields, std::back_inserter(distinct),
                       [&](Field field) { return seen.insert(field).second; });
  // The parts of a combination show whether their case counts.
  for (const auto& [column, parts] : state_->combinations) {
    for (const std::size_t part :
         seen.contains({column, Reading::category}) ? parts : std::vector<std::size_t>()) {
      if (seen.insert({part, Reading::category}).second)
        distinct.push_back({part, Reading::category});
    }
  }
  std::set<std::size_t> copied(state_->copied.begin(), state_->copied.end());
  for (const Field& field : state_->copies_all_kept ? fields : std::vector<Field>())
    copied.insert(field.column);
  for (const std::size_t column : copied) distinct.push_back({column, Reading::verbatim});
  return distinct;
}

void Table::keep(const std::vector<Field>& fields,
                 const std::map<std::size_t, std::size_t>& most_levels) {
  if (state_->kept && state_->kept->has(fields)) return;
  const Phase phase("parse");
  const std::vector<Field> all = fields_to_keep(fields);
  state_->kept.emplace(all, most_levels, state_->size(), std::bind_front(&Table::parse, this, all));
}

void Table::keep_levels(const std::vector<Field>& fields) {
  if (state_->size() > 0 && KeptRows::are_cheap(state_->size())) return keep(fields);
  if (state_->kept && state_->kept->has(fields)) return;
  const std::vector<Field> all = fields_to_keep(fields);
  state_->kept.emplace(all, std::bind_front(&Table::parse, this, all));
}

void Table::expect_copies(std::vector<std::size_t> columns, bool and_all_kept) {
  state_->copied = std::move(columns);
  state_->copies_all_kept = and_all_kept;
}

Table::LevelCounts Table::level_counts(std::size_t column) const {
  const KeptRows::Levels& levels = *state_->kept->levels(column);
  std::unordered_set<std::string> keys;
  const bool is_caseless = !levels.is_given_up() && state_->ignores_case(column, *levels.texts);
  for (const std::string& text : is_caseless ? *levels.texts : Texts())
    keys.insert(caseless_key(text));
  return {state_->kept->rows(), is_caseless ? keys.size() : levels.index.size(),
          static_cast<std::uint64_t>(std::ranges::count(levels.rows, 1U)), levels.is_given_up()};
}

const Texts& Table::levels(std::size_t column) const {
  return *state_->kept->levels(column)->texts;
}

std::span<const std::uint64_t> Table::rows_by_level(std::size_t column) const {
  return state_->kept->levels(column)->rows;
}

bool Table::is_kept_without_gaps(const std::vector<Field>& fields) const {
  return state_->kept && state_->kept->has(fields) && !state_->kept->has_gaps();
}

void Table::parse(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight,
                  const KnownByField& known) {
  if (!state_->conditions) {
    std::vector<std::pair<std::size_t, Comparison>> conditions;
    for (const Condition& condition : state_->options.where)
      conditions.emplace_back(find(condition.column),
                              comparison(condition, spelled(option::kWhere)));
    state_->conditions = std::move(conditions);
  }
  if (std::ranges::none_of(fields, [&](Field field) { return field.column >= own_columns(); }))
    return state_->read(fields, admit, most_in_flight, known);
  const CombinedFields combined(fields, state_->combinations);
  state_->read(
      combined.plain(),
      [&](const std::shared_ptr<const Block>& block) { return admit(combined.combined(*block)); },
      most_in_flight);
}

bool Table::starts_first_pass() { return !state_->has_had_pass.exchange(true); }

void Table::scan(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight,
                 std::size_t block_step) {
  if (state_->kept && state_->kept->has(fields))
    return state_->kept->scan(fields, admit, most_in_flight, block_step);
  parse(fields, admit, most_in_flight);
}

}  // namespace basisfit
