#include "inference/solve/starts/shape_starts.hpp"

#include <algorithm>

#include "base/numerics/special.hpp"

namespace thetahat::solve {
namespace {

constexpr double move_in_logs = 2.5, move_in_errors = 1;
/// Where a family has an edge at an infinite argument, that is tried this far from 0.
constexpr double near_edge = 3, on_edge = 60;
constexpr std::size_t most_moved_in_turn = 6, scattered_rounds = 3, scattered_candidates = 8;
/// With this many rows a parameter, chance no longer makes optima in a series. So a few scattered
/// starts look for those of the model, and any that they find earns more.
constexpr double long_series_rows = 2500;
constexpr std::size_t long_series_rounds = 2;

}  // namespace

ShapeStarts::ShapeStarts(const std::vector<std::uint32_t>& parameters,
                         const model::Transform& transform, bool has_other_sources)
    : transform_(transform), parameters_(parameters), has_other_sources_(has_other_sources) {
  if (parameters.size() > most_moved_in_turn) return;
  for (const std::uint32_t i : parameters) {
    const compiler::Parameter& parameter = transform.parameters()[i];
    if (has_infinite_edge(parameter)) {
      moves_.insert(moves_.begin(), {{i, on_edge}, {i, -on_edge}});
      edge_count_ += 2;
    }
    const double distance = has_infinite_edge(parameter)       ? near_edge
                            : parameter.bounds.is_whole_line() ? move_in_errors
                                                               : move_in_logs;
    moves_.insert(moves_.end(), {{i, -distance}, {i, distance}});
  }
}

std::size_t ShapeStarts::fewest_rounds(double rows) const {
  if (has_other_sources_ && rows >= ample_rows * static_cast<double>(transform_.dimension()))
    return edge_count_;
  if (is_long_series(rows)) return long_series_rounds;
  return moves_.empty() ? scattered_rounds : moves_.size();
}

bool ShapeStarts::is_long_series(double rows) const {
  return is_of_series_ && edge_count_ == 0 &&
         rows >= long_series_rows * static_cast<double>(transform_.dimension());
}

std::size_t ShapeStarts::begin_round(std::size_t round, const Progress& progress) {
  round_ = round + (is_long_series(progress.rows) ? moves_.size() : 0);
  uniforms_.begin_round(round);
  return round_ < moves_.size() ? 1 : scattered_candidates;
}

double ShapeStarts::moved(Move move, const Progress& progress) const {
  const std::uint32_t i = move.parameter;
  if (has_infinite_edge(transform_.parameters()[i])) return move.distance;
  const auto [lower, upper] = transform_.bounds(i);
  const double from = progress.first[i];
  if (std::isfinite(upper - lower)) return lower + (upper - lower) / (1 + std::exp(-move.distance));
  if (std::isfinite(lower)) return lower + (from - lower) * std::exp(move.distance);
  if (std::isfinite(upper)) return upper - (upper - from) * std::exp(-move.distance);
  return from + move.distance * progress.row_errors[i];
}

bool ShapeStarts::propose(std::size_t /*candidate*/, const Progress& progress, Start& start) {
  start.parameters.assign(progress.best.begin(), progress.best.end());
  for (const std::uint32_t i : parameters_) {
    start.parameters[i] =
        round_ < moves_.size()
            ? progress.first[i]
            : moved({i, move_in_logs * numerics::normal_quantile(uniforms_.next())}, progress);
  }
  if (round_ >= moves_.size()) return true;
  const Move move = moves_[round_];
  start.parameters[move.parameter] = moved(move, progress);
  start.kept_at_first = {move.parameter};
  return true;
}

}  // namespace thetahat::solve
