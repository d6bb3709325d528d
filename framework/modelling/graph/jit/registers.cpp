#if defined(__x86_64__)
#include "modelling/graph/jit/registers.hpp"

#include <algorithm>
#include <span>

namespace thetahat::graph {
namespace {

/// The place of the holding that has the slot, or their number.
std::size_t place_of(const auto& holdings, Slot slot) {
  const auto has_slot = [&](const auto& holding) { return holding.slot.base == slot.base; };
  return std::ranges::find_if(holdings, has_slot) - holdings.begin();
}

}  // namespace

void Registers::start(bool for_loop, std::size_t reserved) {
  is_loop = for_loop;
  first_free_ = first_reserved + reserved;
  vectors_.assign(vector_count(), {});
  masks_.assign(mask_count(), {});
  vxorpd(xmm0, xmm0, xmm0);
}

void Registers::pin(Slot slot) {
  const std::size_t fewest_free = is_avx512() ? 10 : 7;

  if (slot.is_vector || first_free_ + fewest_free >= vectors_.size() ||
      place_of(vectors_, slot) < vectors_.size())
    return;
  vectors_[first_free_].slot = slot;
  load(vector(first_free_++), slot);
}

void Registers::start_turn() {
  std::ranges::fill(std::span(vectors_).subspan(first_free_), Holding());
  std::ranges::fill(masks_, Holding());
}

Xbyak::Address Registers::address_of(Slot slot) {
  mov(rax, reinterpret_cast<std::uintptr_t>(slot.base));
  return slot.is_vector ? ptr[rax + (slot.row_mask != 0 ? r9 : r8)] : ptr[rax];
}

void Registers::load(const Register& value, Slot slot) {
  if (slot.is_vector) return vmovapd(value, address_of(slot));
  if (is_loop)
    return vbroadcastsd(Xbyak::Ymm(value.getIdx(), value.getKind(), value.getBit()),
                        address_of(slot));
  vmovddup(value, address_of(slot));
}

void Registers::store(Slot slot, const Register& value) {
  slot.is_vector ? vmovapd(address_of(slot), value) : vmovsd(address_of(slot), value);
}

/// The one that has gone unused for longest, whose value is saved if it is still wanted.
Registers::Register Registers::vacant_vector() {
  Holding& oldest =
      *std::ranges::min_element(std::span(vectors_).subspan(first_free_), {}, &Holding::last_use);
  const Register value = vector(&oldest - vectors_.data());
  if (oldest.unsaved_until) store(oldest.slot, value);
  oldest = {.last_use = now + 1};
  return value;
}

/// Likewise. It may spoil the scratch register.
Registers::Mask Registers::vacant_mask() {
  Holding& oldest = *std::ranges::min_element(std::span(masks_).subspan(1), {}, &Holding::last_use);
  const std::size_t place = &oldest - masks_.data();
  if (oldest.unsaved_until) {
    to_number(vector(1), {place});
    store(oldest.slot, vector(1));
  }
  oldest = {.last_use = now + 1};
  return {place};
}

Registers::Register Registers::read(Slot slot) {
  if (const std::size_t place = place_of(vectors_, slot); place < vectors_.size()) {
    vectors_[place].last_use = now + 1;
    return vector(place);
  }
  const Register value = vacant_vector();
  vectors_[value.getIdx()].slot = slot;
  is_truth(slot) ? to_number(value, {place_of(masks_, slot)}) : load(value, slot);
  return value;
}

Registers::Mask Registers::nonzero(Slot slot) {
  if (const std::size_t place = place_of(masks_, slot); place < masks_.size()) {
    masks_[place].last_use = now + 1;
    return {place};
  }
  const Register value = read(slot);
  const Mask mask = vacant_mask();
  masks_[mask.place].slot = slot;
  compare(mask, value, vector(0), differs);
  return mask;
}

bool Registers::is_truth(Slot slot) const {
  const std::size_t place = place_of(masks_, slot);
  return place < masks_.size() && masks_[place].is_truth;
}

/// Also all that no later step reads.
void Registers::forget(Slot overwritten) {
  for (const std::span<Holding> holdings : {std::span<Holding>(vectors_), {masks_}}) {
    for (Holding& holding : holdings) {
      if (holding.slot.base == overwritten.base || holding.unsaved_until.value_or(SIZE_MAX) <= now)
        holding = {};
    }
  }
}

void Registers::hold(Slot out, LastReader last_reader, const Register& value) {
  forget(out);
  vectors_[value.getIdx()] = {out, now + 1, last_reader};
  if (!last_reader) store(out, value);
}

void Registers::hold(Slot out, LastReader last_reader, Mask truth) {
  forget(out);
  masks_[truth.place] = {out, now + 1, last_reader, true};
  if (!last_reader) store(out, read(out));
}

}  // namespace thetahat::graph
#endif
