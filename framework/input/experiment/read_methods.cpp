#include "base/errors/input_error.hpp"
#include "input/experiment/method_keys.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

MethodEntry read_method(const Setting& table) {
  check_keys(table, method_key_names());
  MethodEntry method{.where = table.where, .estimator = {.name = {"mle", table.where}}};
  for (const MethodKey& key : method_keys()) {
    if (const Setting* value = table.find(key.name)) key.read(*value, method);
  }
  if (method.name.text.empty()) method.name = method.estimator.name;
  return method;
}

}  // namespace

std::vector<MethodEntry> read_methods(const Setting& methods) {
  if (methods.kind != Setting::Kind::list) {
    refuse(methods, "a list of tables", "start each method with [[method]], in double brackets");
  }
  std::vector<MethodEntry> entries;
  std::vector<Name> names;
  for (const Setting& table : methods.children) {
    entries.push_back(read_method(table));
    names.push_back(entries.back().name);
    if (methods.children.size() > 1 && table.find("name") == nullptr) {
      throw InputError(table.where, "this method has no name",
                       "where there are several, add name = \"...\" to each");
    }
  }
  refuse_repeats(names, "method's name");
  return entries;
}

}  // namespace thetahat::experiment
