#include "modelling/graph/sums/design_products.hpp"

#include <algorithm>
#include <thetahat/sizes.hpp>

namespace thetahat::graph {
namespace {

constexpr double one = 1;

}  // namespace

/// A row whose index picks nothing has a NaN value already, or is masked: any parameter will do.
std::size_t DesignProducts::DesignColumn::parameter(std::size_t row) const {
  const double place = index != nullptr ? index[row] : 0;
  return table[place >= 0 && place < std::ssize(table) ? static_cast<std::int64_t>(place) : 0];
}

DesignProducts::Columns DesignProducts::columns_of(const LeafDesign& design) {
  const NodeData& leaf = *design.leaf;
  if (leaf.kind == Kind::parameter) return {{&one, nullptr, nullptr, {&leaf.index, 1}}};
  if (leaf.kind == Kind::gather) return {{&one, nullptr, design.inputs[0], leaf.table}};
  Columns columns;
  for (std::size_t j = 0; j < leaf.inputs.size(); ++j) {
    const bool varies = leaf.inputs[j]->is_vector();
    columns.push_back({varies ? &one : design.inputs[j],
                       varies ? design.inputs[j] : nullptr,
                       nullptr,
                       {&leaf.table[j], 1}});
  }
  std::stable_partition(columns.begin(), columns.end(),
                        [](const DesignColumn& column) { return column.values == nullptr; });
  return columns;
}

void DesignProducts::add_gradient_term(RowValues rows, const LeafDesign& design) {
  add({.rows = rows, .first = columns_of(design)});
}

void DesignProducts::add_hessian_term(RowValues rows, const LeafDesign& first,
                                      const LeafDesign& second) {
  Product product{rows, columns_of(first), columns_of(second), first.leaf == second.leaf};
  if (product.first.size() < product.second.size()) product.first.swap(product.second);
  add(std::move(product));
}

void DesignProducts::add(Product product) {
  const auto has_index = [](const DesignColumn& column) { return column.index != nullptr; };
  product.is_dense = std::ranges::none_of(product.first, has_index) &&
                     std::ranges::none_of(product.second, has_index);
  tiles_.resize(std::max(tiles_.size(), product.first.size()));
  dots_.resize(std::max(dots_.size(), tiles_.size()));
  // A square has the most arithmetic to do while its columns come into the cache.
  const auto place = product.is_square ? products_.begin() : products_.end();
  products_.insert(place, std::move(product));
}

void DesignProducts::add_to(double* gradient, double* hessian, std::size_t row_count) {
  for (const Product& product : products_) {
    const std::size_t length = product.rows.extent == per_row ? row_count : product.rows.extent;
    double* const sums = product.second.empty() ? gradient : hessian;
    if (*product.rows.scale == 0) continue;
    if (!product.is_dense) {
      product.second.empty() ? add_picked_gradient(product, sums, length)
                             : add_scattered(product, sums, length);
      continue;
    }
    if (product.is_square) add_square(product, sums, length);
    for (std::size_t first = 0; first < length && !product.is_square;
         first += numerics::tile_rows) {
      add_dense(product, sums, first, std::min(numerics::tile_rows, length - first));
    }
  }
}

numerics::DesignColumns DesignProducts::tile_of(const Columns& columns, std::size_t first) {
  for (std::size_t j = 0; j < columns.size(); ++j)
    tiles_[j] = columns[j].values != nullptr ? columns[j].values + first : ones_.data();
  return {tiles_.data(), columns.size(), columns[0].values == nullptr};
}

void DesignProducts::add_square(const Product& product, double* hessian, std::size_t length) {
  const Columns& columns = product.first;
  const std::size_t n = columns.size();
  dots_.resize(std::max(dots_.size(), n * n));
  sdk::clear_few(dots_.data(), n * n);
  for (std::size_t first = 0; first < length; first += numerics::tile_rows) {
    add_weighted_products(product.rows.values + first, tile_of(columns, first), dots_.data(),
                          std::min(numerics::tile_rows, length - first));
  }
  for (std::size_t j = 0; j < n; ++j) {
    const double scale = *product.rows.scale * *columns[j].factor;
    for (std::size_t k = 0; k <= j; ++k) {
      add_pair(hessian, columns[j].table[0], columns[k].table[0], j == k,
               scale * *columns[k].factor * dots_[j * n + k]);
    }
  }
}

void DesignProducts::dot_with(const double* values, const Columns& columns, std::size_t first,
                              std::size_t count) {
  sdk::clear_few(dots_.data(), columns.size());
  add_dot_products(values, tile_of(columns, first), dots_.data(), count);
  for (std::size_t j = 0; j < columns.size(); ++j) dots_[j] *= *columns[j].factor;
}

void DesignProducts::add_dense(const Product& product, double* sums, std::size_t first,
                               std::size_t count) {
  const double* const values = product.rows.values + first;
  const double scale = *product.rows.scale;
  if (product.second.empty()) {
    dot_with(values, product.first, first, count);
    for (std::size_t j = 0; j < product.first.size(); ++j) {
      sums[product.first[j].table[0]] += scale * dots_[j];
    }
  }
  for (const DesignColumn& column : product.second) {
    if (column.values != nullptr) {
      weigh_(values, column.values + first, nullptr, weighted_.data(), count);
    }
    dot_with(column.values != nullptr ? weighted_.data() : values, product.first, first, count);
    for (std::size_t j = 0; j < product.first.size(); ++j) {
      add_pair(sums, product.first[j].table[0], column.table[0], false,
               scale * *column.factor * dots_[j]);
    }
  }
}

/// Rows of one level tend to come together, and each such run is added up first.
void DesignProducts::add_picked_gradient(const Product& product, double* gradient,
                                         std::size_t length) {
  const DesignColumn& column = product.first[0];
  const double* const values = product.rows.values;
  for (std::size_t row = 0, end = 1; row < length; row = end++) {
    double sum = values[row];
    for (; end < length && column.index[end] == column.index[row]; ++end) sum += values[end];
    if (sum != 0) gradient[column.parameter(row)] += *product.rows.scale * sum;
  }
}

void DesignProducts::add_scattered(const Product& product, double* sums, std::size_t length) const {
  for (std::size_t row = 0; row < length; ++row) {
    if (product.rows.values[row] == 0) continue;
    const double value = *product.rows.scale * product.rows.values[row];
    for (const DesignColumn& first : product.first) {
      const std::size_t i = first.parameter(row);
      for (const DesignColumn& second : product.second) {
        add_pair(sums, i, second.parameter(row), product.is_square,
                 value * first.at(row) * second.at(row));
      }
    }
  }
}

void DesignProducts::add_pair(double* hessian, std::size_t i, std::size_t j, bool once,
                              double value) const {
  hessian[i * size_ + j] += value;
  if (!once) hessian[j * size_ + i] += value;
}

}  // namespace thetahat::graph
