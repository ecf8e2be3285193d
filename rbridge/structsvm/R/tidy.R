#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' Results as data frames
#'
#' `tidy()` has a row for each term of a structured fit or a selection study, each coefficient of a
#' linear fit, each parameter of another fit, each method of a comparison, each fold of a
#' cross-validation, or each event of a path. `glance()` has one row. `augment()` adds `.fitted` to
#' the data and, where the response is one of their columns, `.resid`.
#'
#' @param x A result; for `augment()`, a fit.
#' @param data,newdata The rows to predict. By default, the model's variables in the training rows.
#' @param ... For `augment()`, arguments of [predict.structsvm_fit()].
#' @return A data frame.
#' @examples
#' fit <- svm(mpg ~ wt + hp, mtcars, kernel = Linear())
#' tidy(fit)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.structsvm_result <- function(x, ...) python("tidy", x)

#' @rdname tidy.structsvm_result
#' @export
glance.structsvm_result <- function(x, ...) python("glance", x)

#' @rdname tidy.structsvm_result
#' @export
augment.structsvm_fit <- function(x, data = NULL, newdata = data, ...) {
  predicted <- unname(predict(x, newdata, ...))
  response <- python("outline", x)$response
  if (is.null(newdata)) {
    newdata <- python("model_frame", x)
    newdata[[response]] <- as_response(newdata[[response]], x)
    newdata <- training_rows(newdata, x)
  }
  newdata <- as_frame(newdata)
  newdata$.fitted <- predicted
  if (response %in% names(newdata)) {
    newdata$.resid <- residual(newdata[[response]], predicted, x)
  }
  newdata
}
