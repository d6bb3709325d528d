#include "app/services/plugin_scaffold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/errors/input_error.hpp"
#include "base/loader/installation.hpp"
#include "base/loader/plugin_checks.hpp"
#include "base/text/text.hpp"
#include "input/data/file_text.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/distributions/operation_names.hpp"
#include "report/output/text_file.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

void require_one_of(const Names& known, const std::string& given, const char* what) {
  if (std::ranges::count(known, given) > 0) return;
  throw InputError(fmt::format("unknown {} '{}'", what, given), text::suggest(given, known));
}

bool is_built_in_function(const std::string& name) {
  const auto is_among = [&](const Names& names) { return std::ranges::count(names, name) > 0; };
  return distributions::find_operation(name) != nullptr || is_among(compiler::aggregate_names()) ||
         is_among(compiler::distribution_function_names()) ||
         is_among(compiler::combinator_names()) ||
         is_among({"linear", "slopes", "factor", "poly", "spline"});
}

bool is_taken(const std::string& kind, const std::string& name) {
  const loader::Registry bundled({loader::bundled_plugin_folder()});
  if (kind == "estimator") return bundled.estimators().contains(name);
  if (kind == "optimizer") return bundled.optimizers().contains(name);
  return bundled.distributions().contains(name) || is_built_in_function(name);
}

/// Text escaped for the inside of a quoted CMake argument.
std::string cmake_text(const std::string& raw) {
  std::string text;
  for (const char c : raw) {
    if (c == '\\' || c == '"' || c == '$' || c == ';') text += '\\';
    text += c;
  }
  return text;
}

/// The template with each @WORD@ replaced. What is put in is not read again.
std::string fill(const std::string& file, const std::map<std::string, std::string>& words) {
  std::string text =
      data::read_bytes(loader::shared_folder() / "templates" / file, "template", {}, 1'000'000);
  for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at)) {
    const std::size_t end = text.find('@', at + 1);
    const std::string& value = words.at(text.substr(at + 1, end - at - 1));
    text.replace(at, end + 1 - at, value);
    at += value.size();
  }
  return text;
}

void make_new_folder(const std::string& name) {
  std::error_code failure;
  if (fs::create_directory(name, failure)) return;
  if (!failure || failure == std::errc::file_exists) {
    throw InputError(fmt::format("'{}' is here already", name),
                     "choose another name, or move it away");
  }
  throw InputError(
      fmt::format("cannot make the folder '{}': {}", name, text::lower_case(failure.message())));
}

}  // namespace

std::string write_scaffold(const std::string& kind, const std::string& name,
                           const std::string& language) {
  require_one_of({"distribution", "estimator", "optimizer"}, kind, "kind of plugin");
  require_one_of({"cpp", "c"}, language, "language");
  if (!loader::is_valid_name(name))
    throw InputError(fmt::format("'{}' cannot name a plugin", name), loader::advice_on_names);
  if (is_taken(kind, name))
    throw InputError(fmt::format("thetahat uses the name '{}' already", name),
                     "choose another name");

  std::string source = name + "." + language;
  const std::map<std::string, std::string> words{{"NAME", name},
                                                 {"SOURCE", source},
                                                 {"LANGUAGE", language == "c" ? "C" : "CXX"},
                                                 {"ROOT", cmake_text(loader::installation_root())}};
  const std::map<std::string, std::string> files{
      {source, fill(kind + "." + language, words)},
      {"CMakeLists.txt", fill("CMakeLists.txt.in", words)},
      {"example.toml", fill(kind + ".toml", words)}};
  make_new_folder(name);
  for (const auto& [file, text] : files) report::write_text_file(fs::path(name) / file, text);
  return source;
}

}  // namespace thetahat::services
