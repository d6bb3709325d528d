#include "modelling/compiler/design_matrix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <utility>

#include "base/errors/input_error.hpp"
#include "input/language/formula.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

constexpr std::size_t most_design_columns = 100'000;

bool is_call_of(const language::Expression& code, const char* function) {
  return code.kind == language::Expression::Kind::call && code.text == function;
}

struct LabelledColumn {
  std::string label;
  Node values;
};

/// One covariate: numbers, a factor, or an array of either.
class Covariate {
 public:
  /// Without a `name` it goes by its code, but for factor(x), which goes by x.
  Covariate(Compiler& compiler, const language::Expression& code, std::string name,
            bool is_in_formula)
      : value_(compiler.compile(
            is_in_formula && is_call_of(code, "I") ? *match_arguments(code, {"x"}, 1)[0] : code)),
        levels_(value_.text ? compiler.levels_of(value_, code.where) : value_.listed),
        name_(std::move(name)) {
    if (!value_.text) require_numbers(value_, code.where);
    if (value_.text) value_ = recoded(value_, levels_);
    const bool is_made_factor = is_call_of(code, "factor") && code.operands.size() == 1;
    if (name_.empty()) name_ = as_written(is_made_factor ? code.operands[0] : code);
    elements_ = element_names(name_, value_.shape);
    if (is_call_of(code, "poly") || is_call_of(code, "spline")) {
      for (std::size_t i = 0; i < elements_.size(); ++i)
        elements_[i] = elements_.size() == 1 ? name_ : name_ + std::to_string(i + 1);
    }
    // The values of a column itself are checked when it is read.
    may_stray_ = is_made_factor && !value_.text && value_.nodes[0]->kind != graph::Kind::column &&
                 !value_.nodes[0]->is_logical;
  }

  const std::string& name() const { return name_; }
  bool is_factor() const { return levels_ != nullptr; }
  graph::Extent extent() const { return value_.extent(); }

  /// A factor gives an indicator for each level; as contrasts, for each but the first.
  std::vector<LabelledColumn> columns(bool as_contrasts) const {
    std::vector<LabelledColumn> all;
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      if (!levels_) {
        all.push_back({elements_[i], value_.nodes[i]});
        continue;
      }
      const Node place = value_.text ? value_.nodes[i] : place_among(*levels_, value_.nodes[i]);
      const std::size_t count = levels_->labels.size();
      const Node if_level =
          may_stray_ ? select(is_among(*levels_, value_.nodes[i]), 1, not_a_number) : Node();
      for (std::size_t level = as_contrasts ? 1 : 0; level < count; ++level) {
        Node indicator = equal(place, static_cast<double>(level));
        if (may_stray_) indicator = indicator * if_level;
        all.push_back({elements_[i] + "=" + levels_->labels[level], indicator});
      }
    }
    return all;
  }

 private:
  Value value_;
  LevelsPointer levels_;
  std::string name_;
  std::vector<std::string> elements_;
  bool may_stray_ = false;  ///< whether a new row can have a value that is no level
};

void add_term(DesignMatrix& design, const std::string& term,
              const std::vector<LabelledColumn>& columns) {
  for (const LabelledColumn& column : columns) {
    design.labels.labels.push_back(column.label);
    design.labels.terms.push_back(term);
    design.columns.push_back(column.values);
  }
}

/// The first factor's levels run fastest.
std::vector<LabelledColumn> products_of(const std::vector<LabelledColumn>& first,
                                        const std::vector<LabelledColumn>& second) {
  std::vector<LabelledColumn> products;
  for (const LabelledColumn& right : second) {
    for (const LabelledColumn& left : first)
      products.push_back({left.label + ":" + right.label, left.values * right.values});
  }
  return products;
}

