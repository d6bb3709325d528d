#include "app/services/cluster/launcher.hpp"

#include <array>
#include <cstdlib>

#include "base/errors/input_error.hpp"
#include "base/text/whole_number.hpp"

namespace thetahat::services {
namespace {

/// A process's place among `count` processes, from 0.
struct Rank {
  std::uint64_t place = 0;
  std::uint64_t count = 1;
};

std::optional<std::uint64_t> number_in(const char* variable) {
  const char* const value = std::getenv(variable);
  return value == nullptr ? std::nullopt : text::read_whole_number(value);
}

/// MPI comes first, as it starts its own daemons with srun. Slurm gives a batch script a rank too,
/// but only srun gives the size of a step.
std::optional<Rank> launcher_rank() {
  constexpr std::array<std::array<const char*, 2>, 3> launchers{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank, size] : launchers) {
    const std::optional<std::uint64_t> place = number_in(rank), count = number_in(size);
    if (place && count) return Rank{*place, *count};
  }
  return std::nullopt;
}

/// Part of an array, as when some tasks are sent again, does not say how many shards there are.
std::optional<Rank> array_rank() {
  const std::optional<std::uint64_t> task = number_in("SLURM_ARRAY_TASK_ID");
  if (!task) return std::nullopt;
  const std::uint64_t first = number_in("SLURM_ARRAY_TASK_MIN").value_or(0);
  const std::uint64_t last = number_in("SLURM_ARRAY_TASK_MAX").value_or(0);
  if (first > 1 || number_in("SLURM_ARRAY_TASK_COUNT") != last - first + 1) {
    throw InputError("--shard auto needs a job array that counts from 0 or 1 without gaps",
                     "for part of an array, write --shard $SLURM_ARRAY_TASK_ID/N");
  }
  return Rank{*task - first, last - first + 1};
}

}  // namespace

store::Shard shard_from_launcher() {
  const std::optional<Rank> task = array_rank(), rank = launcher_rank();
  if (!task && !rank) {
    throw InputError("--shard auto finds no rank",
                     "start thetahat with srun or mpirun, or in a job array; or give --shard I/N");
  }
  const Rank outer = task.value_or(Rank()), inner = rank.value_or(Rank());
  return {outer.place * inner.count + inner.place + 1, outer.count * inner.count};
}

}  // namespace thetahat::services
