#include "modelling/graph/sums/sum_forms.hpp"

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/sums/wide_logarithm.hpp"

namespace thetahat::graph {

SumForms::SumForms(Graph& graph, std::vector<Summation> terms, bool rearrange)
    : graph_(graph), terms_(std::move(terms)), totals_(rearrange), rearranges_(rearrange) {
  Nodes summands;
  for (const Summation& term : terms_) summands.push_back(term.summand);
  if (rearrange) guards_ = find_guards(summands);
  for (const Guard& guard : guards_) tests_.push_back(guard.test);
}

SumForm SumForms::form(std::uint32_t outcomes, std::size_t order, bool is_speculative) {
  Nodes values{graph_.constant(0)};
  SumForm form{.overflow_count = values[0]};
  for (Summation term : terms_) {
    if (!guards_.empty()) term.summand = given_guards({&term.summand, 1}, guards_, outcomes)[0];
    if (is_speculative) {
      const Nodes overflow_guards = find_overflow_guards({&term.summand, 1});
      for (const Node condition : overflow_guards)
        form.overflow_count = form.overflow_count + reduce(Kind::sum, condition);
      if (!overflow_guards.empty())
        term.summand = assuming_false({&term.summand, 1}, overflow_guards)[0];
    }
    values.push_back(totals_.sum(term.summand, term.weights, term.extent));
    if (order > 0) add_derivatives(term, order, form);
  }
  form.value = add_all(values);
  return form;
}

void SumForms::add_derivatives(const Summation& term, std::size_t order, SumForm& form) {
  const auto add = [&](Node derivative, Node first, Node second) {
    const auto is_single = [](Node leaf) { return !leaf || leaf->kind == Kind::parameter; };
    const auto [scale, vector] =
        is_single(first) && is_single(second)
            ? Totals::Scaled{totals_.sum(derivative, term.weights, term.extent)}
            : totals_.scaled(derivative, term.weights, term.extent);
    form.derivatives.push_back({first, second, term.extent, scale, vector});
  };
  for (const auto& [first, derivative] : differentiator_.of(term.summand))
    add(derivative, first, {});
  if (order < 2) return;
  const std::optional<WideLogarithm> wide =
      rearranges_ ? find_wide_logarithm(term.summand, term.weights, differentiator_) : std::nullopt;
  if (wide) add(wide->factor, wide->gradient, wide->gradient);
  for (const auto& [first, derivative] : differentiator_.of(wide ? wide->rest : term.summand)) {
    for (const auto& [second, second_derivative] : differentiator_.of(derivative)) {
      if (second->id <= first->id) add(second_derivative, first, second);
    }
  }
}

}  // namespace thetahat::graph
