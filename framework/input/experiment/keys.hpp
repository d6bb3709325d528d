// The keys of an experiment's tables, and the words that some keys take. The keys of a [[method]]
// are in method_keys.hpp. A test compares packaging/experiment.schema.json with all these lists.
#pragma once

#include <string>
#include <vector>

namespace thetahat::experiment::keys {

using List = std::vector<std::string>;

inline const List top{"title",  "seed", "level", "replications", "timeout", "constants", "grid",
                      "losses", "null", "data",  "method",       "predict", "solve",     "report"};
inline const List precision_target{"measure", "mcse", "max"};
inline const List range{"from", "to", "count"};
inline const List data{"name",    "file",     "columns",   "rows",         "simulate",
                       "draw",    "where",    "weights",   "by",           "cluster",
                       "levels",  "encoding", "separator", "decimal",      "skip",
                       "missing", "text",     "sheet",     "summary_rows", "sample"};
/// The keys of `data` and `predict` that say how to read a file.
inline const List file_format{"encoding", "separator", "decimal", "skip",
                              "missing",  "text",      "sheet",   "summary_rows"};
inline const List parameter{"lower", "upper", "start", "ordered"};
inline const List derived{"estimate", "se", "lower", "upper", "df", "p_value"};
inline const List likelihood_ratio{"against"};
inline const List impute{"from", "times", "cycles"};
inline const List solved{"from", "to", "step", "estimand", "measure", "target"};
inline const List report{"estimands", "measures", "methods", "columns"};
inline const List interval{"name", "resamples"};
inline const List predict{"target", "losses", "file",  "columns",
                          "rows",   "folds",  "sheet", "summary_rows"};

inline const List measure_names{"mean",
                                "bias",
                                "relative_bias",
                                "variance",
                                "empirical_se",
                                "mse",
                                "rmse",
                                "model_se",
                                "coverage",
                                "width",
                                "rejection",
                                "no_interval",
                                "efficiency",
                                "kl",
                                "failure_rate",
                                "median_bias",
                                "relative_se_error",
                                "bias_eliminated_coverage"};
/// The measures that [solve] raises to a target, and those that it lowers to one.
inline const List rising_measures{"rejection", "coverage", "bias_eliminated_coverage"};
inline const List falling_measures{"width", "rmse", "mse", "variance", "empirical_se", "model_se"};
// In the order of IntervalKind and of ErrorKind.
inline const List interval_names{"transformed", "wald", "profile",
                                 "percentile",  "bca",  "parametric"};
inline const List error_names{"observed", "sandwich", "robust", "dispersion"};

}  // namespace thetahat::experiment::keys
