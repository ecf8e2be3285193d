#' The bundled data sets
#'
#' They are their creators' work. `describe_dataset()` prints what one holds and who made it.
#'
#' @param name `"heart"`, `"wisconsin"`, `"boston"`, `"srbct"` or `"exam"`.
#' @param split For `"srbct"`, `"train"` or `"test"`: only these rows, without the column `split`.
#' @return A data frame, with text as factors; or, invisibly, the description.
#' @examples
#' describe_dataset("heart")
#' str(dataset("heart"))
#' @export
dataset <- function(name, split = NULL) {
  text_as_factors(python_call(NULL, "datasets.load", list(name, split)))
}

#' @rdname dataset
#' @export
describe_dataset <- function(name) {
  text <- python_call(NULL, "datasets.describe", list(name))
  writeLines(text)
  invisible(text)
}
