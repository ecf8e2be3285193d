#' Predictions, fitted values and residuals
#'
#' A row of new data that lacks an input gets `NA`. Training rows that were left out are dropped
#' under `na.omit`, and are `NA` under `na.exclude`.
#'
#' @param object A fit.
#' @param newdata A data frame, or a matrix if the model was fitted on one. By default, the training
#'   rows.
#' @param type `"response"` (or `"class"`) for labels or amounts, `"decision"` for the values behind
#'   them, or `"prob"` for probabilities, from a fit made with `probability = TRUE`.
#' @param groups The rows' groups, if the model was fitted on `x`, `y` and `groups`.
#' @param ... For `predict()`: `unseen_groups = "shared"` lets SVM+MTL use its shared function for a
#'   new group, and `pairwise = TRUE` gives the decision value of each pair of classes.
#' @return A vector or factor named by row, or a matrix with a column for each class. A residual is
#'   the response minus its fitted value or, for classes, 1 if the row is misclassified, else 0.
#' @examples
#' fit <- svm(Species ~ ., iris, C = 1, kernel = RBF(width = 2), probability = TRUE)
#' predict(fit, iris[c(1, 51, 101), ])
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#' mean(residuals(fit))
#' @export
predict.structsvm_fit <- function(object, newdata = NULL,
                                  type = c("response", "class", "decision", "prob"), ...,
                                  groups = NULL) {
  method <- switch(match.arg(type),
    decision = "decision_function",
    prob = "predict_proba",
    "predict"
  )
  for (name in intersect(...names(), names(foreign_arguments))) {
    refuse("predict() has no argument ", name, ". ", foreign_arguments[[name]])
  }
  context <- context_of(object)
  newdata <- new_data(newdata, context, groups)
  values <- call_with_context(context, object, method, list(data = newdata, ...),
    trim = function(frame) needed_part(frame, object)
  )
  if (method == "predict") {
    values <- as_response(values, object)
  } else if (is.data.frame(values)) {
    values <- as.matrix(values, rownames.force = TRUE)
  }
  if (is.null(newdata)) {
    return(training_rows(values, object))
  }
  rows <- row.names(newdata)
  if (is.matrix(values)) `rownames<-`(values, rows) else stats::setNames(values, rows)
}

foreign_arguments <- c(
  data = "Use newdata.", new_data = "Use newdata.", probability = 'Use type = "prob".',
  decision.values = 'Use type = "decision".', na.action = "An incomplete row is predicted as NA."
)

# Row names and unused text would take longer to send than a prediction takes. If a column is
# missing, all go, so that Python can suggest the nearest.
needed_part <- function(frame, fit) {
  needed <- context_of(fit)$columns
  kept <- if (length(needed) && all(needed %in% names(frame))) names(frame) %in% needed else TRUE
  new_frame(.subset(frame, kept), .set_row_names(nrow(frame)))
}

training_rows <- function(values, fit) {
  if (is.null(names(values)) && is.null(dim(values))) {
    names(values) <- seq_along(values)
  }
  if (isTRUE(context_of(fit)$pad)) values else take_rows(values, python("used_rows", fit))
}

#' @rdname predict.structsvm_fit
#' @export
fitted.structsvm_fit <- function(object, ...) predict(object)

#' @rdname predict.structsvm_fit
#' @export
residuals.structsvm_fit <- function(object, ...) {
  observed <- training_rows(python("observed", object), object)
  residual(observed, fitted(object), object)
}

residual <- function(observed, predicted, fit) {
  if (python("outline", fit)$task == "regression") {
    return(observed - predicted)
  }
  stats::setNames(as.numeric(as_response(observed, fit) != predicted), names(predicted))
}
