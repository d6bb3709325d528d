#include "input/language/syntax.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "base/text/text.hpp"
#include "input/language/precedence.hpp"

namespace thetahat::language {
namespace {

using Kind = Expression::Kind;

Precedence precedence_of(const Expression& expression) {
  switch (expression.kind) {
    case Kind::chain: return precedence_of_infix(expression.labels.front().text);
    case Kind::prefix: return expression.text == "not" ? Precedence::negation : Precedence::sign;
    case Kind::number:
      return std::signbit(expression.number) ? Precedence::sign : Precedence::operand;
    default: return Precedence::operand;
  }
}

Precedence tighter_than(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

/// A name with a dot gets them too, since the canonical text of a name must never change.
bool needs_backquotes(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_plain = [&](char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_plain) ||
         name == "and" || name == "or" || name == "not";
}

/// Writes code that parses back to the same tree, with no more brackets than it needs.
class Writer {
 public:
  std::string take() { return std::move(code_); }

  void write(const Expression& expression) {
    switch (expression.kind) {
      case Kind::number: code_ += text::shortest(expression.number); return;
      case Kind::text: return write_text(expression.text);
      case Kind::name: return write_name(expression.text);
      case Kind::array: return write_list('[', expression.operands, 0, {}, ']');
      case Kind::call:
        write_name(expression.text);
        return write_list('(', expression.operands, 0, expression.labels, ')');
      case Kind::index:
        write_operand(expression.operands.front(), Precedence::operand);
        return write_list('[', expression.operands, 1, {}, ']');
      case Kind::prefix:
        if (expression.text == "~") {
          code_ += "~ ";
          return write(expression.operands.front());
        }
        code_ += expression.text == "not" ? "not " : "-";
        return write_operand(expression.operands.front(), precedence_of(expression));
      case Kind::chain: return write_chain(expression);
    }
  }

  void write(const Statement& statement) {
    if (!code_.empty()) code_ += "; ";
    const bool several = statement.targets.size() > 1;
    if (several) code_ += '(';
    for (const Target& target : statement.targets) {
      if (&target != &statement.targets.front()) code_ += ", ";
      if (target.is_slopes) code_ += "slopes(";
      write_name(target.name.text);
      if (!target.indices.empty()) write_list('[', target.indices, 0, {}, ']');
      if (target.is_slopes) code_ += ')';
    }
    if (several) code_ += ')';
    code_ += statement.random ? " ~ " : " = ";
    write(statement.value);
  }

 private:
  void write_text(std::string_view text) {
    code_ += '\'';
    for (const char byte : text) code_.append(byte == '\'' ? 2 : 1, byte);
    code_ += '\'';
  }

  void write_name(const std::string& name) {
    code_ += needs_backquotes(name) ? '`' + name + '`' : name;
  }

  void write_list(char open, const std::vector<Expression>& items, std::size_t first,
                  const std::vector<Name>& labels, char close) {
    code_ += open;
    for (std::size_t i = first; i < items.size(); ++i) {
      if (i > first) code_ += ", ";
      if (i < labels.size() && !labels[i].text.empty()) {
        write_name(labels[i].text);
        code_ += " = ";
      }
      write(items[i]);
    }
    code_ += close;
  }

  void write_operand(const Expression& operand, Precedence loosest_without_brackets) {
    const bool bracketed = precedence_of(operand) < loosest_without_brackets;
    if (bracketed) code_ += '(';
    write(operand);
    if (bracketed) code_ += ')';
  }

  void write_chain(const Expression& chain) {
    const Precedence own = precedence_of(chain);
    write_operand(chain.operands.front(), groups_from_left(own) ? own : tighter_than(own));
    for (std::size_t i = 1; i < chain.operands.size(); ++i) {
      code_ += ' ' + chain.labels[i - 1].text + ' ';
      write_operand(chain.operands[i],
                    own == Precedence::power ? Precedence::sign : tighter_than(own));
    }
  }

  std::string code_;
};

/// Adds the names in what a `lag` takes from earlier rows to `lagged`, and the rest to `current`.
void sort_names(const Expression& expression, std::set<std::string>& current,
                std::set<std::string>& lagged) {
  if (expression.kind == Kind::name) current.insert(expression.text);
  const bool is_lag = expression.kind == Kind::call && expression.text == "lag";
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    const bool is_lagged = is_lag && (expression.labels[i].text == "x" ||
                                      (i == 0 && expression.labels[i].text.empty()));
    sort_names(expression.operands[i], is_lagged ? lagged : current, lagged);
  }
}

}  // namespace

std::string canonical(const Expression& expression) {
  Writer writer;
  writer.write(expression);
  return writer.take();
}

std::string canonical(const Statements& statements) {
  Writer writer;
  for (const Statement& statement : statements) writer.write(statement);
  return writer.take();
}

void collect_names(const Expression& expression, std::set<std::string>& names) {
  if (expression.kind == Kind::name) names.insert(expression.text);
  for (const Expression& operand : expression.operands) collect_names(operand, names);
}

std::set<std::string> names_read_ahead(const Statements& statements, bool draws) {
  std::set<std::string> lagged, current, ahead;
  for (const Statement& statement : statements) {
    sort_names(statement.value, current, lagged);
    for (const Target& target : statement.targets) {
      const std::string& name = target.name.text;
      if (statement.random && !draws) current.insert(name);
      if (lagged.contains(name) && !current.contains(name)) ahead.insert(name);
      current.insert(name);
    }
  }
  return ahead;
}

bool calls(const Expression& expression, std::string_view function) {
  return (expression.kind == Kind::call && expression.text == function) ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& operand) { return calls(operand, function); });
}

}  // namespace thetahat::language
