// Where each entry of the mixed model equations is kept: see effect_system.hpp.
#pragma once
#include <vector>

#include "inference/marginal/levels.hpp"

namespace thetahat::marginal {

class SystemLayout {
 public:
  /// Its dense matrix has a *place* for each effect but the groups', and then for the border.
  struct Component {
    std::size_t first_group, end_group;
    std::size_t effects, size, stride;
    std::size_t first_entry;  ///< of the matrix
    std::size_t first_place;  ///< in `variable_at` and `effect_at`
    /// Whether its groups' strips have all places, and together make a matrix with its stride.
    bool has_full_strips;
  };
  /// Its strip has a row for each variable, and a column for each of its places.
  struct Group {
    std::uint32_t first_row, end_row, count, stride;
    std::size_t first_place, first_entry;
  };
  /// An entry is in a group's block, in its strip, or in a dense matrix.
  enum class Part { block, strip, dense };

  SystemLayout(const model::MarginalModel& model, const Levels& levels, std::size_t border);
  void arrange();

  const Levels& levels() const { return levels_; }
  std::size_t border() const { return border_; }
  std::size_t width() const { return width_; }  ///< of the primary grouping
  std::size_t first_effect(std::size_t grouping) const { return first_effects_[grouping]; }
  std::size_t effect_count() const { return first_effects_.back(); }
  std::size_t first_block(std::size_t grouping) const { return first_blocks_[grouping]; }
  std::size_t block_entries() const { return first_blocks_.back(); }
  std::size_t strip_entries() const { return strip_entries_; }
  std::size_t dense_entries() const { return dense_entries_; }

  const std::vector<Component>& components() const { return components_; }
  const Group& group(std::size_t g) const { return groups_[g]; }
  const std::uint32_t* places_of(const Group& group) const {
    return places_.data() + group.first_place;
  }
  std::uint32_t variable_at(const Component& component, std::size_t place) const {
    return variables_[component.first_place + place];
  }
  std::uint32_t effect_at(const Component& component, std::size_t place) const {
    return effects_[component.first_place + place];
  }

  /// For the columns k and l <= k, calls visit(part, entry, first row, end row) for each run of
  /// rows that share an entry.
  template <class Visit>
  void for_each_entry(std::size_t k, std::size_t l, Visit visit) const;

 private:
  /// A column of the design: a variable within its grouping, or a column of the border.
  struct Column {
    enum Kind { of_groups, of_others, of_border } kind;
    std::size_t grouping, offset;
  };

  Column column(std::size_t k) const;
  void place_effects(Component& component, std::vector<std::vector<std::uint32_t>>& place_of_level);
  void list_places(Group& group, const Component& component);
  void lay_strips(Component& component);

  const model::MarginalModel& model_;
  const Levels& levels_;
  std::size_t border_, width_ = 0, strip_entries_ = 0, dense_entries_ = 0;
  std::vector<std::size_t> first_effects_, first_blocks_;
  std::vector<Component> components_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> places_, variables_, effects_;
  /// By grouping and row: the first place of the row's level, and its column in the group's strip.
  std::vector<std::vector<std::uint32_t>> row_places_, row_columns_;
};

template <class Visit>
void SystemLayout::for_each_entry(std::size_t k, std::size_t l, Visit visit) const {
  Column a = column(k), b = column(l);
  if (a.kind > b.kind) std::swap(a, b);
  for (const Component& component : components_) {
    const std::size_t first = groups_[component.first_group].first_row;
    const std::size_t end = groups_[component.end_group - 1].end_row;
    const auto place = [&](Column of, std::size_t row) {
      return of.offset +
             (of.kind == Column::of_border ? component.effects : row_places_[of.grouping][row]);
    };
    const auto dense_entry = [&](std::size_t row) {
      const std::size_t i = place(a, row), j = place(b, row);
      return component.first_entry + std::max(i, j) * component.stride + std::min(i, j);
    };
    if (a.kind == Column::of_border) visit(Part::dense, dense_entry(first), first, end);
    for (std::size_t row = first; a.kind == Column::of_others && row < end; ++row)
      visit(Part::dense, dense_entry(row), row, row + 1);
    for (std::size_t g = component.first_group;
         a.kind == Column::of_groups && g < component.end_group; ++g) {
      const Group& own = groups_[g];
      const std::size_t strip = own.first_entry + a.offset * own.stride + b.offset;
      if (b.kind == Column::of_groups)
        visit(Part::block, (g * width_ + a.offset) * width_ + b.offset, own.first_row, own.end_row);
      if (b.kind == Column::of_border)
        visit(Part::strip, strip + own.count - border_, own.first_row, own.end_row);
      for (std::size_t row = own.first_row; b.kind == Column::of_others && row < own.end_row; ++row)
        visit(Part::strip, strip + row_columns_[b.grouping][row], row, row + 1);
    }
  }
}

}  // namespace thetahat::marginal
