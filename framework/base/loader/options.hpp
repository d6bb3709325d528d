// The options of an estimator or optimizer, as the user set them.
#pragma once

#include <thetahat/abi.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors/location.hpp"

namespace thetahat::loader {

struct GivenOption {
  Name name;
  double number = 0;
  std::vector<std::string> texts;  ///< for a list
};

using GivenOptions = std::vector<GivenOption>;

inline bool is_list(const th_option& option) {
  return (option.type >= TH_OPTION_TEXTS && option.type <= TH_OPTION_PROGRAM) ||
         option.type >= TH_OPTION_COLUMN;
}

/// Empty unless it is a TH_OPTION_CHOICE.
std::vector<std::string> choices_of(const th_option& option);

/// The options that the host carries out for every estimator that gives a posterior.
inline constexpr th_option loo_option{sizeof(th_option),
                                      TH_OPTION_FLAG,
                                      "loo",
                                      "Find elpd_loo and elpd_waic, to compare models by",
                                      0,
                                      0,
                                      1,
                                      nullptr};
inline constexpr th_option prior_only_option{
    sizeof(th_option), TH_OPTION_FLAG, "prior_only", "Leave out the likelihood", 0, 0, 1, nullptr};

/// A component's own options, and then those of the host's whose names it has not taken.
std::vector<const th_option*> all_options(const th_estimator& estimator);
std::vector<const th_option*> all_options(const th_optimizer& optimizer);

/// Of a th_estimator or th_optimizer. Null if it has none of that name.
template <class Descriptor>
const th_option* find_option(const Descriptor& component, std::string_view name) {
  for (const th_option* option : all_options(component)) {
    if (name == option->name) return option;
  }
  return nullptr;
}

/// A checked value for every option of one component. Copies share their values, so `pointers()`
/// holds for as long as any copy lasts.
class OptionValues {
 public:
  /// For a component without options.
  OptionValues() = default;

  /// Fills in the defaults. Throws an InputError for an unknown name or an unfit value.
  OptionValues(std::span<const th_option* const> options, std::string_view component,
               const GivenOptions& given);

  /// For a th_estimator or th_optimizer.
  template <class Descriptor>
  OptionValues(const Descriptor& component, const GivenOptions& given)
      : OptionValues(all_options(component), component.name, given) {}

  /// What the component's `prepare` takes.
  const th_option_value* const* pointers() const { return pointers_.data(); }

  /// Whether this very option is among the component's, and is true.
  bool is_set(const th_option& flag) const;

  /// "max_iterations=200,tolerance=1e-06": the same whether a default is written out or not.
  std::string canonical() const { return canonical_; }

 private:
  struct Storage;

  std::shared_ptr<const Storage> storage_;
  std::vector<const th_option_value*> pointers_;
  std::string canonical_;
};

/// Whether `value` is of the option's type and within its range.
bool accepts(const th_option& option, double value);

/// What it accepts, such as "a whole number from 1 to 100".
std::string accepted_values(const th_option& option);
/// As a user would write it.
std::string default_text(const th_option& option);

}  // namespace thetahat::loader
