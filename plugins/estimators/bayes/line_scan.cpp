#include "line_scan.hpp"

#include <algorithm>
#include <utility>

namespace thetahat::bayes {
namespace {

/// A first look reaches 2 to this power scales from the centre, but a log or a logit goes no
/// further than the second.
constexpr int scan_doublings = 24;
constexpr double farthest_transformed = 40;
constexpr std::uint32_t first_trial_values = 40, most_trial_values = 1000;
/// Places are added while the count of peaks grows by this factor.
constexpr double least_growth_of_peaks = 1.05;
constexpr int golden_sections = 24;

/// Heights that differ by less are equal, but for rounding.
double rounding_of(double a, double b) {
  constexpr double absolute = 1e-7, relative = 1e-10;
  const double size = std::max(std::abs(a), std::abs(b));
  return std::isfinite(size) ? absolute + relative * size : 0;
}

}  // namespace

const th_prior& prior_of(sdk::Model model) {
  const auto* const prior = model.extension<th_prior>(TH_EXTENSION_PRIOR);
  if (prior == nullptr) throw std::runtime_error("this plugin needs a later thetahat");
  return *prior;
}

std::vector<bool> transformed_coordinates(sdk::Model model) {
  std::vector<bool> are_transformed(model.dimension());
  for (const th_parameter* parameter : model.parameters()) {
    if (parameter->coordinate == TH_NO_COORDINATE) continue;
    are_transformed[parameter->coordinate] =
        parameter->lower > -infinity || parameter->upper < infinity;
  }
  return are_transformed;
}

double Line::height_at(double place) {
  point_[coordinate_] = place;
  return model_.log_posterior(point_.data());
}

Numbers Line::point_at(double place) const {
  Numbers point = point_;
  point[coordinate_] = place;
  return point;
}

double Line::fall_distance(double height, Sides sides) {
  constexpr int most_doublings = 60, most_halvings = 100;
  const auto falls_within = [&](double distance) {
    const bool falls_below = height_at(centre_ - distance) < height - 1;
    if (falls_below == (sides == Sides::either)) return falls_below;
    return height_at(centre_ + distance) < height - 1;
  };
  double distance = 1;
  for (int round = 0; !falls_within(distance); ++round, distance *= 2) {
    if (round == most_doublings) return infinity;
  }
  for (int round = 0; round < most_halvings; ++round) {
    distance /= 2;
    if (!falls_within(distance)) break;
  }
  return distance;
}

void Line::add_trial_values(std::uint32_t room, Numbers& places) const {
  const th_prior& prior = prior_of(model_);
  const std::size_t before = places.size();
  places.resize(before + room);
  places.resize(before + prior.trial_values(prior.context, point_at(centre_).data(), coordinate_,
                                            room, &places[before]));
}

void Line::add_samples(Numbers places, Samples& samples) {
  std::erase_if(places, [&](double place) {
    return !std::isfinite(place) || std::ranges::binary_search(samples, place, {}, &Sample::place);
  });
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  const auto known = std::ssize(samples);
  for (const double place : places) samples.push_back({place, height_at(place)});
  std::ranges::inplace_merge(samples, samples.begin() + known, {}, &Sample::place);
}

bool Line::is_concave(const Samples& samples) {
  std::size_t first = 0, end = samples.size();
  while (first < end && samples[first].height == -infinity) ++first;
  while (first < end && samples[end - 1].height == -infinity) --end;
  for (std::size_t k = first + 1; k + 1 < end; ++k) {
    const Sample &left = samples[k - 1], &right = samples[k + 1];
    const double fraction = (samples[k].place - left.place) / (right.place - left.place);
    const double chord = (1 - fraction) * left.height + fraction * right.height;
    if (!(samples[k].height >= chord - rounding_of(left.height, right.height))) return false;
  }
  return true;
}

/// The places of the local maxima for the sign 1, and of the minima for -1.
std::vector<std::size_t> Line::turning_points(const Samples& samples, int sign) {
  std::vector<std::size_t> turns;
  bool is_rising = false;
  std::size_t extreme = 0;
  for (std::size_t k = 1; k < samples.size(); ++k) {
    const double own = samples[k].height, last = samples[extreme].height;
    const double progress = own == last ? 0 : (is_rising ? sign : -sign) * (own - last);
    if (progress < -rounding_of(own, last)) {
      if (is_rising) turns.push_back(extreme);
      is_rising = !is_rising;
      extreme = k;
    } else if (progress > 0) {
      extreme = k;
    }
  }
  return turns;
}

/// The middles of the two intervals on each side of every turning point.
Numbers Line::places_near_turns(const Samples& samples) {
  Numbers places;
  for (const int sign : {-1, 1}) {
    for (const std::size_t turn : turning_points(samples, sign)) {
      for (std::size_t k = turn - std::min<std::size_t>(turn, 2);
           k < turn + 2 && k + 1 < samples.size(); ++k)
        places.push_back((samples[k].place + samples[k + 1].place) / 2);
    }
  }
  return places;
}

Line::Scan Line::scan(double scale, bool is_transformed, std::size_t most_places) {
  Numbers places{centre_};
  for (int k = 0; k <= scan_doublings; ++k) {
    const double distance = std::ldexp(scale, k);
    if (is_transformed && distance > farthest_transformed) break;
    places.insert(places.end(), {centre_ - distance, centre_ + distance});
  }
  add_trial_values(first_trial_values, places);
  Samples samples;
  add_samples(std::move(places), samples);
  if (is_concave(samples)) return {true, {}};

  places = {};
  for (std::size_t k = 1; k < samples.size(); ++k) {
    for (const double fraction : {0.25, 0.5, 0.75})
      places.push_back(std::lerp(samples[k - 1].place, samples[k].place, fraction));
  }
  add_trial_values(std::min<std::size_t>(most_trial_values, most_places / 4), places);
  for (double before = 1; samples.size() + places.size() / 2 < most_places;) {
    add_samples(std::move(places), samples);
    const auto count = static_cast<double>(turning_points(samples, 1).size());
    if (count < least_growth_of_peaks * std::exchange(before, count)) break;
    places = places_near_turns(samples);
  }

  Scan found{false, {}};
  for (const std::size_t k : turning_points(samples, 1)) {
    const Peak peak{samples[k - 1].place, samples[k].place, samples[k + 1].place,
                    samples[k].height};
    if (peak.low >= centre_ || peak.high <= centre_) found.peaks.push_back(peak);
  }
  std::ranges::stable_sort(found.peaks, std::greater(), &Peak::height);
  return found;
}

Line::Peak Line::climb(Peak peak) {
  for (int round = 0; round < golden_sections; ++round) {
    const bool goes_up = peak.high - peak.place > peak.place - peak.low;
    const double place =
        std::lerp(peak.place, goes_up ? peak.high : peak.low, 2 - std::numbers::phi);
    if (const double height = height_at(place); height > peak.height) {
      (goes_up ? peak.low : peak.high) = std::exchange(peak.place, place);
      peak.height = height;
    } else {
      (goes_up ? peak.high : peak.low) = place;
    }
  }
  return peak;
}

}  // namespace thetahat::bayes
