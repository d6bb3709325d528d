#include "study/store/block.hpp"

#include <algorithm>
#include <cstring>

#include "base/numerics/avx2_clones.hpp"
#include "study/store/packed_block.hpp"

namespace thetahat::store {

namespace {

ALSO_FOR_AVX2 void fill_loop(std::span<double> values, double value) {
  for (double& place : values) place = value;
}

}  // namespace

void fill(std::span<double> values, double value) { fill_loop(values, value); }

bool is_constant(std::span<const double> values) {
  return !values.empty() &&
         std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(double)) == 0;
}

void Block::reset(Range range, std::size_t estimands, std::size_t scores) {
  range_ = range;
  estimands_ = estimands;
  scores_ = scores;
  const std::size_t needed = column_count() * range.count;
  if (values_.size() < needed) values_.resize(needed);
  attachments_.clear();
  messages_.assign(1, "");
  message_places_.clear();
}

void Block::truncate(std::uint64_t count) {
  if (count == range_.count) return;
  for (std::size_t k = 1; k < column_count(); ++k) {
    std::copy_n(&values_[k * range_.count], count, &values_[k * count]);
  }
  range_.count = count;
}

std::span<const double> Block::attachment(std::string_view name) const {
  const auto found = attachments_.find(name);
  return found == attachments_.end() ? std::span<const double>() : found->second;
}

std::size_t Block::intern(std::string_view message) {
  if (message.empty()) return 0;
  const auto known = message_places_.find(message);
  if (known != message_places_.end()) return known->second;
  message_places_.emplace(message, messages_.size());
  messages_.emplace_back(message);
  return messages_.size() - 1;
}

void Block::pack(std::string& bytes, double critical_value) const {
  PackedBlock::write(*this, bytes, critical_value);
}

void Block::unpack(Range range, std::string_view bytes) {
  const PackedBlock packed(range, bytes);
  reset(range, packed.estimands(), packed.scores());
  packed.copy_into(*this);
}

}  // namespace thetahat::store
