// A host whose structs have all grown must still accept a plugin of version 1.
#include "base/loader/abi_growth.hpp"
#include "base/loader/library_file.hpp"
#include "base/loader/plugin_checks.hpp"

static_assert(sizeof(th_estimator) > thetahat::loader::least_size(th_estimator{}));

int main(int /*count*/, char** words) {  // NOLINT(bugprone-exception-escape): it fails the test.
  thetahat::loader::check_plugin(thetahat::loader::load_library(words[1]), words[1]);
}
