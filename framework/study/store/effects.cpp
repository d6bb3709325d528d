#include "study/store/effects.hpp"

namespace thetahat::store {

std::vector<double> pack_effects(const StoredEffects& all) {
  std::vector<double> numbers{all.residual_variance};
  for (const StoredEffect& effect : all.effects) {
    numbers.insert(numbers.end(), {effect.variance, static_cast<double>(effect.estimates.size())});
    for (const std::vector<double>* list : {&effect.keys, &effect.estimates, &effect.sds})
      numbers.insert(numbers.end(), list->begin(), list->end());
  }
  return numbers;
}

StoredEffects unpack_effects(std::span<const double> numbers,
                             const std::vector<EffectEntry>& entries) {
  const auto take = [&](std::size_t count) {
    std::vector<double> first(numbers.begin(), numbers.begin() + count);
    numbers = numbers.subspan(count);
    return first;
  };
  if (numbers.empty()) return {};
  StoredEffects all{.residual_variance = take(1)[0]};
  for (const EffectEntry& entry : entries) {
    const std::size_t columns = entry.labels.size();
    if (numbers.size() < 2 ||
        !(numbers[1] >= 0 && numbers[1] * (columns + 2) <= numbers.size() - 2))
      return {};
    const std::vector<double> head = take(2);
    const auto levels = static_cast<std::size_t>(head[1]);
    all.effects.push_back({head[0], take(levels * columns), take(levels), take(levels)});
  }
  return all;
}

}  // namespace thetahat::store
