# A result is a list of its saved `bytes`, their `key` and, if R fitted it, a `context`: the call,
# and what R needs in order to prepare new data and to restore the response's type.

context_of <- function(result) .subset2(result, "context")

# Calls Python with any new data prepared as the training data were. A result that comes back,
# such as a fit from a path, inherits the context. The arguments in `ready` go as they are,
# and `trim` may take from each frame what need not travel.
call_with_context <- function(context, owner, name, arguments, ready = list(), trim = identity) {
  holds_data <- names_of(arguments) %in% c("data", "test", "validation") |
    (!nzchar(names_of(arguments)) & lengths(lapply(arguments, dim)) == 2)
  frames <- lapply(arguments[holds_data], new_data, context)
  arguments[holds_data] <- lapply(frames, function(data) {
    if (!is.null(data)) text_as_factors(trim(with_computed(data, context$recipes)))
  })
  explain <- function(error) {
    for (recipe in context$recipes) {
      reason <- unlist(lapply(frames, obstacle, recipe = recipe))
      if (isTRUE(error$column %in% recipe$columns) && length(reason)) refuse(reason)
    }
  }
  value <- withCallingHandlers(python_call(owner, name, c(arguments, ready)),
    structsvm_error = explain
  )
  if (inherits(value, "structsvm_result")) {
    if (!is.null(owner) || !length(ready)) {
      context$call <- NULL # It would not make this result again.
    }
    value[["context"]] <- context
  }
  value
}

# A factor response with no rows, and its levels as Python spells them; NULL for other responses.
response_prototype <- function(formula, frame) {
  left <- formula[[2]]
  column <- .subset2(frame, if (is.name(left)) as.character(left) else deparse1(left))
  if (is.null(column) && is_call_to(left, c("factor", "as.factor"))) {
    column <- tryCatch(eval(left, frame, baseenv()), error = function(error) NULL)
  }
  if (is.factor(column)) {
    spelt <- python("echo", data.frame(level = column[0]))$level
    list(empty = unname(column[0]), labels = levels(spelt))
  }
}

# Predicted labels become a factor with all of the response's levels, in their order.
as_response <- function(values, result) {
  prototype <- context_of(result)$response
  if (is.null(prototype)) {
    classes <- python("outline", result)$classes
    is_text <- is.character(classes) && length(classes)
    return(if (is_text) factor(values, classes) else values)
  }
  codes <- match(as.character(values), prototype$labels)
  attributes(codes) <- c(attributes(prototype$empty), list(names = names(values)))
  codes
}
