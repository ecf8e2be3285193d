# Variables that R computes on the training data, and the recipes that compute them again.

# Adds the call's columns to the translation, and returns their names.
compute <- function(call, translation) {
  label <- deparse1(call)
  if (is.null(translation$recipes[[label]])) {
    value <- tryCatch(eval(call, translation$data, translation$env), error = function(error) {
      refuse_misspelt(error, call, translation$data, translation$env)
      refuse("In the formula, ", label, " fails: ", conditionMessage(error))
    })
    columns <- add_columns(value, label, translation)
    recipe <- new_recipe(predict_call(value, call, translation$env), label, translation)
    recipe$columns <- names(columns)
    recipe$by_row <- works_by_row(recipe, columns)
    translation$learnt[recipe$columns] <- learning_notes(call, recipe, value, translation)
    recipe$kinds <- vapply(recipe$inputs, kind_of, "")
    recipe$inputs <- lapply(recipe$inputs, levels)
    translation$recipes[[label]] <- recipe
  }
  translation$recipes[[label]]$columns
}

# If `code` failed on a name that is no column and no variable, Python suggests the nearest column.
refuse_misspelt <- function(error, code, data, env) {
  for (name in setdiff(all.vars(code), names(data))) {
    if (length(data) && !exists(name, env) && grepl(name, conditionMessage(error), fixed = TRUE)) {
      python("require_column", name, as.list(names(data)))
    }
  }
}

# makepredictcall() misses base::scale(x), and garbles scale(x, TRUE, FALSE).
predict_call <- function(value, call, env) {
  if (!identical(called_function(call, env), base::scale)) {
    return(stats::makepredictcall(value, call))
  }
  named <- replace(match.call(base::scale, call), 1, list(quote(scale)))
  replace(stats::makepredictcall(value, named), 1, list(call[[1]]))
}

called_function <- function(call, env) {
  if (is.name(call[[1]])) get0(as.character(call[[1]]), env, "function") else eval(call[[1]], env)
}

add_columns <- function(value, label, translation) {
  if (NROW(value) != translation$n) {
    refuse(
      "In the formula, ", label, " must have a value for each of the ", translation$n,
      " rows, but has ", NROW(value), "."
    )
  }
  columns <- split_columns(value, label)
  translation$columns[names(columns)] <- columns
  columns
}

# `inputs` are what the call reads row by row, which new data must supply. The user's other
# variables and functions are kept as they are now, so that later changes do not alter the model.
new_recipe <- function(call, label, translation) {
  variables <- stats::setNames(nm = all.vars(call))
  in_data <- variables %in% names(translation$data)
  outside <- lapply(variables[!in_data], get0, translation$env)
  per_row <- vapply(outside, function(x) !is.function(x) && NROW(x) == translation$n, NA)
  called <- stats::setNames(nm = setdiff(all.names(call), variables))
  functions <- lapply(called, get0, translation$env, "function")
  in_base <- unlist(Map(identical, functions, lapply(called, get0, baseenv())))
  kept <- Filter(Negate(is.null), c(outside[!per_row], functions[!in_base]))
  list(
    call = call, label = label, env = list2env(kept, parent = translation$env),
    inputs = c(.subset(translation$data, variables[in_data]), outside[per_row])
  )
}

apply_recipe <- function(recipe, inputs) {
  split_columns(eval(recipe$call, inputs, recipe$env), recipe$label)
}

# `x - mean(x)` or `cut(x, 3)` would mean something else on new data. Parts of the rows show that.
works_by_row <- function(recipe, columns) {
  n <- length(columns[[1]])
  agrees <- function(rows) {
    inputs <- lapply(recipe$inputs, take_rows, rows)
    again <- tryCatch(suppressWarnings(apply_recipe(recipe, inputs)), error = function(error) NULL)
    expected <- plain_values(lapply(columns, `[`, rows))
    is.null(again) || isTRUE(all.equal(plain_values(again), expected))
  }
  all(vapply(list(seq_len(n %/% 2), seq(n, 1, by = -3), n), agrees, NA))
}

plain_values <- function(columns) unname(lapply(columns, as.vector))
