// The features that the suite crosses. A new one joins as an entry of a table in features.cpp.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace thetahat::testing {

/// The keys of a TOML table, with their values as TOML text.
using Keys = std::map<std::string, std::string>;

/// What a kind of model has, and a variant or a design needs. They combine with `|`.
enum Trait : unsigned {
  errors = 1U << 0,       ///< standard errors that are no posterior's
  scores = 1U << 1,       ///< a sandwich
  residuals = 1U << 2,    ///< Pearson's residuals
  profiles = 1U << 3,     ///< a smooth likelihood
  draws = 1U << 4,        ///< a model that data can be drawn from
  predictions = 1U << 5,  ///< of its target
  prior = 1U << 6,        ///< against which the scale of the weights matters
  continuous = 1U << 7,   ///< a target that has units
  slow = 1U << 8,         ///< too many fits of its own to be bootstrapped here
  posterior = 1U << 9,    ///< from which all its errors come
};

/// A model with its estimator. In `model` and `prior`, "; " parts statements that could come in any
/// order, and a new line follows the definitions that they need.
struct ModelKind {
  std::string name;
  std::string target;
  unsigned traits;
  Keys method;
  std::string loss = "squared";

  bool has(unsigned wanted) const { return (traits & wanted) == wanted; }
};

/// Keys that any method might add. A kind without the traits that it needs must refuse it.
struct Variant {
  std::string name;
  unsigned needs;
  Keys method;

  bool resamples() const;
  bool takes_weights_and_clusters() const { return (needs & draws) == 0; }
};

/// How the rows were sampled, and which rows are predicted.
struct Design {
  std::string name;
  Keys data;
  std::string folds{};  ///< none, to predict new rows

  bool has(const std::string& key, const std::string& value) const {
    return data.contains(key) && data.at(key) == value;
  }
};

/// The powers of the units of x and of the target that an estimand is measured in.
struct Dimension {
  int x = 0, target = 0;
};

const std::vector<ModelKind>& model_kinds();
const ModelKind& model_kind(const std::string& name);
/// The first is the default.
const std::vector<Variant>& variants();
inline const Design plain_design{"unweighted_rows", {}};
/// Each weighting, with one grouping. The groupings take turns, by the kind and the seed.
std::vector<Design> designs_of(const ModelKind& kind);
/// Entries of `derive` that every method gets.
const Keys& estimands_of_the_data();
Dimension dimension_of(const std::string& estimand);

}  // namespace thetahat::testing
