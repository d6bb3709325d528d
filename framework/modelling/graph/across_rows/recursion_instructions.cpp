#include "modelling/graph/across_rows/recursion_instructions.hpp"

#include <algorithm>

#include "base/numerics/special.hpp"
#include "modelling/graph/across_rows/recursion.hpp"
#include "modelling/graph/evaluate/scheduler.hpp"

namespace thetahat::graph {
namespace {

/// An input, which may be one number for all rows.
struct RowInput {
  explicit RowInput(const Slot& slot) : values(slot.base), mask(slot.is_vector ? SIZE_MAX : 0) {}
  double operator[](std::size_t row) const { return values[row & mask]; }

  const double* values;
  std::size_t mask;
};

/// The columns of a recursion: its inputs, and all its variables, of which one is the result.
class RecursionColumns {
 public:
  explicit RecursionColumns(const InstructionContext& context)
      : data_(context.data),
        shape_(RecursionShape::of(context.node)),
        inputs_(context.inputs.begin(), context.inputs.end()),
        others_(shape_.variables) {
    for (std::size_t j = 0; j < others_.size(); ++j) {
      if (j != context.node->table[0]) others_[j].resize(data_.with_extent(shape_.extent).capacity);
      variables_.push_back(j == context.node->table[0] ? context.out.base : others_[j].data());
    }
  }

  const DataSet& data() const { return data_; }
  std::size_t rows() const { return data_.length(shape_.extent); }
  std::size_t lags() const { return shape_.lags(); }
  std::span<const RowInput> inputs() const { return inputs_; }
  std::span<double* const> variables() const { return variables_; }

  double lag(std::size_t l, std::size_t row) const {
    const auto number = static_cast<std::int64_t>(inputs_[l][row]);
    return number != 0 ? variables_[shape_.lagged[l]][number - 1] : 0;
  }

 private:
  const DataSet& data_;
  RecursionShape shape_;
  std::vector<RowInput> inputs_;
  std::vector<std::vector<double>> others_;
  std::vector<double*> variables_;
};

class LinearRecursion final : public InstructionOf<LinearRecursion> {
 public:
  explicit LinearRecursion(const InstructionContext& context) : columns_(context) {}

  void run(std::size_t /*first_row*/, std::size_t /*count*/) override {
    const std::size_t lags = columns_.lags(), size = columns_.variables().size();
    if (lags == 1 && size == 1) return run_first_order();
    const std::span constants = columns_.inputs().subspan(lags);
    const std::span coefficients = constants.subspan(size);
    for (std::size_t row = 0, rows = columns_.rows(); row < rows; ++row) {
      for (std::size_t j = 0; j < size; ++j) {
        double sum = constants[j][row];
        for (std::size_t l = 0; l < lags; ++l) {
          const double coefficient = coefficients[j * lags + l][row];
          if (coefficient != 0) sum += coefficient * columns_.lag(l, row);
        }
        columns_.variables()[j][row] = sum;
      }
    }
  }

 private:
  /// The last value stays in a register, as the next row usually reads just that one.
  void run_first_order() {
    const double* const numbers = columns_.inputs()[0].values;
    const RowInput constants = columns_.inputs()[1], coefficients = columns_.inputs()[2];
    double* const out = columns_.variables()[0];
    double last = 0;
    for (std::size_t row = 0, rows = columns_.rows(); row < rows; ++row) {
      const auto number = static_cast<std::size_t>(static_cast<std::int64_t>(numbers[row]));
      if (number != row) [[unlikely]]
        last = number != 0 ? out[number - 1] : 0;
      const double coefficient = coefficients[row];
      out[row] = last = coefficient != 0 ? constants[row] + coefficient * last : constants[row];
    }
  }

  RecursionColumns columns_;
};

/// Interprets the step's formulas, with a number for each of their nodes.
class GeneralRecursion final : public InstructionOf<GeneralRecursion> {
 public:
  explicit GeneralRecursion(const InstructionContext& context) : columns_(context) {
    const NodeSpan formulas = static_cast<const RecursionStep&>(*context.node->kernel).formulas();
    numbers_.resize(formulas[0]->graph->size());
    const auto address = [this](Node node) { return &numbers_[value_of(node)->id]; };
    for (const Node node : to_compute(formulas, [](Node /*node*/) { return false; })) {
      if (node->is_constant()) {
        *address(node) = node->number;
      } else if (node->kind == Kind::parameter) {
        loads_.push_back({node->index, address(node)});
      } else {
        Step& step = steps_.emplace_back(Step{node, address(node)});
        for (const Node input : node->inputs) step.inputs.push_back(address(input));
        step.strides.resize(step.inputs.size());
        if (node->kind == Kind::elementwise) step.inputs.resize(3, step.out);
      }
    }
    for (const Node formula : formulas) results_.push_back(address(formula));
  }

  void run(std::size_t /*first_row*/, std::size_t /*count*/) override {
    const std::size_t rows = columns_.rows(), lags = columns_.lags();
    for (row_ = 0; row_ < rows; ++row_) {
      for (const auto& [k, out] : loads_)
        *out = k < lags ? columns_.lag(k, row_) : columns_.inputs()[k][row_];
      for (const Step& step : steps_) take_step(step);
      for (std::size_t j = 0; j < results_.size(); ++j)
        columns_.variables()[j][row_] = *results_[j];
    }
  }

 private:
  struct Load {
    std::size_t input;
    double* out;
  };
  struct Step {
    Node node;
    double* out;
    std::vector<const double*> inputs;
    std::vector<std::uint32_t> strides;
  };

  void take_step(const Step& step) {
    const auto& in = step.inputs;
    if (step.node->kind == Kind::elementwise) {
      *step.out = compute(step.node->operation, *in[0], *in[1], *in[2]);
    } else if (step.node->kind == Kind::lookup) {
      const std::size_t place = place_of(*in[0], in.size() - 1) + 1;
      *step.out = place < in.size() ? *in[place] : not_a_number;
    } else {
      site_ = step.node->index;
      const th_random random{sizeof(th_random), this, &uniform};
      step.node->kernel->evaluate({.size = sizeof(th_batch),
                                   .rows = 1,
                                   .input_count = static_cast<std::uint32_t>(in.size()),
                                   .inputs = in.data(),
                                   .strides = step.strides.data(),
                                   .value = step.out,
                                   .random = step.node->kernel->is_random() ? &random : nullptr});
    }
  }

  static double uniform(void* context, std::uint32_t row, std::uint32_t attempt) {
    const auto& self = *static_cast<const GeneralRecursion*>(context);
    return self.random_.uniform_at(self.columns_.data().stream, self.site_, self.row_ + row,
                                   attempt);
  }

  RecursionColumns columns_;
  std::vector<double> numbers_;
  std::vector<Load> loads_;
  std::vector<Step> steps_;
  std::vector<const double*> results_;
  std::size_t row_ = 0;
  std::uint32_t site_ = 0;
  numerics::RandomKernels random_ = numerics::random_kernels();
};

}  // namespace

std::unique_ptr<Instruction> make_recursion_instruction(const InstructionContext& context) {
  if (context.node->is(Across::linear_recursion)) return std::make_unique<LinearRecursion>(context);
  return std::make_unique<GeneralRecursion>(context);
}

}  // namespace thetahat::graph
