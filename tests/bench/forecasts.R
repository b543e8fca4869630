# The forecast error of --time --basis auto, over that of the better of ets and auto.arima:
# forecasts.R PROGRAM. Each series is forecast from five origins, half a horizon apart.

program <- commandArgs(trailingOnly = TRUE)[1]
daily <- function(values) ts(c(values), frequency = 7)
trains <- modeldata::Chicago
all_series <- list(
  co2 = co2, AirPassengers = AirPassengers, nottem = nottem, UKgas = UKgas, USAccDeaths = USAccDeaths,
  ridership = daily(tail(trains$ridership, 1100)), ldeaths = ldeaths, fdeaths = fdeaths,
  UKDriverDeaths = UKDriverDeaths, JohnsonJohnson = JohnsonJohnson, austres = austres,
  wineind = forecast::wineind, gas = forecast::gas, woolyrnq = forecast::woolyrnq,
  kms = Seatbelts[, "kms"], rear = Seatbelts[, "rear"], petrol = Seatbelts[, "PetrolPrice"], freeny = freeny.y,
  Belmont = daily(trains$Belmont[2001:2900]), Austin = daily(trains$Austin[500:1000]),
  bikers = daily(with(ISLR2::Bikeshare, tapply(bikers, day, sum))[1:330]), DAX = daily(EuStockMarkets[1:700, 1]),
  temperature = daily(trains$temp[3001:4150]), sunspots = ts(c(tail(sunspot.month, 500)), frequency = 12),
  drinks = ts(modeldata::drinks[[2]], frequency = 12), volume = daily(exp(ISLR2::NYSE$log_volume[1:600]))
)
calendars <- data.frame(
  row.names = c(4, 12, 7), unit = c("quarter", "month", "day"), steps = c(4, 12, 14), days = c(365, 365, 14)
)

basisfit <- function(values, calendar) {
  dates <- seq(as.Date("1960-01-01"), by = calendar$unit, length.out = length(values))
  file <- tempfile()
  writeLines(c("date,y", paste(dates, values, sep = ",")), file)
  line <- sprintf(
    "%1$s fit %2$s --time date --basis auto --quiet --horizon %3$d --save-model - | %1$s predict - --ahead %4$d",
    shQuote(program), shQuote(file), calendar$days, calendar$steps
  )
  read.csv(text = system(line, intern = TRUE))$prediction
}

ratio_for <- function(y) {
  calendar <- calendars[as.character(frequency(y)), ]
  h <- calendar$steps
  squares <- 0
  for (end in length(y) - h - h / 2 * 0:4) {
    known <- ts(y[seq_len(end)], frequency = frequency(y))
    rivals <- list(forecast::ets(known), forecast::auto.arima(known))
    forecasts <- cbind(basisfit(c(known), calendar), sapply(rivals, \(m) c(forecast::forecast(m, h)$mean)))
    squares <- squares + colSums((forecasts - y[end + seq_len(h)])^2)
  }
  sqrt(squares[1] / min(squares[-1]))
}

ratios <- unlist(parallel::mclapply(all_series, ratio_for, mc.cores = parallel::detectCores()))
cat(sprintf("%-16s%.3f\n", c(names(ratios), "geometric mean"), c(ratios, exp(mean(log(ratios))))), sep = "")
