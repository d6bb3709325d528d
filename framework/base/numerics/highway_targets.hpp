// Comes before Highway's own headers. Below AVX2 there is only the portable code, as those
// processors lack the fused multiply-add that the same bits rest on.
#pragma once

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
