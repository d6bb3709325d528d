# One model, fitted to one data frame, and the usual methods for it.

top_keys <- c("title", "seed", "level", "timeout", "constants", "null")
data_keys <- c("cluster", "levels")

fit <- function(model, data, ..., out = NULL, jobs = NULL, plugins = NULL) {
  if (!is.null(model) && !is.character(model)) fail("give the model as text, such as \"y ~ normal(a + b*x, s)\"")
  keys <- list(...)
  if (sum(nzchar(names(keys))) < length(keys)) fail("name each argument after the data, as in parameters = \"b\"")
  method <- c(list(model = if (!is.null(model)) paste(model, collapse = "\n")),
              keys[!names(keys) %in% c(top_keys, data_keys)])
  experiment <- c(keys[names(keys) %in% top_keys],
                  list(data = c(list(file = data), keys[names(keys) %in% data_keys]), method = list(method)))
  results <- run(experiment, out = out, jobs = jobs, plugins = plugins)
  for (name in intersect(table_names, names(results))) {
    table <- results[[name]]
    results[[name]] <- table[!names(table) %in% c("scenario", "data", "replication", "method")]
  }
  results[c("status", "log_likelihood")] <- results$fits[c("status", "log_likelihood")]
  structure(results, experiment = experiment, jobs = jobs, plugins = plugins,
            class = c("thetahat_fit", class(results)))
}

run_again <- function(object, ...) {
  run(attr(object, "experiment"), ..., jobs = attr(object, "jobs"), plugins = attr(object, "plugins"))
}

# The estimates without what `derive`, `test` and `check` add.
parameter_rows <- function(object, estimates = object$estimates) {
  method <- attr(object, "experiment")$method[[1]]
  added <- unlist(lapply(method[names(method) %in% c("derive", "test", "check")], names))
  own <- estimates[!sub("\\[.*", "", estimates$estimand) %in% added, ]
  if (nrow(own) > 0) own else estimates
}

coef.thetahat_fit <- function(object, ...) {
  rows <- parameter_rows(object)
  stats::setNames(rows$estimate, rows$estimand)
}

vcov.thetahat_fit <- function(object, ...) {
  names <- names(coef(object))
  covariance <- matrix(NA_real_, length(names), length(names), dimnames = list(names, names))
  pairs <- object$covariance
  is_own <- pairs$first %in% names & pairs$second %in% names
  if (any(is_own)) covariance[cbind(pairs$first, pairs$second)[is_own, , drop = FALSE]] <- pairs$covariance[is_own]
  covariance
}

confint.thetahat_fit <- function(object, parm, level = NULL, ...) {
  own_level <- c(attr(object, "experiment")[["level"]], 0.95)[1]
  level <- c(level, own_level)[1]
  rows <- if (level == own_level) object$estimates else run_again(object, level = level)$estimates
  if (missing(parm)) rows <- parameter_rows(object, rows)
  ends <- paste(format(50 + c(-50, 50) * level, trim = TRUE, digits = 3), "%")
  intervals <- matrix(c(rows$lower, rows$upper), ncol = 2, dimnames = list(rows$estimand, ends))
  if (missing(parm)) intervals else intervals[parm, , drop = FALSE]
}

logLik.thetahat_fit <- function(object, ...) {
  structure(object$log_likelihood, df = round(object$fits$aic / 2 + object$log_likelihood), nobs = nobs(object),
            class = "logLik")
}

nobs.thetahat_fit <- function(object, ...) {
  object$fits$rows
}

outcome_of <- function(model) {
  starts <- unlist(regmatches(model, gregexpr("(^|[;\n])\\s*(`[^`]+`|[\\w.]+)\\s*~", model, perl = TRUE)))
  outcomes <- unique(gsub("^[;\\s]*`?|`?\\s*~$", "", starts, perl = TRUE))
  if (length(outcomes) != 1) fail("say which column to predict, with target =")
  outcomes
}

predict.thetahat_fit <- function(object, newdata, type = c("response", "table"), target = NULL, ...) {
  experiment <- attr(object, "experiment")
  if (missing(newdata)) newdata <- experiment$data$file
  if (is.null(target)) target <- outcome_of(experiment$method[[1]]$model)
  lines <- run_again(object, predict = list(target = target, file = newdata))$predictions
  if (match.arg(type) == "table") return(lines[!names(lines) %in% c("scenario", "data", "method")])
  rows <- factor(lines$row, seq_len(if (is.data.frame(newdata)) nrow(newdata) else max(lines$row) + 1) - 1)
  named <- function(values) stats::setNames(as.double(values), rownames(newdata))
  if (all(is.na(lines$outcome))) return(named(tapply(lines$estimate, rows, sum)))
  probabilities <- tapply(lines$probability, list(rows, factor(lines$outcome, unique(lines$outcome))), sum)
  rownames(probabilities) <- rownames(newdata)
  is_level <- is.character(lines$outcome) || (is.data.frame(experiment$data$file) &&
                                                is.factor(experiment$data$file[[target]]))
  if (!is_level) return(named(probabilities %*% unique(lines$outcome)))
  if (ncol(probabilities) == 2) named(probabilities[, 2]) else probabilities
}
