#pragma once

#include <string>
#include <thread>

namespace basisfit {

/// A pipe that gives `text`, for as long as the object lives.
class FedPipe {
 public:
  explicit FedPipe(std::string text);
  ~FedPipe();

  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(read_end_); }

 private:
  int read_end_;
  std::thread writer_;
};

}  // namespace basisfit
