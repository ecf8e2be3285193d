# Variables that R computes: on the training data, and again on new data.

# Adds the call's columns to the translation, and returns their names.
compute <- function(call, translation) {
  label <- deparse1(call)
  if (is.null(translation$recipes[[label]])) {
    value <- tryCatch(eval(call, translation$data, translation$env), error = function(error) {
      refuse("In the formula, ", label, " fails: ", conditionMessage(error))
    })
    columns <- add_columns(value, label, translation)
    recipe <- new_recipe(stats::makepredictcall(value, call), label, translation)
    recipe$columns <- names(columns)
    recipe$by_row <- works_by_row(recipe, columns)
    translation$learnt[recipe$columns] <- learning_notes(call, recipe, value, translation)
    recipe$inputs <- lapply(recipe$inputs, levels)
    translation$recipes[[label]] <- recipe
  }
  translation$recipes[[label]]$columns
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
    plain <- function(x) unname(lapply(x, as.vector))
    is.null(again) || isTRUE(all.equal(plain(again), plain(lapply(columns, `[`, rows))))
  }
  all(vapply(list(seq_len(n %/% 2), seq(n, 1, by = -3), n), agrees, NA))
}

take_rows <- function(x, rows) if (length(dim(x)) > 1) x[rows, , drop = FALSE] else x[rows]

# Why a recipe cannot be applied to new data, or NULL. That matters only if the model asks for it.
obstacle <- function(recipe, data) {
  absent <- setdiff(names(recipe$inputs), names(data))
  if (length(absent)) {
    c("The new data have no column '", absent[1], "', which ", recipe$label, " needs.")
  } else if (!recipe$by_row) {
    c(
      recipe$label, " gives a row a value that depends on the other rows, so it would mean ",
      "something else on new data. Make it a column of the data, or use scale(), poly() or bins()."
    )
  }
}

with_computed <- function(data, recipes) {
  columns <- as.list(data)
  for (recipe in recipes) {
    if (is.null(obstacle(recipe, data))) {
      inputs <- Map(restore_levels, .subset(data, names(recipe$inputs)), recipe$inputs)
      columns[recipe$columns] <- apply_recipe(recipe, inputs)
    }
  }
  new_frame(columns, .row_names_info(data, 0L))
}

restore_levels <- function(x, levels) {
  if (is.null(levels)) x else factor(x, union(levels, as.character(unique(x))))
}
