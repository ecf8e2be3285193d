# Writes an R formula as text for Python. A call that Python can evaluate stays in the text, so
# the model predicts in either language. Any other is computed here, and travels as a column.

term_operators <- c("~", "|", "+", "-", "*", "/", ":", "%in%", "^", "(")

is_call_to <- function(x, names) is.call(x) && is.name(x[[1]]) && as.character(x[[1]]) %in% names

translate <- function(formula, privileged, data) {
  translation <- list2env(list(
    data = data, env = environment(formula), columns = list(), recipes = list(), learnt = list(),
    n = if (is.null(data)) NROW(eval(formula[[2]], environment(formula))) else nrow(data),
    outside = NULL
  ))
  text <- formula_text(formula, translation)
  hidden <- if (!is.null(privileged)) formula_text(privileged, translation)
  named <- c(all.vars(formula), all.vars(privileged))

  computed <- list()
  for (recipe in translation$recipes) {
    computed[recipe$columns] <- list(as.character(names(recipe$inputs)))
  }
  if ("." %in% named) { # A dot stands for the columns of the data only.
    computed[translation$outside] <- list(character())
  }
  columns <- as.list(data)
  columns[names(translation$columns)] <- translation$columns
  row_names <- if (is.null(data)) .set_row_names(translation$n) else .row_names_info(data, 0L)
  list(
    text = text, privileged = hidden, frame = flat_frame(new_frame(columns, row_names)),
    recipes = translation$recipes, computed = list(sources = computed, learnt = translation$learnt),
    variables = if (!"." %in% named) c(named, names(translation$columns))
  )
}

# `translation` is an environment. It holds the `data` and the formula's `env`, and collects the
# new `columns`, and the `recipes` that compute them again.
formula_text <- function(x, translation) {
  # A sum of thousands of terms nests to the left, too deeply for recursion.
  rest <- list()
  while (is_call_to(x, c("+", "-")) && length(x) == 3) {
    rest[[length(rest) + 1]] <- x
    x <- x[[2]]
  }
  first <- term_text(x, translation)
  rest <- vapply(rev(rest), function(y) {
    paste(as.character(y[[1]]), term_text(y[[3]], translation))
  }, "")
  paste(c(first, rest), collapse = " ")
}

term_text <- function(x, translation) {
  if (!is_call_to(x, term_operators)) {
    return(variable_text(x, translation))
  }
  operator <- as.character(x[[1]])
  if (operator == "~" && length(x) == 3) {
    left <- if (is_call_to(x[[2]], "+")) formula_text else variable_text
    response <- left(x[[2]], translation)
    if (length(translation$recipes[[deparse1(x[[2]])]]$columns) > 1) {
      refuse("The response must be one column, and ", deparse1(x[[2]]), " has several.")
    }
    return(paste(response, "~", formula_text(x[[3]], translation)))
  }
  if (operator == "^") {
    return(paste0(formula_text(x[[2]], translation), "^", constant_text(x[[3]], translation)))
  }
  parts <- vapply(as.list(x)[-1], formula_text, "", translation)
  if (operator == "(") {
    paste0("(", parts, ")")
  } else if (length(parts) == 1) {
    paste0(operator, parts)
  } else {
    paste(parts, collapse = if (operator == ":") ":" else paste0(" ", operator, " "))
  }
}

variable_text <- function(x, translation) {
  if (identical(x, quote(.)) || !is.language(x)) {
    return(deparse1(x))
  }
  if (is.name(x)) {
    return(column_text(as.character(x), translation))
  }
  if (is_call_to(x, "offset")) {
    refuse("These models take no offset(). Subtract it from the response instead.")
  }
  if (is_call_to(x, "bins") && length(x) == 3) {
    x <- match.call(function(x, breaks) NULL, x)
    breaks <- constant_text(x$breaks, translation)
    return(sprintf("bins(%s, %s)", variable_text(x$x, translation), breaks))
  }
  if (python_computes(x, translation)) exact_text(x) else sum_text(compute(x, translation))
}

column_text <- function(name, translation) {
  value <- if (name %in% names(translation$data)) {
    .subset2(translation$data, name)
  } else {
    per_row_variable(name, translation)
  }
  sum_text(if (length(dim(value)) > 1) names(split_columns(value, name)) else name)
}

# A name that is no column may be a variable of the formula's environment. If it is neither,
# Python says so, and suggests the nearest column.
per_row_variable <- function(name, translation) {
  value <- get0(name, translation$env)
  if (is.null(value) || is.function(value)) {
    return(NULL)
  }
  add_columns(value, name, translation)
  translation$outside <- union(translation$outside, names(split_columns(value, name)))
  value
}

constant_text <- function(x, translation) {
  value <- eval(x, translation$data, translation$env)
  if (!is.numeric(value)) {
    refuse("In the formula, ", deparse1(x), " must be a number or numbers.")
  }
  text <- vapply(as.numeric(value), exact_text, "")
  # To bins(), a lone number is a count. One such as median(age) is a cut point.
  lone <- length(text) == 1 && !is_call_to(x, "c") && !any(all.vars(x) %in% names(translation$data))
  if (lone) text else paste0("c(", toString(text), ")")
}

exact_text <- function(x) {
  text <- deparse1(x)
  if (identical(str2lang(text), x)) text else deparse1(x, control = "digits17")
}

sum_text <- function(names) {
  plain <- grepl("^[[:alpha:]][[:alnum:]._]*$", names, useBytes = !l10n_info()$`UTF-8`)
  plain[plain] <- make.names(names[plain]) == names[plain]
  names[!plain] <- paste0("`", gsub("([`\\\\])", "\\\\\\1", names[!plain]), "`")
  if (length(names) == 1) names else paste0("(", paste(names, collapse = " + "), ")")
}

python_computes <- function(x, translation) {
  variables <- all.vars(x)
  columns <- intersect(variables, names(translation$data))
  standard <- function(name, mode) {
    identical(get0(name, translation$env, mode), get0(name, asNamespace("stats"), mode))
  }
  text <- exact_text(x)
  all(vapply(setdiff(all.names(x), variables), standard, NA, "function")) &&
    all(vapply(setdiff(variables, columns), standard, NA, "any")) &&
    !grepl("\\\\|<U\\+", text) && # Escapes mean other things to the two languages.
    python("computable", list(text), new_frame(
      .subset(translation$data, columns), .set_row_names(translation$n)
    ))
}
