# Data frames as people have them, as plain ones.

as_frame <- function(data) {
  if (is.null(data) || is.data.frame(data)) {
    return(data)
  }
  if (is.matrix(data) || is.table(data)) {
    return(as.data.frame(data))
  }
  rows <- if (is.list(data) && !is.null(names(data))) unique(vapply(data, NROW, 0))
  if (length(rows) != 1) {
    refuse("The data must be a data frame, or a named list of columns of one length.")
  }
  new_frame(data, .set_row_names(as.integer(rows)))
}

# A base data frame whose columns are vectors. Those of a matrix `X` become `X1`, `X2`, ...
flat_frame <- function(data) {
  columns <- as.list(data)
  nested <- lengths(lapply(columns, dim)) > 1
  if (any(nested)) {
    parts <- lapply(seq_along(columns), function(j) columns[j])
    parts[nested] <- Map(split_columns, columns[nested], names(columns)[nested])
    columns <- do.call(c, parts)
  }
  frame <- new_frame(columns, .row_names_info(data, 0L))
  attr(frame, "computed_in_r") <- attr(data, "computed_in_r")
  frame
}

# Named as in `model.matrix`.
split_columns <- function(x, name) {
  if (NCOL(x) == 1 && !is.data.frame(x)) {
    dim(x) <- NULL
    return(stats::setNames(list(x), name))
  }
  if (length(dim(x)) > 2) {
    x <- matrix(x, nrow(x))
  }
  labels <- if (is.null(colnames(x))) seq_len(ncol(x)) else colnames(x)
  columns <- if (is.data.frame(x)) as.list(x) else lapply(seq_len(ncol(x)), function(j) x[, j])
  stats::setNames(columns, make.unique(paste0(name, labels)))
}

# `data.frame` and `[<-` check each column, which is slow with thousands of them.
new_frame <- function(columns, row_names) {
  names <- names_of(columns)
  attributes(columns) <- list(names = names, class = "data.frame", row.names = row_names)
  columns
}

replace_columns <- function(frame, where, with) {
  chosen <- vapply(frame, function(column) is.list(column) || where(column), NA)
  frame <- unclass(frame)
  frame[chosen] <- lapply(frame[chosen], with)
  class(frame) <- "data.frame"
  frame
}

# Text gets R's order of levels. What looks like numbers, with or without a unit, or like names of
# rows stays text, so that Python can tell it from categories that the user declared.
text_as_factors <- function(frame) {
  replace_columns(frame, is.character, function(column) {
    if (is.list(column)) {
      return(column)
    }
    labels <- unique(column[!is.na(column)])
    if (length(labels) > 1000) {
      return(column)
    }
    numbers <- all(grepl("^[-+0-9.eE[:space:]]*$", labels, useBytes = TRUE))
    units <- sub("^[-+0-9.,[:space:]]+", "", labels, useBytes = TRUE)
    measured <- length(labels) > 10 && all(units == units[1])
    if (numbers || measured) column else factor(column)
  })
}

take_rows <- function(x, rows) if (length(dim(x)) > 1) x[rows, , drop = FALSE] else x[rows]
