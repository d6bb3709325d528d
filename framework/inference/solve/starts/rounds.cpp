#include "inference/solve/starts/rounds.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::solve {

void Rounds::take_exactly(std::size_t count) {
  const auto& sources = starts_.sources();
  const std::size_t kinds = std::max<std::size_t>(sources.size(), 1);
  for (std::size_t k = 0; k < count; ++k)
    take(sources.empty() ? starts_.source_for_any_model() : *sources[k % kinds], k / kinds, false);
}

/// Each source has its fewest rounds. Each new end earns a few more, and each better optimum as
/// many again as the fewest.
void Rounds::take_until_agreed() {
  namespace limits = tolerance::starts;
  const auto& sources = starts_.sources();
  const FoundOptima& found = searches_.found();
  const double rows = searches_.progress().rows;
  const std::size_t ends_before = found.different_ends();
  std::vector<std::size_t> rounds(sources.size());
  std::size_t taken = 0, since_better = 0;
  const auto take_from = [&](std::size_t k) {
    const std::size_t improvements = found.improvements();
    take(*sources[k], rounds[k]++, true);
    ++taken;
    since_better = improvements == found.improvements() ? since_better + 1 : 0;
  };
  for (std::size_t k = 0; k < sources.size(); ++k) {
    while (rounds[k] < sources[k]->fewest_rounds(rows)) take_from(k);
  }
  const std::size_t fewest = taken;
  const auto is_settled = [&] {
    const std::size_t earned = limits::per_new_optimum * (found.different_ends() - ends_before);
    return since_better >= fewest &&
           (taken >= fewest + earned || found.hits() >= limits::enough_hits);
  };
  while (taken < limits::most && !is_settled()) take_from(taken % sources.size());
}

/// The lowest candidate is searched from. But every other round looks for another optimum, and so
/// prefers one that a ridge parts from the best.
void Rounds::take(StartSource& source, std::size_t round, bool may_skip) {
  fill_shortlist(source, round);
  if (shortlist_.empty()) return;
  const Found* const best = searches_.found().best_optimum();
  auto chosen = shortlist_.begin();
  if (best != nullptr && chosen->first > best->height) {
    if (may_skip && is_in_bowl(*chosen, *best)) return searches_.found().add_hit();
    const auto is_apart = [&](const Candidate& each) {
      return height_halfway(each, *best) > each.first;
    };
    if (round % 2 == 1 && shortlist_.size() > 1)
      chosen = std::ranges::find_if(shortlist_, is_apart);
  }
  const auto& [height, drawn] = chosen == shortlist_.end() ? shortlist_.front() : *chosen;
  Start refined = drawn;
  const bool is_better = source.refine(refined) && searches_.height_of(refined.parameters) < height;
  searches_.search_from(is_better ? refined : drawn);
}

void Rounds::fill_shortlist(StartSource& source, std::size_t round) {
  constexpr std::size_t length = tolerance::starts::shortlist;
  const Progress progress = searches_.progress();
  shortlist_.clear();
  const std::size_t count = source.begin_round(round, progress);
  for (std::size_t k = 0; k < count; ++k) {
    candidate_.kept_at_first.clear();
    if (!source.propose(k, progress, candidate_)) continue;
    const double height = searches_.height_of(candidate_.parameters);
    if (!std::isfinite(height) ||
        (shortlist_.size() == length && height >= shortlist_.back().first))
      continue;
    if (shortlist_.size() == length) shortlist_.pop_back();
    shortlist_.emplace(std::ranges::upper_bound(shortlist_, height, {}, &Candidate::first), height,
                       candidate_);
  }
}

double Rounds::height_halfway(const Candidate& candidate, const Found& best) {
  std::vector<double> middle = best.parameters;
  for (std::size_t i = 0; i < middle.size(); ++i)
    middle[i] = (middle[i] + candidate.second.parameters[i]) / 2;
  return searches_.height_of(middle);
}

bool Rounds::is_in_bowl(const Candidate& candidate, const Found& best) {
  namespace limits = tolerance::starts;
  const double rows = searches_.progress().rows;
  const double rise = candidate.first - best.height;
  if (best.reason != Reason::interior_optimum || rise > limits::bowl_height * rows ||
      rows < limits::bowl_rows * static_cast<double>(best.parameters.size()))
    return false;
  const double part = (height_halfway(candidate, best) - best.height) / rise;
  return part >= limits::bowl_least && part <= limits::bowl_most;
}

}  // namespace thetahat::solve
