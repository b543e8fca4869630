#include "io/line_filter.h"

#include <algorithm>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "support/text.h"

namespace basisfit {
namespace {

class LineFilter : public Stream {
 public:
  LineFilter(std::unique_ptr<Stream> text, std::optional<char> comment, std::size_t footer)
      : text_(std::move(text)), comment_(comment), footer_(footer) {}

  std::size_t read(std::span<char> buffer) override {
    while (!ended_ && releasable() < buffer.size()) take_more();
    const std::size_t count = kept_.copy(buffer.data(), std::min(buffer.size(), releasable()));
    kept_.erase(0, count);
    released_ += count;
    return count;
  }
  [[nodiscard]] std::uint64_t used() const override { return text_->used(); }

 private:
  /// How many of the bytes kept lie above the lines that may be the footer.
  [[nodiscard]] std::size_t releasable() const {
    return footer_starts_.empty() ? kept_.size() : footer_starts_.front() - released_;
  }

  void take_more() {
    constexpr std::size_t kStep = 1 << 16;
    constexpr std::size_t kLongestLine = 32 << 20;  // The reader refuses such a line anyway.
    const std::size_t known = input_.size();
    const std::size_t step = std::max(kStep, known);
    input_.resize(known + step);
    input_.resize(known + text_->read(std::span(input_).subspan(known)));
    ended_ = input_.size() < known + step;
    std::string_view rest = input_;
    while (!rest.empty()) {
      const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
      if (end == rest.end() && !ended_ && rest.size() < kLongestLine) break;
      take_line({rest.begin(), end});
      if (end != rest.end()) kept_ += *end;
      rest = {end == rest.end() ? end : end + 1, rest.end()};
    }
    input_.erase(0, input_.size() - rest.size());
  }

  void take_line(std::string_view line) {
    if (line.starts_with(kByteOrderMark) && released_ + kept_.size() == 0) {
      line.remove_prefix(kByteOrderMark.size());
    }
    // A tab before the mark may end an empty cell.
    const std::string_view content =
        line.substr(std::min(line.find_first_not_of(' '), line.size()));
    if (comment_ && !in_quoted_cell_ && content.starts_with(*comment_)) {
      kept_ += ' ';  // Else a CR above it and an LF below would become one line end.
      return;
    }
    if (!trimmed(line).empty()) footer_starts_.push_back(released_ + kept_.size());
    if (footer_starts_.size() > footer_) footer_starts_.pop_front();
    kept_ += line;
    follow_quotes(line);
  }

  /// A line inside a quoted cell is no comment. The delimiter is not yet known, so a quote opens a
  /// cell after any of the usual ones; the first of two that stand together closes it.
  void follow_quotes(std::string_view line) {
    constexpr std::string_view kBeforeOpening = ",;|\t \"";
    for (auto at = line.find('"'); at != line.npos; at = line.find('"', at + 1)) {
      in_quoted_cell_ =
          !in_quoted_cell_ && (at == 0 || kBeforeOpening.find(line[at - 1]) != line.npos);
    }
  }

  std::unique_ptr<Stream> text_;
  std::optional<char> comment_;
  std::size_t footer_;

  std::string input_;  ///< The start of a line.
  std::string kept_;
  std::uint64_t released_ = 0;
  std::deque<std::uint64_t> footer_starts_;  ///< Offsets in the filtered text.
  bool in_quoted_cell_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Stream> filter_lines(std::unique_ptr<Stream> text, std::optional<char> comment,
                                     std::size_t footer) {
  if (!comment && footer == 0) return text;
  return std::make_unique<LineFilter>(std::move(text), comment, footer);
}

}  // namespace basisfit
