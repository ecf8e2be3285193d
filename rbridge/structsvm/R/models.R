#' Fit a support vector machine
#'
#' `svm()` fits one machine, to classes or amounts. `svm_by_group()` fits one to each group.
#' `svm_plus()` fits one whose slack is modelled by group or from privileged columns. `svm_mtl()`
#' fits a shared function plus a correction for each group. `msvm()` is the multicategory SVM of
#' Lee, Lin and Wahba.
#'
#' One number is fixed, several are tuned by cross-validation, and an omitted parameter is tuned
#' over a grid chosen from the data.
#'
#' @section Parameters:
#' * `C`: the price of slack, or `"analytic"` in regression. `msvm()` takes the penalty `lam`.
#' * `kernel`: one of the [kernels], or a list of them.
#' * `epsilon`: the half-width of the regression tube.
#' * `correction`, `correction_penalty`: the correcting kernel and its penalty, in `svm_plus()` and
#'   `svm_mtl()`. A named list gives each group its own kernel.
#' * `privileged`: in `svm_plus()`, a one-sided formula of columns known in training only.
#' * `intercepts`: in `svm_mtl()`, `"free"` or `"shrunk"`.
#' * `cost`: in `msvm()`, a matrix with true classes as rows and predicted ones as columns.
#'
#' @section Shared arguments:
#' * `task`: `"classification"` or `"regression"`; by default read from the response.
#' * `positive`: the class that a positive decision value means; by default the second level.
#' * `class_weight`: `"balanced"`, or a vector named by class.
#' * `scale`: `"standard"`, `"range"` or `FALSE`.
#' * `folds`: a count, or a column whose levels are left out one at a time.
#' * `cluster`: a column, such as the patient, whose rows stay together in folds.
#' * `metric`: `"error"`, `"balanced_error"`, `"auc"`, `"hinge"`, `"mse"` or `"mae"`.
#' * `probability`: whether to calibrate, so that `predict()` can give probabilities.
#' * `seed`: by default drawn from R's generator, so that [set.seed()] governs the folds.
#' * `tol`, `solver`, `n_jobs`, `progress`: the duality gap to reach, the algorithm, the number of
#'   threads, and whether to show a bar.
#'
#' @section Formulas:
#' Groups follow a bar: a column, `a:b`, `bins(x, 3)` or `bins(x, c(47, 55))`. A dot leaves out the
#' response, the group, and the weight, fold, cluster and privileged columns. Your own functions and
#' variables are found in the formula's environment, and kept with the fit.
#'
#' `scale(x)`, `poly(x, 2)`, `splines::ns()` and `splines::bs()` are learnt again in each fold. Any
#' other input whose value depends on the other rows, such as `cut(x, 3)`, is refused wherever rows
#' are held out, as in tuning. Write it with fixed numbers instead.
#'
#' @param formula A formula, such as `y ~ . | centre`.
#' @param data A data frame, a tibble or a list of columns.
#' @param ... The model's parameters and the shared arguments, by name.
#' @param subset The rows to use, evaluated in `data`.
#' @param weights A weight for each row, evaluated in `data`. Weight 2 counts a row twice.
#' @param na.action `na.omit`, `na.exclude` or `na.fail`, as in [lm()]. `na.pass` is `na.exclude`.
#' @param x,y,groups In place of `formula` and `data`: a matrix, the response and any groups.
#' @return A fit. See [predict.structsvm_fit()] and [structsvm_result].
#' @examples
#' heart <- dataset("heart")
#' fit <- svm_mtl(heart_disease ~ . | sex, heart, C = c(0.1, 1), correction = RBF(width = 2))
#' fit
#' table(predict(fit, heart), heart$heart_disease)
#'
#' svm(as.matrix(iris[1:4]), iris$Species, C = 1)
#' msvm(Species ~ ., iris, lam = 0.01, subset = Sepal.Width > 2.5)
#' @include fitting.R
#' @export
svm <- model_function("svm")

#' @rdname svm
#' @export
svm_by_group <- model_function("svm_by_group")

#' @rdname svm
#' @export
svm_plus <- model_function("svm_plus")

#' @rdname svm
#' @export
svm_mtl <- model_function("svm_mtl")

#' @rdname svm
#' @export
msvm <- model_function("msvm")

