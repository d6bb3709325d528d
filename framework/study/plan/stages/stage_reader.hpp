// METHOD.NAME: an earlier method's results, as names in a later one's code.
//
// A number is read as a drawn value, past the data's own. A definition is built again in the later
// method's graph from such numbers and the data's columns, and so has a value in any row.
#pragma once

#include <map>
#include <vector>

#include "study/plan/method_plan.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::plan {

class StageReader final : public compiler::InnerScope {
 public:
  /// It adds to the form's `results`. With `is_resample`, it reads the fits to the same resample.
  StageReader(const MethodSetting& setting, scenario::MethodScope& scope, Graph& graph, Form& form,
              bool is_resample)
      : InnerScope(scope),
        setting_(setting),
        scope_(scope),
        graph_(graph),
        form_(form),
        is_resample_(is_resample) {}

  Form& form() const { return form_; }

  std::optional<compiler::Value> find(const Name& name) override;
  std::vector<std::string> names() const override;
  Node part_of_result(const Name& part, Node estimate) override;

 private:
  using Part = procedures::EarlierResult::Part;

  const Form& form_of(std::size_t method) const;
  std::vector<std::string> names_in(std::size_t method) const;
  void require_readable(std::size_t method, const Name& use) const;
  void require_errors(std::size_t method, const Location& where) const;
  compiler::Value member(std::size_t method, const Name& use);
  Node result(std::size_t method, Part part, std::size_t estimand, Node node,
              const std::string& name);
  Node estimate(std::size_t method, std::size_t estimand);
  compiler::Value definition(std::size_t method, compiler::Value value, const Name& use);
  Nodes imported(std::size_t method, NodeSpan roots, const Name& use);
  Node rebuilt(std::size_t method, Node node, Nodes inputs, const Name& use);

  const MethodSetting& setting_;
  scenario::MethodScope& scope_;
  Graph& graph_;
  Form& form_;
  bool is_resample_;
  std::set<std::pair<std::size_t, std::size_t>> checks_added_;
};

}  // namespace thetahat::plan
