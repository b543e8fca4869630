#include "table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>
#include <utility>

#include "support/messages.h"
#include "support/text.h"
#include "table/block_cache.h"
#include "table/csv/csv_file.h"
#include "table/csv/file_scan.h"
#include "table/csv/heap.h"
#include "table/csv/spellings.h"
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
  if (files_noted > kMostFilesNoted) note("more files have such notes, which --verbose shows");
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

/// Refuses numbers with a unit, and points out numbers that words outnumber.
void check_text_column(const ColumnProfile& profile, const std::string& table,
                       const std::string& name) {
  if (profile.word.empty()) return;
  if (profile.one_unit && !profile.one_word) {
    throw Error(fmt::format("{}: column {} holds numbers with the unit {}, such as {}", table,
                            in_quotes(name), in_quotes(unit_after_number(profile.word)),
                            in_quotes(profile.word)),
                fmt::format("remove the unit from the cells, or use --ignore {0} or "
                            "--categorical {0}",
                            shell_word(name)));
  }
  const std::size_t values = profile.numbers + profile.dates;
  if (profile.one_word && values > 0) {
    warn(fmt::format(
        "column {} is text, because most of it is {}; if that means missing, use --na={}",
        in_quotes(name), in_quotes(profile.word), shell_word(profile.word)));
  } else if (5 * values >= profile.values) {
    warn(
        fmt::format("column {} is text, such as {}, though a fifth or more of it is numbers or "
                    "dates; --na marks words as missing, and --categorical confirms it",
                    in_quotes(name), in_quotes(profile.word)));
  }
}

}  // namespace

/// A file, and where it has the table's columns.
struct TablePart {
  std::unique_ptr<CsvFile> file;
  std::vector<std::optional<std::size_t>> own_columns;
};

struct Table::State {
  ReadOptions options;
  std::string name;
  std::vector<TablePart> parts;
  std::optional<NameIndex> index;
  BlockCache cache;
  std::set<std::size_t> inputs;
  Chosen chosen = Chosen::by_default;

  [[nodiscard]] const Dialect& first_dialect() const { return parts[0].file->dialect(); }

  [[nodiscard]] bool is_small() const {
    return std::ranges::all_of(parts,
                               [](const TablePart& part) { return part.file->fits_one_chunk(); });
  }

  /// The bytes of all the files; 0 if one is a pipe.
  [[nodiscard]] std::uint64_t size() const {
    std::uint64_t bytes = 0;
    for (const TablePart& part : parts) {
      if (part.file->size() == 0) return 0;
      bytes += part.file->size();
    }
    return bytes;
  }

  [[nodiscard]] std::vector<Field> own_fields(const TablePart& part,
                                              std::vector<Field> fields) const {
    for (Field& field : fields) {
      const std::optional<std::size_t> own = part.own_columns.at(field.column);
      if (!own) {
        throw Error(
            fmt::format("{} has no column {}, which {} has", part.file->name(),
                        in_quotes(first_dialect().names[field.column]), parts[0].file->name()),
            fmt::format("its columns are {}; use only columns that every file has",
                        listed(part.file->dialect().names)));
      }
      field.column = *own;
    }
    return fields;
  }

  void read(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight) {
    for (const TablePart& part : parts) std::ignore = own_fields(part, fields);
    Progress progress("bytes", size());
    auto part = parts.begin();
    std::shared_ptr<FileScan> scan;
    Spellings spellings(fields.size());
    const auto cut = [&]() -> Parse {
      if (!scan || scan->done()) {
        if (part == parts.end()) return {};
        scan = std::make_shared<FileScan>(*part->file, own_fields(*part, fields), admit, progress);
        spellings.add(scan->parser());
        ++part;
      }
      return scan->cut();
    };
    const bool is_little = (parts.size() == 1 || size() <= options.chunk_bytes) && is_small();
    if (is_little) return run_pipeline(cut, 1);
    const HeapReuse reuse;
    run_pipeline(cut, most_in_flight);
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
    TablePart& part = state_->parts.emplace_back();
    part.file = std::make_unique<CsvFile>(std::move(source), std::move(*dialect), state_->options);
    report_dialect(*part.file, files_noted);
    part.own_columns = match_columns(names(), *part.file);
  }
  if (state_->parts.empty()) {
    throw EmptyInput(fmt::format("{}: there is no table, as it is empty{}", name(),
                                 state_->options.skip ? " below the lines of --skip" : ""),
                     "a table has a line for each row; blank lines and # comments do not count");
  }
  if (!empty.empty()) warn(fmt::format("empty files add no rows: {}", listed(empty)));
  state_->index.emplace(names());
}

