# Reduces R values to the vectors and lists that Python reads.
outgoing <- function(x, with_bytes = TRUE) {
  if (inherits(x, "structsvm_result")) {
    bytes <- if (with_bytes) .subset2(x, "bytes") else raw()
    structure(list(.subset2(x, "key"), bytes), class = "structsvm_result")
  } else if (is.data.frame(x)) {
    replace_columns(flat_frame(x), function(column) !is.null(attributes(column)), plain_column)
  } else if (is.list(x) && !is.object(x)) {
    lapply(x, outgoing, with_bytes)
  } else {
    x
  }
}

plain_column <- function(x) {
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  if (is.list(x)) {
    return(rep(list(list()), length(x)))
  }
  attributes(x) <- attributes(x)[intersect(names(attributes(x)), c("class", "levels", "units"))]
  x
}
