#include "inference/marginal/system_layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/numerics/dense.hpp"

namespace thetahat::marginal {
namespace {

/// Matrix kernels pay for strips of at least this many places, once the strips' own products would
/// be this part of the full ones.
constexpr std::size_t least_full_strip = 12;
constexpr double least_fill = 0.12;

}  // namespace

SystemLayout::SystemLayout(const model::MarginalModel& model, const Levels& levels,
                           std::size_t border)
    : model_(model),
      levels_(levels),
      border_(border),
      row_places_(model.groupings.size()),
      row_columns_(model.groupings.size()) {}

SystemLayout::Column SystemLayout::column(std::size_t k) const {
  if (k >= model_.variables.size()) return {Column::of_border, 0, k - model_.variables.size()};
  const std::size_t t = model_.variables[k].grouping;
  return {t == levels_.primary() ? Column::of_groups : Column::of_others, t,
          k - model_.groupings[t].first_variable};
}

void SystemLayout::arrange() {
  const std::size_t groupings = model_.groupings.size();
  width_ = groupings == 0 ? 0 : model_.groupings[levels_.primary()].width;
  first_effects_ = first_blocks_ = {0};
  std::vector<std::vector<std::uint32_t>> place_of_level(groupings);
  for (std::size_t t = 0; t < groupings; ++t) {
    const std::size_t width = model_.groupings[t].width;
    first_effects_.push_back(first_effects_.back() + levels_.count(t) * width);
    first_blocks_.push_back(first_blocks_.back() + levels_.count(t) * width * width);
    const bool is_other = t != levels_.primary();
    place_of_level[t].assign(is_other ? levels_.count(t) : 0, UINT32_MAX);
    for (auto* list : {&row_places_[t], &row_columns_[t]})
      list->resize(is_other ? levels_.rows().size() : 0);
  }
  groups_.clear();
  for (std::size_t g = 0; g < levels_.group_count(); ++g)
    groups_.push_back({levels_.group_starts()[g], levels_.group_starts()[g + 1]});
  components_.clear();
  for (auto* list : {&places_, &variables_, &effects_}) list->clear();
  strip_entries_ = dense_entries_ = 0;
  const std::vector<std::uint32_t>& starts = levels_.component_starts();
  for (std::size_t c = 0; c + 1 < starts.size(); ++c) {
    Component& component = components_.emplace_back(Component{starts[c], starts[c + 1]});
    place_effects(component, place_of_level);
    lay_strips(component);
  }
}

void SystemLayout::place_effects(Component& component,
                                 std::vector<std::vector<std::uint32_t>>& place_of_level) {
  component.first_place = variables_.size();
  for (std::size_t t = 0; t < model_.groupings.size(); ++t) {
    const model::Grouping& grouping = model_.groupings[t];
    for (std::size_t row = groups_[component.first_group].first_row;
         t != levels_.primary() && row < groups_[component.end_group - 1].end_row; ++row) {
      const std::uint32_t level = levels_.codes(t)[row];
      std::uint32_t& place = place_of_level[t][level];
      for (std::size_t a = 0; place == UINT32_MAX && a < grouping.width; ++a) {
        variables_.push_back(grouping.first_variable + a);
        effects_.push_back(first_effects_[t] + level * grouping.width + a);
      }
      if (place == UINT32_MAX) place = variables_.size() - grouping.width - component.first_place;
      row_places_[t][row] = place;
    }
  }
  component.effects = variables_.size() - component.first_place;
  component.size = component.effects + border_;
  component.stride = numerics::dense_stride(component.size);
  component.first_entry = dense_entries_;
  dense_entries_ += component.size * component.stride;
}

void SystemLayout::list_places(Group& group, const Component& component) {
  group.first_place = places_.size();
  for (std::size_t t = 0; t < model_.groupings.size(); ++t) {
    for (std::size_t row = group.first_row; t != levels_.primary() && row < group.end_row; ++row) {
      for (std::size_t a = 0; a < model_.groupings[t].width; ++a)
        places_.push_back(row_places_[t][row] + a);
    }
  }
  const auto first = static_cast<std::ptrdiff_t>(group.first_place);
  std::sort(places_.begin() + first, places_.end());
  places_.erase(std::unique(places_.begin() + first, places_.end()), places_.end());
  for (std::size_t j = 0; j < border_; ++j) places_.push_back(component.effects + j);
  group.stride = group.count = places_.size() - group.first_place;
}

void SystemLayout::lay_strips(Component& component) {
  const std::span<Group> groups(&groups_[component.first_group],
                                component.end_group - component.first_group);
  const std::size_t first_place = places_.size();
  double products = 0;
  for (Group& group : groups) {
    list_places(group, component);
    products += static_cast<double>(group.count) * group.count;
  }
  component.has_full_strips =
      component.size >= least_full_strip &&
      products >= least_fill * static_cast<double>(groups.size() * component.size * component.size);
  if (component.has_full_strips) {
    places_.resize(first_place + component.size);
    std::iota(places_.begin() + static_cast<std::ptrdiff_t>(first_place), places_.end(), 0);
    strip_entries_ = numerics::dense_stride(strip_entries_);  // It is then aligned.
  }
  for (Group& group : groups) {
    if (component.has_full_strips) {
      group.first_place = first_place;
      group.count = component.size;
      group.stride = component.stride;
    }
    group.first_entry = strip_entries_;
    strip_entries_ += width_ * group.stride;
    const std::uint32_t* const places = places_of(group);
    for (std::size_t t = 0; t < model_.groupings.size(); ++t) {
      for (std::size_t row = group.first_row; t != levels_.primary() && row < group.end_row; ++row)
        row_columns_[t][row] =
            std::lower_bound(places, places + group.count, row_places_[t][row]) - places;
    }
  }
}

}  // namespace thetahat::marginal
