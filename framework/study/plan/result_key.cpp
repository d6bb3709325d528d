#include "study/plan/result_key.hpp"

#include "base/numerics/hash.hpp"
#include "base/numerics/vector_kernels.hpp"
#include "base/text/text.hpp"
#include "study/plan/programs.hpp"

namespace thetahat::plan {
namespace {

/// Fields with their lengths, so that no two lists of them run together alike.
class Fields {
 public:
  Fields& operator<<(const std::string& field) {
    text_ += std::to_string(field.size()) + ':' + field;
    return *this;
  }
  Fields& operator<<(const language::Expression& code) { return *this << canonical(code); }
  Fields& operator<<(const std::optional<language::Expression>& code) {
    return *this << (code ? canonical(*code) : "");
  }

  std::string hash() const { return numerics::hash_text(text_); }

 private:
  std::string text_;
};

void add_code(Fields& fields, const experiment::MethodEntry& entry) {
  fields << canonical(entry.model) << canonical(entry.prior) << entry.loss << entry.penalty
         << entry.decision;
  for (const experiment::ParameterEntry& parameter : entry.parameters) {
    fields << "parameter" << parameter.target.name.text;
    for (const language::Expression& size : parameter.target.indices) fields << size;
    fields << parameter.lower << parameter.upper << parameter.start;
  }
  for (const experiment::DeriveEntry& derived : entry.derive) {
    fields << "derive" << derived.name.text << derived.estimate << derived.se << derived.lower
           << derived.upper;
  }
  for (const experiment::Definition& truth : entry.truth)
    fields << "truth" << truth.name.text << truth.value;
  fields << (entry.has_truths ? "truths" : "") << std::to_string(static_cast<int>(entry.interval))
         << std::to_string(static_cast<int>(entry.se)) << std::to_string(entry.resamples);
}

void add_components(Fields& fields, const fit::Method& method, const loader::Registry& registry) {
  fields << method.estimator->name << registry.estimator({method.estimator->name}).file_hash
         << method.estimator_options.canonical();
  for (const std::string& column : method.lending.ordered) fields << "ordered" << column;
  if (const th_optimizer* optimizer = method.optimizer.optimizer) {
    fields << optimizer->name << registry.optimizer({optimizer->name}).file_hash
           << method.optimizer.options.canonical();
  }
}

void add_learning(Fields& fields, const Learning& learning, const experiment::PredictEntry& predict,
                  const experiment::MethodEntry& entry) {
  fields << predict.target.text << std::to_string(learning.folds) << learning.new_rows.hash
         << (learning.keeps_predictions ? "predictions" : "")
         << std::to_string(learning.tuning_folds) << (entry.tune ? entry.tune->loss.text : "");
  for (const Name& loss : predict.losses) fields << loss.text;
  for (const Candidate& candidate : learning.candidates) {
    fields << candidate.whole.estimator_options.canonical()
           << candidate.whole.optimizer.options.canonical();
    for (const auto& [name, value] : candidate.tuned) fields << name << text::shortest(value);
  }
}

}  // namespace

std::string result_key(const scenario::MethodContext& context, const MethodPlan& plan,
                       const NamesUsed& used) {
  const auto& [experiment, entry, data, registry] = context;
  static const std::string build = numerics::hash_file("/proc/self/exe");
  Fields fields;
  fields << build << data.identity() << data.values().canonical(used.values)
         << text::shortest(plan.method.level) << data.source().weights.value_or(Name()).text
         << (plan.method.cluster ? data.source().cluster.value_or(Name()).text : "");
  scenario::NameSet columns;
  for (const std::size_t column : data.given_behind(plan.slots)) {
    columns.insert(data.table().hash(column));
  }
  for (const std::string& hash : columns) fields << hash;

  fields << (plan.method.model.is_fast ? "" : "general") << numerics::vector_arithmetic();
  add_code(fields, entry);
  if (plan.keeps_draws) fields << "draws";
  for (const experiment::Definition& loss : experiment.losses)
    fields << "loss" << loss.name.text << loss.value;
  add_components(fields, plan.method, registry);
  if (plan.learning) add_learning(fields, *plan.learning, experiment.predict.value(), entry);
  fields << hash_program_files(entry, registry, experiment.folder);
  scenario::NameSet families = used.families;
  families.insert(data.families().begin(), data.families().end());
  for (const std::string& family : families)
    fields << registry.distributions().at(family).file_hash;
  return fields.hash();
}

}  // namespace thetahat::plan
