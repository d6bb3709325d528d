// The elementwise operations, and the facts about each.
//
// A new operation needs an enumerator and a row of `operation_table`. The compiler then names each
// switch that lacks a case: the value, vector kernel, machine code, simplification, derivative and
// range.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// A switch that leaves out an enumerator is an error, also in a build that allows other warnings.
#pragma GCC diagnostic error "-Wswitch"

namespace thetahat::numerics {

/// Truth is 1 or 0, and any number but 0 counts as true. A comparison with NaN is false.
enum class Operation : std::uint8_t {
  // One operand.
  copy,
  negate,
  logical_not,
  exp,
  expm1,
  log,
  log1p,
  log1pmx,  ///< log(1 + a) - a
  log10,
  sqrt,
  abs,
  sin,
  cos,
  tan,
  atan,
  tanh,
  floor,
  ceil,
  round,  ///< halves go to the even number, as in R
  lgamma,
  digamma,
  trigamma,
  tetragamma,
  // Two operands.
  add,
  subtract,
  multiply,
  divide,
  power,
  min,  ///< NaN if either operand is NaN
  max,
  equal,
  less,
  less_equal,
  logical_and,
  logical_or,
  weigh,   ///< a * b, but 0 where a is 0
  absorb,  ///< a * b, but 0 where a or b is 0
  // Three operands.
  select,  ///< a ? b : c
};

inline constexpr std::size_t operation_count = static_cast<std::size_t>(Operation::select) + 1;

struct OperationFacts {
  enum class Result : std::uint8_t { number, logical };

  /// The graph sorts commutative operands, so that a + b and b + a are one node. `and` and `or` are
  /// kept in order, since a sum's guards are taken from their operands as written.
  enum class Order : std::uint8_t { ordered, commutative };

  /// The fastest way in which a column is computed.
  enum class Evaluation : std::uint8_t {
    by_row,      ///< a library call for each row
    vectorised,  ///< a vector kernel
    fused,       ///< a vector kernel, and an instruction or two of generated machine code
  };

  /// Who can ask for the operation by its name.
  enum class Access : std::uint8_t {
    host,      ///< nobody
    formulas,  ///< a plugin's formula, and the model language if the name is an operator
    function,  ///< a plugin's formula, and the model language as name(...)
  };

  /// A constructor, so that a row of the table cannot leave a fact out.
  constexpr OperationFacts(Operation its_operation, std::string_view its_name,
                           std::size_t its_operands, Result its_result, Order its_order,
                           Evaluation its_evaluation, Access its_access)
      : operation(its_operation),
        name(its_name),
        operands(its_operands),
        result(its_result),
        order(its_order),
        evaluation(its_evaluation),
        access(its_access) {}

  Operation operation;
  std::string_view name;
  std::size_t operands;
  Result result;
  Order order;
  Evaluation evaluation;
  Access access;
};

inline constexpr auto operation_table = [] {
  using enum Operation;
  using enum OperationFacts::Result;
  using enum OperationFacts::Order;
  using enum OperationFacts::Evaluation;
  using enum OperationFacts::Access;
  // clang-format off
  return std::array<OperationFacts, operation_count>{{
      {copy,        "copy",       1, number,  ordered,     fused,       host},
      {negate,      "neg",        1, number,  ordered,     fused,       formulas},
      {logical_not, "not",        1, logical, ordered,     fused,       formulas},
      {exp,         "exp",        1, number,  ordered,     vectorised,  function},
      {expm1,       "expm1",      1, number,  ordered,     vectorised,  function},
      {log,         "log",        1, number,  ordered,     vectorised,  function},
      {log1p,       "log1p",      1, number,  ordered,     vectorised,  function},
      {log1pmx,     "log1pmx",    1, number,  ordered,     vectorised,  formulas},
      {log10,       "log10",      1, number,  ordered,     by_row,      function},
      {sqrt,        "sqrt",       1, number,  ordered,     fused,       function},
      {abs,         "abs",        1, number,  ordered,     fused,       function},
      {sin,         "sin",        1, number,  ordered,     by_row,      function},
      {cos,         "cos",        1, number,  ordered,     by_row,      function},
      {tan,         "tan",        1, number,  ordered,     by_row,      function},
      {atan,        "atan",       1, number,  ordered,     by_row,      function},
      {tanh,        "tanh",       1, number,  ordered,     by_row,      function},
      {floor,       "floor",      1, number,  ordered,     fused,       function},
      {ceil,        "ceil",       1, number,  ordered,     fused,       function},
      {round,       "round",      1, number,  ordered,     fused,       function},
      {lgamma,      "lgamma",     1, number,  ordered,     by_row,      function},
      {digamma,     "digamma",    1, number,  ordered,     by_row,      formulas},
      {trigamma,    "trigamma",   1, number,  ordered,     by_row,      formulas},
      {tetragamma,  "tetragamma", 1, number,  ordered,     by_row,      host},
      {add,         "+",          2, number,  commutative, fused,       formulas},
      {subtract,    "-",          2, number,  ordered,     fused,       formulas},
      {multiply,    "*",          2, number,  commutative, fused,       formulas},
      {divide,      "/",          2, number,  ordered,     fused,       formulas},
      {power,       "^",          2, number,  ordered,     by_row,      formulas},
      {min,         "min",        2, number,  ordered,     fused,       function},
      {max,         "max",        2, number,  ordered,     fused,       function},
      {equal,       "==",         2, logical, commutative, fused,       formulas},
      {less,        "<",          2, logical, ordered,     fused,       formulas},
      {less_equal,  "<=",         2, logical, ordered,     fused,       formulas},
      {logical_and, "and",        2, logical, ordered,     fused,       formulas},
      {logical_or,  "or",         2, logical, ordered,     fused,       formulas},
      {weigh,       "weigh",      2, number,  ordered,     fused,       formulas},
      {absorb,      "absorb",     2, number,  commutative, fused,       host},
      {select,      "if",         3, number,  ordered,     fused,       function},
  }};
  // clang-format on
}();

static_assert(
    [] {
      for (std::size_t k = 0; k < operation_count; ++k) {
        if (operation_table[k].operation != static_cast<Operation>(k)) return false;
      }
      return true;
    }(),
    "the table's rows must be in the order of the enumerators");

constexpr const OperationFacts& facts_of(Operation operation) {
  return operation_table.at(static_cast<std::size_t>(operation));
}

constexpr std::size_t operand_count(Operation operation) { return facts_of(operation).operands; }

constexpr bool gives_logical(Operation operation) {
  return facts_of(operation).result == OperationFacts::Result::logical;
}

constexpr bool commutes(Operation operation) {
  return facts_of(operation).order == OperationFacts::Order::commutative;
}

constexpr bool is_vectorised(Operation operation) {
  return facts_of(operation).evaluation != OperationFacts::Evaluation::by_row;
}

constexpr bool can_fuse(Operation operation) {
  return facts_of(operation).evaluation == OperationFacts::Evaluation::fused;
}

/// The operation on single numbers: the definition that the vector kernels are tested against.
double compute(Operation operation, double a, double b = 0, double c = 0);

}  // namespace thetahat::numerics
