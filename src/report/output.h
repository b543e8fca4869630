#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/descriptor.h"
#include "report/signals.h"

namespace basisfit {

/// Somewhere to write: a file that appears whole or not at all, or a stream.
class Output {
 public:
  /// "-" is standard output. Devices and pipes are written in place.
  explicit Output(std::string path);
  Output(Output&& other) noexcept = default;
  /// Without a commit, leaves an earlier file as it was.
  ~Output();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_terminal() const { return terminal_; }

  void write(std::string_view bytes);
  /// Until the next `flush`, nothing reaches a stream, where a failure could not take it back.
  void hold() { holds_ = temporary_.empty(); }
  /// Writes out all that is buffered, so that a full disk shows before any file is replaced.
  void flush();
  /// Flushes, and waits until the disk has a file's bytes.
  void sync();
  /// Does that, and puts the file in its place.
  void commit();

 private:
  void open_path();
  void open_temporary();
  void send(std::string_view bytes);
  [[noreturn]] void fail(int code) const;

  std::string path_;
  std::filesystem::path target_;     ///< `path_` with its links followed.
  std::filesystem::path temporary_;  ///< Empty for what is written in place.
  Descriptor file_;
  bool terminal_ = false;
  bool is_unnamed_ = false;  ///< The temporary file gets its name only as it is committed.
  bool is_synced_ = false;
  bool holds_ = false;
  std::vector<std::string> held_;  ///< They come before the buffer.
  std::string buffer_;
};

/// How a command ends: it prints to standard output, and only then puts its files in place. So a
/// run that fails replaces nothing. A reader that leaves early, as `head` does, is no failure.
void commit_and_print(const std::vector<Output*>& files, const std::function<void(Output&)>& print);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

struct NamedOutput {
  std::string flag;
  std::string path;
};

/// A usage error if an output is one of `inputs` ("-" is standard input) or another output, under
/// any name. Standard output redirected to an input counts too.
void require_distinct(const std::vector<NamedOutput>& outputs,
                      const std::vector<std::string>& inputs);

}  // namespace basisfit
