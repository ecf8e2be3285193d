#' Kernels
#'
#' One number is fixed, and several are tuned. An omitted width is tuned over a grid chosen from
#' the data.
#'
#' @param ... For `RBF()`, `width` or `gamma`, by name: the kernel is
#'   `exp(-|x - z|^2 / (2 width^2))` or `exp(-gamma |x - z|^2)`. For `Polynomial()`, `degree`,
#'   `gamma` and `coef0`: it is `(gamma x.z + coef0)^degree`. For `Spline()`, `split = TRUE` gives a
#'   term's linear and smooth parts a weight each.
#' @return A kernel, for the arguments `kernel` and `correction`.
#' @examples
#' RBF(width = c(1, 2, 4))
#' svm(Species ~ ., iris, C = 1, kernel = list(Linear(), Polynomial(degree = 2)))
#' @name kernels
NULL

new_kernel <- function(name, ...) python_call(NULL, name, lapply(list(...), unname))

#' @rdname kernels
#' @export
Linear <- function() new_kernel("Linear")

#' @rdname kernels
#' @export
Polynomial <- function(...) new_kernel("Polynomial", ...)

#' @rdname kernels
#' @export
RBF <- function(...) new_kernel("RBF", ...)

#' @rdname kernels
#' @export
Spline <- function(...) new_kernel("Spline", ...)

#' @export
format.structsvm_kernel <- function(x, ...) {
  deparse1(as.call(c(as.name(class(x)[1]), unclass(x))), control = NULL)
}

#' @export
print.structsvm_kernel <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}
