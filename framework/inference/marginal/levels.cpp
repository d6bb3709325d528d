#include "inference/marginal/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>

#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::marginal {

Levels::Levels(const model::MarginalModel& model, Graph& graph, graph::Evaluator& whole)
    : model_(model),
      whole_(whole),
      keys_(model.groupings.size()),
      level_data_(model.groupings.size()),
      codes_(model.groupings.size()),
      first_rows_(model.groupings.size()) {
  const Node copies = model.copies ? model.copies : graph.constant(1);
  Nodes results{model.weights ? select(less(0, model.weights), copies, 0) : copies};
  for (const model::Grouping& grouping : model.groupings) {
    // A key that is no number could not be sorted.
    for (const Node key : grouping.by) results.push_back(select(equal(key, key), key, infinity));
    std::ranges::copy(grouping.level_data, std::back_inserter(results));
  }
  for (Node& result : results) result = broadcast(result, per_row);
  tape_ = &whole.compile(results);
  for (std::size_t t = 0, next = 1; t < keys_.size(); ++t) {
    while (keys_[t].size() < model.groupings[t].by.size())
      keys_[t].push_back(tape_->result(next++));
    while (level_data_[t].size() < model.groupings[t].level_data.size())
      level_data_[t].push_back(tape_->result(next++));
  }
}

/// In most studies the design is the same in every replication.
bool Levels::is_as_before() {
  const std::size_t rows = whole_.data().rows;
  std::vector<const double*> columns{tape_->result(0)};
  for (const auto& keys : keys_) columns.insert(columns.end(), keys.begin(), keys.end());
  bool is_same = last_keys_.size() == rows * columns.size();
  last_keys_.resize(rows * columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    double* const last = last_keys_.data() + k * rows;
    is_same = is_same && std::equal(last, last + rows, columns[k]);
    if (!is_same) std::copy_n(columns[k], rows, last);
  }
  return is_same;
}

bool Levels::load() {
  tape_->run();
  if (is_as_before()) return false;
  std::vector<std::uint32_t> rows, copies;
  for (std::uint32_t row = 0; row < whole_.data().rows; ++row) {
    for (std::uint32_t copy = 0; copy + 0.5 < tape_->result(0)[row]; ++copy) {
      rows.push_back(row);
      copies.push_back(copy);
    }
  }
  order(rows, copies);
  return true;
}

void Levels::arrange(std::span<const std::uint32_t> rows) {
  last_keys_.clear();
  order({rows.begin(), rows.end()}, std::vector<std::uint32_t>(rows.size()));
}

/// Numbers the levels in the order of their keys, and gives their count.
std::size_t Levels::code(std::size_t grouping, const std::vector<std::uint32_t>& rows,
                         const std::vector<std::uint32_t>& copies) {
  std::vector<std::uint32_t>& codes = codes_[grouping] = copies;
  struct Entry {
    double key;
    std::uint32_t code, place;
  };
  const auto is_before = [](const Entry& a, const Entry& b) {
    return a.code != b.code ? a.code < b.code : a.key < b.key;
  };
  std::vector<Entry> entries(rows.size());
  std::uint32_t last = 0;
  for (const double* keys : keys_[grouping]) {
    for (std::uint32_t i = 0; i < rows.size(); ++i) entries[i] = {keys[rows[i]], codes[i], i};
    boost::sort::pdqsort_branchless(entries.begin(), entries.end(), is_before);
    last = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i > 0 && is_before(entries[i - 1], entries[i])) ++last;
      codes[entries[i].place] = last;
    }
  }
  return last + 1;
}

