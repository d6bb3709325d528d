// The instruction sets that the kernels are built for. Include this before Highway's own headers.
//
// The list is of those that we want, so that a set which a later Highway adds is never chosen in
// place of AVX3 (AVX-512), which fused code needs. x86 processors below AVX2 get the scalar code,
// as they lack the fused multiply-add that the same bits rest on. ARM's SVE is left out because the
// kernels need vectors whose width is known when they are compiled.
#pragma once

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SCALAR))

// The scalar code is always built, whatever the compiler and its -march. Highway would otherwise
// emulate 128-bit vectors in its place, or on ARM assume NEON with AES, which some processors lack.
#define HWY_BASELINE_TARGETS HWY_SCALAR
#define HWY_BROKEN_EMU128 1
