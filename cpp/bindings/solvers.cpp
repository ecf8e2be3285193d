#include "bindings/sweep.hpp"
#include "problems/msvm.hpp"
#include "problems/svm_mtl.hpp"
#include "problems/svm_plus.hpp"
#include "solvers/sweep.hpp"

namespace structsvm::bindings {
namespace {

Method method_named(const std::string& name) {
  if (name == "coordinate") return Method::coordinate;
  if (name == "active_set") return Method::active_set;
  require(name == "auto", "there is no such solver");
  return Method::automatic;
}

Sweep solve_grid(const Problem& problem, const std::vector<std::pair<double, double>>& penalties,
                 double tolerance, const std::string& solver, const Sweep* start, bool proof) {
  std::vector<Penalties> grid;
  grid.reserve(penalties.size());
  for (const auto& [C, correction] : penalties) grid.push_back({C, correction});
  const Settings settings{tolerance, method_named(solver), proof};
  const std::vector<Fit> none;
  return run([&](Team& team) {
    return Sweep{problem,
                 sweep(problem, grid, start != nullptr ? start->fits : none, settings, team)};
  });
}

}  // namespace

void bind_solvers(py::module_& module) {
  py::classh<Margins>(module, "Margins", py::module_local())
      .def(py::init<VectorXd, VectorXd, std::optional<double>>(), "y"_a, "weights"_a, "epsilon"_a);

  py::classh<Problem>(module, "Problem", py::module_local())
      .def_readonly("row", &Problem::row)
      .def_readonly("channel", &Problem::channel)
      .def("solve", solve_grid, "penalties"_a, "tol"_a, "solver"_a, "start"_a = nullptr,
           "proof"_a = true);

  py::classh<Sweep>(module, "Sweep", py::module_local())
      .def("coefficients", [](const Sweep& s, Index term) { return s.stack(term, coefficients); })
      .def("intercepts", [](const Sweep& s, Index term) { return s.stack(term, intercepts); })
      .def("objectives",
           [](const Sweep& s) {
             return s.each([](const auto& x) { return x.certificate.objective; });
           })
      .def("gaps",
           [](const Sweep& s) { return s.each([](const auto& x) { return x.certificate.gap; }); })
      .def("coordinate_steps",
           [](const Sweep& s) { return s.each([](const auto& x) { return x.coordinate_steps; }); })
      .def("splitting_steps",
           [](const Sweep& s) { return s.each([](const auto& x) { return x.splitting_steps; }); })
      .def("active_set_steps",
           [](const Sweep& s) { return s.each([](const auto& x) { return x.active_set_steps; }); });

  module.def("svm", svm, "gram"_a, "margins"_a);
  module.def("svm_mtl", svm_mtl, "gram"_a, "correction"_a, "groups"_a, "margins"_a,
             "free_intercepts"_a);
  module.def("svm_plus", svm_plus, "gram"_a, "correction"_a, "groups"_a, "margins"_a);
  module.def("msvm", msvm, "gram"_a, "y"_a, "weights"_a, "cost"_a);
  module.def("contrasts", contrasts, "k"_a);
}

}  // namespace structsvm::bindings
