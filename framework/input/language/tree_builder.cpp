#include "input/language/tree_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text/unicode.hpp"
#include "input/language/labels.hpp"
#include "input/language/precedence.hpp"

namespace thetahat::language {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t most_nesting = 100;

Name as_name(Expression word) { return {std::move(word.text), std::move(word.where)}; }

bool is_name_or_element(const Expression& written) {
  return (written.kind == Kind::index ? written.operands.front() : written).kind == Kind::name;
}

Target as_target(Expression written) {
  if (written.kind == Kind::call) {
    if (written.operands.size() != 1 || !is_name_or_element(written.operands.front())) {
      throw InputError(written.where, "left of ~, slopes takes the name of one array",
                       "write slopes(b) ~ ...");
    }
    Target target = as_target(std::move(written.operands.front()));
    target.is_slopes = true;
    return target;
  }
  if (written.kind == Kind::name) return {as_name(std::move(written)), {}};
  Target target{as_name(std::move(written.operands.front())), std::move(written.operands)};
  target.indices.erase(target.indices.begin());
  return target;
}

bool continues_chain(const Expression& left, Precedence precedence) {
  return left.kind == Kind::chain && groups_from_left(precedence) &&
         precedence_of_infix(left.labels.front().text) == precedence;
}

/// `if(x = 1, a, b)` would otherwise pass as a call with an argument named x.
void refuse_named_condition(const Expression& call) {
  if (call.text != "if" || call.labels.empty() || call.labels.front().text.empty()) return;
  throw InputError(call.labels.front().where, "the condition of 'if' has a single '='",
                   "compare with ==");
}

}  // namespace

void TreeBuilder::push_number(std::string_view matched) {
  std::string digits(matched);
  std::erase(digits, '_');
  double number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) {
    throw InputError(locate(matched), "this number is too large or too small to hold",
                     "numbers run from about 1e-308 to 1e308 in size; write inf for infinity");
  }
  push_leaf({.kind = Kind::number, .number = number}, matched);
}

void TreeBuilder::push_text(std::string_view matched) {
  std::string text;
  for (std::size_t i = 1; i + 1 < matched.size(); i += matched[i] == '\'' ? 2 : 1) {
    text += matched[i];
  }
  push_leaf({.kind = Kind::text, .text = text::nfc(text)}, matched);
}

void TreeBuilder::push_label(std::string_view matched) {
  push_leaf({.kind = Kind::text, .text = text::nfc(plain_label(matched))}, matched);
}

void TreeBuilder::push_word(std::string_view matched) {
  const std::string_view word =
      matched.starts_with('`') ? matched.substr(1, matched.size() - 2) : matched;
  push_leaf({.kind = Kind::name, .text = text::nfc(word)}, matched);
}

void TreeBuilder::push_implied_one(std::string_view matched) {
  push_leaf({.kind = Kind::number, .number = 1}, matched);
}

void TreeBuilder::make_infix(std::string_view /*matched*/) {
  Item right = pop();
  Name sign = as_name(pop().expression);
  Item left = pop();
  const Precedence precedence = precedence_of_infix(sign.text);
  Expression chain{.kind = Kind::chain};
  if (continues_chain(left.expression, precedence)) {
    chain = std::move(left.expression);
  } else {
    chain.operands.push_back(std::move(left.expression));
  }
  chain.labels.push_back(std::move(sign));
  chain.operands.push_back(std::move(right.expression));
  const std::size_t right_nesting = right.nesting + (precedence == Precedence::power ? 1 : 0);
  push(std::move(chain), left.begin, right.end, std::max(left.nesting, right_nesting));
}

void TreeBuilder::make_prefix(std::string_view /*matched*/) {
  Item operand = pop();
  const Item sign = pop();
  Expression result{.kind = Kind::prefix, .text = sign.expression.text};
  if (result.text == "+") {
    result = std::move(operand.expression);
  } else {
    result.operands.push_back(std::move(operand.expression));
  }
  push(std::move(result), sign.begin, operand.end, operand.nesting + 1);
}

