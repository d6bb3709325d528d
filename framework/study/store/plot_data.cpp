#include "study/store/plot_data.hpp"

#include <type_traits>

namespace thetahat::store {
namespace {

/// The first number of packed plot data. Change it whenever a list of fields below changes.
constexpr double layout = 1;

void fields(auto& pass, Curve& c) { pass(c.x, c.y, c.lower, c.upper); }
void fields(auto& pass, MarginalPlot& m) {
  pass(m.form, m.observed, m.fitted, m.levels, m.share_beyond);
}
void fields(auto& pass, RegressionPlot& r) {
  pass(r.covariate, r.rows, r.means, r.fitted, r.centre);
}
void fields(auto& pass, OutcomePlots& o) {
  pass(o.name, o.marginal, o.regression, o.quantiles, o.has_residuals, o.is_censored);
}
void fields(auto& pass, EstimandPlot& e) {
  pass(e.estimand, e.log_likelihood, e.is_profile, e.prior, e.posterior);
}
void fields(auto& pass, SeriesPlot& s) {
  pass(s.name, s.observed, s.fitted, s.autocorrelations, s.residuals);
}
/// The series follow, if there are any.
void fields(auto& pass, PlotData& p) {
  pass(p.rows, p.rows_drawn, p.is_predictive, p.outcomes, p.estimands);
}

template <class Value>
concept List = requires(Value list) {
  list.resize(0);
};

/// A list, or a string, is its length and then its elements.
struct Writer {
  void operator()(auto&... values) { (write(values), ...); }

  template <class Value>
  void write(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      numbers.push_back(static_cast<double>(value));
    } else if constexpr (List<Value>) {
      numbers.push_back(static_cast<double>(value.size()));
      for (auto& element : value) write(element);
    } else {
      fields(*this, value);
    }
  }

  std::vector<double> numbers{layout};
};

struct Reader {
  void operator()(auto&... values) { (read(values), ...); }

  template <class Value>
  void read(Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
      value = next();
    } else if constexpr (std::is_scalar_v<Value>) {
      value = static_cast<Value>(next_whole(-128, 1e15));
    } else if constexpr (List<Value>) {
      value.resize(next_whole(0, static_cast<double>(rest.size())));
      for (auto& element : value) read(element);
    } else {
      fields(*this, value);
    }
    if constexpr (std::is_same_v<Value, Curve>) {
      is_sound &= value.y.size() == value.x.size() && value.upper.size() == value.lower.size() &&
                  (value.lower.empty() || value.lower.size() == value.x.size());
    }
  }

  double next() {
    is_sound &= !rest.empty();
    if (!is_sound) return 0;
    const double number = rest.front();
    rest = rest.subspan(1);
    return number;
  }

  long next_whole(double least, double most) {
    const double number = next();
    is_sound &= number >= least && number <= most;
    return is_sound ? static_cast<long>(number) : 0;
  }

  std::span<const double> rest;
  bool is_sound = true;
};

}  // namespace

std::vector<double> pack_plot_data(PlotData plot) {
  Writer writer;
  writer(plot);
  if (!plot.series.empty()) writer(plot.series);
  return std::move(writer.numbers);
}

std::optional<PlotData> unpack_plot_data(std::span<const double> numbers) {
  Reader reader{numbers};
  if (reader.next() != layout) return std::nullopt;
  PlotData plot;
  reader(plot);
  if (!reader.rest.empty()) reader(plot.series);
  return reader.is_sound && reader.rest.empty() ? std::optional(std::move(plot)) : std::nullopt;
}

}  // namespace thetahat::store
