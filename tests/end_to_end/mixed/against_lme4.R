# Fits random designs with thetahat and with lme4, under the same approximation, and counts those in
# which either is the poorer. It needs lme4, so the suite does not run it.
#
# Usage: Rscript against_lme4.R PROGRAM COUNT SEED
arguments <- commandArgs(TRUE)
set.seed(as.integer(arguments[3]))
folder <- tempfile()
dir.create(folder)
worse_by <- 0.001

intercepts <- "u[g] ~ normal(0, tau)"
structures <- list(
  intercepts = list(lme4 = "(1 | g)", effects = intercepts, sum = "u[g]", parameters = "'tau'"),
  slopes = list(lme4 = "(x | g)", effects = "(u[g], v[g]) ~ multivariate_normal(0, S)",
                sum = "u[g] + v[g]*x", parameters = "'S'"),
  crossed = list(lme4 = "(1 | g) + (1 | h)", effects = paste(intercepts, "; w[h] ~ normal(0, rho)"),
                 sum = "u[g] + w[h]", parameters = "'tau', 'rho'"),
  nested = list(lme4 = "(1 | g) + (1 | g:k)", effects = paste(intercepts, "; w[g, k] ~ normal(0, rho)"),
                sum = "u[g] + w[g, k]", parameters = "'tau', 'rho'")
)

draw_data <- function(structure, is_binary) {
  groups <- sample(c(6, 12, 30), 1)
  g <- rep(seq_len(groups), 2 + rpois(groups, sample(c(4, 15), 1) * rexp(groups)) + 6 * is_binary)
  d <- data.frame(g, h = sample(8, length(g), TRUE), k = sample(2, length(g), TRUE), x = rnorm(length(g)))
  effect <- function(level) rnorm(max(level), 0, sample(c(0, 0.1, 0.4, 1.2), 1))[level]
  eta <- 0.2 + 0.5 * d$x + effect(g) +
    switch(structure, intercepts = 0, slopes = effect(g) * d$x, crossed = effect(d$h), nested = effect(2 * g + d$k))
  d$y <- if (is_binary) rbinom(length(g), 1, plogis(eta)) else 10^runif(1, -2, 2) * (eta + rnorm(length(g)))
  d
}

# Each of these two gives minus the log likelihood, or NA for a failure.
by_lme4 <- function(d, own, kind) {
  formula <- as.formula(paste("y ~ x +", own$lme4))
  # With its default tolerance, glmer's deviance can be off in the second decimal.
  control <- lme4::glmerControl(tolPwrss = 1e-12)
  fit <- try(suppressWarnings(suppressMessages(
    if (kind == "binary") lme4::glmer(formula, d, binomial, control) else lme4::lmer(formula, d, kind == "reml")
  )), silent = TRUE)
  if (inherits(fit, "try-error")) NA else -as.numeric(logLik(fit))
}

by_thetahat <- function(d, own, kind, name) {
  write.csv(d, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  outcome <- if (kind == "binary") "bernoulli(inv_logit(a + b*x + %s))" else "normal(a + b*x + %s, s)"
  file <- file.path(folder, paste0(name, ".toml"))
  writeLines(c("[data]", sprintf("file = '%s.csv'", name), "[[method]]",
               sprintf("model = '%s; y ~ %s'", own$effects, sprintf(outcome, own$sum)),
               sprintf("parameters = ['a', 'b', %s%s]", own$parameters, if (kind == "binary") "" else ", 's'"),
               if (kind == "binary") "integrate = 'laplace'" else sprintf("estimator = '%s'", kind)), file)
  system2(arguments[1], c("run", file, "--out", folder, "--jobs", "1"), stdout = FALSE, stderr = FALSE)
  fit <- read.csv(file.path(folder, name, "fits.csv"))
  if (fit$status %in% c("ok", "boundary")) fit$objective else NA
}

results <- do.call(rbind, lapply(seq_len(as.integer(arguments[2])), function(i) {
  structure <- sample(names(structures), 1)
  kind <- sample(c("mle", "reml", "binary"), 1)
  d <- draw_data(structure, kind == "binary")
  data.frame(design = i, structure, kind, ours = by_thetahat(d, structures[[structure]], kind, paste0("d", i)),
             theirs = by_lme4(d, structures[[structure]], kind))
}))
gap <- results$ours - results$theirs
print(results[is.na(gap) | abs(gap) > worse_by, ], row.names = FALSE)
cat(sprintf("thetahat is poorer in %d and fails in %d; lme4 is poorer in %d and fails in %d\n",
            sum(gap > worse_by, na.rm = TRUE), sum(is.na(results$ours)),
            sum(gap < -worse_by, na.rm = TRUE), sum(is.na(results$theirs))))
