# One function, raw bytes in and out, carries everything to Python. reticulate supplies it when R
# is the host, and rpy2 when Python is.
bridge <- new.env(parent = emptyenv())

python <- function(operation, ...) {
  reply <- exchange(operation, list(...), with_bytes = FALSE)
  if (reply$status == "resend") {
    reply <- exchange(operation, list(...), with_bytes = TRUE)
  }
  for (message in reply$warnings) {
    warning(warningCondition(message, class = "structsvm_warning"))
  }
  switch(reply$status,
    ok = reply$value,
    error = refuse(reply$message, column = reply$column),
    interrupt = interrupt()
  )
}

# Calls a method of `owner` or, if that is NULL, a function of the package.
python_call <- function(owner, name, arguments = list()) {
  named <- nzchar(names_of(arguments))
  python("call", owner, name, unname(arguments[!named]), arguments[named])
}

exchange <- function(operation, arguments, with_bytes) {
  if (is.null(bridge$transport)) {
    bridge$transport <- reticulate_transport()
  }
  version <- unname(getNamespaceVersion("structsvm"))
  unserialize(bridge$transport(pack(list(version, operation, outgoing(arguments, with_bytes)))))
}

pack <- function(x) serialize(x, NULL, xdr = FALSE, version = 2)

reticulate_transport <- function() {
  record <- system.file("python", package = "structsvm")
  path <- Sys.getenv("RETICULATE_PYTHON")
  if (!nzchar(path) && nzchar(record)) {
    path <- readLines(record)
  }
  mend <- paste(
    "In a terminal, with the Python that has pystructsvm (or after `pip install pystructsvm`),",
    "run `python -m pystructsvm.rbridge install`, and restart R."
  )
  if (!reticulate::py_available() && !file.exists(path)) {
    refuse("structsvm cannot find its Python", if (nzchar(path)) c(", ", path), ". ", mend)
  }
  module <- tryCatch(import_bridge(path), error = function(error) {
    refuse(
      "structsvm cannot start pystructsvm: ", trimws(conditionMessage(error)), "\n", mend,
      " R can run one Python only, so call structsvm before other packages that start one."
    )
  })
  answer <- module$answer
  function(request) reticulate::py_to_r(answer(request))
}

import_bridge <- function(path) {
  # Unlike `use_python`, this stops reticulate from searching the project for other Pythons.
  if (!nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
    Sys.setenv(RETICULATE_PYTHON = path)
    on.exit(Sys.unsetenv("RETICULATE_PYTHON"))
  }
  # reticulate puts the working directory first, where a folder or script could hide a package.
  system <- reticulate::import("sys")
  folders <- system$path
  on.exit(system$path <- as.list(folders), add = TRUE)
  system$path <- as.list(setdiff(folders, ""))
  reticulate::import("pystructsvm.rbridge", convert = FALSE)
}

refuse <- function(..., column = NULL) {
  message <- paste(c(...), collapse = "")
  stop(errorCondition(message, column = column, class = "structsvm_error"))
}

# Does what R does on Ctrl-C: tells any handlers, then returns to the prompt.
interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

names_of <- function(x) if (is.null(names(x))) character(length(x)) else names(x)
