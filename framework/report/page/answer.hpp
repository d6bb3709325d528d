// The sentences that open a report. No sentence claims more than the Monte Carlo errors allow.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/figures/fit_findings.hpp"
#include "report/figures/study_findings.hpp"
#include "study/measures/coverage_check.hpp"
#include "study/measures/scenario_pass.hpp"

namespace thetahat::report {

/// `risks` has the test risk under each loss of [predict].
std::vector<std::string> fit_answer(const FitFindings& fits,
                                    const std::vector<PlottedQuantity>& risks);

class StudyAnswer {
 public:
  /// The design must outlive this object.
  explicit StudyAnswer(const FactorialDesign& design);

  void add(std::size_t scenario, const std::vector<measures::CellMeasures>& cells);

  std::vector<std::string> sentences(const StudyFindings& findings) const;

 private:
  /// What the methods are ranked by.
  struct Criterion {
    std::string measure, estimand;
    std::string phrase;  ///< "RMSE for mu"
    bool is_score = false;

    /// Null if the cell lacks the measure.
    const measures::Figure* in(const store::Cell& cell,
                               const measures::Performance& performance) const;
  };

  /// How many scenarios a set of methods leads, and in how many the lead exceeds chance.
  struct Wins {
    std::size_t all = 0, clear = 0;
  };

  /// The most extreme case so far.
  struct Record {
    double extremity = -1;
    std::string sentence;
  };

  static std::optional<Criterion> choose_criterion(const FactorialDesign& design);
  void add_estimand(std::size_t scenario, std::size_t method, std::size_t place,
                    const measures::EstimandPerformance& estimand);
  void add_optimism(std::size_t scenario, std::size_t method,
                    const measures::Performance& performance);
  void add_undefined(std::size_t scenario, std::size_t method,
                     const measures::Performance& performance);
  void add_contest(std::size_t scenario, const std::vector<measures::CellMeasures>& cells,
                   const Criterion& criterion);
  std::string on_undefined() const;
  std::string on_coverage() const;
  std::string on_leaders(const std::set<std::size_t>& methods, Wins wins, bool is_first) const;
  std::string on_contest(const Criterion& criterion) const;

  const FactorialDesign& design_;
  measures::CoverageCheck check_;
  std::optional<Criterion> criterion_;

  std::size_t coverages_ = 0, short_ = 0, over_ = 0;
  Record shortest_, most_over_, most_biased_, most_optimistic_, most_undefined_;
  std::size_t undefined_ = 0;  ///< the cases in which usable fits lack an estimand's value
  bool has_bias_ = false;
  std::string first_mean_;

  std::map<std::set<std::size_t>, Wins> wins_;  ///< by the methods that tie for the lead
  bool has_contest_ = false, contest_has_failures_ = false;
};

}  // namespace thetahat::report
