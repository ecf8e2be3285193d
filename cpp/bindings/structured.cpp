#include "bindings/bindings.hpp"
#include "kernels/anova.hpp"
#include "solvers/hinge_path.hpp"

namespace structsvm::bindings {
namespace {

std::shared_ptr<AnovaGram> anova_gram(const AnovaTerms& terms, const VectorXd& theta,
                                      const Points& x, const std::optional<Points>& new_x) {
  std::optional<PointsView> left;
  if (new_x) left.emplace(view_of(*new_x));
  return keeping(py::make_tuple(x, new_x),
                 std::make_unique<AnovaGram>(terms, theta, view_of(x), left));
}

HingeProgram hinge_program(const PointsView& columns, VectorXd offsets, VectorXd weights,
                           VectorXd prices, double cap) {
  require(offsets.size() == columns.cols() && weights.size() == columns.cols() &&
              prices.size() == columns.rows(),
          "the program's sizes disagree");
  require(columns.allFinite() && offsets.allFinite() && weights.allFinite() && prices.allFinite(),
          "the program must be finite");
  require((weights.array() > 0).all() && (prices.array() >= 0).all() && cap > 0,
          "weights and the cap must be positive, and prices not negative");
  return {columns, std::move(offsets), std::move(weights), std::move(prices), cap};
}

}  // namespace

void bind_structured(py::module_& module) {
  py::classh<AnovaTerms>(module, "AnovaTerms", py::module_local())
      .def(py::init<Codes, const Codes&, const Codes&, VectorXd, int>(), "starts"_a, "variables"_a,
           "shapes"_a, "constants"_a, "degree"_a);

  py::classh<AnovaGram, Gram>(module, "AnovaGram", py::module_local())
      .def(py::init(&anova_gram), "terms"_a, "theta"_a, "x"_a, "new_x"_a)
      .def(
          "term_products",
          [](const AnovaGram& gram, const MatrixXd& coef) {
            return run([&](Team& team) { return gram.term_products(coef, team); });
          },
          "coef"_a);

  py::classh<HingeProgram>(module, "HingeProgram", py::module_local())
      .def(py::init(&hinge_program), "columns"_a.noconvert(), "offsets"_a, "weights"_a, "prices"_a,
           "cap"_a, py::keep_alive<1, 2>())
      .def(
          "jumps",
          [](const HingeProgram& program, const VectorXd& parameters, double most_work) {
            require(std::is_sorted(parameters.begin(), parameters.end(), std::greater<>()) &&
                        (parameters.array() >= 0).all(),
                    "parameters must decrease, and not be negative");
            return run(
                [&](Team& team) { return hinge_jumps(program, parameters, most_work, team); });
          },
          "parameters"_a, "most_work"_a)
      .def(
          "descend",
          [](const HingeProgram& program, double parameter) {
            require(parameter >= 0, "the parameter must not be negative");
            return run([&](Team& team) { return hinge_descent(program, parameter, team); });
          },
          "parameter"_a)
      .def(
          "path",
          [](const HingeProgram& program, double floor, Index most_events) {
            const HingePath path =
                run([&](Team& team) { return hinge_path(program, floor, most_events, team); });
            return py::make_tuple(as_array(path.breakpoints), as_array(path.ends),
                                  as_array(path.variables), as_array(path.values));
          },
          "floor"_a, "most_events"_a);
}

}  // namespace structsvm::bindings
