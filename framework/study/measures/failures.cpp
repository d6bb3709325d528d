#include "study/measures/failures.hpp"

namespace thetahat::measures {

void FailureTally::add(const store::Block& chunk) {
  const auto statuses = chunk.column(store::FitField::status);
  const auto messages = chunk.column(store::FitField::message);
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    const auto status = static_cast<Status>(statuses[i]);
    if (usable(status)) continue;
    const std::string& message = chunk.messages()[static_cast<std::size_t>(messages[i])];
    ++group_of(status, message, chunk.range().first + i).count;
  }
}

FailureGroup& FailureTally::group_of(Status status, std::string_view message,
                                     std::uint64_t replication) {
  bool status_is_new = true;
  for (FailureGroup& group : groups_) {
    if (group.status != status) continue;
    if (group.message == message || group.message == other_messages) return group;
    status_is_new = false;
  }
  if (groups_.size() >= most_messages && !status_is_new) message = other_messages;
  groups_.push_back({status, std::string(message), 0, replication});
  return groups_.back();
}

}  // namespace thetahat::measures
