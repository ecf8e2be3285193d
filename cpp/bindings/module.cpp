#include "bindings/bindings.hpp"

PYBIND11_MODULE(STRUCTSVM_MODULE, module) {
  using namespace structsvm::bindings;
  bind_kernels(module);
  bind_solvers(module);
  bind_paths(module);
  bind_structured(module);
}
