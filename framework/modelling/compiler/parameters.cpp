#include "modelling/compiler/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

constexpr double most_elements = 1e5;

}  // namespace

std::vector<std::vector<std::uint32_t>> parameter_lists_in(const Nodes& elements) {
  const Node first = elements[0];
  const bool is_picked = first->kind == graph::Kind::gather;
  std::vector<std::vector<std::uint32_t>> found(is_picked ? first->table.size() : 1);
  for (const Node element : elements) {
    if (element->kind != (is_picked ? graph::Kind::gather : graph::Kind::parameter) ||
        element->inputs != first->inputs || element->table.size() != first->table.size()) {
      return {};
    }
    for (std::size_t k = 0; k < found.size(); ++k) {
      found[k].push_back(is_picked ? element->table[k] : element->index);
    }
  }
  return found;
}

std::vector<std::uint32_t> Parameter::bounding_parameters() const {
  Nodes ends{dependent_lower, dependent_upper};
  std::erase(ends, Node());
  return graph::parameters_of(ends);
}

void Parameters::restart() {
  groups_.clear();
  elements_.clear();
  simplexes_.clear();
  covariances_.clear();
  awaits_labels_ = false;
}

const Value& Parameters::declare(const Name& name) {
  if (const Value* known = find(name.text)) return *known;
  const KnownShape& shape = shapes_[name.text];
  Value value{.shape = shape.axes};
  const std::size_t side = shape.is_symmetric ? shape.axes.back().size : 1;
  for (std::string& element : element_names(name.text, value.shape)) {
    const std::size_t place = value.nodes.size();
    const std::size_t row = place / side % side;
    const std::size_t column = place % side;
    if (column < row) {
      value.nodes.push_back(value.nodes[place - (row - column) * (side - 1)]);
      continue;
    }
    if (column == row && shape.is_symmetric && shape.has_unit_diagonal) {
      value.nodes.push_back(graph_.constant(1));
      continue;
    }
    value.nodes.push_back(graph_.parameter(elements_.size()));
    elements_.push_back({.name = std::move(element), .where = name.where});
  }
  groups_.push_back({name, std::move(value)});
  return groups_.back().value;
}

const Value* Parameters::find(const std::string& name) const {
  const auto found =
      std::ranges::find_if(groups_, [&](const Group& g) { return g.name.text == name; });
  return found == groups_.end() ? nullptr : &found->value;
}

void Parameters::require_axis(const Name& name, std::size_t place, const Axis& wanted) {
  KnownShape& known = shapes_[name.text];
  const bool is_new = known.axes.size() <= place;
  known.is_symmetric &= !is_new;
  known.axes.resize(std::max(known.axes.size(), place + 1), Axis{1});
  known.is_firm.resize(known.axes.size());
  Axis& axis = known.axes[place];
  const bool other_levels =
      axis.levels && wanted.levels && axis.levels->labels != wanted.levels->labels;
  if (known.is_firm[place] && (axis.size != wanted.size || other_levels)) {
    const auto labels = [](const Axis& of) { return text::list_of(element_names("", {of})); };
    throw InputError(name.where,
                     fmt::format("'{}' needs the elements {} here, but has {} elsewhere", name.text,
                                 labels(wanted), labels(axis)),
                     "give each use a parameter of its own");
  }
  known.is_firm[place] = true;
  if (!is_new && axis.size == wanted.size && (axis.levels || !wanted.levels)) return;
  axis = wanted;
  reshape(name, known.axes);
}

void Parameters::require_room(const Name& name, std::size_t axis, std::size_t size) {
  KnownShape& known = shapes_[name.text];
  if (axis < known.axes.size() && (known.is_firm[axis] || known.axes[axis].size >= size)) return;
  known.axes.resize(std::max(known.axes.size(), axis + 1), Axis{1});
  known.is_firm.resize(known.axes.size());
  known.axes[axis].size = size;
  known.is_symmetric = false;  // A use as a covariance will ask for symmetry again.
  reshape(name, known.axes);
}

