#include "bindings/bindings.hpp"
#include "kernels/cached.hpp"
#include "kernels/grouped.hpp"
#include "kernels/linear.hpp"
#include "kernels/pointwise.hpp"
#include "kernels/stored.hpp"

namespace structsvm::bindings {
namespace {

using NewPoints = std::optional<PointsView>;

template <class Link>
std::shared_ptr<Gram> pointwise(Link link, const PointsView& x, const NewPoints& new_x) {
  return std::make_shared<PointwiseGram<Link>>(link, x, new_x);
}

std::shared_ptr<Gram> linear_gram(const Points& x) {
  return keeping(x, std::make_unique<LinearGram<PointsView>>(view_of(x)));
}

MatrixXd times(const Gram& gram, const MatrixXd& coef) {
  require(coef.rows() == gram.cols(), "there must be one row of coefficients for each column");
  return run([&](Team& team) {
    MatrixXd out;
    gram.apply(all_of(gram.rows()), all_of(gram.cols()), coef, out, team);
    return out;
  });
}

RowMatrix<double> dense(const Gram& gram) {
  return run([&](Team& team) {
    Block<double> out;
    gram.block(all_of(gram.rows()), all_of(gram.cols()), out, team);
    return RowMatrix<double>(out);
  });
}

}  // namespace

void bind_kernels(py::module_& module) {
  py::classh<Gram>(module, "Gram", py::module_local())
      .def("times", times, "coef"_a)
      .def("dense", dense)
      .def("diagonal", &Gram::diagonal)
      .def("stored", [](const Gram& gram) {
        return run([&](Team& team) { return StoredGram::of(gram, team); });
      });

  py::classh<StoredGram, Gram>(module, "StoredGram", py::module_local())
      .def(py::init([](const PointsView& values) {
             return std::make_shared<StoredGram>(Block<double>(values));
           }),
           "values"_a)
      .def(
          "gaussian",
          [](std::shared_ptr<const StoredGram> distances, double gamma) -> std::shared_ptr<Gram> {
            return std::make_shared<StoredGaussian>(std::move(distances), gamma);
          },
          "gamma"_a);

  py::classh<CachedGram, Gram>(module, "CachedGram", py::module_local())
      .def(py::init<GramPtr, Index>(), "source"_a.none(false), "bytes"_a)
      .def_property_readonly("stored_columns", &CachedGram::stored_columns);

  py::classh<GroupedGram, Gram>(module, "GroupedGram", py::module_local())
      .def(py::init<std::vector<GramPtr>, Codes, Codes, double>(), "grams"_a, "row_groups"_a,
           "col_groups"_a, "constant"_a);

  module.def("linear_gram", linear_gram, "x"_a);
  module.def(
      "sparse_linear_gram",
      [](const SparsePoints& x) -> std::shared_ptr<Gram> {
        return std::make_shared<LinearGram<SparsePoints>>(x);
      },
      "x"_a);
  module.def(
      "distance_gram", [](const PointsView& x) { return pointwise(DistanceLink{}, x, {}); }, "x"_a);
  module.def(
      "gaussian_gram",
      [](double gamma, const PointsView& x, const NewPoints& new_x) {
        auto gram = pointwise(GaussianLink(gamma), x, new_x);
        // Past this, even double precision loses the distances between near points.
        require(new_x || gram->single_precision_error() < 1e6,
                "the RBF width is under a millionth of the inputs' spread: scale the inputs");
        return gram;
      },
      "gamma"_a, "x"_a, "new_x"_a.noconvert() = py::none());
  module.def(
      "polynomial_gram",
      [](double gamma, double constant, int degree, const PointsView& x, const NewPoints& new_x) {
        return pointwise(PolynomialLink{gamma, constant, degree}, x, new_x);
      },
      "gamma"_a, "constant"_a, "degree"_a, "x"_a, "new_x"_a.noconvert() = py::none());
}

}  // namespace structsvm::bindings
