#include "base/errors/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <unordered_set>

namespace thetahat::errors {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("thetahat", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return instance;
}

/// Of all the records that are open, which nest.
std::vector<std::string> recorded;
std::size_t open_records = 0;

}  // namespace

void set_verbosity(Verbosity verbosity) {
  switch (verbosity) {
    case Verbosity::everything: return logger().set_level(spdlog::level::info);
    case Verbosity::warnings: return logger().set_level(spdlog::level::warn);
    case Verbosity::errors: return logger().set_level(spdlog::level::err);
  }
}

void log_note(const std::string& message) { logger().info("{}", message); }

void log_notice(const std::string& message) { logger().warn("{}", message); }

void log_warning(const std::string& message) {
  static std::unordered_set<std::string> given;
  if (open_records > 0) recorded.push_back(message);
  if (given.insert(message).second) logger().warn("warning: {}", message);
}

void log_error(const std::string& message) { logger().error("error: {}", message); }

WarningRecord::WarningRecord() : first_(recorded.size()) { ++open_records; }

WarningRecord::~WarningRecord() {
  if (--open_records == 0) recorded.clear();
}

std::vector<std::string> WarningRecord::warnings() const {
  std::unordered_set<std::string_view> seen;
  std::vector<std::string> distinct;
  for (std::size_t i = first_; i < recorded.size(); ++i) {
    if (seen.insert(recorded[i]).second) distinct.push_back(recorded[i]);
  }
  return distinct;
}

}  // namespace thetahat::errors
