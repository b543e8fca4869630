# R's fastest package for one job, on all cores: peer_specialists.R JOB FILE.
# Prints the CSV that the job's answer is checked against.

words <- commandArgs(trailingOnly = TRUE)
data.table::setDTthreads(0)
table <- data.table::fread(words[2], stringsAsFactors = TRUE)
inputs <- grep("^x[0-9]+$", names(table), value = TRUE)
cores <- parallel::detectCores()

jobs <- list(
  # Text columns are absorbed as fixed effects, and dates count as days.
  export = function() {
    table[, day := as.numeric(day)]
    model <- fixest::feols(y ~ day + .[inputs] | place + product, table, "iid", nthreads = cores)
    list(term = names(coef(model)), weight = coef(model))
  },
  panel = function() {
    model <- fixest::feols(y ~ .[inputs] | firm + year, table, cluster = ~firm, nthreads = cores)
    list(weight = coef(model), std_error = fixest::se(model))
  },
  workers = function() {
    model <- fixest::feols(y ~ .[inputs] | worker + firm + year, table, cluster = ~firm, nthreads = cores)
    list(weight = coef(model))
  },
  ratings = function() {
    list(weight = lme4::fixef(lme4::lmer(y ~ x1 + x2 + x3 + x4 + x5 + (1 | rater) + (1 | item), table)))
  },
  stores = function() {
    one <- function(x, y) {
      found <- .lm.fit(cbind(1, x), y)
      variance <- sum(found$residuals^2) / (length(y) - found$rank)
      list(weight = found$coefficients, std_error = sqrt(variance * diag(chol2inv(found$qr))))
    }
    table[, one(as.matrix(.SD), y), keyby = store, .SDcols = inputs]
  },
  additive = function() {
    smooths <- reformulate(sprintf("s(%s, bs = 'cr', k = 20)", inputs), "y")
    list(value = sqrt(mgcv::bam(smooths, data = table, discrete = TRUE, nthreads = cores)$sig2))
  },
  screening = function() {
    doMC::registerDoMC(cores)
    folds <- glmnet::cv.glmnet(as.matrix(table[, ..inputs]), table$y, family = "binomial", parallel = TRUE)
    list(value = min(folds$cvm))
  },
  claims = function() {
    model <- fixest::fepois(y ~ .[inputs] | region + brand + age, table, "iid", offset = ~ log(years), nthreads = cores)
    list(weight = coef(model))
  },
  spread = function() {
    list(weight = quantreg::rq.fit.pfn(cbind(1, as.matrix(table[, ..inputs])), table$y, 0.9)$coefficients)
  },
  # One path, without cross-validation.
  parts = function() {
    x <- do.call(cbind, lapply(table[, ..inputs], splines::bs, df = 9))
    list(lambda = gglasso::gglasso(x, table$y, rep(seq_along(inputs), each = 9))$lambda)
  }
)
data.table::fwrite(jobs[[words[1]]]())