#' Select terms
#'
#' `structured_svm()` fits one function for each term of the formula, and gives each a weight theta
#' that may be zero. `selection_frequency()` repeats that on bootstrap samples.
#'
#' @section Parameters:
#' * `lam`, `lam_theta`: the penalties on roughness and on the sum of theta.
#' * `kernel`: the kernel of each numeric variable, by default [Spline()].
#' * `theta_max`: the cap on each theta.
#' * `update`: `"one_step"`, `"optimal"` or a number of steps.
#' * `lam_final`: replaces `lam` in the last step.
#' * `keep`: terms that always stay in.
#' * `screen`: how many numeric variables to consider, by F-ratio.
#' * `one_se`: whether to take the sparsest fit within a standard error of the best.
#' * `epsilon`, `cost`: as in [svm()].
#' * `replicates`, `test`: in `selection_frequency()`, the number of samples, and a data frame on
#'   which to measure errors; with `x` and `y`, a list of another `x` and `y`.
#'
#' @inheritParams svm
#' @return A fit with `$theta`, `$selected` and `$components(newdata)`; or a study with
#'   `$frequency`, `$replicates` and `$errors`.
#' @examples
#' fit <- structured_svm(Species ~ .^2, iris, lam = 2^-8, lam_theta = 2^-6)
#' fit$selected
#' selection_frequency(Species ~ ., iris, lam = 2^-8, lam_theta = 2^-6, replicates = 10)$frequency
#' @export
structured_svm <- model_function("structured_svm")

#' @rdname structured_svm
#' @export
selection_frequency <- model_function("selection_frequency")

#' Regularisation paths
#'
#' `lambda_path()` finds the fit at every `lam`, down to `lam_min`. `theta_path()` finds the
#' structured SVM's theta at every `lam_theta`, down to `lam_theta_min`. They take the other
#' parameters of [svm()] and [structured_svm()]. `lambda_path()` also takes `model`, `max_steps`,
#' `basis`, and `validation` data on which to stop after `patience`.
#'
#' @inheritParams svm
#' @return A path. `$at(value)` is a fit, and `$cross_validate()` the exact error curve. It also has
#'   `$breakpoints` and `$events`.
#' @examples
#' path <- lambda_path(Species ~ ., iris, kernel = Linear(), lam_min = 1e-3)
#' path$at(0.02)
#' theta_path(Species ~ ., iris, lam = 2^-8)$order
#' @export
lambda_path <- model_function("lambda_path")

#' @rdname lambda_path
#' @export
theta_path <- model_function("theta_path")

#' Compare the ways to treat groups
#'
#' Compares one SVM, an SVM for each group, SVM+ and SVM+MTL by nested cross-validation. Beside the
#' shared arguments of [svm()], it takes `protocol` (`"default"` or `"cherkassky"`), `methods`,
#' `repeats` and `privileged`.
#'
#' @inheritParams svm
#' @return A comparison, with `$table`, `$differences` and `$folds`.
#' @examples
#' compare_methods(heart_disease ~ . | sex, dataset("heart"),
#'   methods = c("svm_linear", "by_group_linear")
#' )$table
#' @export
compare_methods <- model_function("compare_methods")

#' Estimate a fit's error
#'
#' Reruns everything, scaling and tuning included, in each fold.
#'
#' @param fit A fit.
#' @param folds A count, or the name of a column whose levels are left out one at a time. By
#'   default, the fit's own.
#' @param cluster A column whose rows stay together. By default, the fit's own.
#' @param ... `repeats`, `metric`, `n_jobs` or `progress`, by name.
#' @param seed By default the fit's own if it was given one, else drawn from R's generator.
#' @return A result with `$error`, `$sd`, `$folds` and `$predictions`.
#' @examples
#' fit <- svm(heart_disease ~ . - sex, dataset("heart"), kernel = Linear())
#' cross_validate(fit)
#' cross_validate(fit, folds = "sex")$folds
#' @export
cross_validate <- function(fit, folds = NULL, ..., cluster = NULL, seed = NULL) {
  folds <- column_or_value(rlang::enquo0(folds))
  cluster <- column_or_value(rlang::enquo0(cluster))
  if (is.null(seed) && inherits(fit, "structsvm_fit") && isTRUE(context_of(fit)$drew_seed)) {
    seed <- draw_seed()
  }
  derive("cross_validate", fit, folds, ..., cluster = cluster, seed = seed)
}

#' Fit again on fewer basis functions
#'
#' @param fit A fit from [svm()], [msvm()] or [svm_mtl()].
#' @param basis How many rows to choose, or `TRUE` or `FALSE` for each row, or the rows' names.
#' @param ... `n_jobs`.
#' @return A fit, with `$basis` and `$thinning_cost()`.
#' @examples
#' fit <- msvm(Species ~ ., iris, lam = 0.01, kernel = RBF(width = 2))
#' thin(fit, 20)$thinning_cost()
#' @export
thin <- function(fit, basis, ...) derive("thin", fit, unname(basis), ...)

derive <- function(name, fit, ...) {
  if (!inherits(fit, "structsvm_fit")) {
    refuse(name, "() needs a fit from structsvm, not an object of class ", class(fit)[1], ".")
  }
  call_with_context(context_of(fit), NULL, name, list(fit, ...))
}
