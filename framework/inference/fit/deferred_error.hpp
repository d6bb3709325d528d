// An exception cannot be thrown through a plugin. One that arises in a call from a plugin is kept,
// and thrown when the plugin has returned.
#pragma once

#include <exception>
#include <utility>

namespace thetahat::fit {

class DeferredError {
 public:
  /// Gives what `body` gives, or `on_failure` if that throws. Only the first exception is kept.
  template <class Result, class Body>
  Result guard(Result on_failure, Body body) noexcept {
    try {
      return body();
    } catch (...) {
      if (!error_) error_ = std::current_exception();
      return on_failure;
    }
  }

  /// Gives whether `body` ran to its end.
  template <class Body>
  bool attempt(Body body) noexcept {
    return guard(false, [&] { return body(), true; });
  }

  void rethrow() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }
  void clear() { error_ = nullptr; }

 private:
  std::exception_ptr error_;
};

}  // namespace thetahat::fit
