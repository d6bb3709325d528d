#include "study/store/block.hpp"

#define XXH_INLINE_ALL
#include <gmock/gmock.h>
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "study/store/sample_results.hpp"

namespace thetahat::testing {

using namespace store;

namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsNan;

std::vector<double> values(std::span<const double> column) {
  return {column.begin(), column.end()};
}

Block with_estimates(const std::vector<double>& estimates) {
  SampleFits fits;
  for (const double estimate : estimates) fits.push_back({{{estimate}}});
  return block_of(fits, {0, fits.size()});
}

template <typename... Values>
std::string bytes_of(Values... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

/// A block of two replications and one estimand as the manual lays it out, with constant columns.
std::string handwritten(std::uint32_t fit_fields, std::uint32_t estimand_fields,
                        const std::vector<double>& constants) {
  std::string bytes = bytes_of(2U, fit_fields, 1U, estimand_fields, 0U, 0U, 1U);
  for (const double constant : constants) bytes += bytes_of('\0', constant);
  return bytes + bytes_of(0U);
}

std::string with_checksum(const std::string& bytes) {
  return bytes + bytes_of(XXH3_64bits(bytes.data(), bytes.size()));
}

TEST(Block, WaldIntervalsTakeNoRoomAndOthersAreKept) {
  Block block = with_estimates({0.1, -7.3, none, 1e9});
  using enum EstimandField;
  for (std::size_t i = 0; i < 4; ++i) {
    const double error = block.column(0, se)[i] = 0.3 * static_cast<double>(i + 1);
    block.column(0, lower)[i] = block.column(0, estimate)[i] - 1.96 * error;
    block.column(0, upper)[i] = block.column(0, estimate)[i] + 1.96 * error;
  }
  const auto saving = [&] {
    std::string bytes;
    block.pack(bytes, 1.96);
    Block copy;
    copy.unpack(block.range(), bytes);
    for (const EstimandField end : {lower, upper}) {
      for (const std::size_t i : {0, 1, 3})
        EXPECT_EQ(copy.column(0, end)[i], block.column(0, end)[i]);
      EXPECT_THAT(copy.column(0, end)[2], IsNan());
    }
    return packed(block).size() - bytes.size();
  };
  EXPECT_EQ(saving(), 48U);
  block.column(0, upper)[3] = std::nextafter(block.column(0, upper)[3], inf);
  EXPECT_EQ(saving(), 24U);
}

TEST(Block, KeepsEveryBitOfEveryValue) {
  const auto odd_nan = std::bit_cast<double>(0xFFF8'0000'0000'1234);
  const std::vector<std::vector<double>> columns{
      {0.0, -0.0}, {-0.0, -0.0},  {none, odd_nan}, {0, 255},        {0, 256}, {1, 65'535},
      {1, 65'536}, {1, 2, 2.5},   {-1, 1},         {1, none},       {7},      {inf, -inf},
      {1, 1, 2},   {5e-324, 0.1}, {none, none},    {1e308, -1e-308}};
  for (const std::vector<double>& column : columns) {
    Block copy;
    copy.unpack({5, column.size()}, packed(with_estimates(column)));
    const auto read = copy.column(0, EstimandField::estimate);
    EXPECT_EQ(std::memcmp(read.data(), column.data(), read.size_bytes()), 0) << column.back();
  }
}

TEST(Block, SpendsBytesOnlyOnWhatVaries) {
  const auto size = [](double other) {
    std::vector<double> column(1000, 1);
    column.back() = other;
    return packed(with_estimates(column)).size();
  };
  // The header, a coding and a double for each column, the empty message, and the checksum.
  EXPECT_EQ(size(1), 28 + 9 * (fit_field_count + estimand_field_count) + 4 + 8);
  EXPECT_EQ(size(255), size(1) - 8 + 1000);
  EXPECT_EQ(size(256), size(1) - 8 + 2000);
  EXPECT_EQ(size(0.5), size(1) - 8 + 8000);
}

TEST(Block, HoldsEachMessageOnceUntilReset) {
  const std::string odd("a\0b", 3);
  const SampleFits fits{{{}, Status::error, odd}, {}, {{}, Status::error, odd}};
  Block copy;
  copy.unpack({0, 3}, packed(block_of(fits, {0, 3})));
  EXPECT_THAT(copy.messages(), ElementsAre("", odd));
  EXPECT_THAT(values(copy.column(FitField::message)), ElementsAre(1, 0, 1));
  copy.reset({0, 1}, 0);
  EXPECT_EQ(copy.intern("new"), 1);
  EXPECT_EQ(copy.intern(odd), 2);
}

TEST(Block, ReadsFieldsThatAnOlderWriterLackedAsNan) {
  Block block;
  block.unpack({0, 2}, with_checksum(handwritten(3, 1, {1, 0, 30, 2.5})));
  EXPECT_THAT(values(block.column(FitField::rows)), Each(30));
  EXPECT_THAT(values(block.column(FitField::weight)), Each(IsNan()));
  EXPECT_THAT(values(block.column(0, EstimandField::estimate)), Each(2.5));
  EXPECT_THAT(values(block.column(0, EstimandField::se)), Each(IsNan()));
}

TEST(Block, PassesOverFieldsThatANewerWriterAdded) {
  std::vector<double> constants(fit_field_count + estimand_field_count + 2, 0);
  constants[fit_field_count + 1] = 2.5;
  Block block;
  block.unpack(
      {0, 2}, with_checksum(handwritten(fit_field_count + 1, estimand_field_count + 1, constants)));
  EXPECT_THAT(values(block.column(0, EstimandField::estimate)), Each(2.5));
}

TEST(Block, RefusesAnyChangedOrMissingByte) {
  const std::string bytes = packed(block_of(random_fits(5), {0, 5}));
  Block block;
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    std::string changed = bytes;
    changed[place] ^= 1;
    EXPECT_THROW(block.unpack({0, 5}, changed), std::runtime_error);
    EXPECT_THROW(block.unpack({0, 5}, bytes.substr(0, place)), std::runtime_error);
  }
  EXPECT_THROW(block.unpack({0, 6}, bytes), std::runtime_error);
}

TEST(Block, ChecksLengthsAndIndicesEvenUnderARightChecksum) {
  const std::string sound = handwritten(2, 1, {0, 0, 1});
  std::vector<std::string> unsound{sound + "x", handwritten(2, 1, {99, 0, 1}),
                                   handwritten(2, 1, {0, 1, 1}), handwritten(2, 1, {0.5, 0, 1}),
                                   handwritten(0xFFFF'FFFF, 1, {0, 0, 1})};
  for (std::size_t size = 0; size < sound.size(); ++size) unsound.push_back(sound.substr(0, size));
  Block block;
  block.unpack({0, 2}, with_checksum(sound));
  for (const std::string& bytes : unsound) {
    EXPECT_THROW(block.unpack({0, 2}, with_checksum(bytes)), std::runtime_error);
  }
}

}  // namespace
}  // namespace thetahat::testing
