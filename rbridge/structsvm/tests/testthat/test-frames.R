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
  extras$cube <- array(0, c(270, 2, 2))
  extras$models <- rep(list(mean), 270)
  attr(extras$age, "label") <- globalenv()
  expect_same_fit(quick(heart_disease ~ age + thal, extras), plain)
})

test_that("Latin-1 and UTF-8 spell the same names and levels", {
  utf8 <- data.frame(small[1:2], c("\u00e9", "\u20ac")[small$sex + 1])
  names(utf8)[2:3] <- c("\u00e2ge", "devise")
  latin1 <- utf8
  names(latin1) <- iconv(names(utf8), "UTF-8", "latin1")
  latin1$devise <- `Encoding<-`(c("\xe9", "\x80"), "latin1")[small$sex + 1]
  fit <- quick(heart_disease ~ ., latin1)
  expect_equal(decide(fit, utf8), decide(quick(heart_disease ~ ., utf8)))
})

test_that("R's calls get new data in the training data's types, or refuse them", {
  data <- transform(small,
    grade = ordered(thal, labels = c("low", "mid", "high")), kind = factor(letters[thal]),
    day = as.Date("2020-01-01") + age, stay = as.difftime(age, units = "days")
  )
  like <- function(fit, ...) decide(fit, transform(data[1:3, ], ...))
  graded <- quick(heart_disease ~ age + I(grade > "low"), data)
  expect_equal(like(graded, grade = as.character(grade)), decide(graded)[1:3])
  expect_refusal(like(graded, grade = "huge"), "has not seen: 'huge'")
  expect_refusal(like(quick(heart_disease ~ as.integer(kind), data), kind = "z"), "not seen: 'z'")
  matched <- quick(heart_disease ~ age + grepl("c", kind), data)
  expect_equal(like(matched, kind = "z"), like(matched, kind = "g"))
  timed <- quick(heart_disease ~ as.numeric(day) + as.numeric(stay) + poly(thal, 2), data)
  expect_refusal(like(timed, day = as.POSIXct(day)), "dates in 'day', but the new data have times")
  expect_refusal(like(timed, stay = `units<-`(stay, "hours")), "have durations in hours")
  expect_refusal(like(timed, thal = factor(thal)), "numbers in 'thal'")
  expect_equal(like(timed, day = NA), rep(NA_real_, 3))
})

test_that("another type is accepted where the call gives the same values", {
  data <- transform(small,
    day = as.Date("2020-01-01") + age, stay = as.difftime(age, units = "days"),
    written = format(as.Date("2020-01-01") + age), zip = sprintf("%05d", 1000 * thal)
  )
  fit <- quick(heart_disease ~ months(day) + as.numeric(stay, "days") + paste("s", sex) +
    as.numeric(as.Date(written)) + factor(substr(zip, 1, 2)), data)
  other <- transform(data,
    day = as.POSIXct(format(day)), stay = `units<-`(stay, "hours"), sex = as.character(sex),
    written = as.Date(written)
  )
  expect_equal(decide(fit, other), decide(fit))
  expect_refusal(predict(fit, transform(data, zip = as.numeric(zip))), "text in 'zip'")
  expect_refusal(quick(heart_disease ~ substr(zip, 1, 2), data), "write factor(substr(zip, 1, 2))")
  expect_equal(nobs(quick(heart_disease ~ factor(chartr("3", "?", thal)), data)), nrow(data))
})

test_that("a misspelt column is found in calls and arguments", {
  expect_refusal(quick(mpg ~ poly(Wt, 2), mtcars), "no column 'Wt'. Did you mean wt?")
  expect_refusal(quick(mpg ~ wt, mtcars, weights = Hp), "Did you mean hp?")
  expect_refusal(quick(mpg ~ wt, mtcars, subset = gears > 3), "Did you mean gear?")
  expect_refusal(quick(mpg ~ poly(mtcars$am, 2), mtcars), "poly(mtcars$am, 2) fails")
})

test_that("R's own data sets are read, and text with a unit is not", {
  expect_equal(nobs(quick(Employed ~ ., longley)), 16)
  expect_equal(nobs(quick(Survived ~ ., Titanic, weights = Freq)), 24)
  expect_refusal(quick(len ~ ., transform(ToothGrowth, dose = paste(1:12, "mg"))), "'1 mg'")
  expect_equal(nobs(quick(len ~ ., transform(ToothGrowth, dose = paste(dose, "mg")))), 60)
})

test_that("predictions are named by row, and unused columns change nothing", {
  fit <- quick(Species ~ log(Petal.Width) + Sepal.Width, iris)
  rows <- transform(iris, id = paste0("p", 1:150))[c(101, 1, 1), ]
  expect_named(predict(fit, rows), c("101", "1", "1.1"))
  expect_equal(predict(fit, rows, "decision")[1:2, ], predict(fit, type = "decision")[c(101, 1), ])
  expect_refusal(predict(fit, setNames(rows, tolower(names(rows)))), "Did you mean")
  expect_named(augment(fit, rows, type = "decision"), c(names(rows), ".fitted"))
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
