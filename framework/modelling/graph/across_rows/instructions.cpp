// Each takes time linear in the rows, but for those that sort.
#include "modelling/graph/across_rows/instructions.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

#include "base/numerics/special.hpp"
#include "modelling/graph/across_rows/recursion_instructions.hpp"

namespace thetahat::graph {
namespace {

using Column = std::span<double>;
using Inputs = std::vector<const double*>;

/// An instruction that calls body(inputs, out).
template <class Body>
std::unique_ptr<Instruction> on_columns(const InstructionContext& context, Body body) {
  Inputs inputs;
  for (const Slot& slot : context.inputs) inputs.push_back(slot.base);
  return instruction(
      [body, inputs, &data = context.data, extent = context.node->extent, out = context.out.base](
          std::size_t /*first*/, std::size_t /*count*/) mutable {
        body(inputs, Column(out, data.length(extent)));
      });
}

std::size_t whole(double number) { return static_cast<std::int64_t>(number); }

std::size_t origin_of(const DataSet& data, std::size_t row) {
  return data.origins != nullptr ? data.origins[row] : row;
}

void take_rows(const Inputs& in, Column out) {
  for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = in[1][i] != 0 ? in[0][whole(in[1][i]) - 1] : 0;
}

void copy_rows(const Inputs& in, Column out) { std::copy_n(in[0], out.size(), out.begin()); }

struct GroupDivider {
  using Key = std::pair<double, double>;

  void operator()(const Inputs& in, Column out) {
    numbers.clear();
    for (std::size_t i = 0; i < out.size(); ++i) {
      const Key key(in[0][i], in[1][i] + 0.0);
      if (i > 0 && key == Key(in[0][i - 1], in[1][i - 1])) {
        out[i] = out[i - 1];
      } else if (key.first == 0 || std::isnan(key.second)) {
        out[i] = 0;
      } else {
        out[i] = numbers.try_emplace(key, numbers.size() + 1).first->second;
      }
    }
  }

  std::unordered_map<Key, std::uint32_t, boost::hash<Key>> numbers;
};

struct PreviousRows {
  void operator()(const Inputs& in, Column out) {
    last.assign(out.size() + 1, 0);
    for (std::size_t i = 0; i < out.size(); ++i) {
      const std::size_t group = whole(in[0][i]);
      out[i] = last[group];
      if (group != 0) last[group] = in[1][i] != 0 ? 0 : static_cast<double>(i + 1);
    }
  }

  std::vector<double> last;
};

/// Sums, running sums and greatest values.
struct GroupTotals {
  void operator()(const Inputs& in, Column out) {
    const bool adds = operation != Across::greatest;
    totals.assign(out.size() + 1, adds ? 0 : -infinity);
    totals[0] = not_a_number;
    for (std::size_t i = 0; i < out.size(); ++i) {
      double& total = totals[whole(in[1][i])];
      const double x = in[0][i];
      out[i] = total = adds ? total + x : x > total || std::isnan(x) ? x : total;
    }
    if (operation == Across::running_sum) return;
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = totals[whole(in[1][i])];
  }

  Across operation;
  std::vector<double> totals;
};

/// Ranks and order statistics. A row counts as often as its weight says. A group that has a NaN
/// among the rows that count gets NaN.
class GroupSorter {
 public:
  explicit GroupSorter(bool gives_ranks) : gives_ranks_(gives_ranks) {}

  void operator()(const Inputs& in, Column out) {
    values_ = in[0];
    weights_ = in.back();
    const double* const groups = in[1];
    order_.resize(out.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](std::uint32_t i) {
      return std::tuple(groups[i], std::isnan(values_[i]) ? infinity : values_[i], i);
    });
    for (Rows rest = order_; !rest.empty();) {
      const Rows rows = leading_ties(rest, groups);
      rest = rest.subspan(rows.size());
      const bool is_valid = groups[rows[0]] != 0 && std::ranges::none_of(rows, [this](auto i) {
                              return weights_[i] != 0 && std::isnan(values_[i]);
                            });
      if (is_valid && gives_ranks_) {
        rank(rows, out);
        continue;
      }
      const double value = is_valid ? ranked(rows, in[2][rows[0]]) : not_a_number;
      for (const std::uint32_t i : rows) out[i] = value;
    }
  }

 private:
  using Rows = std::span<const std::uint32_t>;

  static Rows leading_ties(Rows rows, const double* column) {
    std::size_t count = 1;
    while (count < rows.size() && column[rows[count]] == column[rows[0]]) ++count;
    return rows.first(count);
  }

  void rank(Rows rows, Column out) const {
    for (double below = 0; !rows.empty();) {
      const Rows ties = leading_ties(rows, values_);
      rows = rows.subspan(ties.size());
      double weight = 0;
      for (const std::uint32_t i : ties) weight += weights_[i];
      for (const std::uint32_t i : ties) out[i] = below + (weight + 1) / 2;
      below += weight;
    }
  }

  double ranked(Rows rows, double place) const {
    double value = not_a_number, passed = 0;
    for (const std::uint32_t i : rows) {
      if (!(place >= passed)) break;
      if (weights_[i] != 0) value = values_[i];
      passed += weights_[i];
    }
    return value;
  }

  bool gives_ranks_;
  const double *values_ = nullptr, *weights_ = nullptr;
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::unique_ptr<Instruction> make_across_instruction(const InstructionContext& context) {
  const DataSet& data = context.data;
  switch (const auto operation = static_cast<Across>(context.node->index)) {
    case Across::origin:
      return on_columns(context, [&data](const Inputs& /*in*/, Column out) {
        for (std::size_t i = 0; i < out.size(); ++i)
          out[i] = static_cast<double>(origin_of(data, i) + 1);
      });
    case Across::place:
      return on_columns(context, [&data](const Inputs& /*in*/, Column out) {
        std::ranges::fill(out, 0);
        for (std::size_t i = 0; i < data.rows; ++i)
          out[origin_of(data, i)] = static_cast<double>(i + 1);
      });
    case Across::take:
      return on_columns(context,
                        context.node->inputs[1]->is(Across::origin) && data.source == nullptr
                            ? copy_rows
                            : take_rows);
    case Across::group: return on_columns(context, GroupDivider());
    case Across::previous: return on_columns(context, PreviousRows());
    case Across::sum:
    case Across::greatest:
    case Across::running_sum: return on_columns(context, GroupTotals{operation});
    case Across::ranked:
    case Across::rank: return on_columns(context, GroupSorter(operation == Across::rank));
    case Across::linear_recursion:
    case Across::recursion: return make_recursion_instruction(context);
    case Across::unknown: break;
  }
  throw std::logic_error("a column is evaluated before its recursion is solved");
}

}  // namespace thetahat::graph
