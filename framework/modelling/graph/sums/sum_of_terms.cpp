#include "modelling/graph/sums/sum_of_terms.hpp"

#include <algorithm>
#include <thetahat/sizes.hpp>

#include "modelling/graph/sums/design_products.hpp"

namespace thetahat::graph {

/// The tape for one form, and where each of its results is added.
class SumOfTerms::Assembly {
 public:
  Assembly(Evaluator& evaluator, const SumForm& form)
      : evaluator_(evaluator), products_(evaluator.parameters().size()) {
    Nodes results{form.value, form.overflow_count};
    std::size_t next = results.size();
    for (const SumForm::Derivative& derivative : form.derivatives) {
      results.push_back(derivative.scale);
      if (!derivative.vector) continue;
      results.push_back(derivative.vector);
      for (const Node leaf : {derivative.first, derivative.second}) {
        if (leaf) results.insert(results.end(), leaf->inputs.begin(), leaf->inputs.end());
      }
    }
    tape_ = &evaluator.compile(results);
    for (const SumForm::Derivative& derivative : form.derivatives) connect(derivative, next);
  }

  double evaluate(double* gradient, double* hessian) {
    tape_->run();
    const std::size_t size = evaluator_.parameters().size();
    if (gradient != nullptr) sdk::clear_few(gradient, size);
    if (hessian != nullptr) sdk::clear_few(hessian, size * size);
    for (const Entry& entry : gradient_entries_) gradient[entry.place] += *entry.value;
    for (const Entry& entry : hessian_entries_) hessian[entry.place] += *entry.value;
    products_.add_to(gradient, hessian, evaluator_.data().rows);
    return tape_->number(0);
  }

  /// Whether an overflow guard that this form leaves out was true on some row in the last
  /// evaluation.
  bool speculation_failed() const { return tape_->number(1) != 0; }

 private:
  struct Entry {
    const double* value;
    std::size_t place;
  };

  /// The derivative's results start at `next`, which moves past them.
  void connect(const SumForm::Derivative& derivative, std::size_t& next) {
    const double* const value = tape_->result(next++);
    if (!derivative.vector) {
      const std::size_t i = derivative.first->index;
      if (!derivative.second) return gradient_entries_.push_back({value, i});
      const std::size_t j = derivative.second->index;
      const std::size_t size = evaluator_.parameters().size();
      hessian_entries_.push_back({value, i * size + j});
      if (i != j) hessian_entries_.push_back({value, j * size + i});
      return;
    }
    const RowValues rows{value, tape_->result(next++), derivative.extent};
    const auto design_of = [&](Node leaf) {
      LeafDesign design{leaf};
      for (std::size_t j = 0; j < leaf->inputs.size(); ++j) {
        design.inputs.push_back(tape_->result(next++));
      }
      return design;
    };
    const LeafDesign first = design_of(derivative.first);
    if (derivative.second)
      return products_.add_hessian_term(rows, first, design_of(derivative.second));
    products_.add_gradient_term(rows, first);
  }

  Evaluator& evaluator_;
  Tape* tape_ = nullptr;
  std::vector<Entry> gradient_entries_, hessian_entries_;
  DesignProducts products_;
};

SumOfTerms::SumOfTerms(Graph& graph, Evaluator& evaluator, std::vector<Summation> terms,
                       bool rearrange)
    : evaluator_(evaluator), forms_(graph, std::move(terms), rearrange), rearranges_(rearrange) {
  if (!forms_.tests().empty()) tests_ = &evaluator.compile(forms_.tests());
  assemblies_.resize(std::size_t{2} << forms_.tests().size());
}

SumOfTerms::~SumOfTerms() = default;

SumOfTerms::Assembly& SumOfTerms::assembly(std::uint32_t outcomes, std::size_t order,
                                           bool is_speculative) {
  std::unique_ptr<Assembly>& known = assemblies_[2 * outcomes + (is_speculative ? 1 : 0)][order];
  if (!known)
    known = std::make_unique<Assembly>(evaluator_, forms_.form(outcomes, order, is_speculative));
  return *known;
}

void SumOfTerms::compile(std::size_t order) {
  if (tests_ == nullptr) assembly(0, order, rearranges_);
}

double SumOfTerms::evaluate(double* gradient, double* hessian) {
  if (tests_ != nullptr) tests_->run();
  std::uint32_t outcomes = 0;
  for (std::size_t k = 0; k < forms_.tests().size(); ++k)
    outcomes |= (tests_->number(k) != 0 ? 1U : 0U) << k;
  const std::size_t order = hessian != nullptr ? 2 : gradient != nullptr ? 1 : 0;
  Assembly& first = assembly(outcomes, order, rearranges_);
  const double value = first.evaluate(gradient, hessian);
  return first.speculation_failed() ? assembly(outcomes, order, false).evaluate(gradient, hessian)
                                    : value;
}

}  // namespace thetahat::graph
