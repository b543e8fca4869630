# Saves public problems as CSV, with the target named y: real_sets.R FOLDER.
# They come from R's modeldata and ISLR2 packages, whose manuals credit their sources.

problems <- list(
  ames = transform(modeldata::ames, y = log(Sale_Price), Sale_Price = NULL),
  auto = transform(ISLR2::Auto, y = mpg, mpg = NULL, name = NULL),
  bikeshare = transform(ISLR2::Bikeshare, y = sqrt(bikers), bikers = NULL, casual = NULL, registered = NULL),
  college = transform(ISLR2::College, y = Outstate, Outstate = NULL),
  concrete = transform(modeldata::concrete, y = compressive_strength, compressive_strength = NULL),
  wage = transform(ISLR2::Wage, y = logwage, logwage = NULL, wage = NULL, region = NULL),
  attrition = transform(modeldata::attrition, y = Attrition, Attrition = NULL),
  cells = transform(modeldata::cells, y = class, class = NULL, case = NULL),
  churn = transform(modeldata::mlc_churn, y = churn, churn = NULL),
  credit = transform(na.omit(modeldata::credit_data), y = Status, Status = NULL)
)
for (name in names(problems)) {
  data.table::fwrite(problems[[name]], paste0(commandArgs(TRUE)[1], "/", name, ".csv"))
}
