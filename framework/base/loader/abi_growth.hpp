// How this host reads plugins that are older or newer than it is. See "Growth" in abi.h.
#pragma once

#include <thetahat/abi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/loader/plugin_call.hpp"

namespace thetahat::loader {

/// The size in version 1 of each struct that a plugin fills in. These stay as they are when a
/// struct grows: the host then reads the new field only where `size` covers it.
constexpr std::uint32_t least_size(const th_plugin&) { return 48; }
constexpr std::uint32_t least_size(const th_distribution&) { return 56; }
constexpr std::uint32_t least_size(const th_argument&) { return 40; }
constexpr std::uint32_t least_size(const th_formula&) { return 24; }
constexpr std::uint32_t least_size(const th_kernel&) { return 16; }
constexpr std::uint32_t least_size(const th_option&) { return 56; }
constexpr std::uint32_t least_size(const th_optimizer&) { return 64; }
constexpr std::uint32_t least_size(const th_estimator&) { return 88; }
constexpr std::uint32_t least_size(const th_objective&) { return 40; }
constexpr std::uint32_t least_size(const th_posterior&) { return 64; }
constexpr std::uint32_t least_size(const th_mode&) { return 32; }

constexpr std::uint64_t links_of(const th_argument& argument) {
  return argument.size >= offsetof(th_argument, links) + sizeof argument.links ? argument.links : 0;
}

constexpr bool has_scores(const th_estimator& estimator) {
  return estimator.size > offsetof(th_estimator, scores) && estimator.scores != nullptr;
}

/// For a struct that a plugin makes during a call. Throws a PluginError.
template <class Struct>
void require_size(const Struct& record, std::string_view type) {
  if (record.size >= least_size(record)) return;
  throw PluginError("the plugin must set the `size` of its " + std::string(type));
}

/// The flags that this host acts on.
constexpr std::uint32_t known_flags(const th_kernel&) { return 2 * TH_KERNEL_RANDOM - 1; }
constexpr std::uint32_t known_flags(const th_distribution&) {
  return 2 * TH_DISTRIBUTION_ORDINAL - 1;
}
constexpr std::uint32_t known_flags(const th_optimizer&) { return 2 * TH_OPTIMIZER_UNIT_CUBE - 1; }
constexpr std::uint32_t known_flags(const th_estimator&) { return 2 * TH_ESTIMATOR_PLAIN_MLE - 1; }

template <class Struct>
constexpr std::uint32_t unknown_flags(const Struct& record) {
  return record.flags & ~known_flags(record);
}

}  // namespace thetahat::loader
