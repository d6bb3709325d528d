#include "modelling/distributions/formula_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>

#include "base/loader/abi_growth.hpp"
#include "base/loader/plugin_call.hpp"
#include "modelling/distributions/operation_names.hpp"
#include "modelling/distributions/plain_arithmetic.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/finite_differences.hpp"

namespace thetahat::distributions {
namespace {

void run_kernel(const th_kernel& kernel, const th_batch& batch) {
  loader::call_plugin([&](th_error* error) { return kernel.evaluate(&batch, error); });
}

class DirectKernel final : public graph::Kernel {
 public:
  explicit DirectKernel(const th_kernel& kernel) : kernel_(kernel) {}
  void evaluate(const th_batch& batch) const override { run_kernel(kernel_, batch); }
  bool is_random() const override { return (kernel_.flags & TH_KERNEL_RANDOM) != 0; }

 private:
  const th_kernel& kernel_;
};

class ValueKernel final : public graph::DifferencedKernel {
 public:
  explicit ValueKernel(const th_kernel& kernel) : kernel_(kernel) {}

 private:
  void evaluate_values(const th_batch& batch) const override { run_kernel(kernel_, batch); }
  const th_kernel& kernel_;
};

/// One wrapper for each of a plugin's kernels, so that equal calls are one node.
std::shared_ptr<const graph::Kernel> wrapper_of(const th_kernel& kernel) {
  thread_local std::map<const th_kernel*, std::shared_ptr<const graph::Kernel>> wrappers;
  auto& wrapper = wrappers[&kernel];
  if (wrapper) return wrapper;
  if ((kernel.flags & (TH_KERNEL_DERIVATIVES | TH_KERNEL_RANDOM)) != 0) {
    return wrapper = std::make_shared<DirectKernel>(kernel);
  }
  return wrapper = std::make_shared<ValueKernel>(kernel);
}

class Builder {
 public:
  Builder(Graph& graph, const FormulaRequest& request)
      : graph_(graph), request_(request), plain_(graph) {}

  th_builder table() {
    return {.size = sizeof(th_builder),
            .context = this,
            .constant =
                [](void* self, double value) {
                  return guard(
                      self, [&](Builder& builder) { return builder.graph_.constant(value)->id; });
                },
            .apply =
                [](void* self, const char* name, const th_node* ids, uint32_t count) {
                  return guard(self, [&](Builder& builder) {
                    return builder.term_of(name != nullptr ? name : "", {ids, count});
                  });
                },
            .call =
                [](void* self, const th_kernel* kernel, const th_node* ids, uint32_t count) {
                  return guard(self, [&](Builder& builder) {
                    return builder.call_kernel(kernel, builder.nodes({ids, count}))->id;
                  });
                }};
  }

  Nodes nodes(std::span<const th_node> ids) {
    require_own(ids);
    Nodes found;
    for (const th_node id : ids) found.push_back(plain_.node_of(id));
    return found;
  }

