#include "input/data/formats/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

#include "input/data/table.hpp"

namespace thetahat::data {
namespace {

/// Returns the unpacked size. `kept` gets the contents if its capacity is enough for them.
std::size_t inflate_members(const DataFile& file, std::string_view packed, std::string& kept) {
  constexpr int gzip_with_largest_window = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, gzip_with_largest_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  std::string piece(1 << 18, '\0');
  for (std::size_t size = 0;;) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END)
      throw file.damaged(stream.msg != nullptr ? stream.msg : "its gzip data stop early");
    const std::size_t got = piece.size() - stream.avail_out;
    size += got;
    if (size > most_unpacked_bytes) throw file.too_large("unpack it first");
    if (size <= kept.capacity()) kept.append(piece, 0, got);
    if (status == Z_OK) continue;
    // Zeros after the last member are padding, which gzip ignores too.
    if (packed.find_first_not_of('\0', packed.size() - stream.avail_in) == std::string_view::npos)
      return size;
    inflateReset(&stream);
  }
}

}  // namespace

std::string gunzip(const DataFile& file, std::string_view packed) {
  if (packed.size() > most_unpacked_bytes) throw file.too_large("unpack it first");
  // A file that shrank by more than tables do is only measured at first, so that refusing it takes
  // little memory.
  constexpr std::size_t usual_ratio = 10;
  std::string contents;
  contents.reserve(std::min(usual_ratio * packed.size(), most_unpacked_bytes));
  const std::size_t size = inflate_members(file, packed, contents);
  if (size == contents.size()) return contents;
  contents.clear();
  contents.reserve(size + 1);
  inflate_members(file, packed, contents);
  return contents;
}

}  // namespace thetahat::data