void TreeBuilder::label_argument(std::string_view /*matched*/) {
  Item argument = pop();
  argument.label = as_name(pop().expression);
  items_.push_back(std::move(argument));
}

void TreeBuilder::open_bracket(std::string_view matched) {
  brackets_.push_back({begin_of(matched), items_.size()});
}

void TreeBuilder::make_group(std::string_view matched) {
  brackets_.pop_back();
  Item& inner = items_.back();
  inner.begin = begin_of(matched);
  inner.end = end_of(matched);
  check_nesting(++inner.nesting, inner.begin);
}

void TreeBuilder::make_array(std::string_view matched) {
  Expression array{.kind = Kind::array};
  const std::size_t nesting = close_bracket_into(array);
  push(std::move(array), begin_of(matched), end_of(matched), nesting);
}

void TreeBuilder::make_call(std::string_view matched) {
  Expression call{.kind = Kind::call};
  const std::size_t nesting = close_bracket_into(call);
  Item function = pop();
  call.text = std::move(function.expression.text);
  refuse_named_condition(call);
  push(std::move(call), function.begin, end_of(matched), nesting);
}

void TreeBuilder::make_index(std::string_view matched) {
  Expression element{.kind = Kind::index};
  const std::size_t nesting = close_bracket_into(element);
  Item whole = pop();
  element.operands.insert(element.operands.begin(), std::move(whole.expression));
  push(std::move(element), whole.begin, end_of(matched), std::max(nesting, whole.nesting + 1));
}

void TreeBuilder::end_targets(std::string_view /*matched*/) { brackets_.pop_back(); }

void TreeBuilder::descend(std::string_view matched) {
  check_nesting(++depth_, begin_of(matched) - 1);
}

void TreeBuilder::ascend(std::string_view /*matched*/) { --depth_; }

void TreeBuilder::make_statement(std::string_view matched) {
  Statement statement{.value = take_expression(), .where = locate(matched)};
  statement.random = pop().expression.text == "~";
  for (Item& item : items_) statement.targets.push_back(as_target(std::move(item.expression)));
  items_.clear();
  statements_.push_back(std::move(statement));
}

void TreeBuilder::fail(std::string_view matched, Expected expected) const {
  throw syntax_error(code_, begin_of(matched), expected,
                     brackets_.empty() ? std::nullopt : std::optional(brackets_.back().offset));
}

Target TreeBuilder::take_target() { return as_target(take_expression()); }

Location TreeBuilder::locate(std::string_view matched) const {
  return code_.locate(begin_of(matched), matched.size());
}

void TreeBuilder::push_leaf(Expression leaf, std::string_view matched) {
  push(std::move(leaf), begin_of(matched), end_of(matched), 0);
}

void TreeBuilder::push(Expression expression, std::size_t begin, std::size_t end,
                       std::size_t nesting) {
  check_nesting(nesting, end - 1);
  expression.where = code_.locate(begin, end - begin);
  items_.push_back({std::move(expression), begin, end, nesting, {}});
}

TreeBuilder::Item TreeBuilder::pop() {
  Item last = std::move(items_.back());
  items_.pop_back();
  return last;
}

/// Moves the items in the innermost bracket to `parent`, and returns its nesting.
std::size_t TreeBuilder::close_bracket_into(Expression& parent) {
  const std::size_t first = brackets_.back().items_before;
  brackets_.pop_back();
  std::size_t deepest = 0;
  for (std::size_t i = first; i < items_.size(); ++i) {
    deepest = std::max(deepest, items_[i].nesting);
    parent.operands.push_back(std::move(items_[i].expression));
    if (parent.kind == Kind::call) parent.labels.push_back(std::move(items_[i].label));
  }
  items_.resize(first);
  return deepest + 1;
}

void TreeBuilder::check_nesting(std::size_t nesting, std::size_t offset) const {
  if (nesting <= most_nesting) return;
  throw InputError(code_.locate(offset, 1),
                   fmt::format("this expression is nested more than {} deep", most_nesting),
                   "give some of its inner parts names of their own");
}

}  // namespace thetahat::language
