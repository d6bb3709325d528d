#include "base/loader/library_file.hpp"

#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <fstream>
#include <system_error>

#include "base/os/library_format.hpp"
#include "base/text/text.hpp"

namespace thetahat::loader {
namespace {

namespace fs = std::filesystem;

void check_headers(const fs::path& file) {
  std::error_code failure;
  if (!fs::is_regular_file(file, failure)) {
    throw unusable_plugin(file, failure ? text::lower_case(failure.message()) : "it is not a file");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw unusable_plugin(file, "it cannot be read", "check its permissions");

  switch (os::find_library_defect(stream, fs::file_size(file))) {
    case os::LibraryDefect::none: return;
    case os::LibraryDefect::not_a_library:
      throw unusable_plugin(file, "it is not a Linux shared library");
    case os::LibraryDefect::other_processor:
      throw unusable_plugin(file, "it was built for another kind of processor", "build it here");
    case os::LibraryDefect::truncated:
      throw unusable_plugin(file, "the file is truncated", "copy or build it again");
  }
}

/// Boost.DLL's error code is always "Bad file descriptor": dlerror's words are inside the text.
std::string loader_message(const std::string& text) {
  const std::string_view label = "(dlerror: ";
  const std::size_t start = text.find(label);
  if (start == std::string::npos) return text;
  const std::size_t first = start + label.size();
  return text.substr(first, text.rfind(')') - first);
}

boost::dll::shared_library open_for_good(const fs::path& file) {
  namespace mode = boost::dll::load_mode;
  try {
    return boost::dll::shared_library(
        file, mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE));
  } catch (const std::system_error& error) {
    throw unusable_plugin(file, loader_message(error.what()));
  }
}

}  // namespace

InputError unusable_plugin(const fs::path& file, const std::string& why,
                           const std::string& advice) {
  return InputError(fmt::format("cannot use the plugin {}: {}", file.string(), why), advice);
}

const th_plugin* load_library(const fs::path& file) {
  check_headers(file);
  const boost::dll::shared_library library = open_for_good(file);
  if (!library.has("thetahat_plugin")) {
    throw unusable_plugin(file, "it does not export thetahat_plugin()",
                          "in C++, one of its source files must say THETAHAT_PLUGIN");
  }
  return library.get<const th_plugin*()>("thetahat_plugin")();
}

}  // namespace thetahat::loader
