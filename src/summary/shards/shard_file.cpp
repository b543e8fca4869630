#include "summary/shards/shard_file.h"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <cstring>
#include <limits>

#include "basis/description.h"
#include "basis/upgrade.h"
#include "dataset/row_rules.h"
#include "linalg/triangle.h"
#include "summary/shards/shard.h"
#include "summary/shards/shard_set.h"
#include "support/text.h"

namespace basisfit {
namespace {

static_assert(std::endian::native == std::endian::little,
              "matrices are stored as they lie in memory");

constexpr std::string_view kSummaryFormat = "basisfit-summary";
/// MessagePack for "an array of four, and first a string of sixteen bytes", then that string.
constexpr std::string_view kSignature =
    "\x94\xb0"
    "basisfit-summary";

using Bytes = std::vector<std::uint8_t>;

std::uint64_t checksum(const Bytes& bytes) { return crc32_z(0, bytes.data(), bytes.size()); }

void append(Bytes& bytes, const double* values, std::size_t count) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values);
  bytes.insert(bytes.end(), first, first + count * sizeof(double));
}

void require_sound(bool condition, const std::string& what) {
  if (!condition) throw Error(what + " is not valid");
}

std::uint64_t count_in(const Json& entry) {
  require_sound(entry.is_number_unsigned(), "a count");
  return entry.get<std::uint64_t>();
}

arma::vec numbers_in(const Json& entry) {
  const Bytes& bytes = entry.get_binary();
  arma::vec numbers(bytes.size() / sizeof(double));
  if (!numbers.is_empty())
    std::memcpy(numbers.memptr(), bytes.data(), numbers.n_elem * sizeof(double));
  require_sound(bytes.size() % sizeof(double) == 0 && numbers.is_finite(), "a matrix");
  return numbers;
}

Json encoded_fold(const Summary& fold) {
  Bytes bytes;
  for (std::size_t j = 0; j < fold.square().n_cols; ++j)
    append(bytes, fold.square().colptr(j), j + 1);
  const arma::mat by_row = fold.kept_rows().t();
  append(bytes, by_row.memptr(), by_row.n_elem);
  Json entry{{"count", fold.totals().rows},
             {"weight", fold.totals().weight},
             {"log_weight", fold.totals().log_weight},
             {fold.square().is_empty() ? "rows" : "triangle", Json::binary(std::move(bytes))}};
  if (const auto levels = fold.levels()) {
    const arma::mat table = arma::join_cols(arma::conv_to<arma::rowvec>::from(levels->levels()),
                                            levels->weights().t(), levels->means().whole());
    Bytes means;
    append(means, table.memptr(), table.n_elem);
    entry["levels"] = Json::binary(std::move(means));
  }
  if (!fold.inherited().is_empty()) {
    Bytes magnitudes;
    append(magnitudes, fold.inherited().memptr(), fold.width());
    entry["magnitudes"] = Json::binary(std::move(magnitudes));
  }
  return entry;
}

/// The column of the constant term is √v, so its length is √N.
void require_weight(double length, const Totals& totals) {
  const double root = std::sqrt(totals.weight);
  require_sound(std::abs(length - root) <= 1e-3 * root, "a fold's weight");
}

/// Returns the root of their total weight.
double add_levels(Summary& fold, arma::mat table, std::size_t count) {
  require_sound(!table.is_empty() && table.n_elem % (fold.width() + 2) == 0, "a fold's levels");
  table.reshape(fold.width() + 2, table.n_elem / (fold.width() + 2));
  require_sound(table.row(0).min() >= 0 && table.row(0).max() < static_cast<double>(count) &&
                    table.row(1).min() > 0 && arma::all(table.row(2) == 1),
                "a fold's levels");
  fold.add_by_level(table.tail_rows(fold.width()), table.row(1).t(),
                    arma::conv_to<std::vector<std::uint64_t>>::from(table.row(0)), {});
  return std::sqrt(arma::accu(table.row(1)));
}

