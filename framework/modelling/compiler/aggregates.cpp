// sum, mean, var, sd, median, min, max and quantile: over an array, or down a column.
#include <algorithm>
#include <bit>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

/// Batcher's merge exchange (Knuth, volume 3, algorithm 5.2.2M). A sorting network has no branch
/// that depends on the values, so it sorts every row of an array column at once.
Nodes sorted(Nodes x) {
  const std::size_t top = std::bit_ceil(x.size()) / 2;
  for (std::size_t p = top; p > 0; p /= 2) {
    std::size_t distance = p;
    std::size_t remainder = 0;
    for (std::size_t q = top; q >= p; q /= 2) {
      for (std::size_t i = 0; i + distance < x.size(); ++i) {
        if ((i & p) != remainder) continue;
        const Node low = smaller(x[i], x[i + distance]);
        x[i + distance] = larger(x[i], x[i + distance]);
        x[i] = low;
      }
      distance = q - p;
      remainder = p;
    }
  }
  return x;
}

/// Where a rescaled weight is read within each of the sample's places. Just past the middle, so
/// that rounding decides nothing where the weights are simple fractions.
constexpr double within_place = 0.5 + 0x1p-20;

/// The values to aggregate: the elements of an array, or the rows of the one column in `values`.
/// Weights that are no counts are rescaled to sum to the sample's size.
class Sample {
 public:
  Sample(Nodes values, const graph::Rows* rows) : values_(std::move(values)), rows_(rows) {}

  Node size() const {
    if (rows_ == nullptr) return values_[0]->graph->constant(std::ssize(values_));
    return is_rescaled() ? rows_->sample_size() : rows_->total_weight();
  }
  Node sum() const {
    if (rows_ == nullptr) return add_all(values_);
    return is_rescaled() ? size() * rows_->average(values_[0]) : rows_->sum(values_[0]);
  }
  Node mean() const { return rows_ != nullptr ? rows_->mean(values_[0]) : sum() / size(); }

  Node variance() const {
    const Node centre = mean();
    Nodes squares;
    for (const Node value : values_) squares.push_back((value - centre) * (value - centre));
    return select(less(1, size()), Sample(squares, rows_).sum() / (size() - 1), not_a_number);
  }

  Node extreme(bool greatest) const {
    if (rows_ != nullptr) return greatest ? rows_->greatest(values_[0]) : rows_->least(values_[0]);
    Node best = values_[0];
    for (const Node value : NodeSpan(values_).subspan(1)) {
      best = greatest ? larger(best, value) : smaller(best, value);
    }
    return best;
  }

  /// Type 7 of Hyndman and Fan 1996: linear between the order statistics around (n - 1) p.
  Node quantile(Node p) const {
    const Node place = (size() - 1) * p;
    const Node fraction = place - floor(place);
    const Nodes order = rows_ != nullptr ? Nodes() : sorted(values_);
    const auto ranked = [&](Node at) {
      if (is_rescaled()) at = (at + within_place) * (rows_->total_weight() / size());
      return rows_ != nullptr ? rows_->ranked(values_[0], at) : pick(order, at);
    };
    const Node low = ranked(floor(place));
    const Node high = ranked(ceil(place));
    Node value = select(equal(low, high), low, (1 - fraction) * low + fraction * high);
    if (is_rescaled())
      value = select(equal(p, 0), extreme(false), select(equal(p, 1), extreme(true), value));
    return select(both(at_most(0, p), at_most(p, 1)), value, not_a_number);
  }

 private:
  bool is_rescaled() const { return rows_ != nullptr && !rows_->are_weights_counts(); }

  Nodes values_;
  const graph::Rows* rows_;
};

}  // namespace

const std::vector<std::string>& aggregate_names() {
  static const std::vector<std::string> names{"sum",    "mean", "var", "sd",
                                              "median", "min",  "max", "quantile"};
  return names;
}

Node quantile_of_column(Node column, Node p, const graph::Rows& rows) {
  return Sample({column}, &rows).quantile(p);
}

Value compile_aggregate(Compiler& compiler, const language::Expression& call, const Value& first) {
  require_numbers(first, call.operands[0].where);
  const bool down_column = first.is_single() && first.extent() == per_row;
  const Sample sample(first.nodes, down_column ? &compiler.rows(call.where) : nullptr);
  const graph::Extent extent = down_column ? scalar : first.extent();

  if (call.text == "quantile") {
    const language::Expression& given = *match_arguments(call, {"x", "p"}, 2)[1];
    const Value p = compiler.numbers(given);
    if (down_column && p.extent() == per_row) {
      throw InputError(given.where, "the quantile of a column takes one p for all rows");
    }
    return each_element({p}, call.where,
                        [&](NodeSpan at) { return broadcast(sample.quantile(at[0]), extent); });
  }
  match_arguments(call, {"x"}, 1);
  const Node result = call.text == "sum"      ? sample.sum()
                      : call.text == "mean"   ? sample.mean()
                      : call.text == "var"    ? sample.variance()
                      : call.text == "sd"     ? sqrt(sample.variance())
                      : call.text == "median" ? sample.quantile(compiler.graph().constant(0.5))
                                              : sample.extreme(call.text == "max");
  return Value::of(broadcast(result, extent));
}

}  // namespace thetahat::compiler
