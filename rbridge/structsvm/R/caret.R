#' A model definition for caret
#'
#' caret tunes `C` (or `lam`, in `msvm`), the RBF kernel's `width` and, in the grouped models,
#' `correction_penalty`. There the width is the correcting kernel's. Other arguments of
#' `caret::train()` go to the model. Call `train(x, y)` with a data frame, so that factors stay
#' whole.
#'
#' @param model `"svm"`, `"msvm"`, `"svm_by_group"`, `"svm_plus"` or `"svm_mtl"`.
#' @param groups The name of the column of `x` that holds the groups.
#' @return A list for the `method` argument of `caret::train()`.
#' @examples
#' if (requireNamespace("caret", quietly = TRUE)) {
#'   caret::train(iris[1:4], iris$Species,
#'     method = caret_model("svm"), tuneLength = 2, trControl = caret::trainControl("cv", 3)
#'   )$bestTune
#' }
#' @export
caret_model <- function(model = c("svm", "msvm", "svm_by_group", "svm_plus", "svm_mtl"),
                        groups = NULL) {
  model <- match.arg(model)
  corrected <- model %in% c("svm_plus", "svm_mtl")
  tuned <- c(if (model == "msvm") "lam" else "C", "width", if (corrected) "correction_penalty")
  inputs <- function(x) if (is.null(groups)) x else x[, colnames(x) != groups, drop = FALSE]
  group_of <- function(x) if (!is.null(groups)) as.data.frame(x)[[groups]]
  predicting <- function(type) {
    function(modelFit, newdata, submodels = NULL) {
      values <- predict(fit_of(modelFit), inputs(newdata), type, groups = group_of(newdata))
      if (type == "prob") as.data.frame(values) else unname(values)
    }
  }
  list(
    label = paste("structsvm", model),
    library = "structsvm",
    type = c("Classification", if (model != "msvm") "Regression"),
    parameters = data.frame(parameter = tuned, class = "numeric", label = tuned),
    grid = function(x, y, len = 3, search = "grid") {
      caret_grid(tuned, dim(inputs(x)), len, search)
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      kernel <- stats::setNames(list(RBF(width = param$width)), "kernel")
      if (corrected) {
        kernel <- c(list(correction = kernel[[1]]), if (!"kernel" %in% ...names()) {
          list(kernel = if (is.factor(y)) Linear() else kernel[[1]])
        })
      }
      arguments <- c(
        list(x = quote(inputs(x)), y = quote(y), groups = quote(group_of(x)), weights = wts),
        list(task = if (is.factor(y)) "classification" else "regression"),
        list(probability = classProbs && is.factor(y)), param[setdiff(tuned, "width")], kernel
      )
      # caret adds its own fields to what it is given.
      list(fit = do.call(model, c(arguments, list(...))))
    },
    predict = predicting("response"),
    prob = predicting("prob"),
    levels = function(x) levels(context_of(fit_of(x))$response$empty),
    sort = function(x) x[order(if (model == "msvm") -x$lam else x$C, -x$width), ]
  )
}

fit_of <- function(wrapper) wrapper[["fit"]]

# Powers of 4 around values that suit standardised inputs.
caret_grid <- function(tuned, size, count, search) {
  centres <- c(C = 1, lam = 0.5 / size[1], width = sqrt(size[2]), correction_penalty = 1)[tuned]
  if (search == "grid") {
    expand.grid(lapply(centres, function(centre) centre * 4^(seq_len(count) - (count + 1) / 2)))
  } else {
    as.data.frame(lapply(centres, function(centre) centre * 4^stats::runif(count, -2, 2)))
  }
}
