#include "report/page/page_files.hpp"

#include <fmt/core.h>

#include <set>

#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/page/html.hpp"
#include "report/plots/svg.hpp"
#include "report/tables/paper_tables.hpp"

namespace thetahat::report {
namespace {

/// Lower-case ASCII words joined by hyphens, which are safe in any file system, shell and link.
std::string slug(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string name;
  for (const char byte : text::lower_case(text)) {
    const bool is_safe =
        (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '_';
    if (is_safe || !name.ends_with('-')) name += is_safe ? byte : '-';
    if (name.size() == longest) break;
  }
  if (name.ends_with('-')) name.pop_back();
  return name;
}

/// The files of plots/ and tables/, whose names come from their subjects.
class NamedFiles {
 public:
  explicit NamedFiles(OutputFolder& output) : output_(output) {}

  /// Gives the file's name, which has a number if an earlier file or a user's has the plain one.
  std::string write(std::string_view folder, std::string_view subject, std::string_view ending,
                    const std::string& bytes) {
    std::string users_file;
    for (int copy = 1;; ++copy) {
      std::string name =
          fmt::format("{}{}{}", slug(subject), copy == 1 ? "" : fmt::format("-{}", copy), ending);
      const std::string path = fmt::format("{}/{}", folder, name);
      if (!tried_.insert(path).second) continue;
      if (!output_.accepts(path, bytes)) {
        users_file = path;
        continue;
      }
      output_.write(path, bytes);
      if (users_file.empty()) return name;
      errors::log_warning(
          text::printable(fmt::format("{} is not thetahat's to replace, so the current one is {}",
                                      (output_.path() / users_file).string(), name)));
      return name;
    }
  }

 private:
  OutputFolder& output_;
  std::set<std::string> tried_;
};

}  // namespace

void write_page_files(const Page& page, OutputFolder& output) {
  NamedFiles files(output);
  for (const PageTable& table : page.tables) {
    files.write("tables", table.name, ".tex", latex_table(table));
    files.write("tables", table.name, ".md", markdown_table(table));
  }
  std::vector<Drawing> drawings;
  for (const Illustration& illustration : page.illustrations) {
    std::string svg = plots::draw(illustration.chart);
    drawings.push_back({files.write("plots", illustration.name, ".svg", svg), std::move(svg)});
  }
  output.write(page_file, html_page(page, drawings));
}

}  // namespace thetahat::report
