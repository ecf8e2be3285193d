# What Python's RSession asks of R.

attach_to_python <- function(transport) {
  bridge$transport <- transport
  if (!"package:structsvm" %in% search()) {
    attachNamespace("structsvm")
  }
}

# rpy2 loses an R condition's message, so conditions go back as data.
serve_python <- function(request) {
  request <- unname(unserialize(request))
  warnings <- list()
  note <- function(warning) {
    warnings[[length(warnings) + 1]] <<- conditionMessage(warning)
    tryInvokeRestart("muffleWarning")
  }
  reply <- tryCatch(
    {
      operation <- host_operations[[request[[1]]]]
      value <- withCallingHandlers(do.call(operation, request[-1]), warning = note)
      list(status = "ok", value = outgoing(value))
    },
    error = function(error) list(status = "error", message = conditionMessage(error)),
    interrupt = function(condition) list(status = "interrupt")
  )
  pack(c(reply, list(warnings = warnings)))
}

host_operations <- list(
  evaluate = function(code) eval(parse(text = code, encoding = "UTF-8"), globalenv()),
  assign = function(name, value) {
    assign(name, value, globalenv())
    NULL
  },
  run = function(code) {
    source(exprs = parse(text = code, encoding = "UTF-8"), echo = FALSE, print.eval = TRUE)
    NULL
  },
  render = function(path, output) {
    # The source's own folder may be read-only.
    rmarkdown::render(path,
      output_file = output, intermediates_dir = tempfile(), quiet = TRUE,
      envir = new.env(parent = globalenv())
    )
  }
)
