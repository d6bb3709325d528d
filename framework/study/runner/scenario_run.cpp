#include "study/runner/scenario_run.hpp"

#include <chrono>

#include "study/runner/method_run.hpp"

namespace thetahat::runner {
namespace {

/// The earlier replications are fitted one by one. They take about as long as a batch takes to
/// compile, and they are the ones that a comparison of optimizers times.
constexpr std::uint64_t first_batched_replication = store::timed_replications;

scenario::Slots slots_read(const plan::ScenarioPlan& plan) {
  scenario::Slots all;
  for (const plan::MethodPlan& method : plan.methods)
    all.insert(method.slots.begin(), method.slots.end());
  return all;
}

}  // namespace

ScenarioRun::ScenarioRun(const plan::Plan& plan, std::size_t scenario)
    : entry_(plan.catalogue().scenarios[scenario]),
      plan_(plan.compile(scenario)),
      generator_(plan_.data, slots_read(plan_)),
      methods_(plan_.methods.size()),
      stages_(methods_.size(),
              [this](std::size_t method, procedures::Stages& all) {
                auto run = std::make_unique<MethodRun>(
                    method,
                    MethodRun::Setting{plan_, generator_.data(), fresh_ ? &fresh_->data() : nullptr,
                                       trace_, all, has_plots_});
                methods_[method] = run.get();
                return procedures::Stages::Procedures{std::move(run), methods_[method]->staged()};
              }),
      has_plots_(plan.has_plots(scenario)),
      is_timed_(plan.catalogue().compares_optimizers()) {
  if (plan_.fresh) fresh_.emplace(*plan_.fresh, slots_read(plan_));
}

ScenarioRun::~ScenarioRun() = default;

/// Every worker makes its batch on the first replication's data, so that all have the same bits.
bool ScenarioRun::has_batch(std::size_t method, std::uint64_t replication) {
  if (replication < first_batched_replication) return false;
  if (methods_[method] == nullptr) stages_.staged(method);
  if (methods_[method]->wants_batch()) {
    generate(0);
    methods_[method]->make_batch();
    generate(replication);
  }
  return methods_[method]->has_batch();
}

bool ScenarioRun::fit(std::size_t method, store::Block& block, std::size_t place) {
  const std::uint64_t replication = block.range().first + place;
  if (has_batch(method, replication)) {
    methods_[method]->add_to_batch(block, place);
    return false;
  }
  // A method's first fit also compiles it, so that one is not timed.
  const bool is_timed =
      is_timed_ && methods_[method] != nullptr && replication < store::timed_replications;
  const auto start =
      is_timed ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
  const fit::Fit& fit = stages_.fit(method);
  methods_[method]->write(fit, block, place);
  if (!is_timed) return true;
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  block.attachments()[store::seconds_attachment].push_back(time.count());
  return true;
}

bool ScenarioRun::is_full(std::size_t method) const { return methods_[method]->is_full(); }

void ScenarioRun::settle(std::size_t method, store::Block& block, const Progress& progress) {
  MethodRun& run = *methods_[method];
  progress(Activity::settling, 0);
  for (const std::size_t place : run.fit_batch(block)) {
    progress(Activity::simulating, place);
    generate(block.range().first + place);
    progress(Activity::fitting, place);
    run.write(stages_.fit(method), block, place);
  }
  progress(Activity::settling, 0);
  run.score(block);
}

store::Block ScenarioRun::fit_alone(std::size_t method, std::uint64_t replication,
                                    solve::Trace trace) {
  trace_ = std::move(trace);
  const store::Cell& cell = entry_.cells[method];
  store::Block block;
  block.reset({replication, 1}, cell.estimands.size(), cell.scores.size());
  // A batch shows no points, but the optimizer tries the same ones.
  if (!fit(method, block, 0) && trace_) stages_.fit(method);
  trace_ = nullptr;
  settle(method, block, [](Activity /*activity*/, std::size_t /*place*/) {});
  return block;
}

std::set<std::string> ScenarioRun::files_loaded(std::size_t method) const {
  std::set<std::string> all;
  for (const auto& files : plan_.methods[method].files_loaded)
    all.insert(files->begin(), files->end());
  return all;
}

}  // namespace thetahat::runner