  Nodes results(std::span<const th_node> outputs) {
    if (request_.joined_count == 0) return nodes(outputs);
    require_own(outputs);
    Nodes found = nodes(outputs.first(request_.first_joined));
    found.push_back(
        plain_.vector_of(outputs.subspan(request_.first_joined, request_.joined_count)));
    for (const Node node : nodes(outputs.subspan(request_.first_joined + request_.joined_count)))
      found.push_back(node);
    return found;
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <class Body>
  static th_node guard(void* context, Body body) noexcept {
    auto& builder = *static_cast<Builder*>(context);
    try {
      return body(builder);
    } catch (...) {
      if (!builder.failure_) builder.failure_ = std::current_exception();
      return builder.graph_.constant(not_a_number)->id;
    }
  }

  void require_own(std::span<const th_node> ids) const {
    for (const th_node id : ids) {
      if (id >= graph_.size() && !plain_.is_step(id))
        throw loader::PluginError("it gave a node that the builder did not make");
    }
  }

  th_node term_of(std::string_view name, std::span<const th_node> ids) {
    using numerics::Operation;
    if (request_.joined_count > 0 && ids.size() == 2 && plain_.is_single(ids[0]) &&
        plain_.is_single(ids[1])) {
      for (const Operation operation :
           {Operation::multiply, Operation::add, Operation::subtract, Operation::divide}) {
        if (name == facts_of(operation).name) return plain_.add({operation, ids[0], ids[1]});
      }
    }
    return apply(name, nodes(ids))->id;
  }

  Node apply(std::string_view name, const Nodes& x) {
    const NamedOperation* operation = find_operation(name);
    if (operation != nullptr && operation->operands == x.size()) return operation->build(x);
    if (name == "log_inv_logit" && x.size() == 1) return log_inv_logit(x[0]);
    if (name == "element" && x.size() > 1) return pick(NodeSpan(x).subspan(1), x[0]);
    if (request_.draws != nullptr && x.empty() && (name == "uniform" || name == "normal")) {
      return graph_.intern({.kind = name == "uniform" ? graph::Kind::uniform : graph::Kind::normal,
                            .extent = request_.draws->extent,
                            .index = request_.draws->next_site++});
    }
    if (request_.rows != nullptr && x.size() == 1) {
      const bool is_outcome = std::ranges::count(request_.inputs, x[0]) > 0;
      if (name == "average")
        return is_outcome ? request_.rows->mean(x[0]) : request_.rows->average(x[0]);
      if (name == "least") return request_.rows->least(x[0]);
      if (name == "greatest") return request_.rows->greatest(x[0]);
    }
    if (request_.rows != nullptr && name == "quantile" && x.size() == 2 && !x[1]->is_vector()) {
      const Node place = x[1] * request_.rows->total_weight();
      return request_.rows->ranked(x[0], request_.rows->weights() ? place : floor(place));
    }
    throw loader::PluginError(
        fmt::format("there is no operation '{}' of {} operands here", name, x.size()));
  }

  Node call_kernel(const th_kernel* kernel, Nodes inputs) const {
    if (kernel == nullptr || kernel->size < loader::least_size(*kernel) ||
        kernel->evaluate == nullptr || inputs.empty()) {
      throw loader::PluginError("it called a kernel that is incomplete or has no inputs");
    }
    if (loader::unknown_flags(*kernel) != 0)
      throw loader::PluginError("it called a kernel with unknown flags");
    if ((kernel->flags & TH_KERNEL_RANDOM) == 0)
      return call(wrapper_of(*kernel), std::move(inputs));
    if (request_.draws == nullptr)
      throw loader::PluginError("only a sampler may call a random kernel");
    return call(wrapper_of(*kernel), std::move(inputs), request_.draws->extent,
                request_.draws->next_site++);
  }

  Graph& graph_;
  const FormulaRequest& request_;
  PlainArithmetic plain_;
  std::exception_ptr failure_;
};

}  // namespace

Nodes build_formula(Graph& graph, const th_formula& formula, const FormulaRequest& request) {
  std::vector<th_node> arguments, inputs;
  std::vector<std::uint32_t> lengths;
  for (const Nodes& elements : request.arguments) {
    lengths.push_back(elements.size());
    for (const Node element : elements) arguments.push_back(element->id);
  }
  for (const Node input : request.inputs) inputs.push_back(input->id);
  std::vector<th_node> outputs(request.output_count, UINT32_MAX);

  Builder builder(graph, request);
  const th_builder table = builder.table();
  const th_formula_call formula_call{.size = sizeof(th_formula_call),
                                     .builder = &table,
                                     .arguments = arguments.data(),
                                     .argument_lengths = lengths.data(),
                                     .inputs = inputs.data(),
                                     .outputs = outputs.data(),
                                     .input_count = static_cast<std::uint32_t>(inputs.size()),
                                     .output_count = static_cast<std::uint32_t>(outputs.size())};
  loader::call_plugin([&](th_error* error) { return formula.build(&formula_call, error); });
  builder.rethrow();
  return builder.results(outputs);
}

}  // namespace thetahat::distributions
