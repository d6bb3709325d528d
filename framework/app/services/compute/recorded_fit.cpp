#include "app/services/compute/recorded_fit.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"

namespace thetahat::services {
namespace {

constexpr std::array fit_field_names{
    "status",     "message",     "rows", "weight", "free parameters", "log likelihood", "objective",
    "iterations", "evaluations", "ks",   "ad",     "log evidence",    "max R-hat",      "min ESS",
    "divergences"};
constexpr std::array estimand_field_names{"estimate",  "se", "lower",   "upper", "truth",
                                          "truth cdf", "df", "p-value", "df2"};
static_assert(fit_field_names.size() == store::fit_field_count);
static_assert(estimand_field_names.size() == store::estimand_field_count);

std::string exactly(double number) { return std::isnan(number) ? "" : text::shortest(number); }

std::string summarise(const std::vector<double>& numbers) {
  const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()),
                               numbers.size() * sizeof(double));
  return fmt::format("{} numbers with the hash {:016x}", numbers.size(), numerics::hash64(bytes));
}

/// The block has one replication.
RecordedFit only_fit(const store::Cell& cell, const store::Block& block) {
  const auto status = static_cast<Status>(block.column(store::FitField::status)[0]);
  const auto message = static_cast<std::size_t>(block.column(store::FitField::message)[0]);
  std::vector<RecordedFit::Field> fields{{fit_field_names[0], std::string(name_of(status))},
                                         {fit_field_names[1], block.messages()[message]}};
  for (std::size_t k = fields.size(); k < store::fit_field_count; ++k) {
    fields.push_back(
        {fit_field_names[k], exactly(block.column(static_cast<store::FitField>(k))[0])});
  }
  for (std::size_t i = 0; i < cell.estimands.size(); ++i) {
    for (std::size_t k = 0; k < store::estimand_field_count; ++k) {
      fields.push_back({cell.estimands[i].name + ' ' + estimand_field_names[k],
                        exactly(block.column(i, static_cast<store::EstimandField>(k))[0])});
    }
  }
  for (std::size_t k = 0; k < cell.scores.size(); ++k) {
    const store::ScoreEntry& score = cell.scores[k];
    const std::string subject = score.role == store::ScoreEntry::Role::training_risk ? "train"
                                : score.role == store::ScoreEntry::Role::test_risk   ? "test"
                                                                                   : score.estimand;
    fields.push_back(
        {subject + (subject.empty() ? "" : " ") + score.measure, exactly(block.score(k)[0])});
  }
  for (const auto& [name, numbers] : block.attachments()) {
    if (store::is_result(name)) fields.push_back({name, summarise(numbers)});
  }
  return {status, fields};
}

}  // namespace

RecordedFit fit_in(const store::Cell& cell, const store::PackedBlock& block,
                   std::uint64_t replication) {
  if (block.estimands() != cell.estimands.size() || block.scores() != cell.scores.size()) {
    throw InputError("the store is damaged: a block's estimands are not those in the catalogue",
                     "run the experiment again with --fresh");
  }
  store::Block one;
  one.reset({replication, 1}, block.estimands(), block.scores());
  block.copy_into(one);
  return only_fit(cell, one);
}

std::optional<RecordedFit> stored_fit(const store::Store& store, const store::Cell& cell,
                                      std::uint64_t replication) {
  std::optional<RecordedFit> fit;
  store.for_each_block(cell.key, {replication, 1}, [&](const store::StoredBlock& stored) {
    fit = fit_in(cell, stored.view, replication);
  });
  return fit;
}

std::optional<std::string> difference(const RecordedFit& recomputed, const RecordedFit& stored) {
  std::multimap<std::string_view, std::string_view> in_store;
  for (const auto& [name, value] : stored.fields) in_store.emplace(name, value);
  std::vector<std::string> names;
  std::string first;
  const auto compare = [&](std::string_view name, std::string_view value, std::string_view other) {
    if (value == other) return;
    if (!first.empty()) return void(names.emplace_back(name));
    first = fmt::format("{} is {}, and the store has {}", name, value.empty() ? "none" : value,
                        other.empty() ? "none" : other);
  };
  for (const auto& [name, value] : recomputed.fields) {
    const auto entry = in_store.extract(name);
    compare(name, value, entry ? entry.mapped() : "");
  }
  for (const auto& [name, other] : in_store) compare(name, "", other);
  if (first.empty()) return std::nullopt;
  return names.empty() ? first : first + "; the fit also differs in " + text::list_of(names);
}

}  // namespace thetahat::services
