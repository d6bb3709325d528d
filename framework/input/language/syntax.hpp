// The model language as written, before any name is looked up.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/location.hpp"

namespace thetahat::language {

struct Expression {
  enum class Kind {
    number,  ///< `number`
    text,    ///< `text`, without its quotes
    name,    ///< `text`, without backquotes
    array,   ///< [operands...]
    call,    ///< text(operands...); `labels` names each argument, or has "" for one given by place
    index,   ///< operands[0][operands[1], ...]
    prefix,  ///< `text` is "-", "not" or a formula's "~", applied to operands[0]
    /// operands[0] labels[0] operands[1] labels[1] ..., folded from the left. A long sum is one
    /// chain, so the tree is never deeper than the nesting limit allows.
    chain,
  };

  Kind kind = Kind::number;
  double number = 0;
  std::string text;
  std::vector<Expression> operands;
  std::vector<Name> labels;
  Location where;  ///< the whole expression
};

/// What stands left of `~` or `=`: `x`, or `x[5]` with what is in the brackets.
struct Target {
  Name name;
  std::vector<Expression> indices;
  bool is_slopes = false;  ///< it is written within `slopes(...)`
};

struct Statement {
  std::vector<Target> targets;  ///< several for `(u, v) ~ ...`
  bool random = false;          ///< `~` rather than `=`
  Expression value;
  Location where;
};

using Statements = std::vector<Statement>;

/// Text that is the same for two pieces of code if they differ only in spacing, comments, needless
/// brackets and the spelling of numbers. Random streams are keyed by it, so it must never change.
std::string canonical(const Expression& expression);
std::string canonical(const Statements& statements);

/// Adds the names that are read as values: not those of functions or of named arguments.
void collect_names(const Expression& expression, std::set<std::string>& names);

/// The names that a `lag` reads before the statements have defined them, as v in v = 1 + lag(v,
/// ...). Not one that is also read so early outside a lag, which is a column until it is defined. A
/// `~` defines its targets only if `draws`.
std::set<std::string> names_read_ahead(const Statements& statements, bool draws);

/// Whether the function is called anywhere in the expression.
bool calls(const Expression& expression, std::string_view function);

}  // namespace thetahat::language
