#include "model/model_file.h"

#include <algorithm>
#include <deque>
#include <map>

#include <tbb/enumerable_thread_specific.h>
#include <mutex>
#include "basis/description.h"
#include "basis/upgrade.h"
#include "model/model_document.h"
#include "support/error.h"
#include "support/option.h"

namespace basisfit {
namespace {

constexpr std::string_view kModelFormat = "basisfit-model";

using WriteText = std::function<void(std::string_view)>;

/// The first fit of some shape, and the cells in which later ones have differed from it so far.
class FitTemplate {
 public:
  FitTemplate(const Model& model, std::size_t number)
      : first_(DocumentWriter::Writes::text_and_paths), start_(fmt::format("[{}", number)) {
    describe(model, first_);
    describe(model, first_cells_);
    constant_.push_back({0, first_.cells()});
  }

  void append_row(const DocumentWriter& fit, std::string& row) {
    const auto is_as_first = [&](Run run) {
      return fit.cells(run.first, run.end) == first_cells_.cells(run.first, run.end);
    };
    if (!std::ranges::all_of(constant_, is_as_first)) {
      for (const Run& run : std::exchange(constant_, {})) {
        for (std::size_t k = run.first; k < run.end; ++k)
          add_cell(is_as_first({k, k + 1}) ? constant_ : columns_, k);
      }
    }
    row += start_;
    for (const Run& run : columns_) row += fit.cells(run.first, run.end);
    row += ']';
  }

  [[nodiscard]] std::string text() const {
    Json paths = Json::array();
    for (const Run& run : columns_) {
      for (std::size_t k = run.first; k < run.end; ++k) paths.push_back(first_.path(k));
    }
    return fmt::format("{{\n  \"columns\": {},{}\n  }}",
                       paths.dump(-1, ' ', false, Json::error_handler_t::replace), first_.fields());
  }

 private:
  /// Of cells that follow each other.
  struct Run {
    std::size_t first, end;
  };

  static void add_cell(std::vector<Run>& runs, std::size_t k) {
    if (runs.empty() || runs.back().end != k) runs.push_back({k, k});
    ++runs.back().end;
  }

  DocumentWriter first_, first_cells_{DocumentWriter::Writes::cells};
  std::string start_;  ///< Of each row.
  std::vector<Run> constant_, columns_;
};

/// Writes the list "fits", and then their "templates".
class FitsWriter {
 public:
  explicit FitsWriter(WriteText write) : write_(std::move(write)) {}

  Collect take(std::span<const Model* const> models) {
    const auto fits = std::make_shared<std::vector<DescribedFit>>();
    fits->reserve(models.size());
    std::optional<Shape> last;
    for (const Model* model : models) {
      DescribedFit& fit = fits->emplace_back(DocumentWriter::Writes::cells);
      if (model == nullptr) continue;
      describe(*model, fit.cells);
      if (std::exchange(last, fit.shape()) != fit.shape() && !has_template(fit.shape()))
        fit.model = std::make_unique<Model>(*model);
    }
    return [this, fits] {
      for (const DescribedFit& fit : *fits) append_row(fit);
      write_(rows_);
      rows_.clear();
    };
  }

  void finish() const {
    for (const FitTemplate& one : templates_) {
      write_(&one == &templates_.front() ? "\n  ],\n  \"templates\": [" : ", ");
      write_(one.text());
    }
    write_("]\n}\n");
  }

 private:
  using Shape = std::pair<std::uint64_t, std::size_t>;

  struct DescribedFit {
    explicit DescribedFit(DocumentWriter::Writes what) : cells(what) {}

    DocumentWriter cells;
    std::unique_ptr<const Model> model;  ///< If it may be the first of its shape.

    [[nodiscard]] Shape shape() const { return {cells.shape(), cells.cells()}; }
  };

  bool has_template(Shape shape) {
    const std::scoped_lock lock(adding_);
    return by_shape_.contains(shape);
  }

