# The R package: built, checked and installed as CRAN would, and then set against R's own functions.
# The arguments are the program and the package's folder.
arguments <- commandArgs(TRUE)
Sys.setenv(THETAHAT = arguments[1])
setwd(tempdir())
r <- file.path(R.home("bin"), "R")
stopifnot(system2(r, c("CMD build", shQuote(arguments[2])), stdout = FALSE) == 0)
# With no repository to ask, the check stays on this machine.
dir.create("repository/src/contrib", recursive = TRUE)
stopifnot(file.create("repository/src/contrib/PACKAGES"))
writeLines(sprintf('options(repos = "file://%s/repository")', getwd()), "profile")
check <- system2(r, c("CMD check --no-manual", Sys.glob("thetahat_*.tar.gz")), stdout = TRUE,
                 env = paste0("R_PROFILE_USER=", shQuote(file.path(getwd(), "profile"))))
if (!"Status: OK" %in% check) stop(paste(grep("OK$", check, value = TRUE, invert = TRUE), collapse = "\n"))
library(thetahat, lib.loc = "thetahat.Rcheck")

same <- function(ours, theirs, tolerance = 1e-6) {
  stopifnot(all.equal(as.numeric(ours), as.numeric(theirs), tolerance = tolerance))
}
said <- function(code) tryCatch(code, error = conditionMessage, warning = conditionMessage)

# Counts, with factors in their own order, against glm.
ours <- fit("breaks ~ poisson(exp(linear(b, wool, tension)))", warpbreaks, parameters = "b",
            derive = list(ratio = "exp(b[1])"))
theirs <- glm(breaks ~ wool + tension, poisson, warpbreaks, epsilon = 1e-12)
for (part in list(coef, vcov, logLik, AIC, BIC, nobs)) same(part(ours), part(theirs))
same(confint(ours, level = 0.8), confint.default(theirs, level = 0.8))
same(predict(ours), fitted(theirs))
stopifnot(ours$status == "ok", names(coef(ours))[3] == "b[tension=M]", "ratio" %in% ours$estimates$estimand)

# A binary outcome, as numbers and as a factor. A new row that lacks a value has no prediction.
theirs <- glm(am ~ wt, binomial, mtcars, epsilon = 1e-12)
new <- data.frame(wt = c(2, NA, 3.5))
for (am in list(mtcars$am, factor(mtcars$am, 0:1, c("manual", "automatic")))) {
  ours <- fit("am ~ bernoulli(inv_logit(linear(b, wt)))", data.frame(am, wt = mtcars$wt), parameters = "b")
  same(suppressWarnings(predict(ours, new)), predict(theirs, new, type = "response"))
}

# Numbers keep every bit, in a frame and in a key.
set.seed(1)
values <- rnorm(300) * 10^(-150:149)
found <- run(list(data = list(file = data.frame(x = values, g = 1:300), by = "g"), constants = list(v = values),
                  method = list(estimator = "statistic", derive = list(m = "max(x)", own = "v[max(g) - 1]"))))
stopifnot(identical(found$estimates$estimate, rep(values, each = 2)))

# Names and levels stay text.
levels <- c("z", "NA", "", " 01", "=1+1", "\"]\n[x", "$(touch a)", "Total", "\u00e9")
frame <- data.frame(as.double(1:9), factor(levels, c(levels, "unused")))
names(frame) <- c("a \"b\" = ; $c</", "g")
ours <- fit("`a \"b\" = ; $c</` ~ normal(m[g], 1)", frame, parameters = "m")
stopifnot(identical(names(coef(ours)), paste0("m[", levels, "]")))
same(coef(ours), 1:9)

# Each kind of column keeps its missing values.
frame <- data.frame(n = c(1L, NA, 3L), b = c(TRUE, NA, FALSE), t = c("a", NA, "b"), f = addNA(c("a", NA, "b")),
                    d = as.Date(c("1970-01-02", NA, "1970-01-04")), p = as.POSIXct(c(86400, NA, 259200), "UTC",
                                                                                   origin = "1970-01-01"))
mean_of <- function(code) fit(NULL, frame, estimator = "statistic", derive = c(m = sprintf("mean(%s)", code)))
for (code in c("n/4", "b", "t == 'a'", "f == 'a'", "date(d)/4", "date(p)/4")) {
  same(coef(suppressWarnings(mean_of(code))), 0.5)
}
stopifnot(grepl("1 of", said(mean_of("n"))))

# A function sees the data of the other methods, and leaves the generator as it was.
study <- list(replications = 20, constants = list(mu = 0), data = list(rows = 5, simulate = "x ~ normal(mu, 1)"),
              method = list(list(name = "mean", estimator = "statistic", derive = list(mu = "mean(x)")),
                            list(name = "mine", estimator = function(data) c(mu = mean(data$x)), estimands = "mu")))
before <- .Random.seed
estimates <- run(study, jobs = 2, constants = list(mu = 3))$estimates
same(estimates$estimate[estimates$method == "mine"], estimates$estimate[estimates$method == "mean"], 1e-12)
stopifnot(identical(before, .Random.seed), nrow(estimates) == 40, estimates$truth == 3)

# An interrupt stops the run, and nothing is left of a run that has stopped or whose results are gone.
study$method[[2]]$estimator <- function(data) {
  tools::pskill(Sys.getpid(), tools::SIGINT)
  Sys.sleep(60)
}
stopifnot(tryCatch(run(study), interrupt = function(condition) TRUE))
stopifnot(grepl("did you mean 'normal'", said(fit("dist ~ nromal", cars))))
stopifnot(format(file.mode(dirname(dirname(ours$folder)))) == "700")
rm(ours, found)
invisible(gc())
stopifnot(length(Sys.glob("thetahat-*")) == 0)

# A missing or other program is explained.
writeLines(c("#!/bin/sh", "echo thetahat 0.1.0"), "old")
Sys.chmod("old", "700")
Sys.setenv(THETAHAT = "./old")
stopifnot(grepl("install both", said(fit("dist ~ normal", cars))))
Sys.setenv(THETAHAT = "./absent")
stopifnot(grepl("not a program", said(fit("dist ~ normal", cars))))
