#include "modelling/graph/evaluate/scheduler.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace thetahat::graph {
namespace {

/// The extent of the loop that a node is computed in; `scalar` if the node needs no loop.
Extent loop_extent(Node node) {
  if (node->kind == Kind::ranked || node->kind == Kind::across_rows) return scalar;
  return is_reduction(node->kind) ? node->inputs[0]->extent : node->extent;
}

}  // namespace

Node value_of(Node node) {
  while (is_alias(node->kind)) node = node->inputs[1];
  return node;
}

Nodes to_compute(NodeSpan wanted, const std::function<bool(Node)>& is_ready) {
  Nodes found;
  NodeMap<bool> seen;
  const auto visit = [&](Node node) {
    node = value_of(node);
    if (seen.contains(node) || is_ready(node)) return;
    seen.set(node, true);
    found.push_back(node);
  };
  std::ranges::for_each(wanted, visit);
  for (std::size_t next = 0; next < found.size(); ++next) {  // `found` grows as it is read.
    const Node node = found[next];
    // A call gives its derivatives only as it runs, so it runs again though its value is ready.
    if (node->kind == Kind::partial && !seen.contains(node->inputs[0])) {
      seen.set(node->inputs[0], true);
      found.push_back(node->inputs[0]);
    }
    std::ranges::for_each(node->inputs, visit);
  }
  sort_by_id(found);
  return found;
}

Schedule Scheduler::arrange(NodeSpan nodes, NodeSpan outliving) {
  for (const Node node : nodes) {
    Job& job = jobs_.set(node, {.node = node, .whole = node->kind == Kind::across_rows});
    job.inputs.reserve(node->inputs.size());
    for (const Node input : node->inputs) {
      job.inputs.push_back(value_of(input));
      if (Job* source = job_of(job.inputs.back())) ++source->uses;
    }
    if (node->kind == Kind::partial) job_of(node->inputs[0])->partials.push_back(node);
  }
  for (const Node node : outliving) {
    if (Job* job = job_of(node)) job->whole = true;
  }
  for (const Node node : nodes) {
    if (node->kind == Kind::sum) fuse_into_sum(*job_of(node));
  }

  std::map<std::tuple<int, Extent, int>, std::vector<Job*>> order;
  for (const Node node : nodes) {
    Job& job = *job_of(node);
    if (job.fused) continue;
    place_in_pass(job);
    order[{job.pass, loop_extent(node), job.phase}].push_back(&job);
  }
  for (const auto& [place, jobs] : order) {
    for (Job* job : jobs) emit(*job);
  }
  return std::move(schedule_);
}

bool Scheduler::Job::is_fusable() const {
  if (node->kind == Kind::elementwise) return can_fuse(node->operation);
  return (node->kind == Kind::sum && !of_log1p) || node->kind == Kind::least ||
         node->kind == Kind::greatest;
}

/// sum(weigh(w, a * b)) and sum(log1p(a)) take one loop where nothing else needs the terms.
void Scheduler::fuse_into_sum(Job& sum) {
  const auto absorb_first = [&](Operation operation) -> const Job* {
    Job* job = job_of(sum.inputs[0]);
    if (job == nullptr || !job->node->is(operation) || job->uses != 1 || job->whole ||
        !job->inputs[0]->is_vector() || !job->inputs.back()->is_vector()) {
      return nullptr;
    }
    job->fused = true;
    return job;
  };
  if (const Job* logarithm = absorb_first(Operation::log1p)) {
    sum.of_log1p = true;
    sum.inputs = logarithm->inputs;
    return;
  }
  if (const Job* weighing = absorb_first(Operation::weigh)) {
    sum.weighted = true;
    sum.inputs = {weighing->inputs[1], weighing->inputs[0]};
  }
  if (const Job* product = absorb_first(Operation::multiply)) {
    sum.two_factors = true;
    sum.inputs[0] = product->inputs[1];
    sum.inputs.insert(sum.inputs.begin(), product->inputs[0]);
  }
}