  void append_row(const DescribedFit& fit) {
    rows_ += std::exchange(before_row_, ",\n    ");
    if (fit.cells.cells() == 0) {
      rows_ += "null";
      return;
    }
    if (fit.model && !has_template(fit.shape())) {
      FitTemplate& added = templates_.emplace_back(*fit.model, templates_.size());
      const std::scoped_lock lock(adding_);
      by_shape_[fit.shape()] = &added;
    }
    by_shape_.at(fit.shape())->append_row(fit.cells, rows_);
  }

  WriteText write_;
  std::deque<FitTemplate> templates_;
  std::map<Shape, FitTemplate*> by_shape_;
  std::mutex adding_;  ///< To that map, which other threads look into.
  std::string rows_;
  std::string_view before_row_ = ",\n  \"fits\": [\n    ";
};

DocumentWriter start_of_model_file() {
  DocumentWriter top;
  top.field("format", kModelFormat);
  top.field("version", kFormatVersion);
  return top;
}

[[noreturn]] void reject_model(const std::string& file, std::string_view fault) {
  throw Error(fmt::format("{}: this is not a basisfit model, or it is damaged: {}", file, fault),
              fmt::format("a model is written by basisfit fit {} FILE, and comes before the data "
                          "in basisfit predict",
                          option::kSaveModel));
}

template <class Read>
auto guarded(const std::string& file, const Read& read) {
  try {
    return read();
  } catch (const Json::exception& fault) {
    reject_model(file, reason_of(fault));
  } catch (const Error& fault) {
    reject_model(file, reason_of(fault));
  }
}

/// The texts of the elements of the list "fits". Finding them is ten times as fast as parsing them.
/// There are none if the list is not there, or does not end.
std::vector<std::string_view> find_fits(std::string_view text) {
  std::array<bool, 256> is_mark{};
  for (const unsigned char mark : std::string_view("\"[]{}")) is_mark[mark] = true;
  std::vector<std::string_view> fits;
  std::string_view key;
  std::size_t start = 0;  // Of the element at hand.
  std::ptrdiff_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    while (depth > 2 && at + 1 < text.size() && !is_mark[static_cast<unsigned char>(text[at])])
      ++at;
    const char c = text[at];
    if (c == '"') {
      const std::size_t first = ++at;
      while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      key = text.substr(first, at - first);
    } else if (c == '[' || c == '{') {
      if (++depth == 2 && c == '[' && key == "fits") start = at + 1;
    } else if (start > 0 && depth == 2 && (c == ',' || c == ']')) {
      fits.push_back(text.substr(start, at - start));
      if (c == ']') return fits;
      start = at + 1;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return {};
}

/// Rows are read and encoded once for all fits, so their inputs must agree.
bool reads_alike(const Model& first, const Model& other) {
  const std::vector<Input>&ours = first.schema.inputs, &theirs = other.schema.inputs;
  if (first.schema.loss != other.schema.loss ||
      first.schema.target_levels.size() != other.schema.target_levels.size() ||
      offset_input(first.schema) != offset_input(other.schema))
    return false;
  if (!std::ranges::equal(ours, theirs, {}, &Input::reading, &Input::reading)) return false;
  for (std::size_t j = 0; j < ours.size(); ++j) {
    if (ours[j].lag != theirs[j].lag) return false;
    if (ours[j].levels != theirs[j].levels &&
        std::ranges::count(first.basis.only_absorbed_inputs(), j) == 0)
      return false;
  }
  return true;
}

/// A copy of one template, which takes the values of one fit after another.
struct FilledTemplate {
  const Json* pattern = nullptr;
  Json document = {};
  std::vector<Json::json_pointer> columns = {};

  void fill(const Json& from, Json& row) {
    if (pattern != &from) {
      *this = {nullptr, from};
      for (const Json& path : from.at("columns")) columns.emplace_back(path.get<std::string>());
      pattern = &from;
    }
    if (row.size() > columns.size() + 1) throw Error("a fit has more values than its template");
    for (std::size_t k = 0; k < columns.size(); ++k)
      document.at(columns[k]) =
          k + 1 < row.size() ? std::move(row[k + 1]) : Json(from.at(columns[k]));
  }
};

/// A file whose fits have been found, and whose other fields have been parsed.
struct ModelFile {
  std::string name, text;
  std::vector<std::string_view> fits = {};
  Json top = {}, groups = {};
  std::vector<std::string> group_columns = {};
  int version = 0;
  std::shared_ptr<const Model> first = {};
  mutable tbb::enumerable_thread_specific<FilledTemplate> filled = {};

  [[nodiscard]] std::shared_ptr<const Model> model_of(const Json& document) const {
    const auto upgraded = [&](Json copy) {
      upgrade(copy, version, groups);
      return copy;
    };
    auto model = std::make_shared<const Model>(
        version < kFormatVersion ? model_from(upgraded(document)) : model_from(document));
    if (model->schema.group_columns != group_columns || (first && !reads_alike(*first, *model)))
      throw Error("its fits do not read the same columns");
    return model;
  }

  [[nodiscard]] std::shared_ptr<const Model> fit(std::size_t k) const {
    Json row = parse_document(fits[k], Json::input_format_t::json);
    if (row.is_null()) return nullptr;
    if (row.is_object()) return model_of(upgraded_fit(top, row));
    if (!row.at(0).is_number_unsigned() || row[0] >= top.at("templates").size())
      throw Error("a fit has no template");
    FilledTemplate& own = filled.local();
    own.fill(top.at("templates").at(row[0].get<std::size_t>()), row);
    return model_of(own.document);
  }
};

ModelSet set_from(const std::shared_ptr<ModelFile>& file) {
  file->version = file->top.at("version");
  file->groups = file->top.value("groups", Json::array());
  if (!file->top.contains("fits")) return {FitNames(), std::vector{file->model_of(file->top)}};
  FitNames names = fit_names_from(file->top, file->fits.size());
  file->group_columns = names.group_columns;
  for (const char* key : {"fits", "groups", "targets"}) file->top.erase(key);
  for (std::size_t k = 0; k < names.size() && !file->first; ++k) file->first = file->fit(k);
  if (!file->first) throw Error("it has no fit");
  return {std::move(names), {file->fits.size(), [file](std::size_t k) {
                               return guarded(file->name, [&] { return file->fit(k); });
                             }}};
}

}  // namespace

ModelSink model_encoder(const FitNames& names, WriteText write) {
  if (names.is_single()) {
    const auto take = [write](std::size_t, std::span<const Model* const> models) -> Collect {
      const auto top = std::make_shared<DocumentWriter>(start_of_model_file());
      describe(*models.front(), *top);
      return [&write, top] {
        write("{");
        write(top->fields());
      };
    };
    return {take, [write] { write("\n}\n"); }};
  }
  DocumentWriter top = start_of_model_file();
  describe(names, top);
  write("{");
  write(top.fields());
  const auto fits = std::make_shared<FitsWriter>(std::move(write));
  return {[fits](std::size_t, std::span<const Model* const> models) { return fits->take(models); },
          [fits] { fits->finish(); }};
}

ModelSet decode_models(std::string text, const std::string& file) {
  const auto whole = std::make_shared<ModelFile>(ModelFile{file, std::move(text)});
  const std::vector<std::string_view>& fits = whole->fits = find_fits(whole->text);
  const std::string_view all = whole->text;
  std::string others;
  if (!fits.empty())
    others.append(all.begin(), fits.front().begin()).append(fits.back().end(), all.end());
  guarded(file, [&] {
    whole->top = parse_document(fits.empty() ? all : others, Json::input_format_t::json);
    if (whole->top.at("format") != kModelFormat) throw Error("its \"format\" is another");
  });
  require_version(whole->top.value("version", Json()), kFormatVersion, file, "model");
  return guarded(file, [&] { return set_from(whole); });
}

ModelSet load_models(Source& source) {
  // Looking first spares reading a large data file that was given in the model's place.
  const std::string head = source.head(256);
  const std::size_t start = head.find_first_not_of(" \t\r\n\xEF\xBB\xBF");  // Or a byte-order mark.
  if (start == std::string::npos || head[start] != '{')
    reject_model(source.name(), "it is not JSON");
  return decode_models(read_whole(source), source.name());
}

}  // namespace basisfit
