// Changes to the data or the experiment that must leave the results as they are. The reference is
// the program's own answer before the change.
#include <fmt/core.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "end_to_end/properties/comparison.hpp"

namespace thetahat::testing {
namespace {

// ---- Rows

void write_out_counts(Analysis& analysis, Comparison& /*comparison*/) {
  for (Rows* rows : {&analysis.rows, &analysis.new_rows}) {
    Rows all;
    for (const Record& row : *rows) all.insert(all.end(), std::stoul(row.at("copies")), row);
    *rows = all;
  }
  analysis.design.data.erase("weights");
}

void shuffle_rows(Analysis& analysis, Comparison& /*comparison*/) {
  std::shuffle(analysis.rows.begin(), analysis.rows.end(), std::mt19937_64(test_seed()));
}

/// Puts rows with the cells of each of `marks` first, last and between the others. Some have an x
/// far out, a level of g that would be the baseline, or a cluster of their own.
void add_rows(Analysis& analysis, const std::vector<Record>& marks, std::size_t count = 9) {
  const std::size_t step = analysis.rows.size() / (count - 1) + 1;
  Rows added = random_rows(count, 2);
  for (std::size_t i = 0; i < count; ++i) {
    Record& row = added[i];
    row["id"] = no_id;
    if (i % 4 == 0) row["g"] = "central";
    if (i % 4 == 1) row["site"] = "elsewhere";
    if (i == 2) row["x"] = "6";
    for (const auto& [column, cell] : marks[i % marks.size()]) row[column] = cell;
    const std::size_t place = i + 1 < count ? i * step : analysis.rows.size();
    analysis.rows.insert(analysis.rows.begin() + static_cast<std::ptrdiff_t>(place), row);
  }
}

/// Their outcomes are impossible for most families.
void add_rows_of_weight_zero(Analysis& analysis, Comparison& /*comparison*/) {
  const Record unweighted{{"copies", "0"}, {"share", "0"}};
  Record impossible = unweighted;
  if (analysis.kind.target != "grade") impossible[analysis.kind.target] = "-1";
  add_rows(analysis, {unweighted, impossible});
}

void add_incomplete_rows(Analysis& analysis, Comparison& /*comparison*/) {
  add_rows(analysis, {{{"x", "NA"}}, {{analysis.kind.target, ""}}});
}

void add_other_part(Analysis& analysis) {
  for (Record& row : analysis.rows) row["part"] = "wanted";
  add_rows(analysis, {{{"part", "other"}}}, analysis.rows.size());
}

void select_with_where(Analysis& analysis, Comparison& /*comparison*/) {
  add_other_part(analysis);
  analysis.design.data["where"] = R"("part == 'wanted'")";
}

/// The wanted group is fitted after the other.
void split_with_by(Analysis& analysis, Comparison& /*comparison*/) {
  add_other_part(analysis);
  analysis.design.data["by"] = "'part'";
}

// ---- Units

void multiply(Record& record, const std::string& column, double factor) {
  const auto cell = record.find(column);
  if (cell != record.end() && !cell->second.empty() && factor != 1)
    cell->second = fmt::format("{}", record.number(column) * factor);
}

void change_units(Analysis& analysis, double x_factor, double target_factor) {
  for (Rows* rows : {&analysis.rows, &analysis.new_rows}) {
    for (Record& row : *rows) {
      multiply(row, "x", x_factor);
      multiply(row, analysis.kind.target, target_factor);
    }
  }
  const auto back = [=](const std::string& estimand) {
    const Dimension dimension = dimension_of(estimand);
    return std::pow(x_factor, -dimension.x) * std::pow(target_factor, -dimension.target);
  };
  analysis.restore = [=](const std::string& table, Record& line) {
    if (table == "covariance")
      multiply(line, "covariance", back(line.at("first")) * back(line.at("second")));
    for (const char* risk : {"train", "test"}) multiply(line, risk, std::pow(target_factor, -2));
    const double factor = table == "estimates" ? back(line.at("estimand")) : 1 / target_factor;
    for (const char* column :
         {"estimate", "se", "sd", "lower", "upper", "mean_lower", "mean_upper"})
      multiply(line, column, factor);
  };
}

const Strings criteria{"log_likelihood", "aic", "bic", "log_evidence", "objective"};

/// A prior's density, and so the objective of `map`, has the units of its parameter.
void enlarge_covariate(Analysis& analysis, Comparison& comparison) {
  change_units(analysis, 1e4, 1);
  if (analysis.kind.has(prior)) comparison.left_out.insert("objective");
}

/// The inverse Hessian of a loss has the units of that loss in it.
void shrink_target(Analysis& analysis, Comparison& comparison) {
  change_units(analysis, 1, 1e-4);
  if (analysis.kind.method.contains("loss")) comparison.left_out.insert("observed");
  comparison.left_out.insert(criteria.begin(), criteria.end());
}

/// The likelihood, and the errors that rest on it alone, take any weights as counts.
void gross_up_shares(Analysis& analysis, Comparison& comparison) {
  for (Record& row : analysis.rows) multiply(row, "share", 1234.5);
  comparison.left_out.insert(criteria.begin(), criteria.end());
  comparison.left_out.insert("observed");
}

// ---- Spelling and order

std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

/// Gives the levels of g these names in the data and in the method, and renames the clusters.
void respell(Analysis& analysis, const Strings& names, const std::string& listed) {
  for (Rows* rows : {&analysis.rows, &analysis.new_rows}) {
    for (Record& row : *rows) {
      row["g"] = names.at(std::ranges::find(regions, row.at("g")) - regions.begin());
      row["site"] = std::to_string(100 - std::stoi(replace_all(row.at("site"), "site", "")));
    }
  }
  for (auto& [key, value] : analysis.kind.method) {
    for (std::size_t k = 0; k < names.size(); ++k)
      value = replace_all(value, regions[k] + "]", names[k] + "]");
  }
  analysis.design.data["levels"] = "{ g = " + listed + " }";
  analysis.restore = [names](const std::string& /*table*/, Record& line) {
    for (const char* column : {"estimand", "first", "second"}) {
      if (!line.contains(column)) continue;
      for (std::size_t k = 0; k < names.size(); ++k)
        line[column] = replace_all(line[column], names[k] + "]", regions[k] + "]");
    }
  };
}

void spell_levels_in_another_order(Analysis& analysis, Comparison& /*comparison*/) {
  respell(analysis, {"zürich", "Oslo", "bern"}, "['zürich', 'Oslo', 'bern']");
}

/// Each code is also the place of another level.
void code_levels_as_numbers(Analysis& analysis, Comparison& /*comparison*/) {
  respell(analysis, {"1", "2", "0"}, "[1, 2, 0]");
}

/// Reverses the items of a list or a string in TOML, leaving its first and last character.
std::string reverse_items(const std::string& value, const std::string& separator) {
  std::string rest = value.substr(1, value.size() - 2);
  std::string reversed;
  for (std::size_t at = 0; (at = rest.rfind(separator)) != std::string::npos; rest.resize(at))
    reversed += rest.substr(at + separator.size()) + separator;
  return value.front() + reversed + rest + value.back();
}

void reverse_statements(Analysis& analysis, Comparison& comparison) {
  for (auto& [key, value] : analysis.kind.method) {
    if (key == "model" || key == "prior") value = reverse_items(value, "; ");
    if (key == "parameters") value = reverse_items(value, ", ");
  }
  std::ranges::reverse(analysis.variants);
  comparison.resampled_anew.insert("parametric");
}

// ---- The table

bool always(const ModelKind& /*kind*/, const Design& /*design*/) { return true; }
bool has_weights(const ModelKind& /*kind*/, const Design& design) {
  return design.data.contains("weights");
}
bool has_counts(const ModelKind& /*kind*/, const Design& design) {
  return design.has("weights", "'copies'");
}
bool has_shares_and_no_prior(const ModelKind& kind, const Design& design) {
  return design.has("weights", "'share'") && !kind.has(prior);
}
bool has_factor(const ModelKind& kind, const Design& /*design*/) {
  if (!kind.method.contains("model")) return false;
  const std::string& model = kind.method.at("model");
  return model.find(", g") != std::string::npos || model.find("[g]") != std::string::npos;
}
bool has_continuous_target(const ModelKind& kind, const Design& /*design*/) {
  return kind.has(continuous);
}

/// Resamples follow from the group of `by`, the number of its rows, and each row's place.
enum class Resamples { same, other };

struct Invariance {
  const char* name;
  void (*change)(Analysis& analysis, Comparison& comparison);
  Resamples resamples;
  bool (*applies)(const ModelKind& kind, const Design& design);
};

constexpr Invariance invariances[]{
    {"counts_written_out", write_out_counts, Resamples::other, has_counts},
    {"weight_of_zero", add_rows_of_weight_zero, Resamples::same, has_weights},
    {"scale_of_shares", gross_up_shares, Resamples::same, has_shares_and_no_prior},
    {"order_of_rows", shuffle_rows, Resamples::other, always},
    {"order_of_statements", reverse_statements, Resamples::same, always},
    {"units_of_covariate", enlarge_covariate, Resamples::same, always},
    {"units_of_target", shrink_target, Resamples::same, has_continuous_target},
    {"spelling_of_levels", spell_levels_in_another_order, Resamples::same, has_factor},
    {"codes_of_levels", code_levels_as_numbers, Resamples::same, has_factor},
    {"missing_values", add_incomplete_rows, Resamples::other, always},
    {"where", select_with_where, Resamples::same, always},
    {"by", split_with_by, Resamples::other, always},
};

struct Crossing {
  const Invariance* invariance;
  const ModelKind* kind;
  Design design;
};

std::ostream& operator<<(std::ostream& out, const Crossing& crossing) {
  return out << crossing.invariance->name << "__" << crossing.kind->name << "__"
             << crossing.design.name;
}

/// Each invariance with each kind, under one of the kind's designs. Those take turns, so that they
/// too meet every invariance.
std::vector<Crossing> crossings() {
  std::vector<Crossing> all;
  std::size_t first_turn = test_seed();
  for (const ModelKind& kind : model_kinds()) {
    std::size_t turn = first_turn++;
    for (const Invariance& invariance : invariances) {
      std::vector<Design> designs = designs_of(kind);
      std::erase_if(designs, [&](const Design& one) { return !invariance.applies(kind, one); });
      if (!designs.empty()) all.push_back({&invariance, &kind, designs[turn % designs.size()]});
      ++turn;
    }
  }
  return all;
}

class Invariant : public ::testing::TestWithParam<Crossing> {};

TEST_P(Invariant, Holds) {
  const auto& [invariance, kind, design] = GetParam();
  Analysis analysis(*kind, design);
  Comparison comparison;
  for (const Variant& variant : analysis.variants) {
    if (variant.resamples() && invariance->resamples == Resamples::other)
      comparison.resampled_anew.insert(variant.name);
  }
  invariance->change(analysis, comparison);

  const Strings differences =
      comparison.differences(unchanged_results(*kind, design), results_of(analysis));
  EXPECT_EQ(differences.size(), 0U)
      << fmt::format("{}\n", fmt::join(differences, "\n")) << analysis.toml();
}

INSTANTIATE_TEST_SUITE_P(Properties, Invariant, ::testing::ValuesIn(crossings()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace thetahat::testing