const Axis* Parameters::firm_axis(const std::string& name, std::size_t place) const {
  const auto found = shapes_.find(name);
  if (found == shapes_.end() || place >= found->second.axes.size()) return nullptr;
  return found->second.is_firm[place] ? &found->second.axes[place] : nullptr;
}

void Parameters::require_labels() {
  if (!awaits_labels_) return;
  may_await_labels_ = false;
  throw Reshaped();
}

void Parameters::require_symmetry(const Name& name) {
  KnownShape& known = shapes_[name.text];
  if (known.is_symmetric) return;
  known.is_symmetric = true;
  const std::size_t count = known.axes.size();
  known.is_firm[count - 1] = known.is_firm[count - 2] = true;
  throw Reshaped();
}

void Parameters::require_unit_diagonal(const Name& name) {
  const bool had_it = std::exchange(shapes_[name.text].has_unit_diagonal, true);
  require_symmetry(name);
  if (!had_it) throw Reshaped();
}

void Parameters::reshape(const Name& name, const Shape& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.size);
  if (count > most_elements) {
    throw InputError(name.where, fmt::format("'{}' would be {:.0f} parameters", name.text, count),
                     "a fit with a Hessian takes at most 2,000");
  }
  throw Reshaped();
}

void Parameters::restrict(Node node, graph::Bounds bounds, const Location& where) {
  if (node->kind != graph::Kind::parameter && node->kind != graph::Kind::gather) return;
  for (const std::uint32_t index : graph::parameters_of({&node, 1})) {
    Parameter& parameter = elements_[index];
    const graph::Bounds narrow{std::max(parameter.bounds.lower, bounds.lower),
                               std::min(parameter.bounds.upper, bounds.upper)};
    if (!(narrow.lower < narrow.upper)) {
      throw InputError(
          where,
          fmt::format("'{}' must lie from {} to {} here, and from {} to {} elsewhere",
                      parameter.name, text::shortest(bounds.lower), text::shortest(bounds.upper),
                      text::shortest(parameter.bounds.lower),
                      text::shortest(parameter.bounds.upper)),
          "that leaves it no room: check its bounds and its prior");
    }
    parameter.bounds = narrow;
  }
}

void Parameters::restrict(const distributions::Argument& argument, const Location& where) {
  if (argument.domain == distributions::Domain::count ||
      argument.domain == distributions::Domain::flag) {
    if (!argument.elements[0]->has_parameters()) return;
    throw InputError(
        where, fmt::format("the {} cannot be estimated", argument.name),
        fmt::format("it must be {}: give a number or a column", describe(argument.domain)));
  }
  for (std::size_t k = 0; k < argument.elements.size(); ++k) {
    restrict(argument.elements[k], argument.bounds(k), where);
    note_argument(argument, k);
  }
  if (argument.domain != distributions::Domain::simplex &&
      argument.domain != distributions::Domain::covariance)
    return;
  for (const auto& list : parameter_lists_in(argument.elements)) {
    argument.domain == distributions::Domain::simplex ? add_simplex(list, where)
                                                      : add_covariance(list);
  }
}

bool Parameters::restrict_by(Node element, Node end, bool is_lower) {
  const std::vector<std::uint32_t> read = graph::parameters_of({&end, 1});
  Parameter& parameter = elements_[element->index];
  std::set<std::uint32_t> behind(read.begin(), read.end());
  for (auto pending = read; parameter.is_in_a_bound && !pending.empty();) {
    const Parameter& next = elements_[pending.back()];
    pending.pop_back();
    for (const std::uint32_t index : next.bounding_parameters()) {
      if (behind.insert(index).second) pending.push_back(index);
    }
  }
  if (behind.contains(element->index)) return false;
  for (const std::uint32_t index : read) elements_[index].is_in_a_bound = true;
  Node& own = is_lower ? parameter.dependent_lower : parameter.dependent_upper;
  own = !own || own == end ? end : is_lower ? larger(own, end) : smaller(own, end);
  return true;
}

