#include "bindings/bindings.hpp"
#include "kernels/anova.hpp"

namespace structsvm::bindings {

void bind_structured(py::module_& module) {
  py::classh<AnovaTerms>(module, "AnovaTerms", py::module_local())
      .def(py::init<Codes, const Codes&, const Codes&, VectorXd, int>(), "starts"_a, "variables"_a,
           "shapes"_a, "constants"_a, "degree"_a);

  py::classh<AnovaGram, Gram>(module, "AnovaGram", py::module_local())
      .def(py::init<AnovaTerms, VectorXd, const PointsView&, const std::optional<PointsView>&>(),
           "terms"_a, "theta"_a, "x"_a.noconvert(), "new_x"_a.noconvert(), py::keep_alive<1, 4>(),
           py::keep_alive<1, 5>())
      .def(
          "term_products",
          [](const AnovaGram& gram, const MatrixXd& coef) {
            return run([&](Team& team) { return gram.term_products(coef, team); });
          },
          "coef"_a);
}

}  // namespace structsvm::bindings
