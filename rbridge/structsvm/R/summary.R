#' Summaries, coefficients and reports
#'
#' `summary()` tells training error, tuning error and nested error apart. `coef()` gives a linear
#' fit's weights in the data's own units. `report()` writes one self-contained HTML file, with
#' tables, plots, a methods paragraph, versions and the seed.
#'
#' @param object,result A fit or, except for `coef()`, any other result.
#' @param path A file's name.
#' @param ... For `report()`: a `title`, and `also`, a list of results for further sections.
#' @return `summary()`: a list with `$facts`, `$tables`, `$notes` and `$methods`. `coef()`: a named
#'   vector, or a matrix with a column for each group or class. `report()`: the path, invisibly.
#' @examples
#' fit <- svm(heart_disease ~ age + thal, dataset("heart"), kernel = Linear())
#' summary(fit)
#' coef(fit)
#' report(fit, tempfile(fileext = ".html"))
#' @export
summary.structsvm_result <- function(object, ...) python_call(object, "summary")

#' @export
print.structsvm_summary <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

#' @rdname summary.structsvm_result
#' @export
coef.structsvm_fit <- function(object, ...) {
  weights <- object$coef
  if (is.data.frame(weights)) as.matrix(weights) else weights
}

#' @rdname summary.structsvm_result
#' @export
report <- function(result, path, ...) {
  invisible(python_call(result, "report", list(path.expand(path), ...)))
}
