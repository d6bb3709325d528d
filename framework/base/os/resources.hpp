// The cores and memory that a run may use. Where a launcher such as srun or mpirun has started
// several ranks on this node, each takes an equal part.
#pragma once

#include <cstddef>

namespace thetahat::os {

/// At least 1.
std::size_t available_cores();

/// In bytes, for the run with all its workers.
double available_memory();

/// The most bytes that one process could have, were it alone.
double memory_of_one_process();

/// If memory runs out, the kernel is then to kill this process or its children before its parent.
void yield_to_memory_shortage();

}  // namespace thetahat::os
