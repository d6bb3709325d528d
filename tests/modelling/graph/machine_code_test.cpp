// Fused code gives the same bits as the steps that it replaces, so no test of a result would notice
// its absence. These tests ask the compiler, and not Highway, what the processor can do.
#include <gtest/gtest.h>

#include "base/numerics/vector_kernels.hpp"
#include "modelling/graph/jit/fusion.hpp"

namespace thetahat {
namespace {

bool processor_has_avx2() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

/// Fuses the two steps of (2 + 3) * 3 under a cap on the vector width, runs the schedule, and says
/// whether the steps became machine code.
bool is_fused_under(const char* cap) {
  const double a = 2, b = 3;
  double sum = 0, product = 0;
  graph::Schedule schedule;
  schedule.passes.emplace_back().scalars = {
      {numerics::Operation::add, &a, &b, &b, &sum, nullptr},
      {numerics::Operation::multiply, &sum, &b, &b, &product, nullptr}};
  numerics::limit_vector_width(cap);
  graph::fuse(schedule);
  numerics::limit_vector_width("avx512");
  schedule.run(graph::DataSet{.rows = 0});
  EXPECT_EQ(product, 15);
  return !schedule.instructions.empty();
}

TEST(MachineCode, IsMadeWheneverTheProcessorHasAvx2) {
  EXPECT_EQ(is_fused_under("avx512"), processor_has_avx2());
  EXPECT_EQ(is_fused_under("avx2"), processor_has_avx2());
}

TEST(MachineCode, IsNotMadeWithoutVectors) { EXPECT_FALSE(is_fused_under("none")); }

}  // namespace
}  // namespace thetahat
