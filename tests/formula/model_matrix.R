#!/usr/bin/env Rscript
# Prints random formulas with what R's model.matrix makes of them: model_matrix.R COUNT
#
# A line has the formula, and then for each column its name and the sum of sin(row) times it.
# R drops a baseline if the other factors are merely within some earlier term, where basisfit
# asks that they be a part themselves. Formulas for which that matters are left out.
set.seed(1)
i <- 0:119
d <- data.frame(a = i %% 7 + 1, b = (i * i) %% 11 - 3, c = i %% 13 / 4,
                g = letters[1 + i %% 3], h = LETTERS[1 + (i %/% 3) %% 2], k = paste0("k", (i %/% 6) %% 4),
                y = i)
atoms <- c("a", "b", "c", "g", "h", "k", "log(a)", "I(b^2)", "sqrt(c + 1)", "factor(a > 3)")

drawn <- function(pool) {
  if (length(pool) == 1) return(pool)
  first <- seq_len(sample(length(pool) - 1, 1))
  side <- function(some) if (length(some) > 1) paste0("(", drawn(some), ")") else some
  paste0(side(pool[first]), sample(c(" + ", ":", "*"), 1), side(pool[-first]))
}

follows_our_rule <- function(model) {
  coding <- attr(model, "factors")
  key <- function(present) paste(which(present), collapse = " ")
  parts <- c("", apply(coding > 0, 2, key))
  for (j in seq_len(ncol(coding))) {
    for (v in which(coding[, j] == 1 & grepl("^[ghk]$|^factor", rownames(coding)))) {
      if (!key(coding[, j] > 0 & seq_len(nrow(coding)) != v) %in% parts) return(FALSE)
    }
  }
  TRUE
}

our_name <- function(name) {
  factors <- gsub(" ", "", strsplit(name, ":")[[1]])
  factors <- sub("^([ghk])(.+)", "\\1=\\2", sub("^I\\((.*)\\)$", "\\1", factors))
  paste(sort(sub("FALSE", "=0", sub("TRUE", "=1", factors)), method = "radix"), collapse = "*")
}

left <- as.integer(commandArgs(TRUE)[1])
while (left > 0) {
  text <- paste(replicate(sample(2, 1), drawn(sample(atoms, sample(2:4, 1)))), collapse = " + ")
  if (runif(1) < 0.1) text <- paste(". +", drawn(sample(atoms[1:6], 2)))
  labels <- attr(terms(as.formula(paste("y ~", text)), data = d), "term.labels")
  if (runif(1) < 0.3 && length(labels) > 1) text <- paste(text, "-", sample(labels, 1))
  model <- terms(as.formula(paste("y ~", text)), data = d)
  if (!follows_our_rule(model)) next
  x <- model.matrix(model, d)[, -1, drop = FALSE]
  cat(text, sprintf("%s %.12g", sapply(colnames(x), our_name), colSums(x * sin(i))), sep = "\t")
  cat("\n")
  left <- left - 1
}
