#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors/status.hpp"
#include "report/page/page.hpp"

namespace thetahat::report {

/// Fits' messages, each given once above the places where it arose. Beyond
/// `most_places` fits are counted by method and status, so the list stays short and hides none.
class MessageList {
 public:
  struct Entry {
    Status status;
    std::string_view message;
    std::string_view method;
    std::string place;  ///< printable
    std::uint64_t fits = 1;
  };

  static constexpr std::size_t most_places = 24;

  /// `file` is where to find what is only counted.
  MessageList(std::string heading, std::string file, bool are_failures)
      : alert_{std::move(heading), are_failures}, file_(std::move(file)) {}

  void add(Entry entry);

  // Neither does anything if the list is empty.
  void print(std::ostream& out) const;
  void add_to(Page& page) const;

 private:
  Alert whole() const;

  Alert alert_;
  std::string file_;
  std::size_t places_ = 0;
  std::map<std::pair<std::string, Status>, std::uint64_t> further_fits_;
};

}  // namespace thetahat::report
