#include "input/language/formula.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors/input_error.hpp"

namespace thetahat::language {
namespace {

class FormulaExpander {
 public:
  Formula expand(const Expression& sum) {
    formula_.terms = terms_of(sum, true);
    std::ranges::stable_sort(formula_.terms, {}, &Formula::Term::size);
    return std::move(formula_);
  }

 private:
  using Terms = std::vector<Formula::Term>;
  static constexpr std::size_t most_terms = 2000;

  /// `is_added` is false to the right of a minus, where 1 takes the intercept out.
  Terms terms_of(const Expression& part, bool is_added) {
    if (part.kind == Expression::Kind::chain) return chain(part, is_added);
    if (part.kind == Expression::Kind::prefix) {
      terms_of(part.operands[0], !is_added);
      return {};
    }
    if (part.kind == Expression::Kind::number) {
      if (part.number != 0 && part.number != 1)
        throw InputError(part.where, "the only numbers among a formula's terms are 0 and 1",
                         arithmetic);
      formula_.has_intercept = (part.number == 1) == is_added;
      return {};
    }
    const auto [place, is_new] = places_.try_emplace(canonical(part), formula_.variables.size());
    if (is_new) formula_.variables.push_back(&part);
    return {{place->second}};
  }

  Terms chain(const Expression& part, bool is_added) {
    Terms terms = terms_of(part.operands[0], is_added);
    for (std::size_t i = 1; i < part.operands.size(); ++i) {
      const Name& sign = part.labels[i - 1];
      if (sign.text == "^") return power(terms, part.operands[i]);
      if (sign.text == "/")
        throw InputError(sign.where, "a formula has no /",
                         "write I(a/b) for a ratio, or a + a:b for b within a");
      const Terms right = terms_of(part.operands[i], is_added != (sign.text == "-"));
      if (sign.text == "-") {
        std::erase_if(
            terms, [&](const Formula::Term& term) { return std::ranges::count(right, term) > 0; });
      } else if (sign.text == "+") {
        append(terms, right, sign.where);
      } else {
        if (terms.empty() || right.empty())
          throw InputError(sign.where, "an interaction needs a variable on each side", arithmetic);
        const Terms products = interactions(terms, right, sign.where);
        if (sign.text == ":")
          terms.clear();
        else
          append(terms, right, sign.where);
        append(terms, products, sign.where);
      }
    }
    return terms;
  }

  static Terms power(const Terms& base, const Expression& exponent) {
    if (exponent.kind != Expression::Kind::number || exponent.number < 1 ||
        exponent.number != std::floor(exponent.number))
      throw InputError(exponent.where, "a power of terms must be a whole number from 1",
                       arithmetic);
    Terms terms = base;
    const auto highest =
        static_cast<std::size_t>(std::min(exponent.number, static_cast<double>(base.size())));
    for (std::size_t order = 1; order < highest; ++order)
      terms = interactions(base, terms, exponent.where);
    return terms;
  }

  static Terms interactions(const Terms& left, const Terms& right, const Location& where) {
    Terms all;
    for (const Formula::Term& first : left) {
      Terms products = right;
      for (Formula::Term& product : products) product.insert(first.begin(), first.end());
      append(all, products, where);
    }
    return all;
  }

  static void append(Terms& terms, const Terms& more, const Location& where) {
    std::set<Formula::Term> known(terms.begin(), terms.end());
    for (const Formula::Term& term : more) {
      if (known.insert(term).second) terms.push_back(term);
    }
    if (terms.size() > most_terms)
      throw InputError(where, "this formula has more than 2,000 terms",
                       "keep to the lower orders, as (a + b + c)^2 does");
  }

  static constexpr const char* arithmetic = "put arithmetic inside I(...), as in I(2*x)";

  Formula formula_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace

Formula expand_formula(const Expression& formula) {
  return FormulaExpander().expand(formula.operands[0]);
}

}  // namespace thetahat::language
