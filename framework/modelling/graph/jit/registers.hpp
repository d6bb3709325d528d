// Which slots' values lie in which AVX-512 registers, as code is written for a run of steps.
#pragma once

#include <xbyak/xbyak.h>

#include <array>
#include <optional>

#include "modelling/graph/evaluate/steps.hpp"

namespace thetahat::graph {

/// Vector register 0 is zero, 1 is scratch, the next are the writer's own, and the rest remember
/// the latest values. Mask registers 2 to 6 remember where values are not 0. In a loop, r8 and r9
/// are the offsets in bytes into a tile and into a whole column.
class Registers : public Xbyak::CodeGenerator {
 protected:
  using Register = Xbyak::Xmm;
  using Mask = Xbyak::Opmask;
  /// For a value that need never reach its slot, the last step that will read it.
  using LastReader = std::optional<std::size_t>;

  /// The predicates of vcmppd.
  enum Comparison : std::uint8_t {
    is_equal = 0,
    has_nan = 3,
    differs = 4,
    has_no_nan = 7,
    is_less = 17,
    is_at_most = 18
  };
  static constexpr std::size_t first_reserved = 2;

  explicit Registers(std::size_t bytes) : CodeGenerator(bytes, Xbyak::DontSetProtectRWE) {}

  void start(bool is_loop, std::size_t reserved);
  /// Before a loop: keeps a single number in a register throughout, if one can be spared.
  void pin(Slot slot);
  /// Forgets all that is not pinned.
  void start_turn();

  Register vector(std::size_t index) const;
  Xbyak::Address address_of(Slot slot);
  Xbyak::Address constant(const double& value);
  void store(Slot slot, const Register& value);

  Register read(Slot slot);
  Mask nonzero(Slot slot);
  /// Whether the value is known to be 0 or 1.
  bool is_truth(Slot slot) const;

  /// A step's result goes into a vacant register, and is then held as its slot's value.
  Register vacant_vector();
  Mask vacant_mask();
  void hold(Slot out, LastReader last_reader, const Register& value);
  void hold(Slot out, LastReader last_reader, const Mask& truth);

  std::size_t now = 0;  ///< the step in hand

 private:
  struct Holding {
    Slot slot;
    std::size_t last_use = 0;
    LastReader unsaved_until;
    bool is_truth = false;
  };
  static constexpr std::size_t first_mask = 2;

  void load(const Register& value, Slot slot);
  void widen(const Register& value, std::size_t mask);
  void forget(Slot overwritten);

  bool is_loop_ = false;
  std::size_t first_free_ = 0;
  std::array<Holding, 32> vectors_;
  std::array<Holding, 5> masks_;
};

}  // namespace thetahat::graph
