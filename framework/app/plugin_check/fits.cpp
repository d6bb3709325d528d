#include "app/plugin_check/fits.hpp"

#include <fmt/core.h>

namespace thetahat::plugin_check {

store::Block Fits::fit(std::uint64_t replication) {
  run_.generate(replication);
  return run_.fit_alone(method_, replication);
}

std::vector<store::Block> Fits::usable_fits(std::uint64_t count,
                                            std::chrono::duration<double> time) {
  const auto end = std::chrono::steady_clock::now() + time;
  std::vector<store::Block> all;
  for (std::uint64_t k = 0; k < count && std::chrono::steady_clock::now() < end; ++k) {
    if (store::Block block = fit(k); usable(status_of(block))) all.push_back(std::move(block));
  }
  return all;
}

Status status_of(const store::Block& fit) {
  return static_cast<Status>(fit.column(store::FitField::status)[0]);
}

std::string describe_failure(const store::Block& fit) {
  const auto message = static_cast<std::size_t>(fit.column(store::FitField::message)[0]);
  return fmt::format("a fit has the status {}: {}", name_of(status_of(fit)),
                     fit.messages().at(message));
}

}  // namespace thetahat::plugin_check
