#include "modelling/graph/sums/sum_of_terms.hpp"

#include <algorithm>
#include <thetahat/sizes.hpp>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/sums/design_products.hpp"
#include "modelling/graph/sums/wide_logarithm.hpp"

namespace thetahat::graph {

/// The tape for one order of derivatives, and where each of its results is added.
class SumOfTerms::Assembly {
 public:
  Assembly(SumOfTerms& owner, std::uint32_t outcomes, std::size_t order, bool is_speculative)
      : owner_(owner), products_(owner.evaluator_.parameters().size()) {
    Nodes values{owner.graph_.constant(0)};
    Node overflow_count = values[0];
    results_.resize(2);
    for (Summation term : owner.terms_) {
      if (!owner.guards_.empty())
        term.summand = given_guards({&term.summand, 1}, owner.guards_, outcomes)[0];
      if (is_speculative) {
        const Nodes overflow_guards = find_overflow_guards({&term.summand, 1});
        for (const Node condition : overflow_guards)
          overflow_count = overflow_count + reduce(Kind::sum, condition);
        if (!overflow_guards.empty())
          term.summand = assuming_false({&term.summand, 1}, overflow_guards)[0];
      }
      values.push_back(owner.totals_.sum(term.summand, term.weights, term.extent));
      if (order > 0) add_derivatives(term, order);
    }
    results_[0] = add_all(values);
    results_[1] = overflow_count;
    tape_ = &owner.evaluator_.compile(results_);
    for (const Pending& entry : pending_) connect(entry);
  }

  double evaluate(double* gradient, double* hessian) {
    tape_->run();
    const std::size_t size = owner_.evaluator_.parameters().size();
    if (gradient != nullptr) sdk::clear_few(gradient, size);
    if (hessian != nullptr) sdk::clear_few(hessian, size * size);
    for (const Entry& entry : gradient_entries_) gradient[entry.place] += *entry.value;
    for (const Entry& entry : hessian_entries_) hessian[entry.place] += *entry.value;
    products_.add_to(gradient, hessian, owner_.evaluator_.data().rows);
    return tape_->number(0);
  }

  /// Whether an overflow guard that this form leaves out was true on some row in the last
  /// evaluation.
  bool speculation_failed() const { return tape_->number(1) != 0; }

 private:
  /// A derivative by `first`, and perhaps `second`, whose results start at `result`.
  struct Pending {
    Node first, second;
    Extent extent;
    std::size_t result;
  };
  struct Entry {
    const double* value;
    std::size_t place;
  };

  static bool is_single(Node leaf) { return !leaf || leaf->kind == Kind::parameter; }

  void add_derivatives(const Summation& term, std::size_t order) {
    for (const auto& [first, derivative] : owner_.differentiator_.of(term.summand))
      add(term, derivative, first, {});
    if (order < 2) return;
    const std::optional<WideLogarithm> wide =
        owner_.rearranges_ ? find_wide_logarithm(term.summand, term.weights, owner_.differentiator_)
                           : std::nullopt;
    if (wide) add(term, wide->factor, wide->gradient, wide->gradient);
    for (const auto& [first, derivative] :
         owner_.differentiator_.of(wide ? wide->rest : term.summand)) {
      for (const auto& [second, second_derivative] : owner_.differentiator_.of(derivative)) {
        if (second->id <= first->id) add(term, second_derivative, first, second);
      }
    }
  }

  void add(const Summation& term, Node derivative, Node first, Node second) {
    pending_.push_back({first, second, term.extent, results_.size()});
    if (is_single(first) && is_single(second)) {
      results_.push_back(owner_.totals_.sum(derivative, term.weights, term.extent));
      return;
    }
    const auto [scale, vector] = owner_.totals_.scaled(derivative, term.weights, term.extent);
    results_.insert(results_.end(), {scale, vector});
    for (const Node leaf : {first, second}) {
      if (leaf) results_.insert(results_.end(), leaf->inputs.begin(), leaf->inputs.end());
    }
  }

  void connect(const Pending& entry) {
    std::size_t next = entry.result;
    const double* const value = tape_->result(next++);
    if (is_single(entry.first) && is_single(entry.second)) {
      const std::size_t i = entry.first->index;
      if (!entry.second) return gradient_entries_.push_back({value, i});
      const std::size_t j = entry.second->index;
      const std::size_t size = owner_.evaluator_.parameters().size();
      hessian_entries_.push_back({value, i * size + j});
      if (i != j) hessian_entries_.push_back({value, j * size + i});
      return;
    }
    const RowValues rows{value, tape_->result(next++), entry.extent};
    const auto design_of = [&](Node leaf) {
      LeafDesign design{leaf};
      for (std::size_t j = 0; j < leaf->inputs.size(); ++j) {
        design.inputs.push_back(tape_->result(next++));
      }
      return design;
    };
    const LeafDesign first = design_of(entry.first);
    if (entry.second) return products_.add_hessian_term(rows, first, design_of(entry.second));
    products_.add_gradient_term(rows, first);
  }

  SumOfTerms& owner_;
  Nodes results_;
  std::vector<Pending> pending_;
  Tape* tape_ = nullptr;
  std::vector<Entry> gradient_entries_, hessian_entries_;
  DesignProducts products_;
};

SumOfTerms::SumOfTerms(Graph& graph, Evaluator& evaluator, std::vector<Summation> terms,
                       bool rearrange)
    : graph_(graph),
      evaluator_(evaluator),
      terms_(std::move(terms)),
      totals_(rearrange),
      rearranges_(rearrange) {
  Nodes summands, tests;
  for (const Summation& term : terms_) summands.push_back(term.summand);
  if (rearrange) guards_ = find_guards(summands);
  for (const Guard& guard : guards_) tests.push_back(guard.test);
  if (!tests.empty()) tests_ = &evaluator.compile(tests);
  assemblies_.resize(std::size_t{2} << guards_.size());
}

SumOfTerms::~SumOfTerms() = default;

SumOfTerms::Assembly& SumOfTerms::assembly(std::uint32_t outcomes, std::size_t order,
                                           bool is_speculative) {
  std::unique_ptr<Assembly>& known = assemblies_[2 * outcomes + (is_speculative ? 1 : 0)][order];
  if (!known) known = std::make_unique<Assembly>(*this, outcomes, order, is_speculative);
  return *known;
}

void SumOfTerms::compile(std::size_t order) {
  if (guards_.empty()) assembly(0, order, rearranges_);
}

double SumOfTerms::evaluate(double* gradient, double* hessian) {
  if (tests_ != nullptr) tests_->run();
  std::uint32_t outcomes = 0;
  for (std::size_t k = 0; k < guards_.size(); ++k)
    outcomes |= (tests_->number(k) != 0 ? 1U : 0U) << k;
  const std::size_t order = hessian != nullptr ? 2 : gradient != nullptr ? 1 : 0;
  Assembly& first = assembly(outcomes, order, rearranges_);
  const double value = first.evaluate(gradient, hessian);
  return first.speculation_failed() ? assembly(outcomes, order, false).evaluate(gradient, hessian)
                                    : value;
}

}  // namespace thetahat::graph
