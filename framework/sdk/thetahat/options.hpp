// Declaring the options of an estimator or optimizer, and reading their values.
#pragma once

#include <thetahat/abi.h>

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace thetahat::sdk {

/// The values that an option takes, the ends included.
struct OptionRange {
  double minimum = -std::numeric_limits<double>::infinity();
  double maximum = std::numeric_limits<double>::infinity();
};

constexpr th_option number_option(const char* name, const char* summary, double default_value,
                                  OptionRange range = {}) {
  return {sizeof(th_option), TH_OPTION_NUMBER, name,         summary,
          default_value,     range.minimum,    range.maximum};
}

constexpr th_option integer_option(const char* name, const char* summary, double default_value,
                                   OptionRange range = {}) {
  th_option option = number_option(name, summary, default_value, range);
  option.type = TH_OPTION_INTEGER;
  return option;
}

constexpr th_option flag_option(const char* name, const char* summary, bool default_value = false) {
  th_option option = number_option(name, summary, default_value ? 1 : 0, {0, 1});
  option.type = TH_OPTION_FLAG;
  return option;
}

/// The first choice is the default. They must last as long as the library.
constexpr th_option choice_option(const char* name, const char* summary,
                                  std::span<const char* const> choices) {
  th_option option = number_option(name, summary, 0, {0, static_cast<double>(choices.size()) - 1});
  option.type = TH_OPTION_CHOICE;
  option.choices = choices.data();
  return option;
}

/// `type` is TH_OPTION_TEXTS, TH_OPTION_COLUMNS or TH_OPTION_PROGRAM.
constexpr th_option list_option(uint32_t type, const char* name, const char* summary) {
  th_option option = number_option(name, summary, 0);
  option.type = type;
  return option;
}

/// The name of one column, or of none.
constexpr th_option column_option(const char* name, const char* summary) {
  return list_option(TH_OPTION_COLUMN, name, summary);
}

/// An expression of the data and the parameters, for `Model::expression_option`.
constexpr th_option expression_option(const char* name, const char* summary) {
  return list_option(TH_OPTION_EXPRESSION, name, summary);
}

/// A value for each option, already checked by the host. It lasts until the constructor returns.
class Options {
 public:
  Options(std::span<const th_option* const> declared, const th_option_value* const* values)
      : declared_(declared), values_(values) {}

  double operator[](std::string_view name) const { return find(name).number; }

  std::vector<std::string> list(std::string_view name) const {
    const th_option_value& value = find(name);
    return {value.texts, value.texts + value.text_count};
  }

 private:
  const th_option_value& find(std::string_view name) const {
    for (std::size_t i = 0; i < declared_.size(); ++i) {
      if (name == declared_[i]->name) return *values_[i];
    }
    throw std::logic_error("the plugin reads the undeclared option '" + std::string(name) + "'");
  }

  std::span<const th_option* const> declared_;
  const th_option_value* const* values_;
};

namespace detail {

/// The array of pointers that the ABI wants, from a component's `options` if it has any.
template <class Component>
inline constexpr auto option_list = [] {
  if constexpr (requires { Component::options; }) {
    std::array<const th_option*, Component::options.size()> list{};
    for (std::size_t i = 0; i < list.size(); ++i) list[i] = &Component::options[i];
    return list;
  } else {
    return std::array<const th_option*, 0>{};
  }
}();

/// A th_estimator or th_optimizer with the fields that the two have in common.
template <class Descriptor, class Component>
constexpr Descriptor describe_algorithm() {
  Descriptor descriptor{};
  descriptor.size = sizeof(Descriptor);
  if constexpr (requires { Component::flags; }) descriptor.flags = Component::flags;
  descriptor.name = Component::name;
  descriptor.summary = Component::summary;
  descriptor.options = option_list<Component>.data();
  descriptor.option_count = option_list<Component>.size();
  descriptor.destroy = [](void* state) { delete static_cast<Component*>(state); };
  return descriptor;
}

}  // namespace detail
}  // namespace thetahat::sdk
