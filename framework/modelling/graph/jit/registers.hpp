// Which slots' values lie in which registers, as code is written for a run of steps.
#pragma once

#include <optional>
#include <vector>

#include "modelling/graph/evaluate/steps.hpp"
#include "modelling/graph/jit/instruction_set.hpp"

namespace thetahat::graph {

/// After zero and scratch, the next vector registers are the writer's own, and the rest remember
/// the latest values. Masks remember where values are not 0. In a loop, r8 and r9 are the offsets
/// in bytes into a tile and into a whole column.
class Registers : public InstructionSet {
 protected:
  /// For a value that need never reach its slot, the last step that will read it.
  using LastReader = std::optional<std::size_t>;

  static constexpr std::size_t first_reserved = 2;

  using InstructionSet::InstructionSet;

  void start(bool for_loop, std::size_t reserved);
  /// Before a loop: keeps a single number in a register throughout, if one can be spared.
  void pin(Slot slot);
  /// Forgets all that is not pinned.
  void start_turn();

  Xbyak::Address address_of(Slot slot);

  void store(Slot slot, const Register& value);

  Register read(Slot slot);
  Mask nonzero(Slot slot);
  /// Whether the value is known to be 0 or 1.
  bool is_truth(Slot slot) const;

  /// A step's result goes into a vacant register, and is then held as its slot's value.
  Register vacant_vector();
  Mask vacant_mask();
  void hold(Slot out, LastReader last_reader, const Register& value);
  void hold(Slot out, LastReader last_reader, Mask truth);

  std::size_t now = 0;  ///< the step in hand

 private:
  struct Holding {
    Slot slot;
    std::size_t last_use = 0;
    LastReader unsaved_until;
    bool is_truth = false;
  };

  void load(const Register& value, Slot slot);

  void forget(Slot overwritten);

  std::size_t first_free_ = 0;
  std::vector<Holding> vectors_, masks_;
};

}  // namespace thetahat::graph
