#' Support vector machines for grouped, multicategory and structured data
#'
#' Start with [svm()], which also describes the arguments that all models share. The computing is
#' done by the Python package `pystructsvm`, which starts when it is first needed. It is the one
#' that ran `python -m pystructsvm.rbridge install`, unless `RETICULATE_PYTHON` names another.
#'
#' Errors have the class `structsvm_error`, and warnings the class `structsvm_warning`.
#'
#' @importFrom stats coef fitted formula getCall nobs predict residuals update
#' @importFrom utils .DollarNames
#' @keywords internal
"_PACKAGE"
