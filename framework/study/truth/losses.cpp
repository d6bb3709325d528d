#include "study/truth/losses.hpp"

#include <fmt/core.h>

#include "base/errors/input_error.hpp"

namespace thetahat::truth {
namespace {

void add_loss_of_group(std::vector<Loss>& losses, const experiment::Definition& loss,
                       std::span<const model::Estimand> group, std::size_t first_parameter,
                       compiler::Compiler compiler) {
  compiler::Value estimate{.shape = shape_of(group)};
  compiler::Value truth = estimate;
  for (std::size_t k = 0; k < group.size(); ++k) {
    estimate.nodes.push_back(compiler.graph().parameter(first_parameter + 2 * k));
    truth.nodes.push_back(compiler.graph().parameter(first_parameter + 2 * k + 1));
  }
  compiler.define({"estimate"}, std::move(estimate));
  compiler.define({"truth"}, std::move(truth));
  const compiler::Value value = compiler.numbers(loss.value);
  if (value.extent() == per_row || value.nodes[0]->reads_rows) {
    throw InputError(loss.value.where, "a loss cannot read the rows",
                     "write it of estimate and truth");
  }
  if (value.is_single()) {
    losses.push_back({loss.name.text, group[0].group, value.nodes[0]});
    return;
  }
  if (value.nodes.size() != group.size()) {
    throw InputError(loss.value.where,
                     fmt::format("this loss is {} for '{}'", describe(value.shape), group[0].group),
                     "it must be one number, or one for each element");
  }
  for (std::size_t k = 0; k < group.size(); ++k)
    losses.push_back({loss.name.text, group[k].name, value.nodes[k]});
}

}  // namespace

Losses compile_losses(const std::vector<experiment::Definition>& definitions,
                      const std::vector<model::Estimand>& estimands,
                      const std::vector<Truth>& truths, std::size_t parameter_count,
                      const compiler::Compiler& compiler) {
  Losses losses;
  for (const experiment::Definition& loss : definitions) {
    scenario::NameSet names;
    collect_names(loss.value, names);
    const std::size_t before = losses.list.size();
    for (std::size_t first = 0, end = 0; first < estimands.size(); first = end) {
      bool has_truths = true;
      for (; end < estimands.size() && estimands[end].group == estimands[first].group; ++end) {
        has_truths = has_truths && truths[end].value;
      }
      if (estimands[first].is_test) continue;
      try {
        const std::size_t known = losses.list.size();
        add_loss_of_group(losses.list, loss, std::span(estimands).subspan(first, end - first),
                          parameter_count + 2 * first, compiler);
        if (!has_truths && names.contains("truth")) losses.list.resize(known);
      } catch (const InputError&) {
        losses.errors.emplace(loss.name.text, std::current_exception());
      }
    }
    if (losses.list.size() > before) losses.errors.erase(loss.name.text);
  }
  return losses;
}

}  // namespace thetahat::truth
