# Least squares with data.table and fixest, on all cores: peer_fixest.R FILE.
# Text columns are absorbed as fixed effects, and dates count as days.
# Prints CSV: the weights of the other columns, in the file's order.

data.table::setDTthreads(0)
table <- data.table::fread(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
categories <- names(Filter(is.factor, table))
dates <- names(Filter(function(column) inherits(column, "Date"), table))
for (name in dates) data.table::set(table, j = name, value = as.numeric(table[[name]]))

formula <- fixest::xpd(y ~ .[setdiff(names(table), c(categories, "y"))] | .[categories])
model <- fixest::feols(formula, table, vcov = "iid", nthreads = 0)
writeLines(c("term,weight", sprintf("%s,%.17g", names(coef(model)), coef(model))))
