# New data, prepared as the training data were.

new_data <- function(data, context, groups = NULL) {
  if (is.null(data) || is.null(context$matrix) || inherits(data, "structsvm_frame")) {
    return(as_frame(data))
  }
  given <- if (is.list(data) && !is.data.frame(data)) data else list(x = data, groups = groups)
  frame <- matrix_frame(given[["x"]], context$matrix, given[["groups"]])
  if (!is.null(given[["y"]])) {
    frame[[context$matrix$response]] <- given[["y"]]
  }
  structure(frame, class = c("structsvm_frame", "data.frame"))
}

with_computed <- function(data, recipes) {
  columns <- as.list(data)
  for (recipe in recipes) {
    if (is.null(obstacle(recipe, data))) {
      columns[recipe$columns] <- apply_recipe(recipe, as_in_training(recipe, data))
    }
  }
  flat_frame(new_frame(columns, .row_names_info(data, 0L)))
}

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
  } else {
    unlist(lapply(names(recipe$kinds), mismatch, recipe, data))[1]
  }
}

# as.numeric() gives a date in days, a time in seconds and a factor as codes, all without a word.
kind_of <- function(x) {
  switch(intersect(class(x), c("ordered", "factor", "Date", "POSIXt", "difftime"))[1],
    ordered = "ordered levels",
    factor = "levels",
    Date = "dates",
    POSIXt = "times",
    difftime = paste("durations in", units(x)),
    if (is.character(x)) "text" else "numbers"
  )
}

mismatch <- function(name, recipe, data) {
  x <- .subset2(data, name)
  was <- recipe$kinds[[name]]
  now <- if (is.factor(x) && was == "text") was else kind_of(x)
  if (endsWith(was, "levels")) {
    unseen <- unseen_levels(x, recipe$inputs[[name]])
    if (length(unseen) && reads_codes(recipe, data, name)) {
      sprintf("'%s' has a level that the model has not seen: '%s'.", name, unseen[1])
    }
  } else if (was != now && !all(is.na(x)) && reads_type(recipe, data, name)) {
    sprintf(
      "%s was fitted with %s in '%s', but the new data have %s. Convert the column.",
      recipe$label, was, name, now
    )
  }
}

unseen_levels <- function(x, levels) setdiff(as.character(unique(x[!is.na(x)])), levels)

# Whether the result depends on the place that an unseen level is given.
reads_codes <- function(recipe, data, name) {
  inputs <- moved <- as_in_training(recipe, data)
  spaced <- append(levels(inputs[[name]]), "\001", after = length(recipe$inputs[[name]]))
  moved[[name]] <- factor(inputs[[name]], spaced)
  is.ordered(inputs[[name]]) || !same_values(recipe, inputs, moved)
}

# Whether the result would change if the column had its training type: months(day) would not.
reads_type <- function(recipe, data, name) {
  inputs <- as_in_training(recipe, data)
  agrees <- function() {
    converted <- as_kind(inputs[[name]], recipe$kinds[[name]])
    same_values(recipe, inputs, replace(inputs, name, list(converted)))
  }
  !tryCatch(suppressWarnings(agrees()), error = function(error) FALSE)
}

# Fails where there is no sure conversion. A number has no unit, and has lost its leading zeros.
as_kind <- function(x, kind) {
  stopifnot(!is.numeric(x), kind != "numbers" || is.character(x))
  switch(kind,
    dates = as.Date(as.character(x)),
    times = as.POSIXct(as.character(x)),
    text = as.character(x),
    numbers = as.numeric(x),
    `units<-`(x, sub("durations in ", "", kind))
  )
}

same_values <- function(recipe, inputs, others) {
  values <- function(inputs) plain_values(apply_recipe(recipe, inputs))
  isTRUE(all.equal(values(inputs), values(others), tolerance = 1e-12))
}

as_in_training <- function(recipe, data) {
  lapply(stats::setNames(nm = names(recipe$inputs)), function(name) {
    x <- .subset2(data, name)
    levels <- recipe$inputs[[name]]
    if (!is.null(levels)) {
      ordered <- identical(recipe$kinds[[name]], "ordered levels")
      factor(x, c(levels, unseen_levels(x, levels)), ordered = ordered)
    } else if (is.factor(x)) {
      as.character(x)
    } else {
      x
    }
  })
}
