#include "study/store/packed_block.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "base/numerics/avx2_clones.hpp"

namespace thetahat::store {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie");

using Coding = PackedBlock::Coding;
using Column = PackedBlock::Column;

struct Header {
  std::uint32_t replications;
  std::uint32_t fit_fields;
  std::uint32_t estimands;
  std::uint32_t estimand_fields;
  std::uint32_t scores;
  std::uint32_t attachments;
  std::uint32_t messages;
};

void require(bool sound) {
  if (!sound) throw std::runtime_error("a block of results is damaged");
}

/// SQLite does not check what it reads, and a flipped bit in a double is just another double.
std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

template <typename Value>
void append(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename Value>
Value load(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string_view take_bytes(std::string_view& rest, std::size_t length) {
  require(length <= rest.size());
  const std::string_view taken = rest.substr(0, length);
  rest.remove_prefix(length);
  return taken;
}

template <typename Value>
Value take(std::string_view& rest) {
  return load<Value>(take_bytes(rest, sizeof(Value)).data());
}

void append_text(std::string_view text, std::string& bytes) {
  append(bytes, static_cast<std::uint32_t>(text.size()));
  bytes += text;
}

std::string_view take_text(std::string_view& rest) {
  return take_bytes(rest, take<std::uint32_t>(rest));
}

template <typename Whole>
bool holds_exactly(double value) {
  return value >= 0 && value <= std::numeric_limits<Whole>::max() &&
         std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<Whole>(value))) ==
             std::bit_cast<std::uint64_t>(value);
}

/// Appends nothing, and returns false, unless every value is a `Whole`.
template <typename Whole>
bool append_as(Coding coding, std::span<const double> values, std::string& bytes) {
  if (!std::ranges::all_of(values, holds_exactly<Whole>)) return false;
  append(bytes, coding);
  const std::size_t start = bytes.size();
  bytes.resize(start + values.size() * sizeof(Whole));
  char* place = bytes.data() + start;
  for (const double value : values) {
    const auto whole = static_cast<Whole>(value);
    std::memcpy(place, &whole, sizeof whole);
    place += sizeof whole;
  }
  return true;
}

/// A column may be a multiple of an earlier one, plus perhaps another.
struct Basis {
  std::span<const double> scaled, added;
};

ALSO_FOR_AVX2 void derive(Basis basis, double factor, std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = factor * basis.scaled[i];
  for (std::size_t i = 0; i < basis.added.size(); ++i) values[i] = basis.added[i] + values[i];
}

ALSO_FOR_AVX2 bool is_derived(std::span<const double> values, Basis basis, double factor) {
  const auto differs = [&](std::size_t i) {
    const double product = factor * basis.scaled[i];
    const double value = basis.added.empty() ? product : basis.added[i] + product;
    const std::uint64_t bits =
        std::bit_cast<std::uint64_t>(value) ^ std::bit_cast<std::uint64_t>(values[i]);
    return (int{std::isnan(value)} & int{std::isnan(values[i])}) != 0 ? 0 : bits;
  };
  if (basis.scaled.empty() || differs(0) != 0) return false;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < values.size(); ++i) bits |= differs(i);
  return bits == 0;
}

/// `column` gives a field's values.
Basis basis_of(FitField field, const auto& column) {
  return field == FitField::objective ? Basis{column(FitField::log_likelihood)} : Basis();
}

Basis basis_of(std::size_t estimand, EstimandField field, const auto& column) {
  if (field != EstimandField::lower && field != EstimandField::upper) return {};
  return {column(estimand, EstimandField::se), column(estimand, EstimandField::estimate)};
}

