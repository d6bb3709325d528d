// D'v and D' diag(v) E, for the designs D and E of leaves, added into a gradient and a Hessian.
#pragma once

#include <vector>

#include "base/numerics/buffer.hpp"
#include "base/numerics/vector_kernels.hpp"
#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// v = scale * values.
struct RowValues {
  const double* scale;
  const double* values;
  Extent extent;
};

/// A leaf, and where the values of its inputs lie.
struct LeafDesign {
  Node leaf;
  std::vector<const double*> inputs;
};

class DesignProducts {
 public:
  explicit DesignProducts(std::size_t parameter_count) : size_(parameter_count) {}

  void add_gradient_term(RowValues rows, const LeafDesign& design);
  /// For two different leaves, the transpose is added too.
  void add_hessian_term(RowValues rows, const LeafDesign& first, const LeafDesign& second);

  void add_to(double* gradient, double* hessian, std::size_t row_count);

 private:
  /// One column of a design: `factor` times `values`, or times ones if there are none. Its
  /// parameter is table[index[row]], or table[0] if there is no index.
  struct DesignColumn {
    const double* factor;
    const double* values;
    const double* index;
    std::span<const std::uint32_t> table;

    std::size_t parameter(std::size_t row) const;
    double at(std::size_t row) const { return *factor * (values != nullptr ? values[row] : 1); }
  };
  using Columns = std::vector<DesignColumn>;

  struct Product {
    RowValues rows;
    Columns first, second;  ///< no second for a term of the gradient
    bool is_square = false;
    bool is_dense = true;  ///< no column has an index
  };

  static Columns columns_of(const LeafDesign& design);
  void add(Product product);
  numerics::DesignColumns tile_of(const Columns& columns, std::size_t first);
  void dot_with(const double* values, const Columns& columns, std::size_t first, std::size_t count);
  void add_square(const Product& product, double* hessian, std::size_t length);
  static void add_picked_gradient(const Product& product, double* gradient, std::size_t length);
  void add_dense(const Product& product, double* sums, std::size_t first, std::size_t count);
  void add_scattered(const Product& product, double* sums, std::size_t length) const;
  void add_pair(double* hessian, std::size_t i, std::size_t j, bool once, double value) const;

  std::size_t size_;
  std::vector<Product> products_;
  numerics::Buffer ones_ = numerics::Buffer(numerics::tile_rows, 1.0);
  numerics::Buffer weighted_ = numerics::Buffer(numerics::tile_rows);
  numerics::ElementwiseKernel weigh_ = elementwise_kernel(Operation::weigh, 0);
  std::vector<const double*> tiles_;
  std::vector<double> dots_;
};

}  // namespace thetahat::graph
