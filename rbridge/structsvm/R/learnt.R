# Calls that look at other rows. Held-out rows must not shape a fit, so Python learns scale(),
# poly(), ns() and bs() again in each fold, and refuses to hold out rows under any other.

# For each of the call's columns, what Python needs to know; NULL if it works row by row.
learning_notes <- function(call, recipe, value, translation) {
  parts <- if (recipe$by_row) basis_call(call, translation)
  if (is.null(parts)) {
    as_written <- replace(recipe, "call", list(call))
    by_row <- recipe$by_row &&
      (identical(call, recipe$call) || works_by_row(as_written, split_columns(value, recipe$label)))
    return(if (!by_row) list(list(call = recipe$label)))
  }
  if (is.null(parts$x)) { # Each column of a matrix is scaled alone.
    note <- function(name) list(call = name, kind = parts$kind, line = list(0, 1))
    return(lapply(recipe$columns, note))
  }
  x <- eval(parts$x, translation$data, translation$env)
  if (NCOL(x) > 1) {
    return(list(list(call = recipe$label)))
  }
  # Each of these bases holds the straight lines, so its columns give its argument back.
  known <- !is.na(x)
  line <- stats::lm.fit(cbind(1, value[known, ]), as.numeric(x[known]), tol = 1e-12)$coefficients
  list(list(
    call = recipe$label, kind = parts$kind, degree = max(attr(value, "degree")),
    line = as.list(unname(replace(line, is.na(line), 0))),
    knots = as.list(if (parts$has_knots) unname(attr(value, "knots")))
  ))
}

# The kind of a call that Python can learn and, unless it only scales, its argument; else NULL.
basis_call <- function(call, translation) {
  functions <- list(scale = base::scale, poly = stats::poly, ns = splines::ns, bs = splines::bs)
  options <- list(poly = c("", "degree"), ns = c("df", "knots"), bs = c("df", "knots", "degree"))
  called <- called_function(call, translation$env)
  kind <- names(Filter(function(known) identical(known, called), functions))
  if (!length(kind)) {
    return(NULL)
  }
  arguments <- as.list(match.call(called, call))[-1]
  others <- arguments[names(arguments) != "x"]
  reads_rows <- function(name) {
    name %in% names(translation$data) || NROW(get0(name, translation$env)) == translation$n
  }
  if (any(vapply(unlist(lapply(others, all.vars)), reads_rows, NA))) {
    return(NULL)
  }
  given <- lapply(others, eval, translation$env)
  if (kind == "scale") {
    return(scaling(given))
  }
  at_default <- as.logical(Map(identical, given, as.list(formals(called))[names(given)]))
  if (all(names(given)[!at_default] %in% options[[kind]])) {
    list(kind = kind, x = arguments[["x"]], has_knots = !is.null(given[["knots"]]))
  }
}

# scale() learns the centre, the spread, both or neither.
scaling <- function(given) {
  learns <- vapply(c("center", "scale"), function(part) {
    !part %in% names(given) || isTRUE(given[[part]])
  }, NA)
  if (any(learns)) list(kind = if (all(learns)) "scale" else c("centre", "spread")[learns])
}
