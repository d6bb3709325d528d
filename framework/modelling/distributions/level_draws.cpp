// A sampler is written as usual, and each of its draws is then addressed by level in place of row.
#include "modelling/distributions/level_draws.hpp"

#include <array>
#include <bit>
#include <map>
#include <utility>

#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

class PlainDraw final : public graph::Kernel {
 public:
  explicit PlainDraw(graph::Kind kind) : is_normal_(kind == graph::Kind::normal) {}

  void evaluate(const th_batch& batch) const override {
    // The rows of a level have the same draw, so recent quantiles are kept.
    std::array<std::pair<double, double>, 128> known{};
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      const double u = batch.value[row] = batch.random->uniform(batch.random->context, row, 0);
      if (!is_normal_) continue;
      auto& [last, quantile] = known[static_cast<std::size_t>(u * known.size())];
      if (std::exchange(last, u) != u) quantile = numerics::normal_quantile(u);
      batch.value[row] = quantile;
    }
  }

 private:
  bool is_normal_;
};

/// The inputs are the wrapped kernel's inputs, then the keys, then the row's number.
class ByLevel final : public graph::Kernel {
 public:
  ByLevel(std::shared_ptr<const graph::Kernel> inner, std::size_t key_count)
      : inner_(std::move(inner)), key_count_(key_count) {}

  bool is_random() const override { return true; }

  void evaluate(const th_batch& batch) const override {
    th_batch own = batch;
    own.input_count = batch.input_count - key_count_ - 1;
    Source source{batch, own.input_count};
    const th_random random{sizeof(th_random), &source, &uniform};
    own.random = &random;
    inner_->evaluate(own);
  }

 private:
  struct Source {
    const th_batch& batch;
    std::size_t first_key;
  };

  /// The keys are hashed to 64 bits, which stand for a row and a first attempt.
  static double uniform(void* context, std::uint32_t row, std::uint32_t attempt) {
    const Source& source = *static_cast<const Source*>(context);
    const th_batch& batch = source.batch;
    std::uint64_t level = 0;
    for (std::size_t i = source.first_key; i + 1 < batch.input_count; ++i) {
      const double key = batch.inputs[i][std::size_t{row} * batch.strides[i]] + 0.0;
      level ^= std::bit_cast<std::uint64_t>(key);
      for (int round = 0; round < 2; ++round)
        level = (level ^ level >> 32) * 0x9E3779B97F4A7C15 + 1;
    }
    // The batch's generator counts rows from the batch's first.
    const auto first_row = static_cast<std::uint32_t>(batch.inputs[batch.input_count - 1][0]);
    return batch.random->uniform(batch.random->context,
                                 static_cast<std::uint32_t>(level) - first_row,
                                 static_cast<std::uint32_t>(level >> 33) + attempt);
  }

  std::shared_ptr<const graph::Kernel> inner_;
  std::size_t key_count_;
};

class Readdresser {
 public:
  Readdresser(NodeSpan keys, std::uint32_t first_site) : keys_(keys), first_site_(first_site) {}

  Nodes readdressed(NodeSpan nodes) {
    return graph::substitute(
        nodes, [this](Node node) { return is_own_draw(node) ? by_level(node) : Node(); });
  }

 private:
  /// Earlier statements' draws, in the arguments, stay as they are.
  bool is_own_draw(Node node) const {
    const bool draws = node->kind == graph::Kind::uniform || node->kind == graph::Kind::normal ||
                       (node->kind == graph::Kind::call && node->kernel->is_random());
    return draws && node->index >= first_site_;
  }

  Node by_level(Node draw) {
    if (const auto found = done_.find(draw); found != done_.end()) return found->second;
    Nodes inputs = readdressed(draw->inputs);
    inputs.insert(inputs.end(), keys_.begin(), keys_.end());
    inputs.push_back(draw->graph->counter(per_row));
    const auto kernel = draw->kernel ? draw->kernel : std::make_shared<PlainDraw>(draw->kind);
    return done_[draw] =
               call(std::make_shared<ByLevel>(kernel, keys_.size()), inputs, per_row, draw->index);
  }

  NodeSpan keys_;
  std::uint32_t first_site_;
  std::map<Node, Node, graph::ById> done_;
};

}  // namespace

Nodes sample_by_level(const Distribution& distribution, NodeSpan keys, Draws& draws) {
  Readdresser readdresser(keys, draws.next_site);
  Nodes values = readdresser.readdressed(joint_sample(distribution, draws));
  for (Node& value : values) {
    for (const Node key : keys) value = select(equal(key, key), value, not_a_number);
  }
  return values;
}

}  // namespace thetahat::distributions
