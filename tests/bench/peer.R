# One job with data.table, and glmnet or R's own QR: peer.R METHOD BASIS FILE.
# Prints CSV: the chosen lambda, and the weights from the intercept on.

# Monomials in basisfit's order are by degree, then by falling powers.
basisfit_order <- function(names) {
  powers <- sapply(strsplit(names, ".", fixed = TRUE), as.integer)
  do.call(order, c(list(colSums(powers)), asplit(-powers, 1)))
}

expand <- function(inputs, basis) {
  if (basis == "levels") {
    return(Matrix::sparse.model.matrix(~., inputs)[, -1])
  }
  x <- as.matrix(inputs)
  switch(basis,
    linear = x,
    poly = poly(x, degree = 3, raw = TRUE),
    gaussian = {
      centres <- seq(min(x), max(x), length.out = 100)
      exp(-0.5 * (outer(x[, 1], centres, "-") / (centres[2] - centres[1]))^2)
    }
  )
}

fit <- function(method, x, y) {
  if (method == "ols") {
    return(list(lambda = 0, weights = .lm.fit(cbind(1, x), y)$coefficients))
  }
  set.seed(1)
  model <- glmnet::cv.glmnet(x, y, alpha = as.numeric(method == "lasso"), nfolds = 10)
  list(lambda = model$lambda.min, weights = as.numeric(coef(model, s = "lambda.min")))
}

arguments <- commandArgs(trailingOnly = TRUE)
data.table::setDTthreads(0)
table <- data.table::fread(arguments[3])
y <- table$y
data.table::set(table, j = "y", value = NULL)
x <- expand(table, arguments[2])
result <- fit(arguments[1], x, y)
if (arguments[2] == "poly") {
  result$weights <- result$weights[c(1, 1 + basisfit_order(colnames(x)))]
}
writeLines(c("lambda,weight", sprintf("%.17g,%.17g", result$lambda, result$weights)))
