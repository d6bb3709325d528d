// Experiments and scripts for the tests of the command estimator.
#pragma once

#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {

using ::testing::HasSubstr;
using ::testing::Not;
using Files = std::map<std::string, std::string>;

inline const Strings allowed{"--allow-commands"};
inline const std::string in_r = R"("Rscript", "fit.R")";
inline const std::string in_python = R"("python3", "fit.py")";

inline std::string method(const std::string& run, const std::string& estimands = R"("mu")") {
  return "[[method]]\nname = 'other'\nestimator = { name = 'command', run = [" + run +
         "], estimands = [" + estimands + "] }\n";
}

inline Files r_script(const std::string& function) {
  return {{"fit.R", "source(Sys.getenv('THETAHAT_R'))\nserve(" + function + ")\n"}};
}

inline Files python_script(const std::string& arguments, const std::string& body,
                           const std::string& frame = "dict") {
  return {{"fit.py", "import os, random, thetahat\ndef fit(" + arguments + "):\n    " + body +
                         "\nthetahat.serve(fit, " + frame + ")\n"}};
}

}  // namespace thetahat::testing
