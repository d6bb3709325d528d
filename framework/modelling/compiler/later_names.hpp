// Names that a `lag` reads before they are defined. Each is an unknown until all of them are
// defined, and the definitions are then solved as a recursion.
#pragma once

#include <map>
#include <set>
#include <string>

#include "modelling/compiler/value.hpp"
#include "modelling/graph/across_rows/series.hpp"

namespace thetahat::compiler {

class LaterNames {
 public:
  using Definitions = std::map<std::string, Value>;

  void expect(std::set<std::string> names) { expected_ = std::move(names); }
  bool expects(const std::string& name) const { return expected_.contains(name); }
  /// Whether one has been read that is not solved for yet.
  bool are_awaited() const { return !awaited_.empty(); }

  /// For a name that is expected.
  Value read(const Name& name, Graph& graph, const graph::Series& series, bool may_have_parameters);
  /// While names are awaited: stands for the rows that miss something which their definitions read.
  Node gaps() const { return gaps_; }

  /// If all that are awaited are among the definitions, rewrites those without unknowns. Throws an
  /// InputError.
  void solve(Definitions& definitions, const graph::Series& series);

 private:
  struct Awaited {
    Node unknown;
    Name name;
  };

  Nodes values_in(const Definitions& definitions, const graph::Series& series) const;
  Node find_gaps(NodeSpan values, const graph::Series& series) const;

  std::set<std::string> expected_;
  std::vector<Awaited> awaited_;
  Node gaps_;
};

}  // namespace thetahat::compiler
