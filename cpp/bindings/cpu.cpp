// Tells which of the core's modules this processor can run, without loading any of them.
#include <pybind11/pybind11.h>

PYBIND11_MODULE(_cpu, module) {
  module.def("instruction_sets", [] {
    pybind11::list best_first;
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
      best_first.append("avx512");
    }
    if (avx2) best_first.append("avx2");
#endif
    best_first.append("baseline");
    return best_first;
  });
}
