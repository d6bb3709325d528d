// The little of SQLite that the store needs, with errors as exceptions that name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/os/lock_wait.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace thetahat::store {

/// Damage is a DamagedStore; any other failure, such as a full disk, is a std::runtime_error. A
/// database waits for others' locks without limit, and throws Interrupted if a signal ends the
/// wait.
class Database {
 public:
  /// Creates the file if it is missing.
  explicit Database(std::filesystem::path file);

  const std::filesystem::path& file() const { return file_; }

  /// Runs statements that take no parameters.
  void execute(const std::string& sql);
  bool has_table(const std::string& name);
  /// Opens a transaction unless one is open, once no one else is reading. Closing the database
  /// rolls it back.
  void begin();
  /// Commits the open transaction, if there is one.
  void commit();

  /// Replaces all the pages with those of another database, in one transaction.
  void replace_with(Database& other);

  /// Reads a blob into `bytes` with one copy fewer than a query makes.
  void read_blob(const char* table, const char* column, std::int64_t row, std::string& bytes);

  [[noreturn]] void report_damage(const std::string& detail) const;

 private:
  friend class Statement;
  void check(int code) const;

  std::filesystem::path file_;
  std::unique_ptr<os::LockWait> wait_;  ///< SQLite holds its address
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// Bytes to be bound as a blob, where a plain string is bound as text.
struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  /// A query's answer. It holds the database's read lock while it lives.
  class Rows {
   public:
    explicit Rows(Statement& statement) : statement_(statement) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    /// Moves to the next row, and returns false after the last.
    bool next();
    std::uint64_t whole(int column) const;
    /// Valid until the next row.
    std::string_view text(int column) const;

   private:
    Statement& statement_;
  };

  Statement(Database& database, const char* sql);

  /// Text and blobs are not copied: they must outlive the rows.
  template <typename... Parameters>
  Rows query(const Parameters&... parameters) {
    [[maybe_unused]] int place = 0;
    (bind(++place, parameters), ...);
    return Rows(*this);
  }

  template <typename... Parameters>
  void execute(const Parameters&... parameters) {
    query(parameters...).next();
  }

 private:
  void bind(int place, std::uint64_t whole);
  void bind(int place, const std::string& text);
  void bind(int place, Blob blob);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

}  // namespace thetahat::store
