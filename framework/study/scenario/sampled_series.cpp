#include "study/scenario/sampled_series.hpp"

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/across_rows/series.hpp"

namespace thetahat::scenario {

void require_whole_series(NodeSpan code, const ScenarioData& data, const Location& where) {
  const auto is_cluster = [&](Node key) {
    return key->kind == graph::Kind::column &&
           key->index == Population::cluster_column(data.table());
  };
  for (const Node groups : graph::ordered_groups(code)) {
    if (std::ranges::any_of(keys_of(groups->is(graph::Across::take) ? groups->inputs[0] : groups),
                            is_cluster))
      continue;
    throw InputError(where, "'sample' would break up the series that lag or cumsum reads",
                     "draw whole series: name the data's 'cluster', and give that column as 'by'");
  }
}

}  // namespace thetahat::scenario
