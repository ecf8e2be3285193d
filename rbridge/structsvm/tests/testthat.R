library(testthat)
library(structsvm)

test_check("structsvm")
