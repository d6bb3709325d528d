#include "inference/marginal/effect_system.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/dense.hpp"
#include "inference/marginal/small_matrices.hpp"

namespace thetahat::marginal {
namespace {

/// Determinants are multiplied until they leave this range, which saves logarithms.
constexpr double greatest_product = 1e100;

/// out = -A x, where A is the rows and columns `places` of a symmetric matrix. If `is_half`, it
/// takes in A's place a nearly triangular B with B + B' = A. Four rows go together, so that their
/// additions need not wait for one another.
void negated_product(std::span<const std::uint32_t> places, const double* matrix,
                     std::size_t stride, const double* x, bool is_half, double* out) {
  for (std::size_t first = 0; first < places.size(); first += 4) {
    const std::size_t end = std::min(first + 4, places.size());
    const auto row = [&](std::size_t k) {
      return matrix + places[std::min(first + k, end - 1)] * stride;
    };
    const std::array rows{row(0), row(1), row(2), row(3)};
    std::array<double, 4> sums{};
    const auto take = [&](std::size_t j, double factor) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) sums[k] -= rows[k][places[j]] * factor;
    };
    for (std::size_t j = 0; j < (is_half ? first : places.size()); ++j) take(j, x[j]);
    for (std::size_t j = first; is_half && j < end; ++j) take(j, x[j] / 2);
    for (std::size_t j = first; j < end; ++j) out[j] = sums[j - first];
  }
}

}  // namespace

EffectSystem::EffectSystem(const model::MarginalModel& model, const Levels& levels,
                           std::size_t border)
    : model_(model), layout_(model, levels, border), reduced_border_(border * border) {
  for (const model::EffectVariable& variable : model.variables)
    precisions_.push_back(variable.log_prior ? 0 : 1);
  for (const model::Grouping& grouping : model.groupings) {
    factors_.emplace_back(grouping.width * grouping.width);
    for (std::size_t a = 0; a < grouping.width; ++a) {
      factors_.back()[a * grouping.width + a] = 1;
      factor_columns_.emplace_back(grouping.width - a)[0] = 1;
    }
  }
}

void EffectSystem::arrange() {
  layout_.arrange();
  const std::size_t width = layout_.width();
  blocks_.resize(layout_.levels().group_count() * width * width);
  inverse_roots_.resize(blocks_.size());
  level_blocks_.resize(layout_.block_entries());
  small_.resize(2 * width * width);
  for (auto* list : {&strips_, &eliminated_, &inverse_strips_})
    list->assign(layout_.strip_entries() + 1, 0.0);
  for (auto* list : {&dense_, &swept_}) list->assign(layout_.dense_entries() + 1, 0.0);
  inverse_.assign(layout_.border() > 0 ? dense_.size() : 0, 0.0);
}

void EffectSystem::clear() {
  std::ranges::fill(blocks_, 0.0);
  std::ranges::fill(strips_, 0.0);
  std::ranges::fill(dense_, 0.0);
}

double& EffectSystem::at(SystemLayout::Part part, std::size_t entry) {
  using enum SystemLayout::Part;
  return part == block ? blocks_[entry] : part == strip ? strips_[entry] : dense_[entry];
}

void EffectSystem::add(std::size_t k, std::size_t l, const double* first, const double* second) {
  layout_.for_each_entry(k, l, [&](auto part, std::size_t entry, std::size_t row, std::size_t end) {
    at(part, entry) +=
        end == row + 1 ? first[row] * second[row] : sdk::dot(first + row, second + row, end - row);
  });
}

void EffectSystem::add(std::size_t k, std::size_t l, const double* first, const double* second,
                       std::span<const std::uint32_t> rows) {
  layout_.for_each_entry(k, l, [&](auto part, std::size_t entry, std::size_t row, std::size_t end) {
    for (auto next = std::ranges::lower_bound(rows, row); next != rows.end() && *next < end; ++next)
      at(part, entry) += first[*next] * second[*next];
  });
}

double EffectSystem::mean_diagonal(std::size_t k) const {
  const std::size_t t = model_.variables[k].grouping;
  const std::size_t width = layout_.width();
  double total = 0;
  if (t == layout_.levels().primary()) {
    for (std::size_t entry = (k - model_.groupings[t].first_variable) * (width + 1);
         entry < blocks_.size(); entry += width * width)
      total += blocks_[entry];
  }
  for (const Component& component : layout_.components()) {
    for (std::size_t i = 0; i < component.effects; ++i) {
      if (layout_.variable_at(component, i) == k)
        total += dense_[component.first_entry + i * (component.stride + 1)];
    }
  }
  return total / static_cast<double>(layout_.levels().count(t));
}

