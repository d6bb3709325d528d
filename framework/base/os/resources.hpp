// The cores and memory that a run may use. Where a launcher such as srun or mpirun has started
// several ranks on this node, each takes an equal part.
#pragma once

#include <cstddef>

namespace thetahat::os {

/// The cores that this run may use: at least 1.
std::size_t available_cores();

/// The bytes of memory that this run may use, with all its workers.
double available_memory();

/// The most bytes that one process could have, were it alone.
double memory_of_one_process();

/// Asks the kernel, should memory run out, to kill this process or its children before its parent.
void yield_to_memory_shortage();

}  // namespace thetahat::os
