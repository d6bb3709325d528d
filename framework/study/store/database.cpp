#include "study/store/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cstring>
#include <stdexcept>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/os/interruption.hpp"
#include "base/text/text.hpp"
#include "study/store/store.hpp"

namespace thetahat::store {
namespace {

/// SQLite calls this until the lock is free, or it gives 0.
int wait_for_lock(void* context, int earlier_calls) {
  os::LockWait& wait = *static_cast<os::LockWait*>(context);
  if (earlier_calls == 0) wait.restart();
  return wait.pause() ? 1 : 0;
}

}  // namespace

Database::Database(std::filesystem::path file)
    : file_(std::move(file)),
      wait_(std::make_unique<os::LockWait>("another program to let go of " +
                                           text::printable(file_.string()))),
      handle_(nullptr, sqlite3_close) {
  // Even a reader asks to write, so that it can roll back what a killed run left half done; SQLite
  // settles for reading if the file is protected. An absolute path is never taken for a URI.
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &opened,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  handle_.reset(opened);
  check(code);
  check(sqlite3_busy_handler(opened, &wait_for_lock, wait_.get()));
  execute("PRAGMA trusted_schema = OFF");
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

bool Database::has_table(const std::string& name) {
  return Statement(*this, "SELECT 1 FROM sqlite_master WHERE name = ?").query(name).next();
}

/// With a weaker lock, a reader could come later and hold up the commit, while SQLite's cache grew.
void Database::begin() {
  if (sqlite3_get_autocommit(handle_.get()) != 0) execute("BEGIN EXCLUSIVE");
}

void Database::commit() {
  if (sqlite3_get_autocommit(handle_.get()) == 0) execute("COMMIT");
}

void Database::replace_with(Database& other) {
  commit();
  sqlite3_backup* const copy =
      sqlite3_backup_init(handle_.get(), "main", other.handle_.get(), "main");
  if (copy == nullptr) return check(sqlite3_errcode(handle_.get()));
  const int code = sqlite3_backup_step(copy, -1);
  check(sqlite3_backup_finish(copy));
  check(code);
}

void Database::read_blob(const char* table, const char* column, std::int64_t row,
                         std::string& bytes) {
  sqlite3_blob* opened = nullptr;
  check(sqlite3_blob_open(handle_.get(), "main", table, column, row, 0, &opened));
  const std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> blob(opened, sqlite3_blob_close);
  const int size = sqlite3_blob_bytes(opened);
  bytes.resize(size);
  check(sqlite3_blob_read(opened, bytes.data(), size, 0));
}

void Database::report_damage(const std::string& detail) const {
  throw DamagedStore(
      fmt::format("{} is damaged: {}", file_.string(), detail),
      "run the experiment again to recompute what is lost; if that fails, add --fresh");
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  if (code == SQLITE_BUSY) os::stop_if_interrupted();
  if (code == SQLITE_TOOBIG) {
    throw InputError("a scenario has too many estimands for the store to list",
                     "aggregate those that have a value for each row");
  }
  std::string reason = sqlite3_errmsg(handle_.get());
  // Our statements are fixed, so a plain SQL error means that a table is not as we left it.
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
    report_damage(reason);
  }
  const int cause = sqlite3_system_errno(handle_.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    reason += fmt::format(" ({})", std::strerror(cause));
  }
  if (code == SQLITE_FULL) reason = "the disk is full; make room, and the same command goes on";
  throw std::runtime_error(
      text::printable(fmt::format("cannot use {}: {}", file_.string(), reason)));
}

Statement::Statement(Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &prepared, nullptr));
  handle_.reset(prepared);
}

void Statement::bind(int place, std::uint64_t whole) {
  database_.check(sqlite3_bind_int64(handle_.get(), place, static_cast<sqlite3_int64>(whole)));
}

void Statement::bind(int place, const std::string& text) {
  database_.check(sqlite3_bind_text64(handle_.get(), place, text.data(), text.size(), SQLITE_STATIC,
                                      SQLITE_UTF8));
}

void Statement::bind(int place, Blob blob) {
  database_.check(sqlite3_bind_blob64(handle_.get(), place, blob.bytes.data(), blob.bytes.size(),
                                      SQLITE_STATIC));
}

Statement::Rows::~Rows() { sqlite3_reset(statement_.handle_.get()); }

bool Statement::Rows::next() {
  const int code = sqlite3_step(statement_.handle_.get());
  statement_.database_.check(code);
  return code == SQLITE_ROW;
}

std::uint64_t Statement::Rows::whole(int column) const {
  return sqlite3_column_int64(statement_.handle_.get(), column);
}

std::string_view Statement::Rows::text(int column) const {
  const void* start = sqlite3_column_blob(statement_.handle_.get(), column);
  const auto length =
      static_cast<std::size_t>(sqlite3_column_bytes(statement_.handle_.get(), column));
  return {static_cast<const char*>(start), length};
}

}  // namespace thetahat::store
