// Any text is refused with an InputError, or gives a sound tree that its canonical text gives
// again.
#include <algorithm>
#include <optional>
#include <string>

#include "base/errors/input_error.hpp"
#include "input/language/parser.hpp"
#include "target.hpp"

namespace thetahat::testing {
namespace {

using Kind = language::Expression::Kind;

template <class Tree>
std::optional<Tree> parsed(Tree (*parse)(const errors::Snippet&), const std::string& code) {
  try {
    return parse(errors::Snippet::whole("code", code));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool encloses(const Location& outer, const Location& inner) {
  return outer.offset <= inner.offset && inner.offset + inner.length <= outer.offset + outer.length;
}

bool has_parts_of_its_kind(const language::Expression& expression) {
  const std::size_t operands = expression.operands.size(), labels = expression.labels.size();
  switch (expression.kind) {
    case Kind::array: return operands >= 1 && labels == 0;
    case Kind::call: return labels == operands;
    case Kind::index: return operands >= 2 && labels == 0;
    case Kind::prefix: return operands == 1 && labels == 0;
    case Kind::chain: return operands >= 2 && labels == operands - 1;
    default: return operands == 0 && labels == 0;
  }
}

void check(const language::Expression& expression, const Location& within) {
  require(encloses(within, expression.where), "a part lies within the whole");
  require(has_parts_of_its_kind(expression), "an expression has the parts of its kind");
  for (const language::Expression& operand : expression.operands) check(operand, expression.where);
}

void check(const language::Target& target, const Location& within) {
  require(!target.name.text.empty() && encloses(within, target.name.where), "a target has a name");
  for (const language::Expression& index : target.indices) check(index, within);
}

void check(const language::Statements& statements, const Location& within) {
  for (const language::Statement& statement : statements) {
    require(encloses(within, statement.where), "a statement lies within the code");
    require(statement.targets.size() == 1 || (statement.random && !statement.targets.empty()),
            "a definition has one target, and a draw has some");
    for (const language::Target& target : statement.targets) check(target, statement.where);
    check(statement.value, statement.where);
  }
}

bool same_tree(const language::Expression& a, const language::Expression& b) {
  return a.kind == b.kind && a.number == b.number && a.text == b.text &&
         std::ranges::equal(a.labels, b.labels, {}, &Name::text, &Name::text) &&
         std::ranges::equal(a.operands, b.operands, same_tree);
}

bool same_meaning(const language::Expression& a, const language::Expression& b) {
  return same_tree(a, b);
}

bool same_meaning(const language::Statements& a, const language::Statements& b) {
  return std::ranges::equal(a, b, same_tree, &language::Statement::value,
                            &language::Statement::value);
}

template <class Tree>
void check_round_trip(Tree (*parse)(const errors::Snippet&), const std::string& code) {
  const std::optional<Tree> tree = parsed(parse, code);
  if (!tree) return;
  check(*tree, {.length = code.size()});
  const std::string written = canonical(*tree);
  const Tree again = parse(errors::Snippet::whole("canonical", written));
  require(canonical(again) == written, "canonical text is its own canonical text");
  require(same_meaning(*tree, again), "canonical text gives the same tree");
}

void check_code(const std::string& code) {
  check_round_trip(language::parse_expression, code);
  check_round_trip(language::parse_statements, code);
  if (const auto target = parsed(language::parse_target, code))
    check(*target, {.length = code.size()});
}

}  // namespace
}  // namespace thetahat::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  thetahat::testing::check_code({bytes, bytes + size});
  return 0;
}
