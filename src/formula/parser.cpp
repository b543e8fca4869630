#include "formula/parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "basis/kinds/list.h"
#include "support/text.h"

namespace basisfit {
namespace {

class TermsParser {
 public:
  explicit TermsParser(std::string_view text) : text_(text) {}

  std::vector<PartRequest> terms() {
    std::vector<PartRequest> parts;
    do {
      parts.push_back(term());
    } while (accept('+'));
    if (skip_spaces() < text_.size()) {
      fail(at_, "expected + or the end (a column name with spaces or signs goes in `backticks`)");
    }
    return parts;
  }

 private:
  PartRequest term() {
    const std::size_t start = skip_spaces();
    const std::string name = column();
    if (!accept('(')) return {"linear", {name}, {}};

    const std::vector<std::string> known = kind_names();
    if (std::ranges::find(known, name) == known.end()) {
      fail(start, fmt::format("there is no basis {}; the bases are {}", in_quotes(name),
                              fmt::join(known, ", ")));
    }
    const BasisKind& kind = *find_kind(name);
    PartRequest part{name, {}, {}};
    do {
      argument(kind, part);
    } while (accept(','));
    if (!accept(')')) fail(at_, "expected , or )");
    if (part.columns.empty()) fail(start, name + "() needs a column");
    if (const std::string fault = fault_in(kind, part.settings, ""); !fault.empty())
      fail(start, fault);
    return part;
  }

  void argument(const BasisKind& kind, PartRequest& part) {
    const std::size_t start = skip_spaces();
    const bool is_flag_name = text_.substr(start).starts_with(kNoInteractions);
    if (is_flag_name) at_ += kNoInteractions.size();
    const std::string name = is_flag_name ? "interactions" : column();
    const bool has_value = accept('=');
    if (!has_value && !is_flag_name) {
      if (!part.settings.empty()) fail(start, "expected key=value (a list goes in [brackets])");
      if (std::ranges::count(part.columns, name) > 0) fail(start, "this column is named twice");
      part.columns.push_back(name);
      return;
    }
    if (kind.setting(name) == nullptr) {
      std::vector<std::string> keys;
      for (const Setting& setting : kind.settings) keys.push_back(setting.key);
      fail(start,
           fmt::format("{}() has no key {}; {}{}", kind.name, in_quotes(name),
                       keys.empty() ? "it takes none" : "its keys are ", fmt::join(keys, ", ")));
    }
    if (part.settings.contains(name)) fail(start, name + " is given twice");
    std::vector<double> values = has_value ? value() : std::vector{1.0};
    if (is_flag_name) values.front() = 1 - values.front();
    part.settings[name] = std::move(values);
  }

  std::vector<double> value() {
    if (!accept('[')) return {number()};
    std::vector<double> values;
    do {
      values.push_back(number());
    } while (accept(','));
    if (!accept(']')) fail(at_, "expected , or ]");
    return values;
  }

  double number() {
    const std::size_t start = skip_spaces();
    const std::string_view word = until(" \t\n,)]");
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    const auto parsed = typed_number(word);
    if (!parsed) fail(start, "expected a number");
    return *parsed;
  }

  std::string column() {
    const std::size_t start = skip_spaces();
    if (!accept('`')) {
      const std::string_view word = until(" \t\n+,()=[]`*^:~-/");
      if (word.empty()) fail(start, "expected a column or a basis");
      return std::string(word);
    }
    for (std::string name;; name += text_[at_++]) {
      name += until("`");
      if (at_++ == text_.size()) fail(start, "this backtick is not closed");
      if (!text_.substr(at_).starts_with('`')) return name;
    }
  }

  std::string_view until(std::string_view stops) {
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(stops, start), text_.size());
    return text_.substr(start, at_ - start);
  }

  std::size_t skip_spaces() {
    return at_ = std::min(text_.find_first_not_of(" \t\n", at_), text_.size());
  }

  bool accept(char symbol) {
    if (skip_spaces() == text_.size() || text_[at_] != symbol) return false;
    ++at_;
    return true;
  }

  [[noreturn]] void fail(std::size_t place, const std::string& problem) const {
    throw UsageError(fmt::format("--terms: {}\n    {}\n    {}^", problem, escaped(text_),
                                 std::string(display_width(escaped(text_.substr(0, place))), ' ')));
  }

  static constexpr std::string_view kNoInteractions = "no-interactions";

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<PartRequest> parse_terms(std::string_view text) { return TermsParser(text).terms(); }

}  // namespace basisfit
