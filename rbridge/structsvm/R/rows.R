# The rows that `subset` and `na.action` leave, or NULL for all. Python leaves out incomplete rows
# itself, and counts them, so R's actions that do only that are not run.
chosen_rows <- function(translated, subset, na_action) {
  frame <- translated$frame
  rows <- if (!is.null(subset)) subset_rows(subset, frame)
  omitting <- list(stats::na.omit, stats::na.exclude, stats::na.pass)
  if (any(vapply(omitting, identical, NA, na_action))) {
    return(rows)
  }
  if (!identical(na_action, stats::na.fail)) {
    refuse("na.action must be na.omit, na.exclude, na.pass or na.fail.")
  }
  used <- is.null(translated$variables) | names(frame) %in% translated$variables
  lacking <- vapply(frame[used], function(x) anyNA(if (is.null(rows)) x else x[rows]), NA)
  if (any(lacking)) {
    refuse("There are missing values in ", toString(names(which(lacking)), 80), " (na.fail).")
  }
  rows
}

subset_rows <- function(subset, frame) {
  if (is.logical(subset) && length(subset) %in% c(1, nrow(frame))) {
    return(which(rep_len(subset, nrow(frame))))
  }
  rows <- if (is.character(subset)) {
    match(subset, row.names(frame))
  } else if (is.numeric(subset)) {
    seq_len(nrow(frame))[subset]
  }
  if (is.null(rows) || anyNA(rows)) {
    refuse("subset must be TRUE or FALSE for each row, or numbers or names of rows in the data.")
  }
  rows
}