void append_column(std::span<const double> values, std::string& bytes, Basis basis = {},
                   double factor = 0) {
  if (is_constant(values)) {
    append(bytes, Coding::constant);
    append(bytes, values.front());
  } else if (is_derived(values, basis, factor)) {
    append(bytes, Coding::derived);
    append(bytes, factor);
  } else if (!append_as<std::uint8_t>(Coding::one_byte, values, bytes) &&
             !append_as<std::uint16_t>(Coding::two_bytes, values, bytes)) {
    append(bytes, Coding::doubles);
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
}

Column take_column(std::string_view& rest, std::size_t count) {
  const auto coding = take<Coding>(rest);
  require(coding <= Coding::derived);
  switch (coding) {
    case Coding::constant:
    case Coding::derived: return {coding, take_bytes(rest, sizeof(double))};
    case Coding::one_byte: return {coding, take_bytes(rest, count)};
    case Coding::two_bytes: return {coding, take_bytes(rest, 2 * count)};
    default: return {coding, take_bytes(rest, sizeof(double) * count)};
  }
}

template <typename Whole>
void widen(const char* bytes, std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = load<Whole>(bytes + i * sizeof(Whole));
}

/// Fills `values` from the column, passing over its first `skipped`. No column means NaN.
void decode(const Column* column, std::size_t skipped, std::span<double> values, Basis basis = {}) {
  if (column == nullptr) return fill(values, std::numeric_limits<double>::quiet_NaN());
  const char* bytes = column->bytes.data();
  switch (column->coding) {
    case Coding::constant: return fill(values, load<double>(bytes));
    case Coding::one_byte: return widen<std::uint8_t>(bytes + skipped, values);
    case Coding::two_bytes: return widen<std::uint16_t>(bytes + 2 * skipped, values);
    case Coding::derived:
      require(!basis.scaled.empty());
      return derive(basis, load<double>(bytes), values);
    case Coding::doubles:
      std::memcpy(values.data(), bytes + sizeof(double) * skipped, values.size_bytes());
  }
}

bool is_index(double value, std::size_t size) {
  return value >= 0 && value < static_cast<double>(size) &&
         value == static_cast<std::uint32_t>(value);
}

/// Readers use statuses and messages as indices.
void require_indices(std::span<const double> values, std::size_t size) {
  if (is_constant(values)) values = values.first(1);
  require(std::ranges::all_of(values, [size](double value) { return is_index(value, size); }));
}

}  // namespace

void PackedBlock::write(const Block& block, std::string& bytes, double critical_value) {
  const auto column = [&](auto... field) { return block.column(field...); };
  bytes.clear();
  append(bytes, Header{.replications = static_cast<std::uint32_t>(block.range().count),
                       .fit_fields = fit_field_count,
                       .estimands = static_cast<std::uint32_t>(block.estimands()),
                       .estimand_fields = estimand_field_count,
                       .scores = static_cast<std::uint32_t>(block.scores()),
                       .attachments = static_cast<std::uint32_t>(block.attachments().size()),
                       .messages = static_cast<std::uint32_t>(block.messages().size())});
  for (std::size_t k = 0; k < fit_field_count; ++k) {
    const auto field = static_cast<FitField>(k);
    append_column(column(field), bytes, basis_of(field, column), -1);
  }
  for (std::size_t estimand = 0; estimand < block.estimands(); ++estimand) {
    for (std::size_t k = 0; k < estimand_field_count; ++k) {
      const auto field = static_cast<EstimandField>(k);
      append_column(column(estimand, field), bytes, basis_of(estimand, field, column),
                    field == EstimandField::lower ? -critical_value : critical_value);
    }
  }
  for (std::size_t k = 0; k < block.scores(); ++k) append_column(block.score(k), bytes);
  for (const auto& [name, numbers] : block.attachments()) {
    append_text(name, bytes);
    append(bytes, static_cast<std::uint32_t>(numbers.size()));
    append_column(numbers, bytes);
  }
  for (const std::string& message : block.messages()) append_text(message, bytes);
  append(bytes, checksum(bytes));
}

