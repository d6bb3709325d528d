// The estimands that an estimator declares, which it names when it is prepared.
#pragma once

#include "study/plan/method_plan.hpp"

namespace thetahat::plan {

/// It needs no data. The method reads so many slots and drawn values. Throws a PluginError.
fit::Declarations declarations_of(const fit::Method& method, Graph& graph, std::size_t slots);

/// Throws such an error as an InputError.
[[noreturn]] void refuse_estimator(const experiment::MethodEntry& entry,
                                   const std::exception& error);

/// An estimand without a node for each. `derive` reads them as the parameters from `first` on.
std::vector<model::Estimand> declared_estimands(const fit::Declarations& declared,
                                                std::size_t first, Graph& graph);

/// Adds them to the plan's, and then the `late` ones that are derived from them. Under `impute` it
/// leaves out the tests, which cannot be pooled. Throws an InputError for a name that is taken.
void add_declared_estimands(MethodPlan& plan, const fit::Declarations& declared,
                            const std::vector<model::Estimand>& late,
                            const experiment::MethodEntry& entry);

/// The scope of `derive`. A column of the same name hides such an estimand, which in turn hides the
/// constant that is its truth.
class DeclaredScope final : public compiler::InnerScope {
 public:
  /// The method's model and columns must be set.
  DeclaredScope(const fit::Method& method, const CodeContext& context);

  std::optional<compiler::Value> find(const Name& name) override;
  std::vector<std::string> names() const override;

 private:
  bool may_be_declared(const std::string& name) const;

  const fit::Method& method_;
  const CodeContext& context_;
  std::vector<model::Estimand> estimands_;
};

}  // namespace thetahat::plan