void EffectSystem::set_factor(std::size_t grouping, std::span<const double> root) {
  has_factors_ = true;
  std::ranges::copy(root, factors_[grouping].begin());
  const std::size_t width = model_.groupings[grouping].width;
  for (std::size_t a = 0; a < width; ++a) {
    std::vector<double>& column = factor_columns_[model_.groupings[grouping].first_variable + a];
    for (std::size_t i = a; i < width; ++i) column[i - a] = root[i * width + a];
  }
}

/// Multiplies the levels in the first `count` entries of a row by the factors. Without `places` it
/// has them all. A grouping's places are together.
void EffectSystem::scale_columns(double* row, const Component& component,
                                 const std::uint32_t* places, std::size_t count) const {
  const auto grouping_at = [&](std::size_t j) {
    return model_.variables[layout_.variable_at(component, places != nullptr ? places[j] : j)]
        .grouping;
  };
  for (std::size_t first = 0; first < count;) {
    const std::size_t t = grouping_at(first);
    std::size_t end = first + 1;
    for (std::size_t step = std::bit_floor(count - first); step > 0; step /= 2) {
      if (end + step <= count && grouping_at(end + step - 1) == t) end += step;
    }
    const double* const factor = factors_[t].data();
    with_width(model_.groupings[t].width, [&](auto width) {
      for (double* level = row + first; level < row + end; level += width) {
        for (std::size_t a = 0; a < width; ++a) {
          double sum = factor[a * width + a] * level[a];
          for (std::size_t i = a + 1; i < width; ++i) sum += factor[i * width + a] * level[i];
          level[a] = sum;
        }
      }
    });
    first = end;
  }
}

void EffectSystem::load_dense_part(const Component& component, double ridge) {
  const std::size_t stride = component.stride;
  const double* const given = &dense_[component.first_entry];
  double* const matrix = &swept_[component.first_entry];
  for (std::size_t i = 0; i < component.size; ++i) {
    double* const row = matrix + i * stride;
    std::fill(std::copy_n(given + i * stride, i + 1, row), row + stride, 0.0);
    if (!has_factors_) continue;
    // A level's block is needed whole.
    const std::size_t later =
        i < component.effects ? factor_columns_[layout_.variable_at(component, i)].size() : 0;
    for (std::size_t d = 1; d < later; ++d) row[i + d] = given[(i + d) * stride + i];
    scale_columns(row, component, nullptr, std::min(i + 1, component.effects));
  }
  for (std::size_t i = 0; i < component.effects; ++i) {
    const std::uint32_t variable = layout_.variable_at(component, i);
    const std::vector<double>& column = factor_columns_[variable];
    double* const row = matrix + i * stride;
    for (std::size_t j = 0; has_factors_ && j <= i; ++j) row[j] *= column[0];
    for (std::size_t d = 1; has_factors_ && d < column.size(); ++d) {
      for (std::size_t j = 0; j <= i; ++j) row[j] += column[d] * row[d * stride + j];
    }
    row[i] += precisions_[variable] + ridge;
  }
}

bool EffectSystem::eliminate_groups(const Component& component, auto width, double ridge) {
  if (width == 0) return true;
  const std::size_t primary = layout_.levels().primary();
  const double* const factor = factors_[primary].data();
  const double* const precisions = &precisions_[model_.groupings[primary].first_variable];
  double* const matrix = &swept_[component.first_entry];
  double product = 1;
  for (std::size_t g = component.first_group; g < component.end_group; ++g) {
    const Group& group = layout_.group(g);
    double* const root = &inverse_roots_[g * width * width];
    for (std::size_t a = 0; a < width * width; ++a)
      root[a] =
          blocks_[g * width * width + std::max<std::size_t>(a, a % width * width + a / width)];
    take_congruence(width, factor, root, small_.data(), root);
    for (std::size_t a = 0; a < width; ++a) root[a * (width + 1)] += precisions[a] + ridge;
    product *= take_cholesky(width, root);
    if (!(product > 0)) return false;
    if (product > greatest_product || product < 1 / greatest_product)
      log_determinant_ += std::log(std::exchange(product, 1));
    invert_lower(width, root);

    const std::uint32_t* const places = layout_.places_of(group);
    for (std::size_t a = 0; a < width; ++a) {
      double* const u = &eliminated_[group.first_entry + a * group.stride];
      for (std::size_t b = 0; b < width; ++b) {
        const double multiple = sdk::dot(root + a * width, factor + b * width, width);
        const double* const strip = &strips_[group.first_entry + b * group.stride];
        for (std::size_t j = 0; j < group.count; ++j)
          u[j] = (b == 0 ? 0 : u[j]) + multiple * strip[j];
      }
      if (has_factors_) scale_columns(u, component, places, group.count - layout_.border());
      for (std::size_t i = 0; i < group.count && !component.has_full_strips; ++i) {
        double* const row = matrix + places[i] * component.stride;
        const double multiple = u[i];
        for (std::size_t j = 0; j <= i; ++j) row[places[j]] -= multiple * u[j];
      }
    }
  }
  log_determinant_ += std::log(product);
  if (!component.has_full_strips) return true;
  const double* const u = &eliminated_[layout_.group(component.first_group).first_entry];
  numerics::subtract_product({u, 1, component.stride, u, matrix, component.stride, component.size,
                              component.size, (component.end_group - component.first_group) * width,
                              true});
  return true;
}

