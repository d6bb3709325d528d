// A procedure on the rows that its method chooses, with the results of earlier methods to read.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inference/procedures/influences.hpp"
#include "inference/procedures/sampling_units.hpp"
#include "inference/procedures/stages.hpp"

namespace thetahat::procedures {

/// One number that a method reads of an earlier one.
struct EarlierResult {
  enum class Part { estimate, se, lower, upper, p_value, log_likelihood, aic, node };

  std::size_t method = 0;
  Part part = Part::estimate;
  std::size_t estimand = 0;
  /// An aggregate in a definition, or a result that it reads: in that method's graph, and of the
  /// user's parameters.
  Node node;
  std::string method_name, name;
  double null_value = not_a_number;
  std::optional<graph::Bounds> wald_scale;  ///< if a p-value that the fit lacks is Wald's
  /// It again, of the working parameters; none if the rows' influence on it is unknown.
  std::optional<model::Estimand> linearised;
  bool is_used = false;  ///< naming an array reads all its elements, but few may be used
};

struct Stage {
  const fit::Method* method;
  graph::RowChoice rows;
  /// The method reads them as the drawn values after the data's last.
  std::span<const EarlierResult> results;
  std::span<const std::size_t> parameter_places;  ///< of each parameter among the estimates
  SamplingDesign all_rows;                        ///< for stacked errors
};

/// The context has all the data's rows.
class Staged final : public fit::Procedure, private fit::StackedErrors {
 public:
  /// `earlier` may be null if the stage reads no results.
  Staged(Stage stage, const fit::ProcedureMaker& make, const fit::Context& context,
         Stages* earlier);

  /// It fails, with that one's status, if a method that it reads has no usable fit.
  const fit::Fit& fit() override;
  /// Chooses the rows of the data at hand, as `fit` does.
  void load_rows();
  const graph::RowSelection& selection() const { return rows_; }
  const graph::DataSet& rows() const { return rows_.data(); }

 private:
  bool read_results();
  double value_of(const EarlierResult& result, const fit::Fit& fit);
  Influences& influences(const fit::Fit& fit);
  std::vector<double> covariance_of(std::vector<Influences::Column> columns);
  std::vector<double> of_parameters(const fit::Fit& fit) override;
  std::vector<double> of_estimands(const fit::Fit& fit,
                                   std::span<const model::Estimand> estimands) override;

  Stage stage_;
  fit::Context context_;
  Stages* earlier_;
  std::vector<double> results_;
  graph::DataSet all_rows_;  ///< with the results
  graph::RowSelection rows_;
  std::unique_ptr<fit::Procedure> inner_;
  fit::Fit failure_;

  // Each of these is made when it is first needed.
  std::optional<graph::Evaluator> evaluator_;
  std::map<Node, graph::Tape*, graph::ById> nodes_;
  std::optional<Influences> influences_;
  std::optional<Grouping> units_;
  bool has_influences_ = false;  ///< of the fit in hand
};

}  // namespace thetahat::procedures
