// Draws from the posterior by Hamiltonian Monte Carlo.
//
// A small model's chains start around its modes, with Laplace's approximation as their first
// metric: one goes to each mode that has real weight, so that R-hat shows that there are several.
// For a hierarchy or a large model, a short pilot chain finds the coordinates, metric and start.
#include <algorithm>

#include "modes.hpp"
#include "warmup.hpp"

namespace thetahat::bayes {
namespace {

constexpr std::size_t most_for_hessian = 100;
constexpr double most_numbers = 1e8;

class Nuts {
 public:
  static constexpr auto name = "nuts";
  static constexpr auto summary = "Draws from the posterior by the no-U-turn sampler";
  static constexpr auto flags = posterior_flags | TH_ESTIMATOR_MANY_PARAMETERS;
  static constexpr auto optimizer = "newton";
  static constexpr std::array options{
      sdk::integer_option("chains", "How many chains", 4, {1, 1000}),
      sdk::integer_option("warmup", "Draws of each chain that tune it and are dropped", 1000,
                          {0, 1e7}),
      sdk::integer_option("draws", "Draws of each chain that are kept", 1000, {6, 1e7}),
      sdk::number_option("acceptance", "Nearer 1, steps are shorter and diverge less", 0.8,
                         {0.1, 0.9999}),
      sdk::integer_option("max_depth", "A draw takes under 2 to this power steps", 10, {1, 20}),
      sdk::flag_option("centered", "Sample a hierarchy just as it is written"),
      sdk::flag_option("evidence", "Find log_evidence, by bridge sampling"),
      point_option};

  explicit Nuts(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        data_(setup.data()),
        target_(model_),
        posterior_(blank_posterior(setup)),
        warmup_{static_cast<std::size_t>(setup.options()["warmup"]), setup.options()["acceptance"]},
        max_depth_(static_cast<std::size_t>(setup.options()["max_depth"])),
        is_centred_(setup.options()["centered"] != 0) {
    posterior_.chain_count = static_cast<std::uint32_t>(setup.options()["chains"]);
    posterior_.chain_length = static_cast<std::uint32_t>(setup.options()["draws"]);
    posterior_.wants_evidence = static_cast<std::uint32_t>(setup.options()["evidence"]);
    if (static_cast<double>(chain_size()) * posterior_.chain_count > most_numbers) {
      throw std::runtime_error(
          "chains times draws times parameters is over the limit of 100,000,000; lower 'draws'");
    }
  }

  void fit(sdk::FitResult result) {
    find_origins();
    // A chain's output is its draws, and then how many diverged.
    const std::size_t size = chain_size();
    draws_.resize(posterior_.chain_count * (size + 1));
    model_.run_tasks(posterior_.chain_count, draws_,
                     [this](std::uint32_t chain, double* output) { sample(chain, output); });
    posterior_.divergences = 0;
    for (std::size_t chain = 0; chain < posterior_.chain_count; ++chain) {
      const double* const output = &draws_[chain * (size + 1)];
      posterior_.divergences += static_cast<std::uint32_t>(output[size]);
      if (chain > 0) std::copy_n(output, size, &draws_[chain * size]);
    }
    posterior_.draws = draws_.data();
    result.set_posterior(posterior_);
  }

 private:
  struct Origin {
    Numbers point;
    Metric metric;
  };

  std::size_t chain_size() const { return model_.dimension() * posterior_.chain_length; }

  void find_origins() {
    origins_.clear();
    Numbers point(model_.dimension());
    start_feasibly(model_, point.data());
    if (point.empty()) return;
    Random random(data_.seed(), 0);
    const bool is_decoupled = !is_centred_ && model_.decouple(point.data());
    if (!is_decoupled && !is_centred_ && point.size() <= most_for_hessian) {
      Numbers end = point;
      const std::vector<Mode> modes = find_modes(model_, target_, end, random);
      for (const Mode& mode : modes) {
        if (mode.log_mass > modes[0].log_mass - 3)
          origins_.push_back({mode.normal.mean, metric_of(mode.normal)});
      }
    }
    warmup_.trusts_metric = !origins_.empty();
    if (origins_.empty()) origins_.push_back(run_pilot(point, is_decoupled));
  }

  /// A step that changes the log posterior by 1, but no longer than the coordinate's own size.
  Metric metric_by_gradient(const Numbers& point) const {
    const std::vector<bool> are_transformed = transformed_coordinates(model_);
    Metric metric{point};
    model_.log_posterior(point.data(), metric.scales.data());
    for (std::size_t j = 0; j < point.size(); ++j) {
      const double size = are_transformed[j] ? 1 : std::max(std::abs(point[j]), 1.0);
      metric.scales[j] = std::fmin(size, 1 / std::abs(metric.scales[j]));
    }
    return metric;
  }

  /// A hierarchy's coordinates are taken anew after each round but the last.
  Origin run_pilot(Numbers point, bool is_decoupled) const {
    Metric metric = metric_by_gradient(point);
    for (std::uint64_t rounds_left = is_decoupled ? 3 : 1; rounds_left-- > 0;) {
      Chain chain(model_, point, metric, std::min<std::size_t>(max_depth_, 7),
                  Random(data_.seed(), ~rounds_left));
      warm_up(chain, {80, warmup_.acceptance, false});
      point = chain.position();
      metric = chain.metric();
      if (rounds_left > 0) model_.decouple(point.data());
    }
    return {point, metric};
  }

  /// Spread more widely than the posterior, as far as that is feasible and not absurd.
  Numbers scattered(const Origin& origin, Random& random) const {
    const std::size_t n = origin.point.size();
    const double lowest =
        model_.log_posterior(origin.point.data()) - 10 - 3 * static_cast<double>(n);
    Numbers normals(n), point(n);
    for (int round = 0; round < 20; ++round) {
      for (double& z : normals) z = std::ldexp(1.5, -round) * random.normal();
      origin.metric.apply(normals, point);
      for (std::size_t j = 0; j < n; ++j) point[j] += origin.point[j];
      if (model_.log_posterior(point.data()) > lowest) return point;
    }
    return origin.point;
  }

  void sample(std::uint32_t index, double* output) const {
    double& divergences = output[chain_size()] = 0;
    if (origins_.empty()) return;
    const Origin& origin = origins_[index % origins_.size()];
    Random random(data_.seed(), 1 + index);
    const Numbers start = scattered(origin, random);
    Chain chain(model_, start, origin.metric, max_depth_, random);
    const double step = warm_up(chain, warmup_);
    for (std::size_t draw = 0; draw < posterior_.chain_length; ++draw) {
      if (chain.advance(step).has_diverged) ++divergences;
      output = std::ranges::copy(chain.position(), output).out;
    }
  }

  sdk::Model model_;
  sdk::Data data_;
  NegativeLogPosterior target_;
  th_posterior posterior_;
  Warmup warmup_;
  std::size_t max_depth_;
  bool is_centred_;
  std::vector<Origin> origins_;
  Numbers draws_;
};

THETAHAT_ESTIMATOR(Nuts)

}  // namespace
}  // namespace thetahat::bayes
