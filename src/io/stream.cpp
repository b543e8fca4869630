#include "io/stream.h"

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kStreamStep = 1 << 16;

class RawStream : public Stream {
 public:
  explicit RawStream(Source& source) : source_(source) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = source_.read(offset_, buffer);
    offset_ += count;
    return count;
  }
  [[nodiscard]] std::uint64_t used() const override { return offset_; }

 private:
  Source& source_;
  std::uint64_t offset_ = 0;
};

class GzipStream : public Stream {
 public:
  explicit GzipStream(Source& source) : packed_(source), name_(source.name()) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&zlib_, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override { inflateEnd(&zlib_); }

  std::size_t read(std::span<char> buffer) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    zlib_.avail_out = static_cast<uInt>(buffer.size());
    while (zlib_.avail_out > 0) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
        zlib_.avail_in = static_cast<uInt>(packed_.read(input_));
      }
      if (zlib_.avail_in == 0 && between_members_) break;
      if (between_members_ && *zlib_.next_in == 0) {  // Tapes and archives pad with zeros.
        ++zlib_.next_in;
        --zlib_.avail_in;
        continue;
      }
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) {
        inflateReset(&zlib_);
      } else if (status != Z_OK) {
        throw Error(fmt::format("{}: the gzip data is {}", name_,
                                status == Z_BUF_ERROR ? "truncated" : "damaged"),
                    "copy or compress the file again");
      }
    }
    return buffer.size() - zlib_.avail_out;
  }
  [[nodiscard]] std::uint64_t used() const override { return packed_.used(); }

 private:
  RawStream packed_;
  std::string name_;
  std::string input_ = std::string(kStreamStep, '\0');
  z_stream zlib_{};
  bool between_members_ = false;
};

class RecodedStream : public Stream {
 public:
  RecodedStream(std::unique_ptr<Stream> bytes, std::string name, const std::string& encoding)
      : bytes_(std::move(bytes)),
        name_(std::move(name)),
        encoding_(encoding),
        converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw UsageError(
          fmt::format("{}: {} is not a known encoding", option::kEncoding, in_quotes(encoding)),
          "usual ones are latin1, cp1252 and utf-16; `iconv -l` lists them all");
    }
  }
  RecodedStream(const RecodedStream&) = delete;
  RecodedStream& operator=(const RecodedStream&) = delete;
  ~RecodedStream() override { iconv_close(converter_); }

  std::size_t read(std::span<char> buffer) override {
    std::size_t done = 0;
    while (done < buffer.size() && (!ready_.empty() || convert())) {
      const std::size_t count = ready_.copy(&buffer[done], buffer.size() - done);
      ready_.remove_prefix(count);
      done += count;
    }
    return done;
  }
  [[nodiscard]] std::uint64_t used() const override { return bytes_->used(); }

 private:
  /// Converts some more, and keeps back a character that is cut in two. False at the end.
  bool convert() {
    const std::size_t kept = input_.size();
    input_.resize(kStreamStep);
    input_.resize(kept + bytes_->read(std::span(input_).subspan(kept)));
    char* from = input_.data();
    char* to = output_.data();
    std::size_t unread = input_.size();
    std::size_t room = output_.size();
    // Without input, iconv gives up a letter that it held back in case an accent followed.
    iconv(converter_, input_.empty() ? nullptr : &from, &unread, &to, &room);
    if (unread > 0 && unread == input_.size()) {
      throw Error(fmt::format("{}: byte {} is not valid {}", name_, converted_ + 1, encoding_),
                  fmt::format("give the file's own encoding with {}", option::kEncoding));
    }
    const std::size_t taken = input_.size() - unread;
    converted_ += taken;
    input_.erase(0, taken);
    ready_ = std::string_view(output_.data(), to);
    return taken > 0 || !ready_.empty();
  }

  std::unique_ptr<Stream> bytes_;
  std::string name_;
  std::string encoding_;
  iconv_t converter_;
  std::uint64_t converted_ = 0;
  std::string input_;
  std::string output_ = std::string(2 * kStreamStep, '\0');
  std::string_view ready_;
};

}  // namespace

bool is_gzip(Source& source) { return source.head(2) == "\x1f\x8b"; }

std::unique_ptr<Stream> open_text(Source& source, const std::string& encoding) {
  std::unique_ptr<Stream> bytes;
  if (is_gzip(source)) {
    bytes = std::make_unique<GzipStream>(source);
  } else {
    bytes = std::make_unique<RawStream>(source);
  }
  if (encoding.empty()) return bytes;
#ifdef BASISFIT_STATIC
  // iconv would load the system's modules, which crash unless its glibc is the one linked in.
  throw Error(
      fmt::format("{}: the static basisfit cannot use the system's converters", option::kEncoding),
      fmt::format("pipe the file through `iconv -f {} -t UTF-8` instead, or use the Debian "
                  "package or a build from source",
                  encoding));
#endif
  return std::make_unique<RecodedStream>(std::move(bytes), source.name(), encoding);
}

}  // namespace basisfit