PackedBlock::PackedBlock(Range range, std::string_view bytes) : range_(range) {
  require(bytes.size() >= sizeof(std::uint64_t));
  std::string_view rest = take_bytes(bytes, bytes.size() - sizeof(std::uint64_t));
  require(take<std::uint64_t>(bytes) == checksum(rest));

  const auto header = take<Header>(rest);
  require(header.replications == range.count && range.count > 0 && header.fit_fields > 0 &&
          header.estimand_fields > 0);
  fit_fields_ = header.fit_fields;
  estimands_ = header.estimands;
  estimand_fields_ = header.estimand_fields;
  scores_ = header.scores;
  while (columns_.size() < fit_fields_ + estimands_ * estimand_fields_ + scores_) {
    columns_.push_back(take_column(rest, range.count));
  }
  while (attachments_.size() < header.attachments) {
    const std::string_view name = take_text(rest);
    const std::size_t length = take<std::uint32_t>(rest);
    attachments_.push_back({name, length, take_column(rest, length)});
  }
  while (messages_.size() < header.messages) messages_.push_back(take_text(rest));
  require(rest.empty());
}

std::vector<Range> PackedBlock::runs_where(bool (*is_wanted)(Status)) const {
  const bool is_shared = columns_.front().coding == Coding::constant;
  std::vector<double> statuses(is_shared ? 1 : range_.count);
  decode(&columns_.front(), 0, statuses);
  require_indices(statuses, errors::status_names.size());
  std::vector<Range> runs;
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    if (!is_wanted(static_cast<Status>(statuses[i]))) continue;
    if (runs.empty() || runs.back().end() != range_.first + i)
      runs.push_back({range_.first + i, 0});
    runs.back().count += is_shared ? range_.count : 1;
  }
  return runs;
}

std::uint64_t PackedBlock::file_list() const {
  const auto found = std::ranges::find(attachments_, file_list_attachment, &Attachment::name);
  double id = 0;
  if (found != attachments_.end() && found->length == 1) decode(&found->numbers, 0, {&id, 1});
  return static_cast<std::uint64_t>(id);
}

void PackedBlock::copy_into(Block& block) const {
  const std::uint64_t first = std::max(range_.first, block.range().first);
  const std::uint64_t count = std::min(range_.end(), block.range().end()) - first;
  const std::size_t skipped = first - range_.first;
  const auto shared = [&](auto... field) {
    return block.column(field...).subspan(first - block.range().first, count);
  };

  for (std::size_t k = 0; k < fit_field_count; ++k) {
    const auto field = static_cast<FitField>(k);
    decode(k < fit_fields_ ? &columns_[k] : nullptr, skipped, shared(field),
           basis_of(field, shared));
  }
  for (std::size_t estimand = 0; estimand < estimands_; ++estimand) {
    const Column* own = &columns_[fit_fields_ + estimand * estimand_fields_];
    for (std::size_t k = 0; k < estimand_field_count; ++k) {
      const auto field = static_cast<EstimandField>(k);
      decode(k < estimand_fields_ ? own + k : nullptr, skipped, shared(estimand, field),
             basis_of(estimand, field, shared));
    }
  }

  for (std::size_t k = 0; k < scores_; ++k) {
    decode(&columns_[columns_.size() - scores_ + k], skipped,
           block.score(k).subspan(first - block.range().first, count));
  }
  for (const Attachment& attachment : attachments_) {
    if (block.range().first != range_.first || attachment.length == 0) continue;
    std::vector<double>& numbers = block.attachments()[std::string(attachment.name)];
    numbers.resize(attachment.length);
    decode(&attachment.numbers, 0, numbers);
  }
  require_indices(shared(FitField::status), errors::status_names.size());
  require_indices(shared(FitField::message), messages_.size());
  if (messages_.size() == 1) return;
  for (double& place : shared(FitField::message)) {
    place = static_cast<double>(block.intern(messages_[static_cast<std::size_t>(place)]));
  }
}

}  // namespace thetahat::store
