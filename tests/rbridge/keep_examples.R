# Writes the R models that every later release must open, into a new folder:
#   Rscript tests/rbridge/keep_examples.R tests/rbridge/saved/NAME

library(structsvm)
folder <- commandArgs(TRUE)[1]
stopifnot(!length(dir(folder)))
dir.create(folder, showWarnings = FALSE)

cars <- transform(mtcars,
  cyl = factor(cyl), gears = ordered(gear), shift = c("automatic", "manual")[am + 1],
  sold = as.Date("1974-01-01") + hp
)
train <- cars[-c(1, 5, 18, 28), ]
new <- cars[c(1, 5, 18, 28), ]
rbf <- RBF(width = 3)
cube <- function(x) x^3

fits <- list(
  plain = svm(mpg ~ log(hp) + wt * cyl + shift + gears, train, C = 4, kernel = rbf),
  bases = svm(mpg ~ scale(hp) + poly(wt, 2):cyl + splines::ns(disp, 3), train, kernel = rbf),
  calls = msvm(cyl ~ cube(drat) + as.integer(gears) + as.numeric(sold) + toupper(shift), train,
    lam = 0.01, kernel = rbf, probability = TRUE
  ),
  groups = svm_mtl(factor(vs) ~ scale(wt, scale = FALSE) + qsec | shift, train,
    C = 1, correction = rbf, correction_penalty = 1
  ),
  matrix = svm(as.matrix(train[c("hp", "wt")]), train$shift, C = 1, kernel = Linear())
)
examples <- Map(function(name, fit) {
  suppressWarnings(save_model(fit, file.path(folder, paste0(name, ".ssvm"))))
  list(
    fit = fit, new = new, predicted = predict(fit, new), decision = predict(fit, new, "decision"),
    training = predict(fit, type = "decision")
  )
}, names(fits), fits)
saveRDS(examples, file.path(folder, "examples.rds"), compress = "xz")
