// The readers of an experiment's tables. Each throws an InputError.
#pragma once

#include <cstddef>
#include <vector>

#include "input/experiment/experiment.hpp"
#include "input/experiment/setting.hpp"

namespace thetahat::experiment {

/// `[data]`, or every `[[data]]`.
std::vector<DataSource> read_sources(const Setting& data);

/// The keys of `[data]` or `[predict]` that say how to read its `file`.
data::FileFormat read_file_format(const Setting& table);

/// `data.columns`.
data::Table read_inline_columns(const Setting& columns);

/// `[grid]`. The number of data sources counts towards the limit on scenarios.
std::vector<Factor> read_grid(const Setting& grid, std::size_t sources);

/// Every `[[method]]`.
std::vector<MethodEntry> read_methods(const Setting& methods);

/// `[predict]`.
PredictEntry read_predict(const Setting& table);

/// A method's `tune`.
Tuning read_tuning(const Setting& table);

/// That those two fit the rest of the experiment.
void check_prediction(const Experiment& experiment);

/// `[solve]`, whose factor it adds to the grid.
void read_solve(const Setting& table, Experiment& experiment);

/// `[report]`.
void read_report(const Setting& table, Experiment& experiment);

/// The name of a measure, or of one of the experiment's losses.
Name read_measure(const Setting& setting, const Experiment& experiment);

/// A factor of `count` levels, which are as exact as their decimals allow.
Factor stepped_factor(const Setting& setting, double from, double step, std::size_t count);

/// A table of `name = value`.
std::vector<Definition> read_definitions(const Setting& table);

}  // namespace thetahat::experiment
