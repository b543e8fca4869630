#include "report/digest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cctype>
#include <span>
#include <utility>
#include "support/option.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostSubjects = 3;

struct Wording {
  std::string pattern;  ///< Without names, numbers and plurals.
  std::string subject, digits;
};

Wording wording_of(std::string_view text) {
  Wording wording;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const char c = text[k];
    if (c != '"') {
      if (std::isalpha(static_cast<unsigned char>(c)) != 0 && c != 's') wording.pattern += c;
      if (std::isdigit(static_cast<unsigned char>(c)) != 0) wording.digits += c;
      continue;
    }
    const std::size_t start = k;
    k = std::min(text.find('"', start + 1), text.size());
    if (wording.subject.empty()) wording.subject = text.substr(start, k + 1 - start);
  }
  return wording;
}

}  // namespace

void Digest::add(Severity severity, std::string_view text) {
  auto [pattern, subject, digits] = wording_of(text);
  const auto [entry, is_new] = places_.try_emplace({severity, std::move(pattern)}, kinds_.size());
  if (is_new) return kinds_.push_back({severity, std::string(text), digits, 0, {subject}});
  Kind& kind = kinds_[entry->second];
  ++kind.others;
  if (digits != kind.digits) kind.digits.reset();
  if (kind.subjects.size() <= kMostSubjects && std::ranges::count(kind.subjects, subject) == 0)
    kind.subjects.push_back(std::move(subject));
}

std::vector<Messages::Entry> Digest::take() {
  std::vector<Messages::Entry> lines;
  for (auto& [severity, text, digits, others, subjects] : std::exchange(kinds_, {})) {
    const std::span names = std::span(subjects).subspan(1);
    if (others > 0 && others == names.size() && digits) {
      text += fmt::format("; likewise {}", fmt::join(names, ", "));
    } else if (others > 0) {
      text += fmt::format("; {} shows {} more like it{}{}", option::kVerbose, others,
                          names.empty() ? "" : ", such as ", fmt::join(names, ", "));
    }
    lines.emplace_back(severity, std::move(text));
  }
  places_.clear();
  return lines;
}

}  // namespace basisfit