bool EffectSystem::factor(double ridge) {
  const std::size_t border = layout_.border();
  log_determinant_ = 0;
  is_mirrored_ = false;
  std::ranges::fill(reduced_border_, 0.0);
  for (const Component& component : layout_.components()) {
    load_dense_part(component, ridge);
    if (!with_width(layout_.width(),
                    [&](auto width) { return eliminate_groups(component, width, ridge); }))
      return false;
    double* const matrix = &swept_[component.first_entry];
    if (component.effects > 0)
      log_determinant_ += numerics::sweep(matrix, component.size, component.effects, scratch_);
    const double* const corner = matrix + component.effects * (component.stride + 1);
    for (std::size_t i = 0; i < border; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        reduced_border_[j * border + i] = reduced_border_[i * border + j] +=
            corner[i * component.stride + j];
    }
  }
  return std::isfinite(log_determinant_);
}

/// Turns the lower triangle of minus each dense inverse into the whole inverse.
void EffectSystem::mirror() {
  if (std::exchange(is_mirrored_, true)) return;
  for (const Component& component : layout_.components()) {
    double* const matrix = &swept_[component.first_entry];
    for (std::size_t i = 0; i < component.effects; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        matrix[j * component.stride + i] = matrix[i * component.stride + j] *= -1;
    }
  }
}

void EffectSystem::solve(const double* right, const double* combination, double* x) {
  mirror();
  const std::size_t width = layout_.width();
  if (width == 0) return;
  const std::size_t first = layout_.first_effect(layout_.levels().primary());
  for (const Component& component : layout_.components()) {
    // The first half is the dense part's right side, and the second minus its solution.
    vector_.assign(2 * component.size, 0.0);
    double* const known = vector_.data() + component.size;
    for (std::size_t i = 0; right != nullptr && i < component.effects; ++i)
      vector_[i] = right[layout_.effect_at(component, i)];
    for (std::size_t g = component.first_group; g < component.end_group; ++g) {
      const Group& group = layout_.group(g);
      for (std::size_t a = 0; a < width; ++a) {
        const double z = x[first + g * width + a] =
            right != nullptr ? sdk::dot(&inverse_roots_[(g * width + a) * width],
                                        right + first + g * width, a + 1)
                             : 0;
        for (std::size_t j = 0; j < group.count; ++j)
          vector_[layout_.places_of(group)[j]] -=
              z * eliminated_[group.first_entry + a * group.stride + j];
      }
    }
    const double* const matrix = &swept_[component.first_entry];
    if (combination != nullptr)
      std::copy_n(combination, layout_.border(), known + component.effects);
    for (std::size_t i = 0; i < component.effects; ++i) {
      double value = sdk::dot(matrix + i * component.stride, vector_.data(), component.effects);
      for (std::size_t j = component.effects; j < component.size; ++j)
        value += matrix[j * component.stride + i] * known[j];
      known[i] = -(x[layout_.effect_at(component, i)] = value);
    }
    for (std::size_t g = component.first_group; g < component.end_group; ++g) {
      const Group& group = layout_.group(g);
      double* const own = x + first + g * width;
      for (std::size_t a = 0; a < width; ++a) {
        const double* const u = &eliminated_[group.first_entry + a * group.stride];
        double sum = component.has_full_strips ? sdk::dot(u, known, group.count) : 0;
        for (std::size_t j = 0; !component.has_full_strips && j < group.count; ++j)
          sum += u[j] * known[layout_.places_of(group)[j]];
        own[a] += sum;
      }
      for (std::size_t a = 0; a < width; ++a) {
        own[a] *= inverse_roots_[(g * width + a) * width + a];
        for (std::size_t b = a + 1; b < width; ++b)
          own[a] += inverse_roots_[(g * width + b) * width + a] * own[b];
      }
    }
  }
}

