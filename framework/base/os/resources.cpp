#include "base/os/resources.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

#include "base/os/control_group.hpp"

namespace thetahat::os {
namespace {

std::optional<long> count_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? std::nullopt : std::optional(std::strtol(text, nullptr, 10));
}

/// srun lists each node's tasks, with repeats: "4(x2),3" means 4, 4 and 3.
long slurm_tasks_on_node() {
  const char* const list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  std::istringstream entries(list == nullptr ? "" : list);
  long nodes_before = count_in("SLURM_NODEID").value_or(0);
  for (std::string entry; std::getline(entries, entry, ',');) {
    long tasks = 1, nodes = 1;
    std::sscanf(entry.c_str(), "%ld(x%ld)", &tasks, &nodes);
    if ((nodes_before -= nodes) < 0) return tasks;
  }
  return 1;
}

/// MPI's count comes first, as MPI starts its own daemons with srun.
double ranks_on_node() {
  std::optional<long> ranks = count_in("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (!ranks) ranks = count_in("MPI_LOCALNRANKS");
  return static_cast<double>(std::max(ranks.value_or(slurm_tasks_on_node()), 1L));
}

double memory_of_node() {
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(installed, ControlGroup::own().memory_bytes());
}

}  // namespace

/// Not every cluster binds a job to the cores that it has been granted, so Slurm is asked too.
std::size_t available_cores() {
  cpu_set_t allowed;
  const double bound =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const double of_node = count_in("SLURM_CPUS_ON_NODE").value_or(sysconf(_SC_NPROCESSORS_ONLN));
  const double quota = std::ceil(ControlGroup::own().cores());
  double cores = std::min(bound, std::min(of_node, quota) / ranks_on_node());
  if (const auto granted = count_in("SLURM_CPUS_PER_TASK"))
    cores = std::min<double>(cores, *granted);
  return static_cast<std::size_t>(std::max(cores, 1.0));
}

double available_memory() { return memory_of_node() / ranks_on_node(); }

double memory_of_one_process() {
  double bytes = memory_of_node();
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<double>(bytes, limit.rlim_cur);
  }
  return bytes;
}

void yield_to_memory_shortage() {
  constexpr int thousandths_of_memory = 300;  // counted on top of what it really uses
  std::ofstream("/proc/self/oom_score_adj") << thousandths_of_memory;
}

}  // namespace thetahat::os