/// A factor needs only contrasts where the rest of its term is empty, or within an earlier term.
bool has_margin(const language::Formula& formula, std::size_t term, std::size_t variable) {
  language::Formula::Term rest = formula.terms[term];
  rest.erase(variable);
  return rest.empty() || std::ranges::any_of(std::span(formula.terms).first(term),
                                             [&](const language::Formula::Term& earlier) {
                                               return std::ranges::includes(earlier, rest);
                                             });
}

void add_formula(DesignMatrix& design, Compiler& compiler, const language::Formula& formula,
                 const Location& where) {
  std::map<std::size_t, Covariate> covariates;
  bool stands_for_intercept = !formula.has_intercept;
  for (std::size_t term = 0; term < formula.terms.size(); ++term) {
    std::string name;
    std::vector<LabelledColumn> columns;
    for (const std::size_t variable : formula.terms[term]) {
      const Covariate& covariate =
          covariates.try_emplace(variable, compiler, *formula.variables[variable], "", true)
              .first->second;
      design.extent = std::max(design.extent, covariate.extent());
      const bool has_all = covariate.is_factor() && std::exchange(stands_for_intercept, false);
      const std::vector<LabelledColumn> own =
          covariate.columns(!has_all && has_margin(formula, term, variable));
      if (design.columns.size() + own.size() * std::max<std::size_t>(columns.size(), 1) >
          most_design_columns)
        throw InputError(where, "this formula has more than 100,000 columns",
                         "leave out its highest interactions");
      columns = name.empty() ? own : products_of(columns, own);
      name += (name.empty() ? "" : ":") + covariate.name();
    }
    add_term(design, name, columns);
  }
}

/// In R's formulas `x + z` is two terms. Here it would be one slope on their sum.
void refuse_sum_of_columns(Compiler& compiler, const language::Expression& term) {
  using Kind = language::Expression::Kind;
  const auto is_plus = [](const Name& sign) { return sign.text == "+"; };
  if (term.kind != Kind::chain || !std::ranges::all_of(term.labels, is_plus)) return;
  std::vector<std::string> names;
  for (const language::Expression& operand : term.operands) {
    if (operand.kind != Kind::name) return;
    const Value value = compiler.compile(operand);
    if (value.extent() != per_row || !graph::parameters_of(value.nodes).empty()) return;
    names.push_back(operand.text);
  }
  throw InputError(term.where, fmt::format("{} would get one slope for the sum", as_written(term)),
                   fmt::format("for a slope each, write {}; if the sum is meant, name it, as in "
                               "total = {}",
                               fmt::join(names, ", "), as_written(term)));
}

}  // namespace

DesignMatrix compile_design(Compiler& compiler, const language::Expression& call) {
  DesignMatrix design;
  bool has_intercept = true;
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    const language::Expression& given = call.operands[i];
    const std::string& name = call.labels[i].text;
    if (name == "intercept") {
      const double wanted = compiler.constant(given, "'intercept'");
      if (wanted != 0 && wanted != 1)
        throw InputError(given.where, "'intercept' must be true or false");
      has_intercept &= wanted == 1;
    } else if (language::is_formula(given)) {
      const language::Formula formula = language::expand_formula(given);
      has_intercept &= formula.has_intercept;
      add_formula(design, compiler, formula, given.where);
    } else {
      if (name.empty()) refuse_sum_of_columns(compiler, given);
      const Covariate covariate(compiler, given, name, false);
      design.extent = std::max(design.extent, covariate.extent());
      add_term(design, covariate.name(), covariate.columns(true));
    }
  }
  if (has_intercept) {
    design.labels.labels.insert(design.labels.labels.begin(), "intercept");
    design.labels.terms.insert(design.labels.terms.begin(), "intercept");
    design.columns.insert(design.columns.begin(), compiler.graph().constant(1));
  }
  if (design.columns.empty())
    throw InputError(call.where, "this linear has no column",
                     "give it a covariate that varies, or keep its intercept");
  return design;
}

}  // namespace thetahat::compiler
