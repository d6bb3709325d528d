#include "base/loader/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"

namespace thetahat::loader {
namespace {

void check_names(std::span<const th_option* const> options, std::string_view component,
                 const GivenOptions& given) {
  std::vector<std::string> known;
  for (const th_option* option : options) known.emplace_back(option->name);
  std::set<std::string_view> seen;
  for (const auto& [name, value, texts] : given) {
    if (std::ranges::find(known, name.text) == known.end()) {
      throw InputError(name.where, fmt::format("'{}' has no option '{}'", component, name.text),
                       known.empty() ? "it takes no options" : text::suggest(name.text, known));
    }
    if (!seen.insert(name.text).second) {
      throw InputError(name.where, fmt::format("the option '{}' is given twice", name.text));
    }
  }
}

double value_of(const th_option& option, std::string_view component, const GivenOptions& given) {
  for (const auto& [name, value, texts] : given) {
    if (name.text != option.name) continue;
    if (accepts(option, value)) return value;
    throw InputError(name.where,
                     fmt::format("the option '{}' of '{}' must be {}, not {}", name.text, component,
                                 accepted_values(option), text::shortest(value)));
  }
  return option.default_value;
}

}  // namespace

std::vector<const th_option*> all_options(const th_estimator& estimator) {
  std::vector<const th_option*> all(estimator.options, estimator.options + estimator.option_count);
  if ((estimator.flags & TH_ESTIMATOR_POSTERIOR) == 0) return all;
  for (const th_option* added : {&loo_option, &prior_only_option}) {
    const auto is_namesake = [&](const th_option* own) {
      return std::string_view(own->name) == added->name;
    };
    if (std::ranges::none_of(all, is_namesake)) all.push_back(added);
  }
  return all;
}

std::vector<const th_option*> all_options(const th_optimizer& optimizer) {
  return {optimizer.options, optimizer.options + optimizer.option_count};
}

struct OptionValues::Storage {
  GivenOptions given;
  std::vector<const th_option*> options;
  std::deque<std::vector<const char*>> lists;
  std::deque<th_option_value> values;
};

OptionValues::OptionValues(std::span<const th_option* const> options, std::string_view component,
                           const GivenOptions& given) {
  check_names(options, component, given);
  const auto storage = std::make_shared<Storage>(Storage{given, {options.begin(), options.end()}});
  for (const th_option* option : options) {
    const double value = value_of(*option, component, given);
    canonical_ += fmt::format("{}{}={}", pointers_.empty() ? "" : ",", option->name,
                              is_list(*option) ? "" : text::shortest(value));
    std::vector<const char*>& list = storage->lists.emplace_back();
    for (const GivenOption& entry : storage->given) {
      if (entry.name.text != option->name) continue;
      for (const std::string& text : entry.texts) {
        list.push_back(text.c_str());
        canonical_ += fmt::format("{}:{}", text.size(), text);
      }
    }
    pointers_.push_back(&storage->values.emplace_back(th_option_value{
        sizeof(th_option_value), static_cast<std::uint32_t>(list.size()), value, list.data()}));
  }
  storage_ = storage;
}

bool OptionValues::is_set(const th_option& flag) const {
  for (std::size_t i = 0; i < pointers_.size(); ++i) {
    if (storage_->options[i] == &flag) return pointers_[i]->number != 0;
  }
  return false;
}

std::vector<std::string> choices_of(const th_option& option) {
  if (option.type != TH_OPTION_CHOICE) return {};
  return {option.choices, option.choices + static_cast<std::size_t>(option.maximum) + 1};
}

std::string default_text(const th_option& option) {
  if (is_list(option)) return "empty";
  if (option.type == TH_OPTION_FLAG) return option.default_value != 0 ? "true" : "false";
  if (option.type != TH_OPTION_CHOICE) return text::shortest(option.default_value);
  return option.choices[static_cast<std::size_t>(option.default_value)];
}

bool accepts(const th_option& option, double value) {
  if (is_list(option)) return true;
  const bool whole = std::isfinite(value) && value == std::floor(value);
  return value >= option.minimum && value <= option.maximum &&
         (whole || option.type == TH_OPTION_NUMBER);
}

std::string accepted_values(const th_option& option) {
  if (option.type == TH_OPTION_COLUMN) return "a column";
  if (option.type == TH_OPTION_EXPRESSION) return "an expression";
  if (is_list(option))
    return option.type == TH_OPTION_COLUMNS ? "a list of columns" : "a list of text";
  if (option.type == TH_OPTION_FLAG) return "true or false";
  if (option.type == TH_OPTION_CHOICE) return text::list_of(choices_of(option), "or");
  std::string kind = option.type == TH_OPTION_INTEGER ? "a whole number" : "a number";
  const std::string least = text::shortest(option.minimum);
  const std::string most = text::shortest(option.maximum);
  if (std::isinf(option.minimum) && std::isinf(option.maximum)) return kind;
  if (std::isinf(option.maximum)) return fmt::format("{} of at least {}", kind, least);
  if (std::isinf(option.minimum)) return fmt::format("{} of at most {}", kind, most);
  return fmt::format("{} from {} to {}", kind, least, most);
}

}  // namespace thetahat::loader
