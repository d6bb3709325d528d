// Standard input, output and error, which a scheduler or a pipeline may close at any time.
#pragma once

namespace thetahat::os {

/// To be called first. A closed stream becomes /dev/null, or the next file to be opened would take
/// its descriptor and receive the log. From then on, a pipe that loses its reader ends nothing.
void secure_standard_streams();

/// Whether a write has met a pipe without a reader, as after `| head`.
bool has_broken_pipe();

}  // namespace thetahat::os
