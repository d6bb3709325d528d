// Numbers for people to read. NaN is always the empty string.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "study/measures/moments.hpp"

namespace thetahat::report {

/// The number that the whole of `text` spells, if it does.
std::optional<double> read_number(std::string_view text);

/// "10,000".
std::string grouped(std::uint64_t count);

/// "1 method", "2,000 methods".
std::string counted(std::uint64_t count, std::string_view noun);

/// "95%".
std::string percent(double proportion);

/// To six significant digits, for a number that has no error.
std::string rounded(double value);

/// To the digit worth 10^place, with an exponent if it is very large or small.
std::string rounded_to_place(double value, int place);

/// An estimate or an end of its interval, to the second significant digit of `error`. A value that
/// would round to 0 keeps a digit, as its sign may be the finding.
std::string rounded_to_error(double value, double error);

/// "0.31", "0.0012", "1.9e-18".
std::string p_value_text(double p);

/// "0.946 (0.005)": the Monte Carlo error to one digit, or two if the first is 1, and the value to
/// the same place.
std::string with_error(const measures::Figure& figure);

}  // namespace thetahat::report
