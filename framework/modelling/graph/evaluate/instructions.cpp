// The steps that are not elementwise: draws, picks, linear predictors, kernels and reductions.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "base/numerics/buffer.hpp"
#include "base/numerics/ranking.hpp"
#include "base/numerics/special.hpp"
#include "modelling/graph/across_rows/instructions.hpp"
#include "modelling/graph/evaluate/steps.hpp"

namespace thetahat::graph {
namespace {

std::unique_ptr<Instruction> draw(const InstructionContext& context) {
  const numerics::RandomKernels kernels = numerics::random_kernels();
  const auto fill =
      context.node->kind == Kind::uniform ? kernels.fill_uniform : kernels.fill_normal;
  return instruction([fill, &data = context.data, site = context.node->index, out = context.out](
                         std::size_t first, std::size_t count) {
    if (out.is_vector) return fill(data.stream, site, first, out.at(first), count);
    alignas(64) std::array<double, numerics::lane_count> group;
    fill(data.stream, site, 0, group.data(), 1);
    *out.base = group[0];
  });
}

std::unique_ptr<Instruction> gather(const InstructionContext& context) {
  return instruction([&table = context.node->table, parameters = context.parameters,
                      index = context.inputs[0],
                      out = context.out](std::size_t first, std::size_t count) {
    const std::span<const std::uint32_t> choices = table;
    const double* const places = index.at(first);
    double* const values = out.at(first);
    double last_place = not_a_number;  // Rows of one level tend to come together.
    double value = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (places[i] != last_place) {
        const std::size_t place = place_of(last_place = places[i], choices.size());
        value = place < choices.size() ? parameters[choices[place]] : not_a_number;
      }
      values[i] = value;
    }
  });
}

std::unique_ptr<Instruction> lookup(const InstructionContext& context) {
  const std::vector<Slot> options(context.inputs.begin() + 1, context.inputs.end());
  return instruction([options, index = context.inputs[0], out = context.out](std::size_t first,
                                                                             std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t place = place_of(index.at(first)[index.is_vector ? i : 0], options.size());
      out.at(first)[i] = place < options.size()
                             ? options[place].at(first)[options[place].is_vector ? i : 0]
                             : not_a_number;
    }
  });
}

class LinearInstruction final : public InstructionOf<LinearInstruction> {
 public:
  explicit LinearInstruction(const InstructionContext& context) : out_(context.out) {
    for (std::size_t j = 0; j < context.inputs.size(); ++j) {
      const Slot input = context.inputs[j];
      (input.is_vector ? slopes_ : intercepts_)
          .push_back({context.parameters + context.node->table[j], input});
    }
    coefficients_.resize(slopes_.size());
    columns_.resize(slopes_.size());
  }

  void run(std::size_t first_row, std::size_t count) override {
    double constant = 0;
    for (const Term& term : intercepts_) constant += *term.parameter * *term.factor.base;
    for (std::size_t j = 0; j < slopes_.size(); ++j) {
      coefficients_[j] = *slopes_[j].parameter;
      columns_[j] = slopes_[j].factor.at(first_row);
    }
    numerics::combine_columns(constant, coefficients_.data(), columns_.data(), columns_.size(),
                              out_.at(first_row), count);
  }

 private:
  struct Term {
    const double* parameter;
    Slot factor;
  };
  std::vector<Term> intercepts_, slopes_;
  std::vector<double> coefficients_;
  std::vector<const double*> columns_;
  Slot out_;
};

class CallInstruction final : public InstructionOf<CallInstruction> {
 public:
  explicit CallInstruction(const InstructionContext& context)
      : node_(context.node),
        data_(context.data),
        slots_(context.inputs),
        out_(context.out),
        inputs_(slots_.size()) {
    const std::size_t size = slots_.size();
    for (const Slot& slot : slots_) strides_.push_back(slot.is_vector ? 1 : 0);
    for (const auto& [partial, slot] : context.partials) {
      const auto& by = partial->table;
      const std::size_t entry = by.size() == 1 ? by[0] : size + by[0] * size + by[1];
      derivatives_.resize(
          std::max(derivatives_.size(), by.size() == 1 ? size : size + size * size));
      partials_.emplace_back(entry, slot);
    }
  }

  void run(std::size_t first_row, std::size_t count) override {
    const std::size_t size = slots_.size();
    for (std::size_t i = 0; i < size; ++i) inputs_[i] = slots_[i].at(first_row);
    for (const auto& [entry, slot] : partials_) derivatives_[entry] = slot.at(first_row);
    first_row_ = first_row;
    const th_random random{sizeof(th_random), this, &uniform};
    node_->kernel->evaluate({.size = sizeof(th_batch),
                             .rows = static_cast<std::uint32_t>(count),
                             .input_count = static_cast<std::uint32_t>(size),
                             .inputs = inputs_.data(),
                             .strides = strides_.data(),
                             .value = out_.at(first_row),
                             .gradient = derivatives_.empty() ? nullptr : derivatives_.data(),
                             .hessian = derivatives_.size() > size ? &derivatives_[size] : nullptr,
                             .random = node_->kernel->is_random() ? &random : nullptr});
  }

 private:
  static double uniform(void* context, std::uint32_t row, std::uint32_t attempt) {
    const auto& self = *static_cast<const CallInstruction*>(context);
    return self.random_.uniform_at(self.data_.stream, self.node_->index, self.first_row_ + row,
                                   attempt);
  }

