// The log posterior along one coordinate, with the others held: its width, and its peaks.
#pragma once

#include "common.hpp"

namespace thetahat::bayes {

/// See th_prior.
const th_prior& prior_of(sdk::Model model);

/// For each coordinate, whether it is a log or a logit.
std::vector<bool> transformed_coordinates(sdk::Model model);

class Line {
 public:
  Line(sdk::Model model, Numbers point, std::size_t coordinate)
      : model_(model),
        point_(std::move(point)),
        coordinate_(coordinate),
        centre_(point_[coordinate]) {}

  double height_at(double place);
  Numbers point_at(double place) const;

  enum class Sides { either, both };
  /// A distance from the centre within a factor of 2 of that at which the height falls by 1 from
  /// `height`, or infinity if it never does.
  double fall_distance(double height, Sides sides);

  struct Peak {
    double low, place, high;  ///< the ends are lower than the middle
    double height;
  };
  struct Scan {
    bool is_concave;
    std::vector<Peak> peaks;  ///< the highest first, without any that holds the centre
  };
  /// Looks at distances from the centre that double from `scale`, and at the host's trial values.
  /// Unless the heights there are concave, it looks between them for as long as more peaks turn up,
  /// at about `most_places` in all.
  Scan scan(double scale, bool is_transformed, std::size_t most_places);

  /// The top of a peak, by golden section.
  Peak climb(Peak peak);

 private:
  struct Sample {
    double place, height;
  };
  using Samples = std::vector<Sample>;

  void add_trial_values(std::uint32_t room, Numbers& places) const;
  void add_samples(Numbers places, Samples& samples);
  static bool is_concave(const Samples& samples);
  static std::vector<std::size_t> turning_points(const Samples& samples, int sign);
  static Numbers places_near_turns(const Samples& samples);

  sdk::Model model_;
  Numbers point_;
  std::size_t coordinate_;
  double centre_;
};

}  // namespace thetahat::bayes
