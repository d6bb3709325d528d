#include "plugins/distributions/column_builder.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>

#include "modelling/distributions/operation_names.hpp"

namespace thetahat::testing {
namespace {

/// One number, or one for each row.
using Column = std::vector<double>;

double row_quantile(Column column, double share) {
  std::ranges::sort(column);
  return column[static_cast<std::size_t>(share * column.size())];
}

/// It computes each node as it is made.
struct ColumnBuilder {
  std::vector<Column> columns;

  th_node add(Column column) {
    columns.push_back(std::move(column));
    return columns.size() - 1;
  }

  uint32_t rows(std::span<const th_node> nodes) const {
    std::size_t longest = 1;
    for (const th_node node : nodes) longest = std::max(longest, columns[node].size());
    return longest;
  }

  Column apply(std::string_view name, std::span<const th_node> operands) const {
    const Column& first = columns[operands[0]];
    if (name == "average") return {std::accumulate(first.begin(), first.end(), 0.0) / first.size()};
    if (name == "least") return {std::ranges::min(first)};
    if (name == "greatest") return {std::ranges::max(first)};
    if (name == "quantile") return {row_quantile(first, columns[operands[1]].front())};
    const distributions::NamedOperation* operation = distributions::find_operation(name);
    if (operation == nullptr) throw std::invalid_argument(std::string(name));
    Graph graph;  // It folds an operation on constants to a constant.
    Column result(rows(operands));
    for (std::size_t row = 0; row < result.size(); ++row) {
      Nodes x;
      for (const th_node node : operands) {
        x.push_back(graph.constant(columns[node][row % columns[node].size()]));
      }
      result[row] = operation->build(x)->number;
    }
    return result;
  }

  Column call(const th_kernel& kernel, std::span<const th_node> operands) const {
    std::vector<const double*> inputs;
    std::vector<uint32_t> strides;
    for (const th_node node : operands) {
      inputs.push_back(columns[node].data());
      strides.push_back(columns[node].size() > 1 ? 1 : 0);
    }
    Column result(rows(operands));
    const th_batch batch{.size = sizeof(th_batch),
                         .rows = rows(operands),
                         .input_count = static_cast<uint32_t>(inputs.size()),
                         .inputs = inputs.data(),
                         .strides = strides.data(),
                         .value = result.data()};
    th_error error{.size = sizeof(th_error)};
    if (kernel.evaluate(&batch, &error) != TH_OK) throw std::runtime_error(error.text);
    return result;
  }

  static ColumnBuilder& of(void* context) { return *static_cast<ColumnBuilder*>(context); }

  th_builder table() {
    return {sizeof(th_builder), this,
            [](void* self, double value) { return of(self).add({value}); },
            [](void* self, const char* name, const th_node* operands, uint32_t count) {
              return of(self).add(of(self).apply(name, {operands, count}));
            },
            [](void* self, const th_kernel* kernel, const th_node* inputs, uint32_t count) {
              return of(self).add(of(self).call(*kernel, {inputs, count}));
            }};
  }
};

}  // namespace

std::vector<double> estimate(const th_distribution& family, std::string_view id,
                             const std::vector<std::vector<double>>& arguments,
                             const std::vector<double>& sample) {
  const std::span formulas(family.formulas, family.formula_count);
  const auto formula = std::ranges::find(formulas, id, &th_formula::id);
  if (formula == formulas.end()) return {};

  ColumnBuilder builder;
  std::vector<th_node> elements;
  std::vector<uint32_t> lengths;
  for (const std::vector<double>& argument : arguments) {
    lengths.push_back(argument.size());
    for (const double element : argument) elements.push_back(builder.add({element}));
  }
  const th_node x = builder.add(sample);
  const std::size_t size = elements.size();
  std::vector<th_node> outputs(id == TH_MLE ? size + size * size + 1 : size);
  const th_builder table = builder.table();
  const th_formula_call call{.size = sizeof(th_formula_call),
                             .builder = &table,
                             .arguments = elements.data(),
                             .argument_lengths = lengths.data(),
                             .inputs = &x,
                             .outputs = outputs.data(),
                             .input_count = 1,
                             .output_count = static_cast<uint32_t>(outputs.size())};
  th_error error{.size = sizeof(th_error)};
  if ((*formula)->build(&call, &error) != TH_OK) throw std::runtime_error(error.text);

  std::vector<double> results(outputs.size());
  std::ranges::transform(outputs, results.begin(),
                         [&](th_node output) { return builder.columns[output].front(); });
  return results;
}

}  // namespace thetahat::testing
