// Calls into a plugin that can fail.
#pragma once

#include <thetahat/abi.h>

#include <stdexcept>

namespace thetahat::loader {

/// A plugin's own account of why a call failed. It is not yet printable.
class PluginError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_plugin_error(const th_error& error);

/// Calls `th_status body(th_error*)`, and throws a PluginError unless it returns TH_OK.
template <class Body>
void call_plugin(Body&& body) {
  th_error error;  // Every fit comes through here, so the rest of the text is left unset.
  error.size = sizeof error;
  error.text[0] = '\0';
  if (body(&error) != TH_OK) [[unlikely]] {
    throw_plugin_error(error);
  }
}

}  // namespace thetahat::loader
