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
#' the data and, where the response is a column and is what was predicted, `.resid`.
#'
#' @param x A result; for `augment()`, a fit.
#' @param data,newdata The rows to predict. By default, the model's variables in the training rows.
#' @param type,... For `augment()`, arguments of [predict.structsvm_fit()].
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
augment.structsvm_fit <- function(x, data = NULL, newdata = data, type = "response", ...) {
  type <- match.arg(type, eval(formals(predict.structsvm_fit)$type))
  predicted <- predict(x, newdata, type, ...)
  response <- python("outline", x)$response
  if (is.null(newdata)) {
    newdata <- python("model_frame", x)
    newdata[[response]] <- as_response(newdata[[response]], x)
    newdata <- training_rows(newdata, x)
  }
  newdata <- as_frame(newdata)
  newdata$.fitted <- if (is.matrix(predicted)) predicted else unname(predicted)
  if (response %in% names(newdata) && type %in% c("response", "class")) {
    newdata$.resid <- residual(newdata[[response]], unname(predicted), x)
  }
  newdata
}
