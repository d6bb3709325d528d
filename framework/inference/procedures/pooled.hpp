// Multiple imputation: a procedure is fitted to several completed data sets, and its fits are
// pooled. Several imputers take turns, as chained equations (van Buuren 2007).
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "inference/procedures/imputer.hpp"

namespace thetahat::procedures {

struct Imputation {
  struct Source {
    const ImputerCode* code;
    Graph* graph;
    Stage stage;
    fit::ProcedureMaker make;
  };
  /// An estimate of the inner procedure that is pooled.
  struct Estimand {
    std::size_t place;
    graph::Bounds domain;
  };

  std::vector<Source> imputers;
  std::size_t times = 0, cycles = 1;
  std::vector<Estimand> estimands;
  double level = 0.95;
};

class Pooled final : public fit::Procedure {
 public:
  /// The context has all the data's rows, and so does that which `make` is given.
  Pooled(Imputation imputation, const fit::ProcedureMaker& make, const fit::Context& context);

  /// It fails if any fit of an imputer or to a completed data set does.
  const fit::Fit& fit() override;

 private:
  /// The context's data with the completed columns, other than `own`.
  graph::DataSet& add_view(std::span<const std::size_t> own);
  numerics::RandomStream next_stream() { return {key_, draws_++}; }
  void fill_at_random();
  bool complete(bool is_first);
  void keep(const fit::Fit& fit, std::size_t time);

  Imputation imputation_;
  const graph::DataSet& original_;
  std::map<std::size_t, numerics::Buffer> completed_;
  std::deque<graph::DataSet> views_;
  std::deque<Imputer> imputers_;
  std::unique_ptr<fit::Procedure> inner_;
  intervals::CriticalValue critical_value_;
  std::uint64_t key_ = 0;
  std::uint32_t draws_ = 0;
  // What each completed data set gave, by estimand and by test.
  std::vector<std::vector<intervals::Estimate>> estimates_;
  std::vector<std::vector<intervals::Restrictions>> restrictions_;
  std::vector<intervals::Restrictions> parameters_;
  fit::Fit fit_;
};

}  // namespace thetahat::procedures
