// The LineReader of every chunk takes 48 MiB, which the address sanitizer needs milliseconds to
// prepare. Tests that cut thousands of chunks lend it these buffers instead.

#include <atomic>
#include <cstddef>
#include <new>

namespace {

struct LineBuffer {
  char bytes[48 << 20];
  std::atomic<bool> is_taken;
} line_buffers[3];

}  // namespace

void* operator new[](std::size_t size) {
  for (LineBuffer& buffer : line_buffers) {
    if (size == sizeof buffer.bytes && !buffer.is_taken.exchange(true)) return buffer.bytes;
  }
  return operator new(size);
}

void* operator new[](std::size_t size, const std::nothrow_t& tag) noexcept {
  return operator new(size, tag);
}

void operator delete[](void* pointer) noexcept {
  for (LineBuffer& buffer : line_buffers) {
    if (pointer != buffer.bytes) continue;
    buffer.is_taken = false;
    return;
  }
  operator delete(pointer);
}

void operator delete[](void* pointer, std::size_t /*size*/) noexcept { operator delete[](pointer); }
