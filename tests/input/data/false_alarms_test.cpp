// How often the rule on summary rows refuses simulated tables that have none, and how often it
// finds a row of sums that is added to them. docs/data.md has the figures of the disabled test.
#include <fmt/core.h>

#include <functional>
#include <random>

#include "input/data/reading.hpp"

namespace thetahat::testing {
namespace {

using Engine = std::mt19937_64;

struct TableKind {
  std::string name;
  /// A cell, given a standard normal that its row shares.
  std::function<double(Engine&, double shared)> draw;
};

double poisson_count(Engine& engine, double mean) {
  return std::poisson_distribution(mean)(engine);
}
double standard_normal(Engine& engine) { return std::normal_distribution()(engine); }

const std::vector<TableKind> table_kinds{
    {"0 or 1", [](Engine& e, double) { return e() % 2; }},
    {"mostly 0", [](Engine& e, double z) { return z > 1.3 ? poisson_count(e, 2) : 0; }},
    {"Poisson(0.5)", [](Engine& e, double) { return poisson_count(e, 0.5); }},
    {"Poisson(3)", [](Engine& e, double) { return poisson_count(e, 3); }},
    {"Likert",
     [](Engine& e, double z) {
       return std::clamp(std::round(2 + z + standard_normal(e)), 1.0, 5.0);
     }},
    {"-1, 0 or 1", [](Engine& e, double) { return e() % 3 - 1.0; }},
    {"overdispersed", [](Engine& e, double z) { return poisson_count(e, 2 * std::exp(z)); }},
    {"lognormal",
     [](Engine& e, double z) {
       return std::round(100 * std::exp(z + standard_normal(e) / 2)) / 10;
     }},
};

enum class RowLabels { none, unique, repeated };

/// Of two to four columns that vary, and in every other table one of zeros.
std::string simulated_table(Engine& engine, const TableKind& kind, std::size_t rows,
                            RowLabels labels, bool has_sums) {
  std::vector<double> sums(2 + engine() % 3);
  const std::string end = engine() % 2 == 0 ? ",0\n" : "\n";
  std::string bytes = labels == RowLabels::none ? "x" : "id,x";
  for (std::size_t k = 1; k < sums.size(); ++k) bytes += ",y";
  bytes += end.size() > 1 ? ",zero\n" : "\n";
  for (std::size_t row = 0; row < rows + (has_sums ? 1 : 0); ++row) {
    const std::size_t id = labels == RowLabels::unique ? row : engine() % 3;
    if (labels != RowLabels::none) bytes += row < rows ? fmt::format("r{},", id) : ",";
    const double shared = standard_normal(engine);
    for (double& sum : sums) {
      const double cell = row < rows ? kind.draw(engine, shared) : sum;
      bytes += fmt::format("{}{:.10g}", &sum == sums.data() ? "" : ",", cell);
      sum += cell;
    }
    bytes += end;
  }
  return bytes;
}

/// Of so many tables, with each kind of label in turn.
int tables_refused(const TableKind& kind, std::size_t rows, int tables, bool has_sums) {
  Engine engine(rows);
  int refused = 0;
  for (int i = 0; i < tables; ++i) {
    const auto labels = static_cast<RowLabels>(i % 3);
    refused += refusal(simulated_table(engine, kind, rows, labels, has_sums)).empty() ? 0 : 1;
  }
  return refused;
}

TEST(SimulatedTables, AreSeldomRefusedIfTheyHaveNoSums) {
  int refused = 0;
  for (const TableKind& kind : table_kinds)
    refused += tables_refused(kind, 8, 150, false) + tables_refused(kind, 200, 30, false);
  EXPECT_LE(refused, 3) << "of 1,440";
}

TEST(SimulatedTables, AreRefusedIfAnUnlabelledRowSumsThem) {
  for (const TableKind& kind : table_kinds) {
    if (kind.name == "mostly 0" || kind.name == "-1, 0 or 1")
      continue;  // whose sums look like rows
    EXPECT_GE(tables_refused(kind, 30, 30, true), 29) << kind.name;
  }
}

TEST(SimulatedTables, DISABLED_HaveTheDocumentedRates) {
  const std::vector<std::pair<std::size_t, int>> sizes{
      {5, 10'000}, {10, 10'000}, {30, 10'000}, {1000, 1000}, {1'000'000, 3}};
  for (const auto& [rows, tables] : sizes) {
    for (const TableKind& kind : table_kinds) {
      const int with_sums = std::clamp(tables / 30, 1, 300),
                alarms = tables_refused(kind, rows, tables, false);
      fmt::print("{:>7} rows, {:14} false alarms {} of {}, sums found {} of {}\n", rows, kind.name,
                 alarms, tables, tables_refused(kind, rows, with_sums, true), with_sums);
      EXPECT_LE(alarms, tables / 200);
      std::fflush(stdout);
    }
  }
}

}  // namespace
}  // namespace thetahat::testing
