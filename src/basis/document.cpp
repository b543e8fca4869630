#include "basis/document.h"

#include <fmt/format.h>

#include <vector>

#include "support/text.h"

namespace basisfit {
namespace {

/// Builds a document from the parser's events, but stops where deep nesting would exhaust the
/// stack, or many keys (which an ordered object searches one by one) the user's patience.
class ShallowBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit ShallowBuilder(Json& document) : next_(&document) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& value) override { return add(std::move(value)); }
  bool start_object(std::size_t) override { return open(Json::object()); }
  bool start_array(std::size_t) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    next_ = &(*open_.back())[name];
    return open_.back()->size() <= kMostKeys;
  }
  bool parse_error(std::size_t, const std::string&, const Json::exception& fault) override {
    throw Error(reason_of(fault));
  }

 private:
  static constexpr std::size_t kDeepest = 12;
  static constexpr std::size_t kMostKeys = 100;

  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }
  bool open(Json container) {
    add(std::move(container));
    open_.push_back(next_);
    return open_.size() <= kDeepest;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  Json* next_;               ///< Where the next value goes, outside an array.
  std::vector<Json*> open_;  ///< The arrays and objects that have not ended, outermost first.
};

}  // namespace

std::string read_whole(Source& source) {
  std::string bytes;
  for (std::size_t filled = 0;;) {
    bytes.resize(std::max<std::size_t>(2 * filled, source.size()) + (1 << 16));
    filled += source.read(filled, std::span(bytes).subspan(filled));
    if (filled == bytes.size()) continue;
    bytes.resize(filled);
    return bytes;
  }
}

Json parse_document(std::string_view bytes, Json::input_format_t format) {
  Json document;
  ShallowBuilder builder(document);
  if (!Json::sax_parse(bytes, &builder, format)) throw Error("it has too many levels or keys");
  return document;
}

std::string reason_of(const std::exception& fault) {
  std::string_view text = fault.what();
  // The JSON library starts its messages with a code in brackets, and quotes the file.
  if (text.starts_with("[json")) text.remove_prefix(text.find(' ') + 1);
  return escaped(text.substr(0, 200));
}

void require_version(const Json& version, int supported, const std::string& file,
                     const std::string& kind) {
  if (!version.is_number_unsigned() || version == 0) {
    throw Error(fmt::format("{}: the {} is damaged: it has no valid version", file, kind));
  }
  if (version.get<std::uint64_t>() <= static_cast<std::uint64_t>(supported)) return;
  throw Error(
      fmt::format("{}: this {} has format version {}, and this basisfit reads up to version {}",
                  file, kind, version.dump(), supported),
      "it was written by a newer basisfit; upgrade to read it");
}

void require_valid(bool condition, const std::string& key) {
  if (!condition) throw Error(fmt::format("\"{}\" is not valid", key));
}

}  // namespace basisfit