/// For each group, the first group of its component, by union and find.
std::vector<std::uint32_t> Levels::find_components(const std::vector<std::size_t>& counts) {
  std::vector<std::uint32_t> roots(counts[primary_]);
  if (counts.size() == 1) return roots;
  std::iota(roots.begin(), roots.end(), 0);
  const auto root_of = [&](std::uint32_t group) {
    while (roots[group] != group) group = roots[group] = roots[roots[group]];
    return group;
  };
  std::vector<std::pair<std::uint32_t, std::size_t>> members;  // a group, and a level's width
  for (std::size_t t = 0; t < counts.size(); ++t) {
    std::vector<std::uint32_t> group_of(t == primary_ ? 0 : counts[t], UINT32_MAX);
    for (std::size_t i = 0; i < codes_[t].size() && t != primary_; ++i) {
      std::uint32_t& known = group_of[codes_[t][i]];
      if (known == UINT32_MAX)
        members.emplace_back(known = codes_[primary_][i], model_.groupings[t].width);
      const std::uint32_t a = root_of(known), b = root_of(codes_[primary_][i]);
      roots[std::max(a, b)] = std::min(a, b);
    }
  }
  for (std::uint32_t group = 0; group < roots.size(); ++group) roots[group] = root_of(group);
  std::vector<std::size_t> sizes(roots.size());
  for (const auto& [group, width] : members) sizes[roots[group]] += width;
  dense_effects_ = std::ranges::max(sizes);
  return roots;
}

void Levels::order(const std::vector<std::uint32_t>& rows,
                   const std::vector<std::uint32_t>& copies) {
  rows_ = rows;
  group_starts_ = {0, static_cast<std::uint32_t>(rows.size())};
  component_starts_ = {0, 1};
  primary_ = dense_effects_ = 0;
  if (codes_.empty() || rows.empty()) return;
  std::vector<std::size_t> counts;
  const auto effects = [&](std::size_t t) { return counts[t] * model_.groupings[t].width; };
  for (std::size_t t = 0; t < codes_.size(); ++t) {
    counts.push_back(code(t, rows, copies));
    if (effects(t) > effects(primary_)) primary_ = t;
  }

  const std::vector<std::uint32_t> roots = find_components(counts);
  std::vector<std::uint32_t> groups(roots.size()), place_of_group(roots.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::ranges::stable_sort(groups, {}, [&](std::uint32_t group) { return roots[group]; });
  component_starts_.clear();
  for (std::uint32_t g = 0; g < groups.size(); ++g) {
    place_of_group[groups[g]] = g;
    if (g == 0 || roots[groups[g]] != roots[groups[g - 1]]) component_starts_.push_back(g);
  }
  component_starts_.push_back(groups.size());

  group_starts_.assign(groups.size() + 1, 0);
  for (std::uint32_t& code : codes_[primary_]) ++group_starts_[(code = place_of_group[code]) + 1];
  std::partial_sum(group_starts_.begin(), group_starts_.end(), group_starts_.begin());
  std::vector<std::uint32_t> next = group_starts_, places(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows_[places[i] = next[codes_[primary_][i]]++] = rows[i];
  for (std::size_t t = 0; t < codes_.size(); ++t) {
    const std::vector<std::uint32_t> unordered = codes_[t];
    first_rows_[t].assign(counts[t], UINT32_MAX);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      codes_[t][places[i]] = unordered[i];
      first_rows_[t][unordered[i]] = std::min(first_rows_[t][unordered[i]], places[i]);
    }
  }
}

bool Levels::is_constant_within(std::size_t grouping, const double* column) const {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (column[rows_[i]] != column[rows_[first_row(grouping, codes_[grouping][i])]]) return false;
  }
  return true;
}

std::optional<std::string> Levels::fault() const {
  for (std::size_t t = 0; t < level_data_.size(); ++t) {
    const auto is_constant = [&](const double* column) { return is_constant_within(t, column); };
    if (std::ranges::all_of(level_data_[t], is_constant)) continue;
    return fmt::format(
        "an effect's distribution must be the same for all rows within a level of {}",
        text::list_of(model_.groupings[t].names));
  }
  if (dense_effects_ <= most_dense_effects) return std::nullopt;
  return fmt::format("{} effects are crossed with those of {}, and the limit is {}", dense_effects_,
                     text::list_of(model_.groupings[primary_].names), most_dense_effects);
}

}  // namespace thetahat::marginal
