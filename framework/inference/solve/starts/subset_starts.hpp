// Starts for linear parameters from fits to subsets of the rows. Under heavy tails a likelihood has
// an optimum for each group of rows that lie on a line. The subsets are those of robust regression
// (Rousseeuw and Van Driessen 2006): the rows of least leverage, the half that a line fits best,
// and as few as determine a line.
#pragma once
#include "inference/solve/starts/linear_part.hpp"
#include "inference/solve/starts/start_source.hpp"

namespace thetahat::solve {

class SubsetStarts final : public StartSource {
 public:
  explicit SubsetStarts(LinearPart& part) : part_(part) {}

  std::size_t fewest_rounds(double rows) const override;
  std::size_t begin_round(std::size_t round, const Progress& progress) override;
  bool propose(std::size_t candidate, const Progress& progress, Start& start) override;

 private:
  enum class Subset { central, trimmed, elemental };

  std::size_t half() const { return (pool_.size() + part_.parameters().size() + 1) / 2; }
  void fit_central_rows();
  void fit_least_trimmed();
  void fit_elemental();
  void fit_rows_near_fit();
  /// Chooses the `count` rows of the pool with the least sizes, and gives the greatest of those.
  double choose_least(std::size_t count);
  double choose_best_half();

  LinearPart& part_;
  Uniforms uniforms_;
  Subset subset_ = Subset::central;
  std::vector<std::uint32_t> pool_, chosen_, best_half_;
  std::vector<double> sizes_, sorted_, basis_;
};

}  // namespace thetahat::solve
