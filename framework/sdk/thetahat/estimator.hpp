// Writing an estimator in C++:
//
//   struct Guess {
//     static constexpr auto name = "guess";
//     static constexpr auto summary = "One line for `thetahat plugin list`";
//     static constexpr auto flags = TH_ESTIMATOR_LIKELIHOOD;                  // if any
//     static constexpr auto optimizer = "newton";                             // if any
//     static constexpr std::array options{sdk::number_option("trim", ...)};   // if any
//
//     explicit Guess(const sdk::EstimatorSetup& setup);   // allocate and declare estimands here
//     void fit(sdk::FitResult result);                    // once for each data set
//     void conclude(th_conclusion& conclusion);           // if it has errors of its own
//     void predict(const th_query& query);                // if it predicts for itself
//     void scores(const double* point, double* scores);   // if its likelihood is its own
//   };
//   THETAHAT_ESTIMATOR(Guess)
//
// An exception from the constructor refuses the experiment; one from `fit` fails that fit.
#pragma once

#include <thetahat/abi.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <thetahat/data.hpp>
#include <thetahat/library.hpp>
#include <thetahat/options.hpp>

namespace thetahat::sdk {

/// To be thrown from `fit`, for another status than `error`.
struct Failure : std::runtime_error {
  Failure(std::uint32_t th_failure, const std::string& why)
      : std::runtime_error(why), kind(th_failure) {}
  std::uint32_t kind;
};

/// A function of the data and the parameters, or none. See th_quantity.
class Quantity {
 public:
  Quantity() = default;
  explicit Quantity(const th_quantity* quantity) : quantity_(quantity) {}

  explicit operator bool() const { return quantity_ != nullptr; }
  bool is_by_row() const { return (quantity_->flags & TH_QUANTITY_BY_ROW) != 0; }
  bool is_linear() const { return (quantity_->flags & TH_QUANTITY_LINEAR) != 0; }
  bool depends_on(std::size_t coordinate) const { return quantity_->depends_on[coordinate] != 0; }
  Quantity factor() const { return Quantity(quantity_->factor); }
  Quantity known() const { return Quantity(quantity_->known); }

  void evaluate(const double* point, double* values, double* jacobian = nullptr) const {
    quantity_->evaluate(quantity_->context, point, values, jacobian);
  }
  /// For one that is not by row.
  double at(const double* point, double* gradient = nullptr) const {
    double value = 0;
    evaluate(point, &value, gradient);
    return value;
  }

 private:
  const th_quantity* quantity_ = nullptr;
};

/// See th_statement.
class Statement {
 public:
  explicit Statement(const th_statement& statement) : statement_(&statement) {}

  std::string family() const { return statement_->family; }
  Quantity outcome() const { return Quantity(statement_->outcome); }
  std::size_t argument_count() const { return statement_->argument_count; }
  Quantity argument(std::size_t i) const { return Quantity(statement_->arguments[i]); }
  Quantity moment(std::uint32_t order) const {
    return Quantity(statement_->moment(statement_->context, order));
  }

 private:
  const th_statement* statement_;
};

/// A method's model, to be copied and kept. See th_model for each function's contract.
class Model {
 public:
  explicit Model(const th_model& model) : model_(&model) {}

  std::size_t dimension() const { return model_->dimension; }
  std::span<const char* const> expression_names() const {
    return {model_->expression_names, model_->expression_count};
  }

  std::size_t statement_count() const { return model_->statement_count; }
  Statement statement(std::size_t i) const { return Statement(*model_->statements[i]); }

  /// Their names, bounds and coordinates, in the order in which `to_parameters` gives their values.
  std::span<const th_parameter* const> parameters() const {
    return {model_->parameters, model_->parameter_count};
  }

  /// The struct of <thetahat/abi/extensions.h> that has this id, or null if the host lacks it.
  template <class Extension>
  const Extension* extension(const char* id) const {
    if (model_->size <= offsetof(th_model, get_extension)) return nullptr;
    return static_cast<const Extension*>(model_->get_extension(model_->context, id));
  }

  /// None if that option is not set.
  Quantity expression_option(const char* name) const {
    const auto* const options = extension<th_expressions>(TH_EXTENSION_EXPRESSIONS);
    return Quantity(options != nullptr ? options->find(options->context, name) : nullptr);
  }

  /// Whether a row of weight w stands for w rows. If not, only the weights' ratios have a meaning.
  bool are_weights_counts() const {
    const auto* const kind = extension<th_weights>(TH_EXTENSION_WEIGHTS);
    return kind == nullptr || kind->are_counts != 0;
  }

  // The rest speak of the current data set, and so are only for `fit`.

