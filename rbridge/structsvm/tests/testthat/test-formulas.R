test_that("the user's functions and variables are found, and kept as they were", {
  power <- 2
  cube <- function(x) x^3
  outside <- sqrt(small$thal)
  fit <- quick(heart_disease ~ I(age^power) + cube(cholesterol) + outside, small)
  by_hand <- with(small, data.frame(heart_disease, age^2, cholesterol^3, outside))
  expect_same_fit(fit, quick(heart_disease ~ ., by_hand))
  power <- 0
  cube <- identity
  expect_equal(decide(fit, cbind(small, outside)[5:9, ]), decide(fit)[5:9])
  expect_refusal(predict(fit, small), "outside")
  expect_refusal(predict(fit, cbind(small[-2], outside)), "no column 'age'")
})

test_that("a formula needs no data", {
  y <- small$heart_disease
  x <- as.matrix(small[2:4])
  fit <- quick(y ~ x)
  expect_same_fit(fit, quick(heart_disease ~ . - sex, small))
  expect_equal(decide(fit, list(x = x[1:3, ])), decide(fit)[1:3])
})

test_that("a function that masks a standard one is the user's", {
  expect_length(quick(heart_disease ~ log(age), small)$design$computed_in_r, 0)
  log <- function(x) x %% 7
  expect_same_fit(quick(heart_disease ~ log(age), small), quick(heart_disease ~ I(age %% 7), small))
})

test_that("poly, scale and ns carry their training values to new data", {
  formula <- heart_disease ~ poly(age, 2) + scale(cholesterol) + splines::ns(thal, knots = 5)
  fit <- quick(formula, small)
  design <- model.matrix(formula, small)[, -1]
  expect_identical(fit$design$inputs$term_names, colnames(design))
  expect_same_fit(fit, quick(design, small$heart_disease))
  expect_equal(decide(fit, small[7:8, ]), decide(fit)[7:8])
})

test_that("a call that looks at other rows is refused on new data", {
  expect_refusal(predict(quick(heart_disease ~ I(age - mean(age)), small), small), "other rows")
  plus <- svm_plus(heart_disease ~ thal | cut(age, 3), small, C = 1, correction_penalty = 1)
  expect_equal(decide(plus, small[1:9, ]), decide(plus)[1:9])
  coded <- quick(heart_disease ~ as.numeric(thal), transform(small, thal = factor(thal)))
  expect_equal(decide(coded, data.frame(thal = factor(7))), decide(coded)[2])
})

test_that("a dot leaves out what R computes from, where that has another role", {
  twice <- function(x) 2 * x
  terms <- function(fit) fit$design$inputs$term_names
  expect_equal(terms(quick(twice(age) ~ . - heart_disease, small, epsilon = 1)), names(small)[3:5])
  crossed <- quick(heart_disease ~ .:twice(age), small[1:3])
  expect_equal(terms(crossed), c("age:twice(age)", "cholesterol:twice(age)"))
  hidden <- svm_plus(heart_disease ~ ., small, privileged = ~ twice(thal), C = 1)
  expect_equal(terms(hidden), c("age", "cholesterol", "sex"))
  expect_equal(terms(svm_by_group(heart_disease ~ . | twice(sex), small, C = 1)), names(small)[-1])
})

test_that("bins and powers take R's values", {
  groups <- function(formula) svm_by_group(formula, small, C = 1)$design$group_levels
  count <- 3
  cuts <- c(47, 55)
  expect_length(groups(heart_disease ~ thal | bins(age, count)), 3)
  expect_equal(groups(heart_disease ~ thal | bins(age, cuts))[2], "[47, 55)")
  expect_equal(groups(heart_disease ~ thal | bins(age, median(age)))[2], "[55, Inf)")
  expect_length(quick(heart_disease ~ (age + thal + sex)^count, small)$design$inputs$terms, 7)
})

test_that("subset and weights are evaluated in the data", {
  fit <- quick(heart_disease ~ ., small, subset = ifelse(age > 70, NA, age > 50), weights = sex + 1)
  copies <- with(small, rep(1:270, (age %in% 51:70) * (sex + 1)))
  repeated <- quick(heart_disease ~ ., small[copies, ])
  expect_equal(decide(fit, small), decide(repeated, small), tolerance = 1e-4)
  expect_named(fitted(fit), as.character(unique(copies)))
  expect_equal(nobs(quick(heart_disease ~ ., small, subset = -(1:10))), 260)
  expect_refusal(quick(heart_disease ~ ., small, subset = c(TRUE, FALSE)), "subset must")
})

test_that("arguments are evaluated where they were written, even through a wrapper", {
  limit <- 0
  older <- function(limit) quick(heart_disease ~ ., small, subset = age > limit)
  expect_equal(nobs(older(60)), sum(small$age > 60))
})

test_that("a column with a role may be bare or quoted, and a dot leaves it out", {
  data <- cbind(small, w = rep(1:3, 90), centre = heart$centre)
  tuned <- function(...) svm(heart_disease ~ ., data, kernel = Linear(), ...)
  bare <- tuned(weights = w, folds = centre)
  expect_equal(bare$design$inputs$term_names, names(small)[-1])
  expect_equal(cross_validate(bare, folds = sex)$folds$n_test, as.vector(table(data$sex)))
  expect_identical(tuned(weights = "w", folds = "centre")$tuning, bare$tuning)
  expect_identical(tuned(weights = data$w, folds = data[["centre"]])$tuning, bare$tuning)
})

test_that("na.action means what it does in lm", {
  data <- mtcars
  data$wt[3] <- NA
  for (action in list(na.omit, "na.exclude")) {
    fit <- quick(mpg ~ wt, data, epsilon = 1, na.action = action)
    linear <- lm(mpg ~ wt, data, na.action = action)
    expect_identical(is.na(residuals(fit)), is.na(residuals(linear)))
  }
  expect_equal(unname(fitted(fit) + residuals(fit))[-3], data$mpg[-3])
  expect_refusal(quick(mpg ~ wt, data, na.action = na.fail), "missing values in wt")
  expect_equal(nobs(quick(mpg ~ hp, data, na.action = na.fail)), 32)
})