Summary decoded_fold(const Json& entry, Summary fold, const std::optional<DemeanedPart>& demeaned) {
  const Totals totals{count_in(entry.at("count")), entry.at("weight").get<double>(),
                      entry.at("log_weight").get<double>()};
  require_sound(totals.rows < (1ULL << 53) && std::isfinite(totals.weight + totals.log_weight) &&
                    (totals.rows == 0 ? totals.weight == 0 : totals.weight > 0),
                "a fold's count");
  const std::size_t width = fold.width();
  if (entry.contains("magnitudes")) {
    const arma::vec magnitudes = numbers_in(entry.at("magnitudes"));
    require_sound(magnitudes.n_elem == width && arma::all(magnitudes >= 0), "a fold's magnitudes");
    fold.inherit(magnitudes);
  }
  if (entry.contains("rows")) {
    arma::mat rows = numbers_in(entry.at("rows"));
    require_sound(rows.n_elem % width == 0 && rows.n_elem / width == totals.rows, "a fold's size");
    if (totals.rows == 0) return fold;
    require_sound(!demeaned, "a fold's levels");
    rows.reshape(width, totals.rows);
    const arma::vec roots = rows.row(0).t();
    require_sound(arma::all(roots > 0), "a row's weight");
    require_weight(length(roots), totals);
    fold.add_rows(MixedMatrix(rows.t()), totals);
    fold.finish();
    return fold;
  }
  const arma::vec packed = numbers_in(entry.at("triangle"));
  require_sound(
      packed.n_elem == width * (width + 1) / 2 && totals.rows > (demeaned ? 0 : width - 2),
      "a fold's size");
  require_weight(
      demeaned ? add_levels(fold, numbers_in(entry.at("levels")), demeaned->spec.whole("levels"))
               : std::abs(packed(0)),
      totals);
  arma::mat triangle(width, width, arma::fill::zeros);
  for (std::size_t j = 0; j < width; ++j)
    std::copy_n(packed.memptr() + j * (j + 1) / 2, j + 1, triangle.colptr(j));
  fold.add_triangle(triangle, totals);
  fold.finish();
  return fold;
}

Json body_of(const Shard& shard, const Schema& schema, const Basis& basis) {
  Json body{{"rows_dropped", shard.rows_dropped},
            {"parts", shard.fingerprints},
            {"folds", Json::array()}};
  if (!shard.folds.empty()) {
    DocumentWriter description;
    describe(schema, basis, description);
    body.update(Json::parse(description.whole()));
    Bytes shift;
    append(shift, shard.folds.front().shift().memptr(), shard.folds.front().width());
    body["shift"] = Json::binary(std::move(shift));
    body["fold_labels"] = shard.fold_labels;
    if (const StepStart& start = shard.start; schema.loss->family != nullptr) {
      body["start"] = {{"model", start.model},
                       {"weight", start.weight},
                       {"deviance", start.deviance},
                       {"working_squares", start.working_squares},
                       {"has_inner_targets", start.has_inner_targets},
                       {"earlier_loss", start.earlier_loss}};
    }
    for (const Summary& fold : shard.folds) body["folds"].push_back(encoded_fold(fold));
  }
  return body;
}

Json parsed_body(const Bytes& bytes) {
  return parse_document({reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                        Json::input_format_t::msgpack);
}

Shard decoded_shard(Json body, int version, const Json& groups) {
  upgrade(body, version, groups);
  Shard shard;
  shard.rows_dropped = count_in(body.at("rows_dropped"));
  for (const Json& part : body.at("parts")) shard.fingerprints.push_back(count_in(part));
  if (body.at("folds").empty()) return shard;

  require_sound(body.at("folds").size() <= kMostFolds, "the list of folds");
  shard.schema = schema_from(body);
  shard.basis = basis_from(body, shard.schema);
  require_sound(!shard.schema.loss->has_scale(), "the loss");
  if (shard.schema.loss->family != nullptr) {
    const Json& start = body.at("start");
    shard.start = {count_in(start.at("model")),
                   start.at("weight").get<double>(),
                   start.at("deviance").get<double>(),
                   start.at("working_squares").get<double>(),
                   start.at("has_inner_targets").get<bool>(),
                   start.at("earlier_loss").get<double>()};
    require_sound(shard.start.weight > 0 && std::isfinite(shard.start.weight), "the step's weight");
  }
  const Summary blank(Factorization::qr, numbers_in(body.at("shift")));
  require_sound(blank.width() == shard.basis.size() + 2 && blank.shift()(0) == 0, "the shift");
  for (const Json& entry : body.at("folds"))
    shard.folds.push_back(decoded_fold(entry, blank, shard.basis.demeaned()));
  require_sound(
      std::ranges::any_of(shard.folds, [](const Summary& fold) { return fold.totals().rows > 0; }),
      "the count of rows");
  body.at("fold_labels").get_to(shard.fold_labels);
  require_sound(shard.fold_labels.empty() || shard.fold_labels.size() == shard.folds.size(),
                "the list of folds");
  return shard;
}

Bytes encoded_set(const ShardSet& set) {
  const auto encoded = [](const Shard& shard) {
    return Json::to_msgpack(body_of(shard, shard.schema, shard.basis));
  };
  if (set.names.is_single()) return encoded(set.shards.front());
  DocumentWriter names;
  describe(set.names, names);
  Json body = Json::parse(names.whole());
  for (const Shard& shard : set.shards) body["fits"].push_back(Json::binary(encoded(shard)));
  return Json::to_msgpack(body);
}

ShardSet decoded_set(Json body, int version) {
  if (!body.contains("fits"))
    return {FitNames(), {decoded_shard(std::move(body), version, Json::array())}};
  ShardSet set{fit_names_from(body, body.at("fits").size()), {}};
  for (const Json& entry : body.at("fits"))
    set.shards.push_back(
        decoded_shard(parsed_body(entry.get_binary()), version, body.at("groups")));
  return set;
}

/// From version 3 on it covers the version, which one flipped bit could make an earlier one.
std::uint64_t seal(const Bytes& body, int version) {
  return checksum(body) + (version < 3 ? 0 : version);
}

/// Also true of one that was cut off within its signature.
bool begins_as_summary(std::string_view bytes) {
  return !bytes.empty() && kSignature.starts_with(bytes.substr(0, kSignature.size()));
}

[[noreturn]] void reject_damaged(const std::string& file, const std::string& fault) {
  throw Error(fmt::format("{}: the summary is truncated or damaged: {}", file, fault),
              "copy it again, or make it again with basisfit summarize");
}

}  // namespace

