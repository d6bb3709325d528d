// `thetahat plugin new`: a folder made from the SDK's templates.
#pragma once

#include <string>

namespace thetahat::services {

/// Makes the folder `name` in the working directory, and returns its source file's name. Throws an
/// InputError, with nothing written, for an unfit kind, name or language, or if the folder exists.
std::string write_scaffold(const std::string& kind, const std::string& name,
                           const std::string& language);

}  // namespace thetahat::services