  Node node_;
  const DataSet& data_;
  std::vector<Slot> slots_;
  Slot out_;
  std::vector<const double*> inputs_;
  std::vector<std::uint32_t> strides_;
  std::vector<double*> derivatives_;  ///< the gradient's entries, then the Hessian's
  std::vector<std::pair<std::size_t, Slot>> partials_;
  std::size_t first_row_ = 0;
  numerics::RandomKernels random_ = numerics::random_kernels();
};

std::unique_ptr<Instruction> sum(const InstructionContext& context) {
  return instruction(
      [kernel = context.of_log1p ? numerics::log1p_sum_kernel()
                                 : numerics::sum_kernel(context.two_factors, context.weighted),
       a = context.inputs[0], b = context.inputs[context.two_factors ? 1 : 0],
       w = context.inputs.back(), out = context.out.base](std::size_t first, std::size_t count) {
        const double tile = kernel(a.at(first), b.at(first), w.at(first), count);
        *out = first == 0 ? tile : *out + tile;
      });
}

std::unique_ptr<Instruction> mean(const InstructionContext& context) {
  return instruction([total = numerics::ExactSum(), values = context.inputs[0],
                      out = context.out.base](std::size_t first, std::size_t count) mutable {
    if (first == 0) total = {};
    add_exactly(total, values.at(first), count);
    const auto rows = static_cast<double>(first + count);
    const double share = 1 / rows, rough = total.high * share;
    *out = std::isfinite(rough) ? rough + (std::fma(-rough, rows, total.high) + total.low) * share
                                : rough;
  });
}

std::unique_ptr<Instruction> least_or_greatest(const InstructionContext& context) {
  return instruction([greatest = context.node->kind == Kind::greatest, values = context.inputs[0],
                      out = context.out.base](std::size_t first, std::size_t count) {
    const double tile = numerics::extreme(values.at(first), count, greatest);
    *out = first == 0 ? tile : compute(greatest ? Operation::max : Operation::min, *out, tile);
  });
}

/// An order statistic. The instruction runs among the scalar steps, on vectors that are held whole.
class RankedInstruction final : public InstructionOf<RankedInstruction> {
 public:
  explicit RankedInstruction(const InstructionContext& context)
      : data_(context.data),
        extent_(context.node->inputs[0]->extent),
        values_(context.inputs[0].base),
        place_(context.inputs[1].base),
        weights_(context.inputs.size() > 2 ? context.inputs[2].base : nullptr),
        out_(context.out.base) {}

  void run(std::size_t /*first_row*/, std::size_t /*count*/) override {
    const std::size_t length = data_.length(extent_);
    *out_ = weights_ == nullptr ? unweighted(length) : weighted(length);
  }

 private:
  double unweighted(std::size_t length) {
    sorted_.assign(values_, values_ + length);
    const std::size_t place = place_of(*place_, length);
    if (place == length || std::ranges::any_of(sorted_, [](double x) { return std::isnan(x); })) {
      return not_a_number;
    }
    return numerics::ranked_value(sorted_, place);
  }

  /// As if each row stood there as many times as its weight says.
  double weighted(std::size_t length) {
    pairs_.clear();
    for (std::size_t i = 0; i < length; ++i) {
      if (weights_[i] == 0) continue;
      if (std::isnan(values_[i]) || !(weights_[i] > 0)) return not_a_number;
      pairs_.emplace_back(values_[i], weights_[i]);
    }
    if (pairs_.empty() || !(*place_ >= 0)) return not_a_number;
    std::ranges::sort(pairs_);
    double passed = 0;
    for (const auto& [value, weight] : pairs_) {
      passed += weight;
      if (passed > *place_) return value;
    }
    return pairs_.back().first;
  }

  const DataSet& data_;
  Extent extent_;
  const double *values_, *place_, *weights_;
  double* out_;
  std::vector<double> sorted_;
  std::vector<std::pair<double, double>> pairs_;
};

}  // namespace

std::unique_ptr<Instruction> make_instruction(const InstructionContext& context) {
  switch (context.node->kind) {
    case Kind::counter:
      return instruction([out = context.out](std::size_t first, std::size_t count) {
        std::iota(out.at(first), out.at(first) + count, static_cast<double>(first));
      });
    case Kind::uniform:
    case Kind::normal: return draw(context);
    case Kind::linear: return std::make_unique<LinearInstruction>(context);
    case Kind::gather: return gather(context);
    case Kind::lookup: return lookup(context);
    case Kind::call: return std::make_unique<CallInstruction>(context);
    case Kind::sum: return sum(context);
    case Kind::mean: return mean(context);
    case Kind::least:
    case Kind::greatest: return least_or_greatest(context);
    case Kind::ranked: return std::make_unique<RankedInstruction>(context);
    case Kind::across_rows: return make_across_instruction(context);
    case Kind::constant:
    case Kind::drawn:
    case Kind::column:
    case Kind::row_count:
    case Kind::parameter:
    case Kind::elementwise:
    case Kind::partial:
    case Kind::refined:
    case Kind::inv_logit:
    case Kind::log_inv_logit:
    case Kind::log_tail:
    case Kind::log1mexp: break;
  }
  throw std::logic_error("a node of this kind needs no instruction");
}

}  // namespace thetahat::graph
