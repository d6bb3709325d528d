#include "modes.hpp"

#include <algorithm>

namespace thetahat::bayes {
namespace {

/// A mode whose log mass is this far below the greatest is dropped.
constexpr double negligible_log_mass = 30;
constexpr std::size_t most_modes = 200;
/// A search has reached a smooth peak if the squared distance to it, in sds, is under this.
constexpr double greatest_decrement = 0.01;
/// Two smooth peaks are one within this many sds. Others are one unless the line between them dips
/// by the second.
constexpr double same_peak = 0.5, shallowest_valley = 0.01;

/// Lines are scanned through so many modes, and the lines through one share so many places.
constexpr std::size_t most_scanned_modes = 6, places_of_a_scan = 1 << 16, fewest_places = 512;
/// The highest peaks of a line are all searched from. With one coordinate, so is any other that is
/// not negligible.
constexpr std::size_t peaks_searched = 8, peaks_searched_alone = 32;

/// A posterior that looks concave gets the first number of scattered starts. Any other gets more,
/// until so many in a row have found nothing new, which is fewer if searches are dear.
constexpr int fewest_scattered = 6, most_scattered = 100;
constexpr int patience = 20, patience_if_large = 4;
constexpr std::size_t large_dimension = 20;

constexpr std::size_t most_classified_draws = 2000;

bool is_same_peak(const Normal& a, const Normal& b) {
  for (std::size_t j = 0; j < a.mean.size(); ++j) {
    if (std::abs(a.mean[j] - b.mean[j]) > same_peak * std::min(a.sd(j), b.sd(j))) return false;
  }
  return true;
}

/// Whether no step along a coordinate leads much higher, and each leads down in the end.
bool is_rough_peak(sdk::Model model, const Normal& rough, double height,
                   const std::vector<bool>& are_transformed) {
  constexpr double widest = 0x1p59, widest_transformed = 16, greatest_rise = 0.5;
  for (std::size_t j = 0; j < rough.mean.size(); ++j) {
    const double sd = rough.sd(j);
    if (sd > (are_transformed[j] ? widest_transformed : widest)) return false;
    Line line(model, rough.mean, j);
    for (const double z : {-0.5, 0.5}) {
      if (line.height_at(rough.mean[j] + z * sd) > height + greatest_rise) return false;
    }
  }
  return true;
}

}  // namespace

Normal rough_normal(sdk::Model model, const Numbers& point) {
  const std::size_t n = point.size();
  Normal rough{point, Numbers(n * n)};
  const double height = model.log_posterior(point.data());
  for (std::size_t j = 0; j < n; ++j) {
    const double sd = Line(model, point, j).fall_distance(height, Line::Sides::both);
    rough.root[j * n + j] = std::min(sd, 0x1p60);
    rough.log_peak -= std::log(rough.root[j * n + j]) + log_sqrt_two_pi;
  }
  return rough;
}

bool ModeSearch::has_valley_between(const Mode& known, const Numbers& point, double height) const {
  Numbers between(point.size());
  for (const double fraction : {0.5, 0.25, 0.75, 0.1, 0.9, 0.02, 0.98}) {
    for (std::size_t j = 0; j < point.size(); ++j)
      between[j] = std::lerp(point[j], known.normal.mean[j], fraction);
    if (model_.log_posterior(between.data()) < std::min(height, known.height) - shallowest_valley)
      return true;
  }
  return false;
}

bool ModeSearch::add(const Numbers& point) {
  const std::size_t n = point.size();
  Numbers gradient(n), hessian(n * n);
  Mode mode{.height = model_.log_posterior(point.data(), gradient.data(), hessian.data())};
  if (mode.height == -infinity) return false;
  mode.is_smooth = mode.normal.match(point, gradient, std::move(hessian)) == n &&
                   mode.normal.decrement < greatest_decrement;
  mode.normal.mean = point;

  const auto twin = std::ranges::find_if(modes_, [&](const Mode& known) {
    return known.is_smooth && mode.is_smooth ? is_same_peak(known.normal, mode.normal)
                                             : !has_valley_between(known, point, mode.height);
  });
  if (twin != modes_.end() && mode.height <= twin->height + shallowest_valley) return false;
  if (!mode.is_smooth) {
    mode.normal = rough_normal(model_, point);
    if (!is_rough_peak(model_, mode.normal, mode.height, are_transformed_)) return false;
  }
  const double log_mass = mode.log_mass = mode.height - mode.normal.log_peak;
  const bool is_new = twin == modes_.end();
  if (!is_new) modes_.erase(twin);
  modes_.insert(std::ranges::upper_bound(modes_, log_mass, std::greater(), &Mode::log_mass),
                std::move(mode));
  const double least = modes_[0].log_mass - negligible_log_mass;
  while (modes_.size() > most_modes || modes_.back().log_mass < least) modes_.pop_back();
  return is_new && log_mass >= least;
}

bool ModeSearch::search_from(Numbers point) {
  if (model_.log_posterior(point.data()) == -infinity) return false;
  model_.minimize(target_.objective(), point.data());
  return add(point);
}

void ModeSearch::scan_through(const Normal& centre) {
  const std::size_t n = centre.mean.size();
  ++scans_;
  for (std::size_t j = 0; j < n; ++j) {
    Line line(model_, centre.mean, j);
    const Line::Scan scan =
        line.scan(are_transformed_[j] ? std::min(centre.sd(j), 1.0) : centre.sd(j),
                  are_transformed_[j], std::max(places_of_a_scan / (n * n), fewest_places));
    is_concave_ = is_concave_ && scan.is_concave;
    for (std::size_t k = 0; k < std::min(scan.peaks.size(), most_modes); ++k) {
      const bool counts = scan.peaks[k].height > scan.peaks[0].height - negligible_log_mass;
      if (n == 1 ? k >= peaks_searched_alone && !counts : k >= peaks_searched) break;
      search_from(line.point_at(line.climb(scan.peaks[k]).place));
    }
  }
}

void ModeSearch::scan_new_modes() {
  while (scans_ < most_scanned_modes) {
    const auto next = std::ranges::find(modes_, false, &Mode::is_scanned);
    if (next == modes_.end()) return;
    next->is_scanned = true;
    scan_through(Normal(next->normal));
  }
}

Numbers ModeSearch::scattered_start(const Normal& centre, const Numbers& start,
                                    bool takes_trial_values, sdk::RandomStream& random) const {
  const th_prior& prior = prior_of(model_);
  Numbers point = centre.mean;
  std::array<double, 64> values{};
  for (std::uint32_t j = 0; j < point.size(); ++j) {
    const std::uint32_t count =
        takes_trial_values
            ? prior.trial_values(prior.context, centre.mean.data(), j, values.size(), values.data())
            : 0;
    if (count > 0) {
      const auto any = [&] { return values[static_cast<std::size_t>(random.uniform() * count)]; };
      const double one = any(), other = any();
      point[j] = std::lerp(one, other, std::pow(random.uniform(), 2));
    } else {
      const double size = std::max(std::abs(point[j]), std::abs(start[j]));
      const double reach = std::max(are_transformed_[j] ? 2 : 2 * size, 4 * centre.sd(j));
      point[j] += reach * (2 * random.uniform() - 1);
    }
  }
  return point;
}

void ModeSearch::run(const Numbers& start, const Numbers& end, sdk::RandomStream& random) {
  modes_.clear();
  are_transformed_ = transformed_coordinates(model_);
  is_concave_ = true;
  scans_ = 0;
  add(end);
  if (!modes_.empty() && is_conjugate(model_)) return;
  const Normal centre = modes_.empty() ? rough_normal(model_, end) : modes_[0].normal;
  if (!modes_.empty()) modes_[0].is_scanned = true;
  scan_through(centre);
  if (end.size() == 1) return;

  // The commonest symmetries are a change of sign, and a change of places.
  Numbers mirrored = end;
  for (std::size_t j = 0; j < end.size(); ++j) mirrored[j] *= are_transformed_[j] ? 1 : -1;
  if (mirrored != end) search_from(mirrored);
  search_from({end.rbegin(), end.rend()});
  scan_new_modes();
  const int most_fruitless = end.size() > large_dimension ? patience_if_large : patience;
  for (int k = 0, fruitless = 0; k < most_scattered; ++k) {
    const bool looks_plain = is_concave_ && modes_.size() <= 1;
    if (k >= fewest_scattered && (looks_plain || fruitless >= most_fruitless)) break;
    const Numbers point = scattered_start(modes_.empty() ? centre : modes_[0].normal, start,
                                          k >= fewest_scattered && k % 3 != 2, random);
    fruitless = search_from(point) ? 0 : fruitless + 1;
    scan_new_modes();
  }
}

/// A draw is shared among the modes in proportion to their approximations' densities there.
void ModeSearch::describe(std::span<const double> draws, th_posterior& table) {
  described_.clear();
  tables_.clear();
  table.mode_count = 0;
  if (modes_.size() < 2) return;
  for (const Mode& mode : modes_)
    described_.push_back({sizeof(th_mode), mode.normal.mean.data(), mode.log_mass, 0});
  const std::size_t n = model_.dimension();
  const std::size_t count = std::min(draws.size() / n, most_classified_draws);
  Numbers densities(modes_.size());
  for (std::size_t d = 0; d < count; ++d) {
    const double* const draw = &draws[d * (draws.size() / n) / count * n];
    for (std::size_t k = 0; k < modes_.size(); ++k)
      densities[k] = modes_[k].height - modes_[k].normal.squared_distance(draw) / 2;
    const double top = std::ranges::max(densities);
    double total = 0;
    for (double& density : densities) total += density = std::exp(density - top);
    for (std::size_t k = 0; k < modes_.size(); ++k)
      described_[k].coverage += densities[k] / total / static_cast<double>(count);
  }
  for (const th_mode& mode : described_) tables_.push_back(&mode);
  table.modes = tables_.data();
  table.mode_count = tables_.size();
}

}  // namespace thetahat::bayes
