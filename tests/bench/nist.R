# R's lm on a CSV file of terms and y: nist.R FILE FORMULA. Prints weights and standard errors.
arguments <- commandArgs(trailingOnly = TRUE)
model <- lm(as.formula(arguments[2]), read.csv(arguments[1]))
errors <- suppressWarnings(sqrt(diag(vcov(model))))
lines <- sprintf("%.17g,%.17g", coef(model), errors)
writeLines(c("weight,std_error", gsub("NA", "nan", lines)))
