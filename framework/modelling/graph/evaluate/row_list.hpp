#pragma once

#include <cstdint>
#include <vector>

namespace thetahat::graph {

/// A subset of a table's rows, in order. The list of all rows is stored as just a count.
class RowList {
 public:
  explicit RowList(std::size_t all = 0) : size_(all) {}
  explicit RowList(std::vector<std::uint32_t> some)
      : size_(some.size()), is_all_(false), some_(std::move(some)) {}

  std::size_t size() const { return size_; }
  bool is_all() const { return is_all_; }
  std::size_t operator[](std::size_t i) const { return is_all_ ? i : some_[i]; }
  bool operator==(const RowList&) const = default;

  template <class Predicate>
  void keep_if(Predicate is_kept) {
    std::size_t first_dropped = 0;
    while (first_dropped < size_ && is_kept((*this)[first_dropped])) ++first_dropped;
    if (first_dropped == size_) return;
    std::vector<std::uint32_t> kept;
    for (std::size_t i = 0; i < size_; ++i) {
      if (is_kept((*this)[i])) kept.push_back((*this)[i]);
    }
    *this = RowList(std::move(kept));
  }

  /// Copies these rows of a column to the start of `out`.
  void gather(const double* column, double* out) const {
    for (std::size_t i = 0; i < size_; ++i) out[i] = column[(*this)[i]];
  }

 private:
  std::size_t size_;
  bool is_all_ = true;
  std::vector<std::uint32_t> some_;
};

}  // namespace thetahat::graph

namespace thetahat {
// Every layer above uses this name, so it needs no qualifier.
using graph::RowList;
}  // namespace thetahat
