test_that("every kind of missing value, level and name survives the trip", {
  frame <- data.frame(
    number = c(1.5, NA, -Inf), integer = c(1L, NA, .Machine$integer.max),
    logical = c(TRUE, NA, FALSE), text = c("NA", NA, "\u6771\u4eac"),
    factor = factor(c("b", NA, "\u00e9"), c("unused", "\u00e9", "b")),
    ordered = factor(c("low", "high", NA), c("low", "mid", "high"), ordered = TRUE),
    row.names = c("x", "y", "\u00fc")
  )
  names(frame)[1] <- "gr\u00f6\u00dfe (cm)"
  expect_identical(python("echo", frame), frame)
  expect_identical(python("echo", frame[2, ]), frame[2, ])
})

test_that("rows that lack a value of any type are left out, and predicted as NA", {
  data <- transform(small, flag = sex == 1, centre = heart$centre, thal = factor(thal))
  data$cholesterol <- data$cholesterol + 0.5
  for (row in 2:6) data[row, c("age", "cholesterol", "flag", "centre", "thal")[row - 1]] <- NA
  fit <- quick(heart_disease ~ ., data)
  expect_equal(nobs(fit), 265)
  expect_same_fit(fit, quick(heart_disease ~ ., data[-(2:6), ]))
  expect_equal(unname(which(is.na(predict(fit, data)))), 2:6)
  expect_true(is.na(predict(fit, data[2, ])))
})

test_that("a response keeps its type, its levels and their order", {
  levels <- c("s\u00ed", "unused", "no")
  data <- small
  data$heart_disease <- ordered(ifelse(small$heart_disease == "present", levels[1], "no"), levels)
  fit <- quick(heart_disease ~ ., data)
  expect_identical(unname(predict(fit, data)[0]), data$heart_disease[0])
  expect_equal(unname(predict(fit, data) == "no"), decide(fit, data) > 0)
  expect_identical(levels(cross_validate(fit)$predictions), levels)
  expect_identical(levels(predict(quick(heart_disease ~ ., data, positive = levels[1]))), levels)
  expect_identical(levels(predict(quick(factor(thal) ~ age, small))), c("3", "6", "7"))
  expect_type(predict(quick(sex ~ age, small)), "integer")
  expect_type(predict(quick(sex == 1 ~ age, small, class_weight = c(`TRUE` = 2))), "logical")
})

test_that("tibbles, lists, matrix columns and odd names give the same fit", {
  plain <- quick(heart_disease ~ age + thal, small)
  expect_same_fit(quick(heart_disease ~ age + thal, tibble::as_tibble(small)), plain)
  expect_same_fit(quick(heart_disease ~ age + thal, as.list(small)), plain)
  nested <- small[1]
  nested$inputs <- as.matrix(small[c("age", "thal")])
  expect_same_fit(quick(heart_disease ~ ., nested), plain)
  expect_equal(decide(quick(heart_disease ~ inputs, nested), nested), decide(plain))
  odd <- setNames(small[c(1, 2, 4)], c("if", "a `b` \\ c", "2nd"))
  expect_same_fit(quick(`if` ~ `a \`b\` \\ c` + `2nd`, odd), plain)
  extras <- transform(small, day = Sys.Date(), time = Sys.time(), z = 1i)
  extras$models <- rep(list(mean), 270)
  attr(extras$age, "label") <- globalenv()
  expect_same_fit(quick(heart_disease ~ age + thal, extras), plain)
})

test_that("the matrix form matches the formula", {
  x <- as.matrix(small[2:4])
  by_formula <- svm_mtl(heart_disease ~ . | sex, small, C = 1, seed = 1)
  fit <- svm_mtl(x, small$heart_disease, groups = small$sex, C = 1, seed = 1)
  expected <- decide(by_formula)
  expect_equal(decide(fit, x[, 3:1], groups = small$sex), expected)
  expect_equal(decide(fit, unname(x), groups = small$sex), expected)
  expect_equal(decide(fit, x[5, ], groups = small$sex[5]), expected[5])
  expect_refusal(predict(fit, unname(x[, 1:2])), "fitted on 3 columns, not 2")
  expect_refusal(svm(x, 1:3), "one value for each")
  held_out <- list(x = x, y = small$heart_disease)
  expect_equal(
    lambda_path(x, small$heart_disease, kernel = Linear(), validation = held_out)$validation,
    lambda_path(heart_disease ~ . - sex, small, kernel = Linear(), validation = small)$validation
  )
  colnames(x) <- c("y", "y", "")
  expect_same_fit(quick(x = x, y = small$heart_disease), quick(heart_disease ~ . - sex, small))
})

test_that("a dot, or a sum written out, covers the 2,308 genes", {
  train <- dataset("srbct", "train")
  test <- dataset("srbct", "test")
  fit <- structured_svm(tumor_type ~ ., train, lam = 2^-8, lam_theta = 2^-10)
  genes <- setdiff(names(train), "tumor_type")
  expect_named(fit$theta, genes)
  expect_gt(mean(predict(fit, test[fit$selected]) == test$tumor_type), 0.85)
  expect_equal(update(fit, reformulate(genes, "tumor_type"))$theta, fit$theta)
})
