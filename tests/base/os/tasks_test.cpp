#include "base/os/tasks.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <stdexcept>
#include <vector>

namespace thetahat {

using namespace os;

namespace {

class Tasks : public ::testing::Test {
 protected:
  Tasks() { set_task_processes(3); }
  ~Tasks() override { set_task_processes(1); }
};

TEST_F(Tasks, EachFillsItsOwnPart) {
  std::vector<double> outputs(200);
  run_tasks(100, outputs, [](std::size_t i, std::span<double> output) {
    output[0] = static_cast<double>(2 * i);
    output[1] = output[0] + 1;
  });
  for (std::size_t i = 0; i < outputs.size(); ++i) EXPECT_EQ(outputs[i], i);
}

TEST_F(Tasks, OneThatDiesInACopyIsRunAgainHere) {
  std::vector<double> outputs(20);
  run_tasks(20, outputs, [home = getpid()](std::size_t /*i*/, std::span<double> output) {
    if (getpid() != home) _exit(1);
    usleep(1000);
    output[0] = 7;
  });
  EXPECT_EQ(outputs, std::vector<double>(20, 7));
}

TEST_F(Tasks, TheFirstExceptionReachesTheCaller) {
  std::vector<double> outputs(8);
  const auto task = [](std::size_t i, std::span<double> /*output*/) {
    if (i == 3) throw std::domain_error("first");
    if (i == 4) throw std::length_error("second");
  };
  EXPECT_THROW(run_tasks(8, outputs, task), std::domain_error);
}

}  // namespace
}  // namespace thetahat
