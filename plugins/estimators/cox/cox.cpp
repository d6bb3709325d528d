// Cox's proportional hazards model: a row's hazard is its stratum's own baseline times
// exp(predictor).
#include <algorithm>
#include <cmath>
#include <span>
#include <thetahat/estimator.hpp>

#include "partial_likelihood.hpp"

namespace thetahat::cox {
namespace {

class Cox {
 public:
  static constexpr auto name = "cox";
  static constexpr auto summary = "Cox's proportional hazards model, by partial likelihood";
  static constexpr auto flags = TH_ESTIMATOR_OWN_LIKELIHOOD | TH_ESTIMATOR_ONE_OPTIMUM;
  static constexpr auto optimizer = "newton";
  static constexpr std::array ties{"efron", "breslow"};
  static constexpr std::array options{
      sdk::column_option("time", "when the row ends"),
      sdk::column_option("event", "1 if it ends with the event, and 0 if it is censored"),
      sdk::expression_option("predictor", "the log of the hazard ratio, without an intercept"),
      sdk::column_option("strata", "groups that each have a baseline hazard of their own"),
      sdk::column_option("entry", "the time after which the row is at risk"),
      sdk::choice_option("ties", "the approximation for tied events", ties)};

  explicit Cox(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        size_(model_.dimension()),
        predictor_(model_.expression_option("predictor")),
        time_(numbers(setup, "time")),
        event_(numbers(setup, "event")),
        entry_(numbers(setup, "entry")),
        strata_(setup.column("strata")),
        likelihood_(sets_, size_, setup.options()["ties"] == 0),
        objective_(sdk::objective_of(*this, size_)) {
    if (time_ == nullptr || event_ == nullptr || !predictor_)
      throw std::invalid_argument("it needs the options 'time', 'event' and 'predictor'");
  }

  void fit(sdk::FitResult result) {
    const auto values = [](const th_column* column) {
      return column != nullptr ? column->values : nullptr;
    };
    rows_ = model_.rows();
    sets_.load({time_->values, event_->values, values(entry_), values(strata_), model_.weights(),
                model_.frequencies(), rows_});
    if (sets_.sets.size() == sets_.strata.size())
      throw sdk::Failure(TH_FAILURE_NOT_IDENTIFIED, "there are no events");
    last_point_.clear();
    if (predictor_.is_linear()) {
      load_predictor(std::vector<double>(size_).data(), true);
      offsets_ = likelihood_.eta;
    }
    result.set_optimum(objective_);
    if (size_ == 0) return;
    model_.start(result.point());
    model_.minimize(objective_, result.point());
  }

  /// It remembers its last Hessian, which the host's checks ask for again.
  double evaluate(const double* point, double* gradient, double* hessian) {
    if (last_point_.empty() || !std::equal(last_point_.begin(), last_point_.end(), point)) {
      move_to(point, gradient != nullptr);
      if (hessian == nullptr) return likelihood_.evaluate(gradient, nullptr);
      last_point_.assign(point, point + size_);
      last_gradient_.resize(size_);
      last_hessian_.resize(size_ * size_);
      last_value_ = likelihood_.evaluate(last_gradient_.data(), last_hessian_.data());
      if (std::isfinite(last_value_) && !predictor_.is_linear())
        add_curvature(last_point_, last_hessian_.data());
    }
    if (gradient != nullptr) std::ranges::copy(last_gradient_, gradient);
    if (hessian != nullptr) std::ranges::copy(last_hessian_, hessian);
    return last_value_;
  }

  void scores(const double* point, double* scores) {
    move_to(point, true);
    std::fill_n(scores, rows_ * size_, 0);
    likelihood_.add_scores(scores);
  }

 private:
  /// The predictor's curvature is a difference over a step that moves it by about so much.
  static constexpr double difference_step = 1e-5;

  static const th_column* numbers(const sdk::EstimatorSetup& setup, const char* option) {
    const th_column* const column = setup.column(option);
    if (column == nullptr || column->level_count == 0) return column;
    throw std::invalid_argument("its '" + std::string(option) +
                                "' is a factor, and must be numbers");
  }

  /// The gradients are centred within strata, which changes no derivative but keeps their digits.
  /// One that is mostly 0 there loses none, and stays sparse.
  void load_predictor(const double* point, bool with_gradients) {
    values_.resize(rows_);
    jacobian_.resize(rows_ * size_);
    predictor_.evaluate(point, values_.data(), with_gradients ? jacobian_.data() : nullptr);
    const std::vector<RiskSets::Subject>& subjects = sets_.subjects;
    likelihood_.eta.resize(subjects.size());
    for (std::size_t i = 0; i < subjects.size(); ++i) likelihood_.eta[i] = values_[subjects[i].row];
    if (!with_gradients) return;
    std::vector<double>& x = likelihood_.x;
    x.resize(subjects.size() * size_);
    for (std::size_t j = 0; j < size_; ++j) {
      const double* const column = &jacobian_[j * rows_];
      for (const RiskSets::Stratum& stratum : sets_.strata) {
        const auto own = std::span(subjects).subspan(stratum.first_subject,
                                                     stratum.end_subject - stratum.first_subject);
        const double first = column[own[0].row];
        double sum = 0;
        std::size_t nonzeros = 0;
        for (const RiskSets::Subject& subject : own) {
          sum += column[subject.row] - first;
          nonzeros += column[subject.row] != 0 ? 1 : 0;
        }
        const bool is_sparse = 4 * nonzeros <= own.size();
        const double origin = is_sparse ? 0 : first, mean = is_sparse ? 0 : sum / own.size();
        for (std::size_t i = stratum.first_subject; i < stratum.end_subject; ++i)
          x[i * size_ + j] = column[subjects[i].row] - origin - mean;
      }
    }
  }

  void move_to(const double* point, bool with_gradients) {
    if (!predictor_.is_linear()) return load_predictor(point, with_gradients);
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      double eta = offsets_[i];
      for (std::size_t j = 0; j < size_; ++j) eta += likelihood_.x[i * size_ + j] * point[j];
      likelihood_.eta[i] = eta;
    }
  }

