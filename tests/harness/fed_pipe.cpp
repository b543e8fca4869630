#include "harness/fed_pipe.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace basisfit {

FedPipe::FedPipe(std::string text) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  read_end_ = ends[0];
  writer_ = std::thread([text = std::move(text), end = ends[1]] {
    EXPECT_EQ(write(end, text.data(), text.size()), std::ssize(text));
    close(end);
  });
}

FedPipe::~FedPipe() {
  // The writer ends only when all that it has is read.
  for (std::array<char, 4096> rest{}; read(read_end_, rest.data(), rest.size()) > 0;) continue;
  writer_.join();
  close(read_end_);
}

}  // namespace basisfit
