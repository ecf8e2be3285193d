#include "bindings/bindings.hpp"

namespace structsvm::bindings {
void bind_solvers(py::module_& /*module*/) {}
}  // namespace structsvm::bindings