  void start(double* point) const { model_->start(model_->context, point); }
  double log_likelihood(const double* point, double* gradient, double* hessian) const {
    return model_->log_likelihood(model_->context, point, gradient, hessian);
  }
  double log_prior(const double* point, double* gradient, double* hessian) const {
    return model_->log_prior(model_->context, point, gradient, hessian);
  }
  double log_posterior(const double* point, double* gradient = nullptr,
                       double* hessian = nullptr) const {
    return model_->log_posterior(model_->context, point, gradient, hessian);
  }
  void to_parameters(const double* point, double* parameters) const {
    model_->to_parameters(model_->context, point, parameters);
  }
  bool decouple(double* point) const { return model_->decouple(model_->context, point) != 0; }
  bool solve_in_closed_form() const { return model_->closed_form(model_->context) != 0; }

  /// Runs the method's optimizer from `point`, and throws if that fails.
  void minimize(const th_objective& objective, double* point) const {
    th_error error;  // Every fit comes through here, so the rest of the text is left unset.
    error.size = sizeof error;
    error.text[0] = '\0';
    if (model_->minimize(model_->context, &objective, point, &error) != TH_OK) {
      throw std::runtime_error(error.text);
    }
  }

  /// Calls task(index, output) for each of `count` equal parts of `outputs`.
  template <class Task>
  void run_tasks(std::uint32_t count, std::span<double> outputs, Task task) const {
    const th_task call = [](void* state, std::uint32_t index, double* output, th_error* error) {
      return guarded(error, [&] { (*static_cast<Task*>(state))(index, output); });
    };
    th_error error{sizeof error, {}};
    if (model_->run_tasks(model_->context, call, &task, count, outputs.data(),
                          outputs.size() / count, &error) != TH_OK) {
      throw std::runtime_error(error.text);
    }
  }

  void set_aside(std::size_t coordinate) const {
    model_->set_aside(model_->context, static_cast<std::uint32_t>(coordinate));
  }

  std::size_t rows() const { return model_->rows(model_->context); }
  /// A weight for each row, or null if all are 1. An estimator that never asks, or that throws if
  /// there are any, gets each row as often as its count says.
  const double* weights() const { return model_->weights(model_->context); }
  /// How many rows of the sample each row stands for, or null if all stand for one.
  const double* frequencies() const {
    const auto* const kind = extension<th_weights>(TH_EXTENSION_WEIGHTS);
    return kind != nullptr ? kind->frequencies(kind->context) : weights();
  }
  /// The sum of the frequencies: `rows` in a model.
  double sample_size() const {
    const double* const each = frequencies();
    return each != nullptr ? std::accumulate(each, each + rows(), 0.0)
                           : static_cast<double>(rows());
  }
  std::span<const double> expression(std::size_t index) const {
    return {model_->expression(model_->context, static_cast<std::uint32_t>(index)), rows()};
  }

 private:
  const th_model* model_;
};

/// What the constructor is given. Only the model and the data may be kept.
class EstimatorSetup {
 public:
  EstimatorSetup(const th_estimator_setup& setup, const Options& options)
      : setup_(setup), options_(options) {}

  Model model() const { return Model(*setup_.model); }
  Data data() const { return Data(*setup_.data); }
  const Options& options() const { return options_; }
  /// The column that a `column_option` names, or null if it is not set.
  const th_column* column(const char* option) const {
    const std::vector<std::string> names = options_.list(option);
    if (names.empty()) return nullptr;
    if (const th_column* found = data().column(names[0])) return found;
    throw std::invalid_argument("its '" + std::string(option) +
                                "' must be a single column, not an array");
  }

  /// Adds an estimand for `FitResult::set_value`. They count from 0.
  void declare(const char* name) const { setup_.declare(setup_.context, name); }
  /// Likewise, for `FitResult::set_test`.
  void declare_test(const char* name) const {
    if (setup_.size <= offsetof(th_estimator_setup, declare_test))
      throw std::runtime_error("it gives a test, which needs a newer thetahat");
    setup_.declare_test(setup_.context, name);
  }
  /// The TH_PREDICT questions that `predict` answers, joined by |.
  void declare_answers(std::uint32_t questions) const {
    setup_.declare_answers(setup_.context, questions);
  }
  /// Adds a column of fits.csv, for `FitResult::set_diagnostic`. They count from 0.
  void declare_diagnostic(const char* name) const {
    setup_.declare_diagnostic(setup_.context, name);
  }

 private:
  const th_estimator_setup& setup_;
  Options options_;
};

/// The answer for one data set. It is plain values unless `fit` says otherwise.
class FitResult {
 public:
  explicit FitResult(th_result& result) : result_(result) { result_.kind = TH_RESULT_VALUES; }

  void set_value(std::size_t estimand, double estimate,
                 double standard_error = std::numeric_limits<double>::quiet_NaN()) {
    result_.estimates[estimand] = estimate;
    result_.errors[estimand] = standard_error;
  }

