// The files that an estimator has loaded, such as the scripts and packages of a method in R. Its
// results stand only while those files are unchanged, so each block names a list of them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace thetahat::store {

/// Each file's hash, by its path. A path that is not absolute is from the experiment's folder.
using LoadedFiles = std::map<std::string, std::string>;

/// This character starts the hash of a file that was written to while the estimator ran: perhaps by
/// a user, but more likely by the estimator, as a cache or as scratch.
inline constexpr char written_in_run = '~';

/// The form in which a list crosses from a worker and lies in the store.
std::string encode_file_list(const LoadedFiles& files);
LoadedFiles decode_file_list(std::string_view bytes);

/// A hash of an encoded list, short enough for a double to hold it, and never 0.
std::uint64_t file_list_id(std::string_view bytes);

}  // namespace thetahat::store
