#include "study/plan/result_key.hpp"

#include <variant>

#include "base/loader/installation.hpp"
#include "base/numerics/hash.hpp"
#include "base/numerics/vector_kernels.hpp"
#include "base/text/text.hpp"
#include "input/experiment/method_keys.hpp"
#include "study/plan/programs.hpp"

namespace thetahat::plan {
namespace {

/// The text to hash. Each field follows its length, so two lists of fields never give one text.
class Fields {
 public:
  Fields& operator<<(std::string_view field) {
    text_.append(std::to_string(field.size())).append(":").append(field);
    return *this;
  }

  std::string hash() const { return numerics::hash_text(text_); }

 private:
  std::string text_;
};

/// The simulator, and those columns of the source's table that the method's results depend on.
void add_data(Fields& fields, const scenario::ScenarioData& data, const MethodPlan& plan) {
  fields << data.identity() << data.source().weights.value_or(Name()).text
         << (plan.method.are_weights_counts ? "" : "no counts")
         << (plan.method.cluster ? data.source().cluster.value_or(Name()).text : "")
         << std::to_string(static_cast<int>(plan.method.se));
  scenario::NameSet columns;
  for (const std::size_t column : data.given_behind(plan.slots))
    columns.insert(data.table().hash(column));
  for (const std::string& hash : columns) fields << hash;
}

void add_estimator(Fields& fields, const scenario::MethodContext& context,
                   const fit::Method& method) {
  fields << method.estimator->name << context.registry.estimator({method.estimator->name}).file_hash
         << method.estimator_options.canonical()
         << hash_program_files(context.entry, context.registry, context.experiment.folder);
  if (method.writes_rows_out) fields << "written out";
  if (method.has_own_objective) fields << "own objective";
  for (const std::string& column : method.inputs.ordered) fields << "ordered" << column;
}

void add_optimizer(Fields& fields, const loader::Registry& registry, const fit::Method& method) {
  const th_optimizer* optimizer = method.optimizer.optimizer;
  if (optimizer == nullptr) return;
  fields << optimizer->name << registry.optimizer({optimizer->name}).file_hash
         << method.optimizer.options.canonical();
}

void add_tuning(Fields& fields, const experiment::MethodEntry& entry, const MethodPlan& plan) {
  if (!entry.tune) return;
  fields << std::to_string(entry.tune->folds) << entry.tune->loss.text;
  for (const Candidate& candidate : plan.learning.value().candidates) {
    fields << candidate.whole.estimator_options.canonical()
           << candidate.whole.optimizer.options.canonical();
    for (const auto& [name, value] : candidate.tuned) fields << name << text::shortest(value);
  }
}

void add_stages(Fields& fields, const experiment::MethodEntry& entry, const MethodPlan& plan) {
  // Here alone, "observed" and the default may come to one kind of error and yet differ.
  if (!plan.on_data.results.empty() && entry.se == experiment::ErrorKind::observed)
    fields << "as known";
  for (const std::string& key : plan.source_keys) fields << key;
  for (const procedures::EarlierResult& result : plan.on_data.results)
    fields << text::shortest(result.null_value);
  if (plan.imputation)
    fields << std::to_string(plan.imputation->times) << std::to_string(plan.imputation->cycles);
}

/// The switch has no default, so that the compiler warns of a resolved form that is left out.
void add_resolved(Fields& fields, experiment::Resolved form, const scenario::MethodContext& context,
                  const MethodPlan& plan, const NamesUsed& used) {
  switch (form) {
    case experiment::Resolved::estimator: return add_estimator(fields, context, plan.method);
    case experiment::Resolved::optimizer:
      return add_optimizer(fields, context.registry, plan.method);
    case experiment::Resolved::tuning: return add_tuning(fields, context.entry, plan);
    case experiment::Resolved::stages: return add_stages(fields, context.entry, plan);
    case experiment::Resolved::values_read: fields << context.data.values().canonical(used.values);
  }
}

void add_method_keys(Fields& fields, const scenario::MethodContext& context, const MethodPlan& plan,
                     const NamesUsed& used) {
  for (const experiment::MethodKey& key : experiment::method_keys()) {
    const auto& form = key.in_result_key.form;
    Fields of_key;
    if (const auto* write = std::get_if<experiment::ResultKeyPart::Writer>(&form)) {
      for (const std::string& text : (*write)(context.entry)) of_key << text;
    } else if (const auto* resolved = std::get_if<experiment::Resolved>(&form)) {
      add_resolved(of_key, *resolved, context, plan, used);
    }
    fields << key.name << of_key.hash();
  }
}

void add_prediction(Fields& fields, const experiment::PredictEntry& predict,
                    const Learning& learning) {
  fields << "predict" << predict.target.text << std::to_string(learning.folds)
         << learning.new_rows.hash << (learning.keeps_predictions ? "predictions" : "");
  for (const Name& loss : predict.losses) fields << loss.text;
}

}  // namespace

std::string result_key(const scenario::MethodContext& context, const MethodPlan& plan,
                       const NamesUsed& used) {
  const auto& [experiment, entry, data, registry] = context;
  Fields fields;
  fields << loader::build_hash() << numerics::vector_arithmetic()
         << (plan.method.model.is_fast ? "" : "general") << text::shortest(experiment.level)
         << (plan.keeps_draws ? "draws" : "") << (plan.keeps_covariance ? "covariance" : "");
  for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
    if (plan.stores_p_values() || plan.estimands[i].stand_in)
      fields << text::shortest(plan.tested_values[i]);
  }
  add_data(fields, data, plan);
  add_method_keys(fields, context, plan, used);
  for (const experiment::Definition& loss : experiment.losses)
    fields << "loss" << loss.name.text << canonical(loss.value);
  if (plan.learning) add_prediction(fields, experiment.predict.value(), *plan.learning);
  scenario::NameSet families = used.families;
  families.insert(data.families().begin(), data.families().end());
  for (const std::string& family : families)
    fields << registry.distributions().at(family).file_hash;
  return fields.hash();
}

}  // namespace thetahat::plan
