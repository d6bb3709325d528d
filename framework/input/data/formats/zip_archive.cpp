#include "input/data/formats/zip_archive.hpp"

#include <unzip.h>

#include <algorithm>
#include <cstdio>

namespace thetahat::data {
namespace {

voidpf open_in_memory(voidpf bytes, const void* /*name*/, int /*mode*/) {
  const std::string_view view = *static_cast<std::string_view*>(bytes);
  return fmemopen(const_cast<char*>(view.data()), view.size(), "rb");
}

}  // namespace

ZipArchive::ZipArchive(const DataFile& file, std::string_view bytes) : file_(file), bytes_(bytes) {
  zlib_filefunc64_def functions{};
  fill_fopen64_filefunc(&functions);
  functions.zopen64_file = open_in_memory;
  functions.opaque = &bytes_;
  unzFile archive = unzOpen2_64("", &functions);
  if (archive == nullptr) throw file.damaged("its zip directory cannot be read");
  archive_.reset(archive, unzClose);
}

bool ZipArchive::has(const std::string& name) {
  constexpr int in_any_case = 2;
  return unzLocateFile(archive_.get(), name.c_str(), in_any_case) == UNZ_OK;
}

void ZipArchive::read(const std::string& name, const std::function<void(std::string_view)>& take) {
  if (!has(name)) throw file_.damaged("it lacks its part " + name);
  unz_file_info64 member{};
  bool is_sound = unzGetCurrentFileInfo64(archive_.get(), &member, nullptr, 0, nullptr, 0, nullptr,
                                          0) == UNZ_OK;
  if (member.uncompressed_size > room_) throw file_.too_large("save the table as CSV");
  room_ -= member.uncompressed_size;
  is_sound = is_sound && unzOpenCurrentFile(archive_.get()) == UNZ_OK;

  // minizip gives no more than the stated size, and checks the CRC only if it gave all of that.
  constexpr ZPOS64_T piece_bytes = 1 << 20;
  std::string piece(std::min(member.uncompressed_size, piece_bytes), '\0');
  std::size_t size = 0;
  for (int got = 0; is_sound && size < member.uncompressed_size; size += got) {
    got = unzReadCurrentFile(archive_.get(), piece.data(), piece.size());
    is_sound = got > 0;
    if (is_sound) take({piece.data(), static_cast<std::size_t>(got)});
  }
  if (!is_sound || unzCloseCurrentFile(archive_.get()) != UNZ_OK)
    throw file_.damaged("its part " + name + " cannot be unpacked");
}

}  // namespace thetahat::data
