// Standard input, output and error, which a scheduler or a pipeline may close at any time.
#pragma once

#include <cstddef>

namespace thetahat::os {

/// `main` calls this first. A closed stream becomes /dev/null, or the next file to be opened would
/// take its descriptor and receive the log. From then on, a pipe that loses its reader ends
/// nothing.
void secure_standard_streams();

/// Whether a write has met a pipe without a reader, as after `| head`.
bool has_broken_pipe();

enum class Stream { output, error };

bool is_terminal(Stream stream);
/// The width of the stream's terminal, or 0 if the stream has none or its width is unknown.
std::size_t terminal_columns(Stream stream);

}  // namespace thetahat::os
