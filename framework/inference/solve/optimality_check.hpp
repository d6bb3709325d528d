// Decides whether the point at which a search ended is an optimum, and if not, why not.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/errors/status.hpp"
#include "inference/solve/active_bounds.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/ridge_profile.hpp"

namespace thetahat::solve {

struct Verdict {
  Status status = Status::ok;
  std::string message;
  std::vector<Edge> edges;    ///< those that the optimum is on
  bool is_unbounded = false;  ///< for `no_maximum`: the likelihood does not merely level off
};

class Examiner {
 public:
  /// `on_rebase` is called whenever the coordinates take a new meaning.
  Examiner(Search& search, model::Transform& coordinates,
           const std::vector<compiler::Parameter>& parameters, std::function<void()> on_rebase);

  /// It may move `point` to an edge, or closer to the optimum that it is at. For a usable verdict,
  /// `local` then describes the objective there, and its step is the last correction to make.
  Verdict examine(const th_objective& objective, double* point);

  const Quadratic& local() const { return local_; }

  const std::string& name_of(std::size_t coordinate) const;
  /// "size is infinite", and the message of `boundary` that starts so.
  std::string name_edges(const std::vector<Edge>& edges) const;
  std::string describe_edges(const std::vector<Edge>& edges) const;

 private:
  using Direction = std::vector<double>;

  bool is_plain_optimum() const;
  void polish();
  Verdict investigate();
  void settle_on(Edges& edges);
  Verdict judge_interior();
  std::optional<Direction> open_direction();
  double rise_along(const Direction& direction, double length);
  Verdict not_converged() const;
  const compiler::Parameter& parameter_at(std::size_t coordinate) const {
    return parameters_[coordinates_.parameter_of(coordinate)];
  }

  // In examiner_walks.cpp.
  Valley::Finding explore(Status so_far);
  std::size_t loosest_coordinate() const;
  bool is_bowl_along(std::size_t coordinate);
  bool has_edges(std::size_t coordinate) const;
  std::vector<Edge> edges_ahead() const;
  std::vector<std::string> names_running_off(const std::vector<Edge>& edges) const;
  std::vector<std::string> names_moved_to(const Valley::Point& other) const;
  void go_to(const Valley::Finding& finding);

  // In examiner_messages.cpp.
  std::vector<std::string> names_along(const std::vector<Direction>& directions,
                                       const std::vector<double>& units) const;
  Verdict unbounded(Edge edge) const;
  static Verdict running_off(const std::vector<std::string>& names);
  static Verdict flat_in(const std::vector<std::string>& names);
  Verdict flat_on(const std::vector<Edge>& edges, const Verdict& flat) const;
  std::string meaning_of(const std::vector<Edge>& edges) const;

  Search& search_;
  model::Transform& coordinates_;
  const std::vector<compiler::Parameter>& parameters_;
  std::function<void()> on_rebase_;
  Quadratic local_;
  const th_objective* objective_ = nullptr;
  std::span<double> point_;
};

}  // namespace thetahat::solve
