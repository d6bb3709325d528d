// A distribution whose arguments are nodes: a plugin's family, or a combinator around others.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "modelling/graph/graph.hpp"
#include "modelling/graph/ranges.hpp"
#include "modelling/graph/rows.hpp"

namespace thetahat::distributions {

enum class Domain {
  // The ABI's domains, in the ABI's order.
  real,
  positive,
  nonnegative,
  probability,
  count,
  simplex,
  real_vector,
  positive_vector,
  covariance,  ///< the elements are a triangle: see triangle.hpp
  // The domains of combinators' arguments.
  flag,
  bound,  ///< a number or an infinity
};

constexpr bool is_array(Domain domain) {
  return domain >= Domain::simplex && domain <= Domain::covariance;
}

struct Argument {
  std::string name;  ///< as in messages: "sd of normal"
  Domain domain;
  Nodes elements;
  std::string at_lower_edge, at_upper_edge;  ///< as in th_argument, or empty
  std::uint32_t form = TH_FORM_OTHER;
  std::uint64_t links = 0;  ///< as in th_argument

  /// The closure of the values that an element can take.
  graph::Bounds bounds(std::size_t element) const;
};

/// "positive", to follow "must be".
std::string describe(Domain domain);
/// True where the argument is in its domain.
Node is_valid(const Argument& argument);
/// The least fraction of an element's variance that the earlier elements leave unexplained: 1 -
/// R^2.
Node least_unexplained(const Nodes& covariance);
/// Where `least_unexplained` is smaller, derivatives by a covariance's elements cancel to twelve
/// digits, and a standard error would be wrong in its fourth digit.
inline constexpr double nearly_singular = 1e-6;
/// True where `parts` sum to `whole`, but for rounding.
Node sums_to(NodeSpan parts, Node whole);

/// The ends of a support. For a vector outcome, the ends that hold for each element.
struct Support {
  Node lower, upper;
};

/// An end of the support that moves with the parameters, and must lie beyond the values of `rows`.
struct SupportLimit {
  Node end;
  bool is_lower_end;
  Node rows;
};

/// One row's part in a likelihood.
struct RowLogLikelihood {
  Node log_likelihood;  ///< right only where `possible`
  Node possible;        ///< false for data that no parameter could explain
  std::vector<SupportLimit> limits;

  /// Rules out an x beyond `end`, and an x equal to an open end.
  void confine(Node x, Node end, bool is_lower_end, bool is_open);
};

/// Hands out the sites of a simulator's random numbers.
struct Draws {
  graph::Extent extent = per_row;
  std::uint32_t next_site = 0;

  /// A new draw: Kind::uniform or Kind::normal.
  Node next(Graph& graph, graph::Kind kind) {
    return graph.intern({.kind = kind, .extent = extent, .index = next_site++});
  }
};

class Distribution;
using DistributionPointer = std::shared_ptr<const Distribution>;

/// The virtual functions may assume valid arguments, and that a single number x is in the support
/// as the ABI describes for each formula. An empty result means that the distribution has no such
/// formula. functions.hpp has versions that hold everywhere.
class Distribution : public std::enable_shared_from_this<Distribution> {
 public:
  explicit Distribution(Graph& graph) : graph_(graph) {}
  virtual ~Distribution() = default;

  Graph& graph() const { return graph_; }

  virtual std::string name() const = 0;
  virtual bool is_discrete() const = 0;
  /// The elements of an outcome that is a vector; 0 if the outcome is a single number.
  virtual std::size_t length() const { return 0; }
  /// K, if the distribution has a share for each of the outcomes 0 to K - 1; else 0.
  virtual std::size_t category_count() const { return 0; }
  virtual std::uint32_t outcome_form() const { return TH_FORM_OTHER; }
  /// See TH_DISTRIBUTION_ONE_OPTIMUM.
  virtual bool has_one_optimum(bool /*if_censored*/) const { return false; }
  /// The distributions that a combinator is built from.
  virtual std::vector<DistributionPointer> parts() const { return {}; }
  virtual std::vector<Argument> arguments() const = 0;

  /// The elements of all the arguments, in order.
  Nodes operands() const;
  /// The same distribution on other operands, which may be of another graph.
  virtual DistributionPointer with_operands(Graph& graph, NodeSpan operands) const = 0;

  virtual Support support() const = 0;
  virtual Node entropy() const { return {}; }
  virtual Node kl(const Distribution& /*other*/) const { return {}; }

  // Functions of an outcome that is a single number.
  virtual Node log_density(Node x) const = 0;
  virtual Node log_cdf(Node x) const = 0;
  virtual Node log_survival(Node x) const = 0;
  /// log P(lower <= X <= upper) for any ends, if the distribution has a better formula than a
  /// difference of tails.
  virtual Node log_between(Node /*lower*/, Node /*upper*/) const { return {}; }
  virtual Node quantile(Node /*p*/) const { return {}; }

  // Functions of an outcome that is a vector.
  /// Holds for any x, also outside the support.
  virtual Node joint_log_density(NodeSpan /*x*/) const { return {}; }
  /// What the elements of every outcome sum to, if that is fixed.
  virtual Node outcome_sum() const { return {}; }

  // Functions of either kind of outcome, as lists of one node or of `length` nodes.
  virtual Nodes sample(Draws& /*draws*/) const { return {}; }
  /// One number of a draw, moved just inside if it has rounded to an open end of the support.
  virtual Node off_open_ends(Node draw) const { return draw; }
  virtual Nodes mean() const { return {}; }
  /// For a vector outcome, the triangle of the covariance matrix.
  virtual Nodes variance() const { return {}; }

  /// Holds for any x, also outside the support.
  virtual RowLogLikelihood row_log_likelihood(NodeSpan x) const = 0;
  /// What is wrong with an outcome that is not possible: "is outside the support of gamma".
  virtual std::string complaint() const { return "is outside the support of " + name(); }
  /// A rough estimate from the columns x, or none, for each operand. Where the likelihood has
  /// several optima, each `attempt` below `start_count` gives another.
  virtual Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const = 0;
  virtual std::size_t start_count() const;
  /// What TH_MLE describes, or nothing. A large covariance is one vector, in place of its entries.
  virtual Nodes closed_form(NodeSpan /*x*/, const graph::Rows& /*rows*/) const { return {}; }

 private:
  Graph& graph_;
};

/// Thrown for what a distribution cannot do. The compiler adds the place in the user's code.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace thetahat::distributions