bool is_summary(Source& source) { return begins_as_summary(source.head(kSignature.size())); }

std::string encode_shards(const ShardSet& set) {
  Bytes body = encoded_set(set);
  // MessagePack states a length in 32 bits.
  if (body.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(fmt::format("the summary would take {}, and its file holds less than 4 GiB",
                            byte_size(static_cast<double>(body.size()))),
                "summarize with fewer terms or folds, or fit the data itself");
  }
  const std::uint64_t sum = seal(body, kFormatVersion);
  std::string bytes;
  Json::to_msgpack(
      Json::array({kSummaryFormat, kFormatVersion, sum, Json::binary(std::move(body))}), bytes);
  return bytes;
}

ShardSet decode_shards(std::string_view bytes, const std::string& file) {
  if (!begins_as_summary(bytes)) {
    throw Error(
        fmt::format("{}: this is {}not a basisfit summary", file, bytes.empty() ? "empty, " : ""),
        "make one with basisfit summarize");
  }
  Json envelope;
  try {
    envelope = parse_document(bytes, Json::input_format_t::msgpack);
  } catch (const std::exception&) {
    reject_damaged(file, "its length is not the one it states");
  }
  require_version(envelope[1], kFormatVersion, file, "summary");
  if (!envelope[3].is_binary() || envelope[2] != seal(envelope[3].get_binary(), envelope[1])) {
    reject_damaged(file, "its checksum does not match");
  }
  try {
    return decoded_set(parsed_body(envelope[3].get_binary()), envelope[1]);
  } catch (const Json::exception& fault) {
    reject_damaged(file, reason_of(fault));
  } catch (const Error& fault) {
    reject_damaged(file, reason_of(fault));
  }
}

ShardSet load_shards(Source& source) {
  return decode_shards(is_summary(source) ? read_whole(source) : source.head(1), source.name());
}

std::uint64_t fingerprint(const Shard& shard, std::uint64_t seed) {
  // The same rows have the same fingerprint, however they were written and in any release.
  Schema schema = shard.schema;
  schema.caseless_columns.clear();
  schema.weight_column.reset();
  for (Input& input : schema.inputs) {
    input.utc_offset.reset();
    input.notation = {};
    input.mean.reset();
    input.level_weights.clear();
  }
  std::vector<PartSpec> specs = shard.basis.specs();
  for (PartSpec& spec : specs) spec.name.clear();
  Json plain = body_of(shard, schema,
                       {schema, std::move(specs), shard.basis.zscores(), shard.basis.demeaned()});
  if (plain.contains("target")) plain["target"].erase("notation");
  const Bytes body = Json::to_msgpack(plain);
  return (adler32_z(1, body.data(), body.size()) << 32 | checksum(body)) + seed;
}

}  // namespace basisfit