Table::~Table() = default;

std::string Table::name() const { return state_->name; }

const std::vector<std::string>& Table::names() const { return state_->first_dialect().names; }

bool Table::has_header() const { return state_->first_dialect().has_header; }

std::optional<std::size_t> Table::row_labels() const {
  return state_->first_dialect().has_row_labels ? std::optional<std::size_t>(0) : std::nullopt;
}

bool Table::is_small() const { return state_->is_small(); }

std::optional<std::size_t> Table::named(std::string_view name) const {
  return state_->index->find(name);
}

std::size_t Table::find(std::string_view name_or_number) const {
  if (const auto column = named(name_or_number)) return *column;
  std::size_t number = 0;
  const char* const end = name_or_number.data() + name_or_number.size();
  const bool is_number = std::from_chars(name_or_number.data(), end, number).ptr == end;
  if (is_number && number >= 1 && number <= names().size()) return number - 1;
  const std::string nearest = is_number ? "" : suggestion(name_or_number, names());
  throw Error(fmt::format("{} has no column {}", name(), in_quotes(name_or_number)),
              nearest.empty()
                  ? fmt::format("it has {}: {}", counted(names().size(), "column"), listed(names()))
                  : nearest);
}

std::vector<ColumnKind> Table::kinds(std::span<const std::size_t> columns) {
  // Files that are too short to tell are heard together.
  constexpr std::size_t kEnoughValues = 100;
  std::vector<ColumnProfile> pooled(columns.size());
  for (const TablePart& part : state_->parts) {
    std::vector<std::size_t> open;
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (pooled[i].values >= kEnoughValues || !part.own_columns.at(columns[i])) continue;
      open.push_back(i);
      own.push_back(*part.own_columns[columns[i]]);
    }
    if (open.empty()) continue;
    const std::vector<ColumnProfile>& profile = part.file->first_profiles(own);
    for (std::size_t i = 0; i < open.size(); ++i) pooled[open[i]].add_kind(profile[own[i]]);
  }
  std::vector<ColumnKind> kinds;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    kinds.push_back(pooled[i].kind());
    if (kinds.back() == ColumnKind::text) check_text_column(pooled[i], name(), names()[columns[i]]);
  }
  return kinds;
}

void Table::mark_inputs(std::span<const std::size_t> columns, Chosen how) {
  state_->inputs.insert(columns.begin(), columns.end());
  state_->chosen = how;
}

std::string Table::way_to_leave_out(std::size_t column) const {
  if (!state_->inputs.contains(column)) return "";
  if (state_->chosen == Chosen::by_terms) return "take it out of --terms";
  return "leave it out with --ignore " + shell_word(names()[column]);
}

void Table::warn_of_labels(const std::vector<Field>& inputs) {
  const TablePart& part = state_->parts.front();
  for (const auto [column, reading] : inputs) {
    if (reading != Reading::number) continue;
    const ColumnProfile& shown = part.file->first_profiles({})[column];
    const std::string& name = names()[column];
    if (state_->chosen == Chosen::by_default && inputs.size() > 1 && shown.counts_rows(name)) {
      warn(
          fmt::format("column {} seems to number the rows, and is an input; {}, or name the "
                      "inputs with -x",
                      in_quotes(name), way_to_leave_out(column)));
    } else if (!shown.padded_code.empty() && shown.whole_numbers == shown.values) {
      warn(
          fmt::format("column {} is read as numbers, though {} looks like a code; if it is one, "
                      "use --categorical {}",
                      in_quotes(name), in_quotes(shown.padded_code), shell_word(name)));
    }
  }
}

Notation Table::notation(Field field) {
  if (field.reading != Reading::number && field.reading != Reading::date) return {};
  for (const TablePart& part : state_->parts) {
    const std::optional<std::size_t> own = part.own_columns.at(field.column);
    if (!own) continue;
    const ColumnProfile& shown = part.file->first_profiles({&*own, 1})[*own];
    if (shown.values == 0) continue;
    const ColumnReader reader(*part.file, {*own, field.reading}, shown);
    return field.reading == Reading::date ? reader.date_notation(shown) : reader.notation(shown);
  }
  return {};
}

void Table::scan(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight) {
  if (state_->cache.replay(fields, admit, most_in_flight)) return;
  BlockCache::Recording recording(fields, state_->size());
  const Admit record_and_admit = [&](const std::shared_ptr<const Block>& block) {
    recording.add(block);
    return admit(block);
  };
  state_->read(fields, record_and_admit, most_in_flight);
  state_->cache.keep(std::move(recording));
}

}  // namespace basisfit