void Scheduler::place_in_pass(Job& job) {
  const bool in_loop = loop_extent(job.node) != scalar;
  for (const Node input : job.inputs) {
    const Job* source = job_of(input);
    if (source == nullptr) continue;
    const bool after_loop = loop_extent(input) != scalar && !(in_loop && input->is_vector());
    job.pass = std::max(job.pass, source->pass + (after_loop ? 1 : 0));
  }
  for (const Node input : job.inputs) {
    Job* source = job_of(input);
    if (source == nullptr) continue;
    if (source->pass != job.pass) source->whole = true;
    if (source->pass == job.pass && loop_extent(input) == loop_extent(job.node))
      job.phase = std::max(job.phase, source->phase);
  }
  if ((job.phase % 2 == 0) != job.is_fusable()) ++job.phase;
}

void Scheduler::allocate(Job& job) {
  if (job.whole || !job.node->is_vector()) {
    slots_.set(job.node, evaluator_.new_slot(job.node->extent));
    return;
  }
  if (free_tiles_.empty()) free_tiles_.push_back(tile_count_++);
  job.tile = free_tiles_.back();
  free_tiles_.pop_back();
  slots_.set(job.node, {evaluator_.tile(job.tile), 0, true});
}

Schedule::Loop& Scheduler::loop_of(const Job& job) {
  std::vector<Schedule::Loop>& loops = schedule_.passes[job.pass].loops;
  const Extent extent = loop_extent(job.node);
  if (loops.empty() || loops.back().extent != extent) loops.push_back({extent});
  return loops.back();
}

void Scheduler::release_inputs(const Job& job) {
  for (const Node input : job.inputs) {
    Job* source = job_of(input);
    if (source != nullptr && --source->uses == 0 && input->is_vector() && !source->whole) {
      free_tiles_.push_back(source->tile);
      std::vector<Schedule::VectorStep>& steps = loop_of(*source).steps;
      if (source->step < steps.size()) steps[source->step].last_reader = steps.size();
    }
  }
}

void Scheduler::emit(Job& job) {
  if (job.node->kind == Kind::partial) return release_inputs(job);
  std::vector<Slot> inputs;
  inputs.reserve(job.inputs.size());

  for (const Node input : job.inputs) inputs.push_back(slots_.at(input));
  if (job.node->kind == Kind::elementwise) {
    release_inputs(job);  // The result may overwrite an input.
    allocate(job);
    return append(job, nullptr, inputs);
  }
  allocate(job);
  InstructionContext context{.data = evaluator_.data(),
                             .parameters = evaluator_.parameters().data(),
                             .node = job.node,
                             .inputs = inputs,
                             .out = slots_.at(job.node),
                             .two_factors = job.two_factors,
                             .weighted = job.weighted,
                             .of_log1p = job.of_log1p};
  for (const Node partial : job.partials) {
    allocate(*job_of(partial));
    context.partials.emplace_back(partial, slots_.at(partial));
  }
  release_inputs(job);
  append(job, schedule_.instructions.emplace_back(make_instruction(context)).get(), inputs);
}

void Scheduler::append(Job& job, Instruction* instruction, const std::vector<Slot>& inputs) {
  schedule_.passes.resize(job.pass + 1);
  const Slot out = slots_.at(job.node);
  const auto input = [&](std::size_t i) { return i < inputs.size() ? inputs[i] : out; };
  if (loop_extent(job.node) == scalar) {
    schedule_.passes.back().scalars.push_back(
        {job.node->operation, input(0).base, input(1).base, input(2).base, out.base, instruction});
    return;
  }
  unsigned shared = 0;
  for (std::size_t i = 0; i < inputs.size() && instruction == nullptr; ++i)
    shared |= (inputs[i].is_vector ? 0U : 1U) << i;
  const auto kernel =
      instruction != nullptr ? nullptr : elementwise_kernel(job.node->operation, shared);
  std::vector<Schedule::VectorStep>& steps = loop_of(job).steps;
  job.step = steps.size();
  steps.push_back({kernel, input(0), input(1), job.weighted ? inputs.back() : input(2), out,
                   instruction, job.is_fusable(), job.node->kind, job.node->operation,
                   job.two_factors, job.weighted});
}

}  // namespace thetahat::graph
