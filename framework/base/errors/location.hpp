// Places in the user's text, for messages that point at them.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace thetahat::errors {

/// An experiment file, a data file, a `--set` argument or an `eval` expression.
struct SourceFile {
  std::string name;
  std::string text;
  /// Set if the text stands for a binary file, whose user never sees it: names the place of an
  /// offset as that user knows it, such as "cell B7".
  std::function<std::string(std::string_view text, std::size_t offset)> name_place;
};

/// A run of bytes in a source. Without a file it is nowhere in particular.
struct Location {
  std::shared_ptr<const SourceFile> file;
  std::size_t offset = 0;
  std::size_t length = 0;
};

/// A name as the user wrote it.
struct Name {
  std::string text;
  Location where;
};

/// Text taken from a source, such as a TOML string once its escapes are undone.
struct Snippet {
  std::string text;
  std::shared_ptr<const SourceFile> file;
  /// The offset in the file of each byte of `text`, and of its end. Empty if `text` is the file.
  std::vector<std::size_t> offsets;

  /// Text that is a source of its own.
  static Snippet whole(std::string name, std::string text);

  Location locate(std::size_t offset, std::size_t length) const;
};

/// "file:line:column: what", then the line with a caret under the place, then the advice.
std::string annotate(const Location& where, const std::string& what, const std::string& advice);

}  // namespace thetahat::errors

namespace thetahat {
// Every layer speaks of these, so they need no qualifier.
using errors::Location;
using errors::Name;
}  // namespace thetahat