void Parameters::pass_on_bounds() {
  bool has_changed = true;
  const auto put_in_order = [&](Node low, Node high, const Location& where) {
    if (!low || !high || low->kind != graph::Kind::parameter ||
        high->kind != graph::Kind::parameter) {
      return;
    }
    const graph::Bounds of_low = elements_[low->index].bounds;
    const graph::Bounds of_high = elements_[high->index].bounds;
    if (of_low.lower <= of_high.lower && of_low.upper <= of_high.upper) return;
    restrict(high, {of_low.lower, infinity}, where);
    restrict(low, {-infinity, of_high.upper}, where);
    has_changed = true;
  };
  while (std::exchange(has_changed, false)) {
    for (std::uint32_t i = 0; i < elements_.size(); ++i) {
      const Parameter& own = elements_[i];
      if (!own.has_dependent_bound()) continue;
      put_in_order(own.dependent_lower, graph_.parameter(i), own.where);
      put_in_order(graph_.parameter(i), own.dependent_upper, own.where);
    }
  }
}

/// A single correlation needs only its bounds.
void Parameters::restrict_to_correlations(const Nodes& elements, const Location& where) {
  for (const Node element : elements) restrict(element, {-1, 1}, where);
  if (elements.size() < 2) return;
  for (const Covariance& list : parameter_lists_in(elements)) {
    add_covariance(list);
    if (covariances_.empty() || covariances_.back() != list) continue;
    for (const std::uint32_t index : list) elements_[index].is_correlation = true;
  }
}

void Parameters::note_argument(const distributions::Argument& argument, std::size_t element) {
  const Node node = argument.elements[element];
  if (node->kind != graph::Kind::parameter && node->kind != graph::Kind::gather) return;
  const auto [lower, upper] = argument.bounds(element);
  for (const std::uint32_t index : graph::parameters_of({&node, 1})) {
    Parameter& parameter = elements_[index];
    parameter.is_argument = true;
    if (!argument.at_lower_edge.empty())
      parameter.bound_meanings.emplace(lower, argument.at_lower_edge);
    if (!argument.at_upper_edge.empty())
      parameter.bound_meanings.emplace(upper, argument.at_upper_edge);
  }
}

/// A matrix such as [[a, c], [c, a]], or one that shares a parameter with another, is not free. Its
/// parameters stay single, and the likelihood rules out the values that are not positive definite.
void Parameters::add_covariance(const Covariance& covariance) {
  std::set<std::uint32_t> taken;
  for (const auto* lists : {&simplexes_, &covariances_}) {
    for (const auto& list : *lists) taken.insert(list.begin(), list.end());
  }
  const auto is_new = [&](std::uint32_t index) { return taken.insert(index).second; };
  if (std::ranges::all_of(covariance, is_new)) covariances_.push_back(covariance);
}

std::vector<Covariance> Parameters::covariances() const {
  const distributions::Argument natural{.domain = distributions::Domain::covariance};
  std::vector<Covariance> free = covariances_;
  std::erase_if(free, [&](const Covariance& members) {
    for (std::size_t k = 0; k < members.size(); ++k) {
      const Parameter& member = elements_[members[k]];
      const graph::Bounds own = member.is_correlation ? graph::Bounds{-1, 1} : natural.bounds(k);
      if (!own.within(member.bounds) || member.has_dependent_bound()) return true;
    }
    return false;
  });
  return free;
}

void Parameters::add_simplex(const Simplex& simplex, const Location& where) {
  if (std::ranges::count(simplexes_, simplex) > 0) return;
  for (const std::uint32_t index : simplex) {
    const auto holds_it = [index](const Simplex& other) {
      return std::ranges::count(other, index) > 0;
    };
    if (std::ranges::count(simplex, index) > 1 || std::ranges::any_of(simplexes_, holds_it)) {
      throw InputError(where, fmt::format("'{}' is used as a share twice", elements_[index].name),
                       "write the shares out so that they sum to 1, as in [a, a, 1 - 2*a]");
    }
  }
  simplexes_.push_back(simplex);
}

std::vector<graph::Bounds> Parameters::bounds() const {
  std::vector<graph::Bounds> all;
  for (const Parameter& parameter : elements_) all.push_back(parameter.bounds);
  return all;
}

}  // namespace thetahat::compiler
