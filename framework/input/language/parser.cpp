#include "input/language/parser.hpp"

#include "input/language/grammar.hpp"
#include "input/language/tree_builder.hpp"

namespace thetahat::language {
namespace {

using LineEnds = TreeBuilder::LineEnds;

/// The grammar's top rules either match or throw.
template <typename Rule>
TreeBuilder build(const errors::Snippet& code, LineEnds line_ends) {
  TreeBuilder builder(code, line_ends);
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(code.text, "");
  tao::pegtl::parse<Rule>(input, builder);
  return builder;
}

}  // namespace

Expression parse_expression(const errors::Snippet& code) {
  return build<grammar::WholeExpression>(code, LineEnds::are_spaces).take_expression();
}

Statements parse_statements(const errors::Snippet& code) {
  return build<grammar::WholeStatements>(code, LineEnds::end_statements).take_statements();
}

Target parse_target(const errors::Snippet& code) {
  return build<grammar::WholeTarget>(code, LineEnds::are_spaces).take_target();
}

}  // namespace thetahat::language