  /// NaN for an end that it lacks.
  void set_interval(std::size_t estimand, double lower, double upper) {
    result_.lower_ends[estimand] = lower;
    result_.upper_ends[estimand] = upper;
  }

  /// For a t interval. A host that is too old for these three passes over them.
  void set_degrees_of_freedom(std::size_t estimand, double degrees_of_freedom) {
    if (has_tests()) result_.degrees_of_freedom[estimand] = degrees_of_freedom;
  }
  void set_p_value(std::size_t estimand, double p_value) {
    if (has_tests()) result_.p_values[estimand] = p_value;
  }
  /// The value of `[null]`, which is 0 by default.
  double null_value(std::size_t estimand) const {
    return has_tests() ? result_.null_values[estimand] : 0;
  }
  void set_test(std::size_t estimand, double statistic, double p_value,
                double degrees_of_freedom = std::numeric_limits<double>::quiet_NaN()) {
    set_value(estimand, statistic);
    set_p_value(estimand, p_value);
    set_degrees_of_freedom(estimand, degrees_of_freedom);
  }
  void set_diagnostic(std::size_t diagnostic, double value) {
    result_.diagnostics[diagnostic] = value;
  }

  /// Room for a point of the model's dimension.
  double* point() const { return result_.point; }

  /// Claims that `objective`, which must outlast the call of `fit`, is least at `point()`.
  void set_optimum(const th_objective& objective) {
    result_.kind = TH_RESULT_OPTIMUM;
    result_.objective = &objective;
  }

  /// It must outlast the call of `fit`. It may come after an optimum, for `conclude` to fill in.
  void set_posterior(const th_posterior& posterior) {
    if (result_.kind != TH_RESULT_OPTIMUM) result_.kind = TH_RESULT_POSTERIOR;
    result_.posterior = &posterior;
  }

  /// Takes what `Model::solve_in_closed_form` found.
  void set_closed_form() { result_.kind = TH_RESULT_CLOSED_FORM; }

 private:
  bool has_tests() const { return result_.size > offsetof(th_result, null_values); }

  th_result& result_;
};

/// The objective that calls `owner.evaluate(point, gradient, hessian)`, which must not throw.
/// If there is an `owner.residuals(point, residuals, jacobian)`, it calls that too, and the owner
/// sets their count. The host never moves an estimator, so one can be its own objective's owner.
template <class Owner>
th_objective objective_of(Owner& owner, std::size_t dimension) {
  th_objective objective{.size = sizeof(th_objective),
                         .dimension = static_cast<std::uint32_t>(dimension),
                         .context = &owner};
  objective.evaluate = [](void* context, const double* point, double* gradient, double* hessian) {
    return static_cast<Owner*>(context)->evaluate(point, gradient, hessian);
  };
  if constexpr (requires { &Owner::residuals; }) {
    objective.residuals = [](void* context, const double* point, double* values, double* jacobian) {
      return static_cast<Owner*>(context)->residuals(point, values, jacobian);
    };
  }
  return objective;
}

namespace detail {

template <class Estimator>
bool add_estimator() {
  static auto descriptor = describe_algorithm<th_estimator, Estimator>();
  descriptor.prepare = [](const th_estimator_setup* setup, void** state, th_error* error) {
    const Options options(option_list<Estimator>, setup->options);
    return guarded(error, [&] { *state = new Estimator(EstimatorSetup(*setup, options)); });
  };
  descriptor.fit = [](void* state, th_result* result, th_error* error) {
    return guarded(error, [&] {
      try {
        static_cast<Estimator*>(state)->fit(FitResult(*result));
      } catch (const Failure& failure) {
        result->failure = failure.kind;
        throw;
      }
    });
  };
  if constexpr (requires { Estimator::optimizer; }) descriptor.optimizer = Estimator::optimizer;
  if constexpr (requires { &Estimator::conclude; }) {
    descriptor.conclude = [](void* state, th_conclusion* conclusion, th_error* error) {
      return guarded(error, [&] { static_cast<Estimator*>(state)->conclude(*conclusion); });
    };
  }
  if constexpr (requires { &Estimator::predict; }) {
    descriptor.predict = [](void* state, const th_query* query, th_error* error) {
      return guarded(error, [&] { static_cast<Estimator*>(state)->predict(*query); });
    };
  }
  if constexpr (requires { &Estimator::scores; }) {
    descriptor.scores = [](void* state, const double* point, double* scores, th_error* error) {
      return guarded(error, [&] { static_cast<Estimator*>(state)->scores(point, scores); });
    };
  }
  components<th_estimator>().push_back(&descriptor);
  return true;
}

}  // namespace detail
}  // namespace thetahat::sdk

#define THETAHAT_ESTIMATOR(Type)                             \
  [[maybe_unused]] static const bool thetahat_added_##Type = \
      ::thetahat::sdk::detail::add_estimator<Type>();
