// Draws from the posterior by Hamiltonian Monte Carlo.
//
// A small model's chains start around its modes, with Laplace's approximation as their first
// metric: one goes to each mode that has real weight, so that R-hat shows that there are several.
// For a hierarchy or a large model, a short pilot chain finds the coordinates, metric and start,
// and others from dispersed points look for modes.
#include <algorithm>
#include <map>

#include "modes.hpp"
#include "propriety.hpp"
#include "warmup.hpp"

namespace thetahat::bayes {
namespace {

constexpr std::size_t most_for_hessian = 100;
constexpr double most_numbers = 1e8;
/// A mode gets a chain if its log mass is within this of the greatest.
constexpr double least_log_mass = 3;

constexpr std::size_t pilot_draws = 80, pilot_rounds = 3, pilot_depth = 7, dispersed_depth = 6;
constexpr std::size_t most_dispersed = 7;
/// So many coordinates are scanned for peaks, each at about so many places. A peak within so many
/// of its widths of the pilot is the pilot's own.
constexpr std::size_t most_lines = 50, places_of_line = 2048;
constexpr double own_peak_widths = 6;
/// A pilot's log mass, from so many draws, is believed within the second plus the third times the
/// root of the dimension.
constexpr int measuring_draws = 10;
constexpr double doubtful_log_mass = 7, doubt_per_root_dimension = 1.5;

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
        search_(model_, target_),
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
    search_.describe({draws_.data(), posterior_.chain_count * size}, posterior_);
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
    search_.clear();
    Numbers start(model_.dimension());
    start_feasibly(model_, start.data());
    if (start.empty()) return;
    sdk::RandomStream random(data_.seed(), 0);
    const bool is_decoupled = !is_centred_ && model_.decouple(start.data());
    warmup_.trusts_metric = false;
    if (!is_decoupled && !is_centred_ && start.size() <= most_for_hessian)
      return start_at_modes(start, random);
    origins_.push_back(run_pilot(start, is_decoupled));
    require_proper(model_, start, origins_[0].point);
    if (posterior_.chain_count > 1) add_dispersed_origins(random);
  }

  void start_at_modes(const Numbers& start, sdk::RandomStream& random) {
    Numbers end = start;
    model_.minimize(target_.objective(), end.data());
    require_proper(model_, start, end);
    search_.run(start, end, random);
    const std::vector<Mode>& modes = search_.modes();
    warmup_.trusts_metric = !modes.empty();
    for (std::size_t k = 0; k < std::min<std::size_t>(modes.size(), posterior_.chain_count); ++k) {
      const Mode& mode = modes[k];
      if (mode.log_mass < modes[0].log_mass - least_log_mass) break;
      origins_.push_back(mode.is_smooth ? Origin{mode.normal.mean, metric_of(mode.normal)}
                                        : run_pilot(mode.normal.mean, false));
      warmup_.trusts_metric = warmup_.trusts_metric && mode.is_smooth;
    }
    if (origins_.empty()) origins_.push_back(run_pilot(start, false));
  }

  /// The other peaks along each coordinate outside the hierarchy, the highest first.
  std::vector<Origin> peaks_beside(const Origin& origin) const {
    const std::vector<bool> are_transformed = transformed_coordinates(model_);
    std::multimap<double, Origin, std::greater<>> by_height;
    for (std::size_t j = 0, lines = 0; j < origin.point.size() && lines < most_lines; ++j) {
      if (prior_of(model_).kinds[j] == TH_PRIOR_NESTED) continue;
      ++lines;
      Line line(model_, origin.point, j);
      const double scale = origin.metric.scales[j];
      for (const Line::Peak& rough : line.scan(scale, are_transformed[j], places_of_line).peaks) {
        // The pilot's point is a draw, and so is beside its own peak.
        Line::Peak peak = line.climb(rough);
        Origin other{line.point_at(peak.place), {origin.metric.scales}};
        const double width =
            Line(model_, other.point, j).fall_distance(peak.height, Line::Sides::both);
        if (!(std::abs(peak.place - origin.point[j]) > own_peak_widths * width)) continue;
        other.metric.scales[j] = width;
        by_height.emplace(peak.height, std::move(other));
        break;
      }
    }
    std::vector<Origin> peaks;
    for (auto& [height, peak] : by_height) peaks.push_back(std::move(peak));
    return peaks;
  }

