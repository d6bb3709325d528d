#include "study/scenario/estimator_options.hpp"

#include "base/loader/estimator_traits.hpp"
#include "base/loader/options.hpp"

namespace thetahat::scenario {
namespace {

std::vector<Name> items_of_options(const experiment::ComponentChoice& estimator,
                                   const loader::Registry& registry, std::uint32_t type) {
  const th_estimator& descriptor = *registry.estimator(estimator.name).descriptor;
  std::vector<Name> items;
  for (const experiment::Setting& given : estimator.options) {
    const th_option* option = loader::find_option(descriptor, given.key.text);
    if (option != nullptr && option->type == TH_OPTION_COLUMN && type == TH_OPTION_COLUMNS)
      items.push_back(as_text(given));
    if (option == nullptr || option->type != type) continue;
    for (const experiment::Setting& item : items_of(given)) items.push_back(as_text(item));
  }
  return items;
}

}  // namespace

std::vector<Name> columns_named(const experiment::ComponentChoice& estimator,
                                const loader::Registry& registry) {
  return items_of_options(estimator, registry, TH_OPTION_COLUMNS);
}

bool takes_all_columns(const experiment::ComponentChoice& estimator,
                       const loader::Registry& registry) {
  return loader::EstimatorTraits(*registry.estimator(estimator.name).descriptor)
             .reads_all_columns &&
         columns_named(estimator, registry).empty();
}

std::vector<Name> program_arguments(const experiment::ComponentChoice& estimator,
                                    const loader::Registry& registry) {
  return items_of_options(estimator, registry, TH_OPTION_PROGRAM);
}

}  // namespace thetahat::scenario
