boston <- dataset("boston")[seq(1, 506, by = 7), c("median_value", "dis", "rooms", "nox")]
boston$part <- rep(1:3, length.out = nrow(boston))

# Without scaling of the package's own, any trace of held-out rows shows.
exact <- function(formula, data, C = 10, ..., model = svm) {
  model(formula, data,
    C = C, epsilon = 1, kernel = RBF(width = 1), scale = FALSE, tol = 1e-10, folds = "part", ...
  )
}

# Each fold from scratch, so that R's own functions never see the rows held out.
by_hand <- function(fit_to) {
  predicted <- lapply(1:3, function(part) {
    fit <- fit_to(boston[boston$part != part, ])
    suppressWarnings(predict(fit, boston[boston$part == part, ])) # bs() warns outside its range.
  })
  unname(unsplit(predicted, boston$part))
}

test_that("scale, poly, ns and bs are learnt again in each fold", {
  degree <- 3
  formulas <- list(
    median_value ~ scale(dis) * scale(log(rooms)) + scale(cbind(nox, nox^2)),
    median_value ~ scale(dis, scale = FALSE):scale(rooms, center = FALSE) + scale(nox, center = 1) +
      scale(dis, center = TRUE, scale = TRUE) + splines::ns(rooms, df = 2, intercept = FALSE),
    median_value ~ scale(dis, TRUE, FALSE) + base::scale(rooms),
    median_value ~ poly(dis, degree) + poly(rooms, degree = 2):nox + poly(nox),
    median_value ~ splines::ns(dis, 4) + splines::ns(rooms, knots = 6) + splines::ns(nox),
    median_value ~ splines::bs(dis, df = 5) + splines::bs(rooms, knots = c(6.5, 6), degree = 1)
  )
  for (formula in formulas) {
    expected <- by_hand(function(rows) exact(formula, rows))
    found <- cross_validate(exact(formula, boston))$predictions
    expect_equal(unname(found), expected, tolerance = 1e-6)
    tuning <- exact(formula, boston, C = c(1, 10))$tuning
    expect_equal(tuning$error[2], mean((expected - boston$median_value)^2), tolerance = 1e-6)
  }
})

test_that("so are they in folds within folds, as privileged inputs, and from a saved file", {
  fit_to <- function(rows) {
    exact(median_value ~ splines::ns(dis, 3), rows, 2^(0:8),
      model = svm_plus, privileged = ~ poly(rooms, 2), correction = Linear(), correction_penalty = 1
    )
  }
  path <- tempfile()
  suppressWarnings(save_model(fit_to(boston), path))
  found <- cross_validate(load_model(path))$predictions
  expect_equal(unname(found), by_hand(fit_to), tolerance = 1e-6)
})

test_that("a fold with too few values for the degree or the knots is still fitted", {
  boston$rare <- c(1, 2, 3, rep(0, nrow(boston) - 4), 4)
  boston$once <- c(1, rep(0, nrow(boston) - 1))
  fit <- exact(median_value ~ poly(rare, 4) + splines::ns(rare, knots = 3.5) + scale(once), boston)
  expect_true(is.finite(cross_validate(fit)$error))
})

test_that("no rows are held out under any other call that looks at them", {
  calls <- c(
    "ave(median_value, round(rooms))", "cut(dis, 3)", "poly(dis, rooms, degree = 2)",
    "scale(dis, center = min(dis))", "splines::ns(dis, knots = median(dis))", "poly(rank(dis), 2)"
  )
  for (call in calls) {
    formula <- reformulate(call, "median_value")
    said <- paste(call, "gives a row a value that depends on the other rows")
    expect_refusal(exact(formula, boston, C = c(1, 10)), said)
    expect_refusal(cross_validate(exact(formula, boston)), said)
  }
  ranked <- Species ~ rank(Petal.Width)
  expect_refusal(selection_frequency(ranked, iris, lam = 1, lam_theta = 1), "in each fold")
  expect_refusal(theta_path(ranked, iris, lam = 1)$cross_validate(), "in each fold")
  expect_refusal(lambda_path(ranked, iris, kernel = Linear())$cross_validate(), "in each fold")
  fixed <- median_value ~ cut(dis, c(0, 3, Inf)) + poly(nox, 2, raw = TRUE) + scale(rooms, 6, 2)
  expect_equal(nrow(exact(fixed, boston, C = c(1, 10))$tuning), 2)
})
