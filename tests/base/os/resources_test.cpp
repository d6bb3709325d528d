#include "base/os/resources.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <string>

namespace thetahat::testing {

using namespace os;

namespace {

template <class Result>
Result under(const std::map<std::string, std::string>& variables, Result (*measure)()) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  const Result result = measure();
  for (const auto& [name, value] : variables) unsetenv(name.c_str());
  return result;
}

TEST(Resources, RanksOnOneNodeShareItsMemory) {
  const double all = available_memory();
  EXPECT_EQ(under({{"OMPI_COMM_WORLD_LOCAL_SIZE", "4"}}, available_memory), all / 4);
  EXPECT_EQ(under({{"MPI_LOCALNRANKS", "2"}}, available_memory), all / 2);
  for (const auto& [node, tasks] : {std::pair{"0", 8}, {"1", 8}, {"2", 3}, {"3", 5}}) {
    EXPECT_EQ(under({{"SLURM_STEP_TASKS_PER_NODE", "8(x2),3,5(x2)"}, {"SLURM_NODEID", node}},
                    available_memory),
              all / tasks);
  }
}

TEST(Resources, RanksOnOneNodeShareItsCores) {
  const auto cores = [](const char* on_node, const char* tasks) {
    return under({{"SLURM_CPUS_ON_NODE", on_node}, {"SLURM_STEP_TASKS_PER_NODE", tasks}},
                 available_cores);
  };
  EXPECT_EQ(cores("8", "8"), 1);
  EXPECT_EQ(cores("2", "16"), 1);
  EXPECT_EQ(cores("2", "1"), std::min<std::size_t>(available_cores(), 2));
  EXPECT_EQ(under({{"SLURM_CPUS_PER_TASK", "1"}}, available_cores), 1);
}

}  // namespace
}  // namespace thetahat::testing
