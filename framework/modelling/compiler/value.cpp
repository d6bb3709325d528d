#include "modelling/compiler/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

class PlaceKernel final : public graph::Kernel {
 public:
  explicit PlaceKernel(const std::vector<double>& numbers) {
    for (const double number : numbers) places_.emplace(number, places_.size());
  }

  void evaluate(const th_batch& batch) const override {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const double x = batch.inputs[0][row * batch.strides[0]];
      const auto found = std::isnan(x) ? places_.end() : places_.find(x);
      batch.value[row] = found == places_.end() ? not_a_number : found->second;
    }
  }

 private:
  std::map<double, double> places_;
};

/// One kernel for each list of numbers that is in use, so that equal calls are one node.
std::shared_ptr<const graph::Kernel> place_kernel(const std::vector<double>& numbers) {
  thread_local std::map<std::vector<double>, std::weak_ptr<const graph::Kernel>> kernels;
  std::erase_if(kernels, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const graph::Kernel> kernel = kernels[numbers].lock();
  if (!kernel) kernels[numbers] = kernel = std::make_shared<PlaceKernel>(numbers);
  return kernel;
}

std::string format_part(const Value& value, std::size_t axis, std::size_t& next) {
  if (axis == value.shape.size()) {
    const double number = value.nodes[next++]->number;
    return value.text && !std::isnan(number)
               ? value.text->labels.at(static_cast<std::size_t>(number))
               : text::shortest(number + 0.0);  // The sum turns -0 into 0.
  }
  std::string text = "[";
  for (std::size_t i = 0; i < value.shape[axis].size; ++i) {
    text += (i > 0 ? ", " : "") + format_part(value, axis + 1, next);
  }
  return text + "]";
}

}  // namespace

LevelsPointer text_levels(std::vector<std::string> labels) {
  return std::make_shared<const Levels>(Levels{std::move(labels), {}});
}

LevelsPointer coefficient_labels(std::vector<std::string> labels) {
  return std::make_shared<const Levels>(Levels{std::move(labels), {}, true});
}

LevelsPointer number_levels(std::vector<double> numbers) {
  Levels levels{{}, std::move(numbers)};
  for (const double number : levels.numbers) levels.labels.push_back(text::shortest(number + 0.0));
  return std::make_shared<const Levels>(std::move(levels));
}

LevelsPointer counting_levels(std::size_t count) {
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.0);
  return number_levels(std::move(numbers));
}

LevelsPointer without_first(Levels levels) {
  levels.labels.erase(levels.labels.begin());
  if (!levels.numbers.empty()) levels.numbers.erase(levels.numbers.begin());
  if (!levels.terms.empty()) levels.terms.erase(levels.terms.begin());
  return std::make_shared<const Levels>(std::move(levels));
}

Node place_among(const Levels& levels, Node x) {
  const double first = levels.numbers.front();
  const bool is_run = first == std::floor(first) &&
                      std::ranges::adjacent_find(levels.numbers, [](double a, double b) {
                        return b != a + 1;
                      }) == levels.numbers.end();
  return is_run ? x - first : call(place_kernel(levels.numbers), {x});
}

std::string Axis::label(std::size_t place) const {
  return levels ? levels->labels[place] : std::to_string(place);
}

std::size_t size_of(const Shape& shape) {
  std::size_t size = 1;
  for (const Axis& axis : shape) size *= axis.size;
  return size;
}

std::string describe(const Shape& shape) {
  if (shape.empty()) return "a single value";
  if (shape.size() == 1) return fmt::format("an array of {}", shape[0].size);
  std::string sizes;
  for (const Axis& axis : shape) sizes += (sizes.empty() ? "" : " by ") + std::to_string(axis.size);
  return fmt::format("a {} array", sizes);
}

std::vector<std::string> element_names(const std::string& name, const Shape& shape) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < size_of(shape); ++i) {
    std::string labels;
    std::size_t stride = size_of(shape);
    for (const Axis& axis : shape) {
      stride /= axis.size;
      labels += (&axis == shape.data() ? "[" : ",") + axis.label(i / stride % axis.size);
    }
    names.push_back(shape.empty() ? name : name + labels + "]");
  }
  return names;
}

bool Value::is_constant() const {
  return !is_distribution() && std::ranges::all_of(nodes, [](Node x) { return x->is_constant(); });
}

graph::Extent Value::extent() const {
  const auto any_vector = [](const Nodes& all) {
    return std::ranges::any_of(all, [](Node x) { return x->is_vector(); });
  };
  const bool varies = any_vector(nodes) || std::ranges::any_of(distributions, [&](const auto& one) {
                        return any_vector(one->operands());
                      });
  return varies ? per_row : scalar;
}

Shape common_shape(const Shape& a, const Shape& b, const Location& where) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  if (!std::ranges::equal(a, b, {}, &Axis::size, &Axis::size)) {
    throw InputError(where, fmt::format("{} does not go with {}", describe(a), describe(b)),
                     "arrays combine element by element, so they need the same shape");
  }
  Shape shape = a;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (!shape[k].levels) shape[k] = b[k];
  }
  return shape;
}

Shape shape_of_outcomes(const Shape& numbers, const distributions::Distribution& distribution,
                        const Location& where) {
  const std::size_t length = distribution.length();
  if (length == 0) return numbers;
  if (numbers.empty() || numbers.back().size != length) {
    throw InputError(where,
                     fmt::format("an outcome of this {} is {} numbers, but this is {}",
                                 distribution.name(), length, describe(numbers)),
                     "give an array of that length or, left of ~, as many names in round brackets");
  }
  return {numbers.begin(), numbers.end() - 1};
}

Node is_among(const Levels& levels, Node x) {
  const Node place = place_among(levels, x);
  return both(both(at_most(0, place), less(place, static_cast<double>(levels.numbers.size()))),
              equal(place, floor(place)));
}

Value recoded(const Value& value, const LevelsPointer& levels) {
  Value result = value;
  result.text = levels;
  if (value.text->labels == levels->labels) return result;
  std::map<std::string_view, double> wanted;
  for (const std::string& label : levels->labels) wanted.emplace(label, wanted.size());
  Nodes places;
  for (const std::string& label : value.text->labels) {
    const auto found = wanted.find(label);
    places.push_back(value.nodes[0]->graph->constant(found == wanted.end() ? -1 : found->second));
  }
  for (Node& node : result.nodes) node = broadcast(pick(places, node), node->extent);
  return result;
}

std::string format_constant(const Value& value) {
  std::size_t next = 0;
  return format_part(value, 0, next);
}

Value copy_constant(const Value& value, Graph& graph) {
  Value copy = value;
  for (Node& node : copy.nodes) node = graph.constant(node->number);
  return copy;
}

}  // namespace thetahat::compiler
