// Numbers as data files write them.
#pragma once

#include <cstdint>
#include <string_view>

namespace thetahat::data {

struct Numeral {
  enum class Form : std::uint8_t {
    none,       ///< not a number
    whole,      ///< 15, 1e3, 1,234,567 or inf: no decimal mark
    point,      ///< 1.5 or 1,234.5
    comma,      ///< 1,5 or 1.234,5
    too_large,  ///< 1e999
  };

  Form form = Form::none;
  /// A point, a comma, or a space for any kind of space or apostrophe; 0 if it has none. The one
  /// mark of 1.234 or 1,234 is taken for a decimal mark.
  char thousands_mark = 0;
  double value = 0;

  bool has_value() const {
    return form == Form::whole || form == Form::point || form == Form::comma;
  }
};

Numeral read_numeral(std::string_view text);

inline bool is_numeral(std::string_view text) {
  return read_numeral(text).form != Numeral::Form::none;
}

/// Whether a numeral's only mark could be a thousands mark: as in 1.234 or 1,234, but not 0.234.
bool mark_could_group(std::string_view numeral);

/// Whether it is a number with a percent or currency sign: 5%, $1,200 or 3,50 €.
bool is_percentage_or_money(std::string_view text);

}  // namespace thetahat::data
