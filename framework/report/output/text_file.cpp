#include "report/output/text_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace thetahat::report {

void write_text_file(const std::filesystem::path& file, const std::string& text) {
  std::ofstream stream(file, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

}  // namespace thetahat::report
