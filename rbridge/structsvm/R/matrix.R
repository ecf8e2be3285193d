# The `x, y` form, as a formula and a frame.

from_matrix <- function(x, y, groups) {
  if (inherits(y, "formula")) {
    refuse("The formula comes first, then the data. In a pipe, write data = _.")
  }
  if (length(dim(x)) != 2 || NROW(y) != nrow(x) || NCOL(y) != 1) {
    refuse("x must be a matrix or a data frame, and y must have one value for each of its rows.")
  }
  names <- matrix_names(x)
  own <- utils::tail(make.unique(c(names, "y", "groups")), 2)
  layout <- list(names = names, named = !is.null(colnames(x)), response = own[1], groups = own[2])
  data <- matrix_frame(x, layout, groups)
  data[[own[1]]] <- if (is.data.frame(y)) y[[1]] else y
  text <- paste(own[1], "~ .", if (!is.null(groups)) paste("|", own[2]))
  list(formula = stats::as.formula(text, baseenv()), data = data, matrix = layout)
}

# Genes often share a name, or lack one.
matrix_names <- function(x) {
  names <- if (is.null(colnames(x))) character(ncol(x)) else colnames(x)
  blank <- is.na(names) | !nzchar(names)
  names[blank] <- paste0("V", which(blank))
  make.unique(names)
}

# Columns go by name if both the training matrix and this one have names, else by position.
matrix_frame <- function(x, layout, groups = NULL) {
  if (is.null(dim(x))) {
    x <- if (length(layout$names) == 1) matrix(x) else t(x)
  }
  names <- matrix_names(x)
  if (!layout$named || is.null(colnames(x))) {
    if (ncol(x) != length(layout$names)) {
      refuse("The model was fitted on ", length(layout$names), " columns, not ", ncol(x), ".")
    }
    names <- layout$names
  }
  frame <- stats::setNames(as.data.frame(if (is.data.frame(x)) x else as.matrix(x)), names)
  if (!is.null(groups)) {
    if (length(groups) != nrow(frame)) {
      refuse("groups must have one value for each of the ", nrow(frame), " rows.")
    }
    frame[[layout$groups]] <- groups
  }
  frame
}
