// Marks a function that is compiled a second time, for processors with AVX2. The two give the same
// bits, as the compiler may not fuse or reorder arithmetic. The function must be private to its
// file: clang 14 gives it no symbol that another file could link to.
#pragma once

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_FOR_AVX2
#endif
