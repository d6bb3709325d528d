// The file of a store: whose it is, and how a new one starts.
#pragma once

#include <filesystem>

namespace thetahat::store {

class Database;

/// A run that is killed in its first moments leaves an empty file, which is as good as none.
bool has_contents(const std::filesystem::path& file);

/// Throws an InputError for another program's file, or one of a later format.
void require_our_format(const std::filesystem::path& file);
/// Throws an InputError unless the folder is empty, or has a store that passes
/// `require_our_format`.
void require_our_folder(const std::filesystem::path& folder);

void create_folder(const std::filesystem::path& folder);
void create_tables(Database& database);

}  // namespace thetahat::store
