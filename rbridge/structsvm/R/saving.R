#' Share a result with Python
#'
#' These write and read the files of Python's `result.save(path)` and `pystructsvm.load(path)`. A
#' file holds the training rows and no code. So a model whose formula needs R's functions cannot
#' compute those terms after it is loaded, and says so. Within R, use [saveRDS()].
#'
#' @param result A fit, comparison, study or path.
#' @param path A file's name.
#' @return `load_model()` returns the result.
#' @examples
#' path <- tempfile(fileext = ".ssvm")
#' save_model(svm(Species ~ ., iris, C = 1, kernel = Linear()), path)
#' predict(load_model(path), iris[c(1, 51, 101), ])
#' @export
save_model <- function(result, path) {
  computed <- python("outline", result)$computed_in_r
  if (length(computed)) {
    warning(warningCondition(class = "structsvm_warning", paste0(
      "The file will not hold the R code for ", toString(computed, 80), ". saveRDS() keeps it."
    )))
  }
  invisible(python_call(result, "save", list(path.expand(path))))
}

#' @rdname save_model
#' @export
load_model <- function(path) python_call(NULL, "load", list(path.expand(path)))
