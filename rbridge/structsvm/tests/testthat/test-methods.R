test_that("set.seed governs the folds", {
  errors <- function(seed, run) {
    set.seed(seed)
    run()
  }
  tune <- function() svm(heart_disease ~ ., small, kernel = Linear(), metric = "hinge")
  fit <- tune()
  for (run in list(function() tune()$tuning, function() cross_validate(fit)$folds)) {
    expect_identical(errors(1, run), errors(1, run))
    expect_false(identical(errors(1, run), errors(2, run)))
  }
})

test_that("params repeat a fit, and update changes one", {
  fit <- svm_mtl(heart_disease ~ . | sex, small, seed = 1)
  expect_same_fit(do.call(svm_mtl, c(list(formula(fit), small), fit$params)), fit)
  each <- svm_by_group(heart_disease ~ . | sex, small)
  expect_same_fit(do.call(svm_by_group, c(list(formula(each), small), each$params)), each)
  expect_same_fit(
    update(fit, . ~ . - age, C = 2),
    svm_mtl(heart_disease ~ cholesterol + thal | sex, small, C = 2, seed = 1)
  )
  expect_equal(update(fit, ~ age | thal, evaluate = FALSE)$formula, heart_disease ~ age | thal)
  expect_refusal(update(thin(fit, 20), C = 1), "with its call")
})

test_that("coef, tidy, glance and augment agree with predict", {
  fit <- svm(mpg ~ wt + hp, mtcars, C = 1, epsilon = 1, kernel = Linear())
  expect_equal(drop(model.matrix(mpg ~ wt + hp, mtcars) %*% coef(fit)), fitted(fit))
  expect_equal(tidy(fit), data.frame(term = names(coef(fit)), estimate = unname(coef(fit))))
  expect_equal(glance(fit)$objective, fit$objective)
  expect_equal(augment(fit), augment(fit, mtcars[c("mpg", "wt", "hp")]))
  expect_equal(augment(fit)$.resid, unname(residuals(fit)))
  expect_s3_class(augment(fit, newdata = tibble::tibble(wt = 3, hp = 100)), "tbl_df")
  expect_refusal(coef(quick(heart_disease ~ ., small)), "Linear()")
})

test_that("probabilities and costs are labelled by class", {
  fit <- quick(Species ~ ., iris, probability = TRUE)
  chances <- predict(fit, iris[c(1, 51, 101), ], type = "prob")
  expect_equal(colnames(chances)[max.col(chances)], levels(iris$Species))
  expect_equal(rowSums(chances), c(`1` = 1, `51` = 1, `101` = 1))
  cost <- matrix(c(0, 9, 1, 1, 0, 1, 1, 5, 0), 3, dimnames = rep(list(levels(iris$Species)), 2))
  costly <- function(cost) msvm(Species ~ ., iris, lam = 0.01, kernel = Linear(), cost = cost)
  expect_same_fit(costly(cost[3:1, c(2, 3, 1)]), costly(unname(cost)))
  expect_same_fit(costly(cost), costly(list(versicolor = c(setosa = 9, virginica = 5))))
})

test_that("every result prints, summarises, tidies and draws each of its plots", {
  mtl <- svm_mtl(heart_disease ~ . | sex, small, C = 1)
  results <- list(
    mtl, cross_validate(quick(heart_disease ~ ., small)),
    structured_svm(mpg ~ (wt + factor(cyl))^2, mtcars, lam = 0.01, lam_theta = 1e-3, epsilon = 1),
    compare_methods(heart_disease ~ . | sex, small, methods = c("svm_linear", "by_group_linear")),
    selection_frequency(Species ~ ., iris, lam = 0.01, lam_theta = 0.01, replicates = 3),
    lambda_path(Species ~ ., iris, kernel = Linear(), lam_min = 0.1),
    theta_path(Species ~ ., iris, lam = 0.01)
  )
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  before <- graphics::par("mar", "mfrow", "cex")
  for (result in results) {
    expect_output(print(result), deparse1(formula(result)[[2]]))
    expect_output(print(summary(result)), summary(result)$title, fixed = TRUE)
    expect_gt(nrow(tidy(result)), 0)
    expect_equal(glance(result)$nobs, nobs(result))
    for (kind in result$plot_kinds) {
      expect_silent(drawn <- plot(result, kind))
      layers <- sum(vapply(drawn$panels, function(panel) length(panel$layers), 0))
      expect_gt(length(grDevices::recordPlot()[[1]]), layers)
    }
  }
  expect_identical(graphics::par("mar", "mfrow", "cex"), before)
  expect_equal(plot(mtl, axes = c("age", "thal"))$panels[[1]]$ylabel, "thal")
})

test_that("a path's fits, and held-out data, go through the formula's R functions", {
  root <- function(x) sqrt(x)
  path <- lambda_path(Species ~ root(Petal.Width), iris, kernel = Linear(), validation = iris)
  fit <- path$at(path$breakpoints[3])
  expect_equal(predict(fit, iris), fitted(fit))
  expect_equal(fit$predict(iris), unname(fitted(fit)))
})

test_that("a result outlives Python's cache, and a damaged one is refused", {
  fit <- quick(heart_disease ~ ., small)
  expected <- predict(fit, small)
  for (other in 1:20) svm(am ~ wt, mtcars, C = other, kernel = Linear())
  damaged <- unclass(fit)
  damaged$bytes[100] <- xor(damaged$bytes[100], as.raw(1))
  expect_refusal(predict(structure(damaged, class = class(fit)), small), "damaged")
  expect_identical(predict(fit, small), expected)
})

test_that("a saved file says which terms need R", {
  path <- tempfile()
  expect_warning(save_model(quick(heart_disease ~ poly(age, 2), small), path), "poly")
  expect_refusal(predict(load_model(path), small), "only R code can compute")
  fit <- quick(heart_disease ~ log(age), small)
  save_model(fit, path)
  expect_identical(predict(load_model(path), small), predict(fit, small))
  expect_equal(formula(load_model(path)), formula(fit), ignore_formula_env = TRUE)
})

test_that("models fit inside mclapply after the parent has used threads", {
  tuned <- function(seed) svm(heart_disease ~ ., heart, seed = seed, n_jobs = 2)
  here <- lapply(1:2, tuned)
  forked <- parallel::mclapply(1:2, tuned, mc.cores = 2)
  expect_identical(lapply(forked, decide, heart), lapply(here, decide, heart))
})

test_that("caret tunes classes, groups and amounts", {
  train <- function(x, y, model, classProbs = FALSE) {
    control <- caret::trainControl("cv", 2, classProbs = classProbs)
    caret::train(x, y, method = model, tuneLength = 2, trControl = control)
  }
  suppressWarnings(loadNamespace("caret")) # It asks for the time zone, which may be unknown.
  grouped <- train(small[-1], small$heart_disease, caret_model("svm_mtl", "sex"), TRUE)
  best <- grouped$bestTune
  direct <- svm_mtl(heart_disease ~ . | sex, small,
    C = best$C, correction = RBF(width = best$width), correction_penalty = best$correction_penalty
  )
  expect_equal(predict(grouped, small), unname(fitted(direct)))
  expect_named(predict(grouped, small, type = "prob"), levels(small$heart_disease))
  expect_lt(min(train(mtcars[-1], mtcars$mpg, caret_model())$results$RMSE), sd(mtcars$mpg))
})
