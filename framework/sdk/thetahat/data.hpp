// The columns and values that an estimator is lent by name.
#pragma once

#include <thetahat/abi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

namespace thetahat::sdk {

/// To be copied and kept. See th_data.
class Data {
 public:
  explicit Data(const th_data& data) : data_(&data) {}

  std::span<const th_column* const> columns() const {
    return {data_->columns, data_->column_count};
  }
  /// Null if none has that name.
  const th_column* column(std::string_view name) const {
    for (const th_column* each : columns()) {
      if (name == each->name) return each;
    }
    return nullptr;
  }
  /// Null unless the estimator predicts.
  const th_column* target() const { return data_->target; }
  std::span<const th_value* const> values() const { return {data_->values, data_->value_count}; }
  double level() const { return data_->level; }
  const char* folder() const { return data_->folder; }
  /// Only for `fit`.
  std::uint64_t seed() const { return data_->seed(data_->context); }
  /// Likewise. A draw by its address; for many in turn, see random_stream.hpp.
  double uniform(std::uint32_t stream, std::uint32_t index) const {
    if (data_->size <= offsetof(th_data, uniform))
      throw std::runtime_error("its random numbers need a newer thetahat");
    return data_->uniform(data_->context, stream, index);
  }
  /// Only for `fit`. A host that cannot keep track of files passes over it.
  void depend_on_file(const char* path) const {
    if (data_->size > offsetof(th_data, depend_on_file))
      data_->depend_on_file(data_->context, path);
  }

 private:
  const th_data* data_;
};

}  // namespace thetahat::sdk
