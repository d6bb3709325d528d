// `--shard auto`: which shard this process is, by the variables that its launcher has set.
#pragma once

#include "study/store/shard.hpp"

namespace thetahat::services {

/// The shard of this process's rank under srun or mpirun, of its task in a Slurm job array, or of
/// both, as each task may launch several ranks. Throws an InputError if there is neither.
store::Shard shard_from_launcher();

}  // namespace thetahat::services