/// With the sweep's F, the dense part's inverse is [M^-1 + F S F', -F S; -S F', S].
const double* EffectSystem::invert_dense_part(const Component& component, const double* of_border) {
  const std::size_t border = layout_.border(), effects = component.effects,
                    stride = component.stride;
  const double* const swept = &swept_[component.first_entry];
  if (border == 0) return swept;
  double* const inverse = &inverse_[component.first_entry];
  double* const last_rows = inverse + effects * stride;
  if (effects > 0) {
    std::fill_n(std::copy_n(swept, effects * stride, inverse), border * stride, 0.0);
    const double* const f = swept + effects * stride;
    numerics::subtract_product(
        {of_border, border, 1, f, last_rows, stride, border, effects, border});
    numerics::subtract_product(
        {f, 1, stride, last_rows, inverse, stride, effects, effects, border});
  }
  for (std::size_t j = 0; j < border; ++j) {
    for (std::size_t i = 0; i < effects; ++i)
      inverse[i * stride + effects + j] = last_rows[j * stride + i];
    sdk::copy_few(of_border + j * border, border, last_rows + j * stride + effects);
  }
  return inverse;
}

/// With T = U times the dense inverse, a group's strip is -C^-T T, and its block C^-T (I + T U')
/// C^-1.
void EffectSystem::invert_groups(const Component& component, auto width, const double* inverse,
                                 bool for_rows) {
  if (component.has_full_strips) {
    const std::size_t first = layout_.group(component.first_group).first_entry;
    const std::size_t rows = (component.end_group - component.first_group) * width;
    std::fill_n(&inverse_strips_[first], rows * component.stride, 0.0);
    numerics::subtract_product({&eliminated_[first], component.stride, 1, inverse,
                                &inverse_strips_[first], component.stride, rows, component.size,
                                component.size});
  }
  const bool is_half = !component.has_full_strips && !for_rows;
  double* const blocks = &level_blocks_[layout_.first_block(layout_.levels().primary())];
  for (std::size_t g = component.first_group; g < component.end_group; ++g) {
    const Group& group = layout_.group(g);
    const std::uint32_t* const places = layout_.places_of(group);
    const double* const u = &eliminated_[group.first_entry];
    const double* const root = &inverse_roots_[g * width * width];
    double* const strip = &inverse_strips_[group.first_entry];
    double* const block = blocks + g * width * width;
    for (std::size_t a = 0; a < width; ++a) {
      if (!component.has_full_strips)
        negated_product({places, group.count}, inverse, component.stride, u + a * group.stride,
                        is_half, strip + a * group.stride);
      const auto form = [&](std::size_t i, std::size_t j) {
        return sdk::dot(strip + i * group.stride, u + j * group.stride, group.count);
      };
      for (std::size_t b = 0; b <= a; ++b) {
        const double own = form(a, b);
        const double mirrored = !is_half ? 0 : a == b ? own : form(b, a);
        block[a * width + b] = block[b * width + a] = (a == b ? 1 : 0) - (own + mirrored);
      }
    }
    take_congruence(width, root, block, small_.data(), block);
    for (std::size_t a = 0; a < width && for_rows; ++a) {
      for (std::size_t j = 0; j < group.count; ++j) {
        double sum = 0;
        for (std::size_t b = a; b < width; ++b)
          sum += root[b * width + a] * strip[b * group.stride + j];
        strip[a * group.stride + j] = sum;
      }
    }
  }
}

void EffectSystem::invert(const double* of_border, bool for_rows) {
  mirror();
  for (const Component& component : layout_.components()) {
    const double* const inverse = invert_dense_part(component, of_border);
    if (layout_.width() > 0)
      with_width(layout_.width(),
                 [&](auto width) { invert_groups(component, width, inverse, for_rows); });
    for (std::size_t i = 0; i < component.effects;) {
      const std::size_t t = model_.variables[layout_.variable_at(component, i)].grouping;
      const std::size_t width = model_.groupings[t].width;
      double* const block =
          &level_blocks_[layout_.first_block(t) +
                         (layout_.effect_at(component, i) - layout_.first_effect(t)) * width];
      for (std::size_t a = 0; a < width; ++a)
        sdk::copy_few(inverse + (i + a) * component.stride + i, width, block + a * width);
      i += width;
    }
  }
}

void EffectSystem::row_entries(std::size_t k, std::size_t l, double* entries) const {
  using enum SystemLayout::Part;
  const double* const blocks =
      level_blocks_.data() + layout_.first_block(layout_.levels().primary());
  const numerics::Buffer& of_dense = layout_.border() > 0 ? inverse_ : swept_;
  layout_.for_each_entry(k, l, [&](auto part, std::size_t entry, std::size_t row, std::size_t end) {
    std::fill(entries + row, entries + end,
              part == block   ? blocks[entry]
              : part == strip ? inverse_strips_[entry]
                              : of_dense[entry]);
  });
}

}  // namespace thetahat::marginal