  /// Those peaks; the origin with its signs changed; and then points scattered widely.
  std::vector<Origin> dispersed_starts(const Origin& origin, std::size_t count,
                                       sdk::RandomStream& random) const {
    const std::vector<bool> are_transformed = transformed_coordinates(model_);
    std::vector<Origin> starts = peaks_beside(origin);
    starts.resize(std::min(starts.size(), count));
    for (std::size_t k = 0; k < count && (k == 0 || starts.size() < count); ++k) {
      Numbers point = origin.point;
      for (std::size_t j = 0; j < point.size(); ++j) {
        const bool is_nested = prior_of(model_).kinds[j] == TH_PRIOR_NESTED;
        const double spread = k == 0 ? 0 : 2 * (2 * random.uniform() - 1);
        if (are_transformed[j] && (is_centred_ || !is_nested)) {
          point[j] += spread;
        } else {
          point[j] = k == 0 ? -point[j] : spread * (std::abs(point[j]) + origin.metric.scales[j]);
        }
      }
      if (model_.log_posterior(point.data()) > -infinity)
        starts.push_back({point, metric_by_gradient(point)});
    }
    return starts;
  }

  /// The log of the mass around a chain, roughly and but for a constant: its mean log density, plus
  /// the log volume of its metric.
  static double log_mass_around(Chain& chain, double step) {
    double log_mass = 0;
    for (int draw = 0; draw < measuring_draws; ++draw) {
      chain.advance(step);
      log_mass += chain.log_density() / measuring_draws;
    }
    for (const double scale : chain.metric().scales) log_mass += std::log(scale);
    for (const double stretch : chain.metric().stretches) log_mass += std::log1p(stretch);
    return log_mass;
  }

  /// A pilot runs from each dispersed start. Where it ends is an origin too, unless the mass there
  /// is negligible beyond doubt.
  void add_dispersed_origins(sdk::RandomStream& random) {
    std::vector<Origin> starts = dispersed_starts(
        origins_[0], std::min<std::size_t>(posterior_.chain_count - 1, most_dispersed), random);
    starts.insert(starts.begin(), origins_[0]);
    origins_.clear();
    Numbers log_masses;
    for (const Origin& start : starts) {
      Chain chain(model_, start.point, start.metric, std::min(max_depth_, dispersed_depth),
                  sdk::RandomStream(data_.seed(), ~(pilot_rounds + origins_.size())));
      log_masses.push_back(
          log_mass_around(chain, warm_up(chain, {pilot_draws, warmup_.acceptance, false})));
      origins_.push_back({chain.position(), chain.metric()});
    }
    const double least = std::ranges::max(log_masses) - doubtful_log_mass -
                         doubt_per_root_dimension * std::sqrt(model_.dimension());
    for (std::size_t k = origins_.size(); k-- > 0;) {
      if (log_masses[k] < least) origins_.erase(origins_.begin() + k);
    }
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
    for (std::uint64_t rounds_left = is_decoupled ? pilot_rounds : 1; rounds_left-- > 0;) {
      Chain chain(model_, point, metric, std::min(max_depth_, pilot_depth),
                  sdk::RandomStream(data_.seed(), ~rounds_left));
      warm_up(chain, {pilot_draws, warmup_.acceptance, false});
      point = chain.position();
      metric = chain.metric();
      if (rounds_left > 0) model_.decouple(point.data());
    }
    return {point, metric};
  }

  /// Spread more widely than the posterior, as far as that is feasible and not absurd.
  Numbers scattered(const Origin& origin, sdk::RandomStream& random) const {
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
    sdk::RandomStream random(data_.seed(), 1 + index);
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
  ModeSearch search_;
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
