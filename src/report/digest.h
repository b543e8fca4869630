#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "support/messages.h"

namespace basisfit {

/// Makes one line of the messages of each kind. Those are the ones that differ only in their
/// numbers and in the names that they quote.
class Digest {
 public:
  void add(Severity severity, std::string_view text);
  /// The lines for what was added since the last call, in the order of each kind's first message.
  [[nodiscard]] std::vector<Messages::Entry> take();

 private:
  struct Kind {
    Severity severity;
    std::string first;
    std::optional<std::string> digits;  ///< If all have the same numbers.
    std::size_t others = 0;
    std::vector<std::string> subjects = {};  ///< The first name of each, in its quotes.
  };
  std::vector<Kind> kinds_;
  std::map<std::pair<Severity, std::string>, std::size_t> places_;
};

}  // namespace basisfit
