#' Results
#'
#' Every fit, comparison, study and path gives its parts with `$`, and the Tab key lists them. Some
#' are functions, such as `path$at(0.01)`. A result holds no pointer, so [saveRDS()] keeps it whole.
#'
#' `update()` fits again with other arguments. In its formula, a dot on either side stands for that
#' side of the old formula, and the groups stay unless a bar gives new ones.
#'
#' @param x,object A result.
#' @param name,i The name of a part.
#' @param formula. A formula, such as `. ~ . - age`.
#' @param evaluate If `FALSE`, return the call.
#' @param ... For `update()`, the arguments to change.
#' @return The part, the formula, the number of rows used, or a new result.
#' @examples
#' fit <- svm(Species ~ ., iris, C = c(0.1, 1, 10), kernel = Linear())
#' fit$tuning
#' update(fit, . ~ . - Petal.Width, C = 1)
#' @name structsvm_result
NULL

# These parts hold the response's labels.
label_parts <- c("predict", "fitted", "predictions")

#' @rdname structsvm_result
#' @export
`$.structsvm_result` <- function(x, name) {
  if (name == "call") {
    return(context_of(x)$call)
  }
  finish <- if (name %in% label_parts) function(values) as_response(values, x) else identity
  part <- python("member", x, name)
  if (is.null(part$method)) {
    return(finish(part$value))
  }
  function(...) finish(call_with_context(context_of(x), x, name, list(...)))
}

#' @rdname structsvm_result
#' @export
`[[.structsvm_result` <- function(x, i) {
  if (is.character(i)) `$.structsvm_result`(x, i) else .subset2(x, i)
}

#' @export
.DollarNames.structsvm_result <- function(x, pattern = "") {
  grep(pattern, python("members", x), value = TRUE)
}

#' @export
print.structsvm_result <- function(x, ...) {
  writeLines(python("repr", x))
  invisible(x)
}

#' @rdname structsvm_result
#' @export
formula.structsvm_result <- function(x, ...) {
  own <- context_of(x)$formula
  # Parsing runs nothing, and a file's text is never evaluated.
  if (is.null(own)) {
    own <- structure(str2lang(python("outline", x)$formula), class = "formula")
    environment(own) <- globalenv()
  }
  own
}

#' @rdname structsvm_result
#' @export
nobs.structsvm_result <- function(object, ...) python("outline", object)$nobs

#' @export
getCall.structsvm_result <- function(x, ...) context_of(x)$call

#' @rdname structsvm_result
#' @export
update.structsvm_result <- function(object, formula., ..., evaluate = TRUE) {
  call <- stats::getCall(object)
  if (is.null(call)) {
    refuse("update() needs a result that a model's function made in R, with its call.")
  }
  if (!missing(formula.)) {
    if (!is.null(context_of(object)$matrix)) {
      refuse("This model was fitted on x and y, so it has no formula to update.")
    }
    call$formula <- updated_formula(formula(object), as_formula(formula., parent.frame()))
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (!all(nzchar(names_of(changes)))) {
    refuse("Name every argument to change, as in C = 1.")
  }
  arguments <- as.list(call)
  arguments[names(changes)] <- changes
  call <- as.call(Filter(Negate(is.null), arguments))
  if (evaluate) eval(call, parent.frame()) else call
}

# `update.formula` would take the bar for part of a term, and cannot keep a dot.
updated_formula <- function(old, new) {
  sides <- function(x) {
    right <- x[[length(x)]]
    if (is_call_to(right, "|")) as.list(right)[-1] else list(right, NULL)
  }
  fill <- function(side, dot) do.call(substitute, list(side, list(. = dot)))
  before <- sides(old)
  after <- sides(new)
  right <- fill(after[[1]], if (is.call(before[[1]])) call("(", before[[1]]) else before[[1]])
  group <- if (is.null(after[[2]])) before[[2]] else fill(after[[2]], before[[2]])
  old[[2]] <- if (length(new) == 3) fill(new[[2]], old[[2]]) else old[[2]]
  old[[3]] <- if (is.null(group)) right else call("|", right, group)
  old
}
