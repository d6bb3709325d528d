#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "input/language/syntax.hpp"
#include "input/language/syntax_error.hpp"

namespace thetahat::language {

/// Puts a syntax tree together on a stack as the grammar recognises its parts. Each `matched` is
/// the part of the code that a rule has just read.
class TreeBuilder {
 public:
  enum class LineEnds { end_statements, are_spaces };

  TreeBuilder(const errors::Snippet& code, LineEnds line_ends)
      : code_(code), line_ends_(line_ends) {}

  /// Whether a new line is only a space at this point.
  bool spans_lines() const { return line_ends_ == LineEnds::are_spaces || !brackets_.empty(); }

  // Each of these pushes one item.
  void push_number(std::string_view matched);
  void push_text(std::string_view matched);
  /// A label in square brackets, as text.
  void push_label(std::string_view matched);
  /// A name, or an operator that waits for its operands.
  void push_word(std::string_view matched);
  /// The 1 that `s[]` stands for.
  void push_implied_one(std::string_view matched);

  // Each of these replaces the last few items by one.
  void make_infix(std::string_view matched);
  void make_prefix(std::string_view matched);
  void label_argument(std::string_view matched);

  // After `open_bracket`, one of the next four takes the items since, and closes it.
  void open_bracket(std::string_view matched);
  void make_group(std::string_view matched);
  void make_array(std::string_view matched);
  void make_call(std::string_view matched);
  void make_index(std::string_view matched);
  /// Closes a bracket and leaves its items as they are.
  void end_targets(std::string_view matched);

  /// Called around each recursion of the grammar, so that it cannot overflow the call stack.
  void descend(std::string_view matched);
  void ascend(std::string_view matched);

  /// Takes the whole stack: the targets, `~` or `=`, and the value.
  void make_statement(std::string_view matched);

  [[noreturn]] void fail(std::string_view matched, Expected expected) const;

  Expression take_expression() { return pop().expression; }
  Target take_target();
  Statements take_statements() { return std::move(statements_); }

 private:
  struct Item {
    Expression expression;
    std::size_t begin = 0, end = 0;  ///< in the code, with any brackets around it
    std::size_t nesting = 0;
    Name label;  ///< of an argument given by name
  };
  struct Bracket {
    std::size_t offset;
    std::size_t items_before;
  };

  std::size_t begin_of(std::string_view matched) const {
    return matched.data() - code_.text.data();
  }
  std::size_t end_of(std::string_view matched) const { return begin_of(matched) + matched.size(); }
  Location locate(std::string_view matched) const;
  void push_leaf(Expression leaf, std::string_view matched);
  void push(Expression expression, std::size_t begin, std::size_t end, std::size_t nesting);
  Item pop();
  std::size_t close_bracket_into(Expression& parent);
  void check_nesting(std::size_t nesting, std::size_t offset) const;

  const errors::Snippet& code_;
  LineEnds line_ends_;
  std::vector<Item> items_;
  std::vector<Bracket> brackets_;
  std::size_t depth_ = 0;
  Statements statements_;
};

}  // namespace thetahat::language
