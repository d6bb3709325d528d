// The peaks of a posterior: by scans along each coordinate through the peaks that are known, and by
// searches from points scattered widely.
#pragma once

#include <span>

#include <thetahat/random_stream.hpp>
#include "line_scan.hpp"
#include "normal.hpp"

namespace thetahat::bayes {

struct Mode {
  /// Laplace's approximation there; or at a corner or step, independent normals of about its width.
  Normal normal;
  double height;    ///< the log posterior
  double log_mass;  ///< the log of that approximation's integral
  bool is_smooth;
  bool is_scanned = false;
};

/// Independent normals, each as wide as a fall of the log posterior by about 1. None is wider than
/// 2^60.
Normal rough_normal(sdk::Model model, const Numbers& point);

class ModeSearch {
 public:
  ModeSearch(sdk::Model model, const NegativeLogPosterior& target)
      : model_(model), target_(target) {}

  /// `end` is where a search from `start` has ended.
  void run(const Numbers& start, const Numbers& end, sdk::RandomStream& random);
  /// Adds the peak at a point, if there is one and it is new. Gives whether it did.
  bool add(const Numbers& point);
  void clear() { modes_.clear(); }

  /// The heaviest first, without those whose mass is negligible. There may be none.
  const std::vector<Mode>& modes() const { return modes_; }

  /// Gives the table the modes, if there are several, and the share of the draws that each has.
  void describe(std::span<const double> draws, th_posterior& table);

 private:
  bool search_from(Numbers point);
  void scan_through(const Normal& centre);
  void scan_new_modes();
  Numbers scattered_start(const Normal& centre, const Numbers& start, bool takes_trial_values,
                          sdk::RandomStream& random) const;
  bool has_valley_between(const Mode& known, const Numbers& point, double height) const;

  sdk::Model model_;
  const NegativeLogPosterior& target_;
  std::vector<Mode> modes_;
  std::vector<bool> are_transformed_;
  bool is_concave_ = true;  ///< along every line so far
  std::size_t scans_ = 0;
  std::vector<th_mode> described_;
  std::vector<const th_mode*> tables_;
};

}  // namespace thetahat::bayes
