heart <- dataset("heart")
heart$centre <- rep(c("north", "south", "west"), 90)
small <- heart[c("heart_disease", "age", "cholesterol", "thal", "sex")]

quick <- function(...) svm(..., C = 1, kernel = RBF(width = 2), tol = 1e-9, seed = 1)

decide <- function(fit, ...) unname(predict(fit, ..., type = "decision"))

expect_same_fit <- function(fit, other) {
  testthat::expect_equal(decide(fit), decide(other), tolerance = 1e-7)
}

expect_refusal <- function(code, text) {
  testthat::expect_error(code, text, fixed = TRUE, class = "structsvm_error")
}
