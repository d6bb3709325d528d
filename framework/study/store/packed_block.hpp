// The bytes of a block. docs/store.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/status.hpp"
#include "study/store/block.hpp"

namespace thetahat::store {

/// A checked view of packed bytes, from which any part can be read without unpacking the rest.
class PackedBlock {
 public:
  /// How a column lies in the bytes. Stores hold these numbers, so they never change.
  enum class Coding : std::uint8_t {
    constant = 0,
    one_byte = 1,
    two_bytes = 2,
    doubles = 3,
    derived = 4
  };

  struct Column {
    Coding coding;
    std::string_view bytes;
  };

  /// Replaces `bytes` with the packed form of `block`.
  static void write(const Block& block, std::string& bytes, double critical_value);

  /// A view of no replications.
  PackedBlock() = default;
  /// The bytes must outlive the view. Throws std::runtime_error if they are damaged.
  PackedBlock(Range range, std::string_view bytes);

  Range range() const { return range_; }
  std::size_t estimands() const { return estimands_; }
  std::size_t scores() const { return scores_; }

  /// The runs of consecutive replications whose status is wanted.
  std::vector<Range> runs_where(bool (*is_wanted)(Status)) const;
  /// The id of the block's list of loaded files, or 0.
  std::uint64_t file_list() const;

  /// Fills in the replications that `block` has in common with this one. The two must overlap, and
  /// have as many estimands and scores. Fields that the writer did not know come out as NaN.
  void copy_into(Block& block) const;

 private:
  struct Attachment {
    std::string_view name;
    std::size_t length;
    Column numbers;
  };

  Range range_;
  std::size_t fit_fields_ = 0;
  std::size_t estimands_ = 0;
  std::size_t estimand_fields_ = 0;
  std::size_t scores_ = 0;
  std::vector<Column> columns_;
  std::vector<Attachment> attachments_;
  std::vector<std::string_view> messages_;
};

}  // namespace thetahat::store