  /// Takes off the sum of each residual times the Hessian of its predictor.
  void add_curvature(std::vector<double> point, double* hessian) {
    const std::vector<RiskSets::Subject>& subjects = sets_.subjects;
    for (std::size_t j = 0; j < size_; ++j) {
      const double centre = point[j];
      double steepest = 0;
      for (std::size_t i = 0; i < subjects.size(); ++i)
        steepest = std::max(steepest, std::abs(likelihood_.x[i * size_ + j]));
      const double length = difference_step / std::max(steepest, 1 / (1 + std::abs(centre)));
      for (const double step : {-length, length}) {
        point[j] = centre + step;
        predictor_.evaluate(point.data(), values_.data(), jacobian_.data());
        for (std::size_t k = 0; k < size_; ++k) {
          double sum = 0;
          for (std::size_t i = 0; i < subjects.size(); ++i)
            sum += likelihood_.residuals()[i] * jacobian_[k * rows_ + subjects[i].row];
          hessian[j * size_ + k] -= sum / (4 * step);
          hessian[k * size_ + j] -= sum / (4 * step);
        }
      }
      point[j] = centre;
    }
  }

  sdk::Model model_;
  std::size_t size_, rows_ = 0;
  sdk::Quantity predictor_;
  const th_column *time_, *event_, *entry_, *strata_;
  RiskSets sets_;
  PartialLikelihood likelihood_;
  th_objective objective_;
  std::vector<double> values_, jacobian_;
  std::vector<double> offsets_;  ///< a linear predictor at the origin, by subject
  std::vector<double> last_point_, last_gradient_, last_hessian_;
  double last_value_ = 0;
};

THETAHAT_ESTIMATOR(Cox)

}  // namespace
}  // namespace thetahat::cox
