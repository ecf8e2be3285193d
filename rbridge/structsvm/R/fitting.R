# From a call in R's style to a call of Python's function of the same name.

# These may name a column, bare or quoted, or give a value for each row.
per_row_arguments <- c("weights", "folds", "cluster", "groups")

model_function <- function(name) {
  force(name)
  function(formula, data = NULL, ..., subset, weights, na.action, x, y, groups) {
    call <- match.call()
    matrix_form <- !missing(x) || (!missing(formula) && length(dim(formula)) == 2)
    if (!matrix_form && missing(formula)) {
      refuse(name, "() needs a formula, or x and y.")
    }
    written <- as.list(rlang::enquos0(...))
    roles <- c("subset", "weights", if (!matrix_form) c("groups", "y"))
    for (role in intersect(roles, names(call))) {
      written[[role]] <- do.call(rlang::enquo0, list(as.name(role)))
    }
    if (matrix_form) {
      inputs <- if (missing(x)) formula else x
      input <- from_matrix(inputs, if (missing(y)) data else y, if (!missing(groups)) groups)
    } else {
      input <- list(formula = as_formula(formula, parent.frame()), data = as_frame(data))
    }
    arguments <- read_arguments(written, input$data)
    action <- if (missing(na.action)) getOption("na.action", "na.omit") else na.action
    fit_model(name, call, input, arguments, match.fun(action))
  }
}

# Evaluates each argument where it was written. Those with a value per row see the columns first.
read_arguments <- function(written, data) {
  if (!all(nzchar(names_of(written)))) {
    refuse("Name every argument after the data, as in C = 1.")
  }
  Map(function(name, argument) {
    code <- rlang::quo_get_expr(argument)
    per_row <- name %in% per_row_arguments
    columns <- if (per_row || name == "subset") data
    env <- rlang::quo_get_env(argument)
    value <- withCallingHandlers(eval(code, columns, env), error = function(error) {
      refuse_misspelt(error, code, columns, env)
    })
    if (name != "privileged" && (is.function(value) || is.language(value))) {
      refuse(name, " takes values, not a function or a formula.")
    }
    if (per_row) name_if_column(value, code, data) else value
  }, names(written), written)
}

# After the fit there are no data to look in, so a bare name that is no variable is a column's.
column_or_value <- function(argument) {
  code <- rlang::quo_get_expr(argument)
  env <- rlang::quo_get_env(argument)
  if (is.name(code) && is.function(get0(as.character(code), env, ifnotfound = identity))) {
    return(as.character(code))
  }
  unname(eval(code, env))
}

# `w`, `data$w` and `data[["w"]]` go by name, so that a dot leaves the column out.
name_if_column <- function(value, code, data) {
  column <- if (is_call_to(code, c("$", "[["))) code[[3]] else code
  name <- if (is.name(column) || is.character(column)) as.character(column)[1] else ""
  if (name %in% names(data) && identical(value, .subset2(data, name))) name else value
}

fit_model <- function(name, call, input, arguments, na_action) {
  if (!is.null(arguments[["privileged"]])) {
    arguments[["privileged"]] <- as_formula(arguments[["privileged"]], environment(input$formula))
  }
  translated <- translate(input$formula, arguments[["privileged"]], input$data)
  arguments[["privileged"]] <- translated$privileged
  rows <- chosen_rows(translated, arguments[["subset"]], na_action)
  arguments[["subset"]] <- NULL
  frame <- translated$frame
  for (role in intersect(per_row_arguments, names(arguments))) {
    value <- unname(arguments[[role]])
    arguments[[role]] <- if (length(value) == nrow(frame) && !is.null(rows)) value[rows] else value
  }
  frame <- text_as_factors(if (is.null(rows)) frame else frame[rows, , drop = FALSE])
  attr(frame, "computed_in_r") <- translated$computed

  context <- list(
    call = call, formula = input$formula, matrix = input$matrix, recipes = translated$recipes,
    response = response_prototype(input$formula, frame), drew_seed = is.null(arguments[["seed"]]),
    pad = !identical(na_action, stats::na.omit)
  )
  if (context$drew_seed) {
    arguments[["seed"]] <- draw_seed()
  }
  arguments <- c(list(translated$text), arguments)
  result <- call_with_context(context, NULL, name, arguments, list(data = frame))
  result[["context"]] <- c(context_of(result), list(columns = python("columns", result)))
  result
}

draw_seed <- function() sample.int(.Machine$integer.max, 1)

as_formula <- function(x, env) {
  if (is.character(x) && length(x) == 1) {
    x <- stats::as.formula(x, env)
  }
  if (!inherits(x, "formula")) {
    refuse("Expected a formula, such as y ~ a + b, not an object of class ", class(x)[1], ".")
  }
  x
}
