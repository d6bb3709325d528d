# A function's answer to a request of the estimator `command`. The helper for scripts uses this file too.

# jsonlite would turn text such as "NA" into a missing value, so it simplifies nothing here. It
# makes small whole numbers integers, whose products overflow.
as_vector <- function(cells) {
  if (!is.list(cells)) cells <- list(cells)
  cells[lengths(cells) == 0] <- NA
  cells <- unlist(cells)
  if (is.character(cells)) cells else as.double(cells)
}

as_frame <- function(request) {
  columns <- lapply(request$columns, as_vector)
  for (name in names(request$levels)) {
    columns[[name]] <- factor(columns[[name]], unlist(request$levels[[name]]), exclude = NULL)
  }
  list2DF(columns)
}

as_json <- function(number) {
  if (!(is.numeric(number) || is.logical(number)) || length(number) != 1) {
    stop("each part of an estimand must be one number")
  }
  text <- sprintf(if (is.finite(number)) "%.17g" else '"%g"', as.double(number))
  structure(if (is.na(number)) "null" else tolower(text), class = "json")
}

# A part may have a longer name, such as "estimate.x" for a named coefficient.
as_entry <- function(entry) {
  parts <- sub("[.].*", "", names(entry))
  if (length(entry) == 1 && !identical(parts, "estimate")) parts <- "estimate"
  if (length(parts) == 0 || !all(parts %in% c("estimate", "se", "lower", "upper", "df", "p_value"))) {
    stop("give one number for an estimand, or name its parts estimate, se, lower, upper, df and p_value")
  }
  if (anyDuplicated(parts)) stop("each part of an estimand must be one number")
  stats::setNames(lapply(entry, as_json), parts)
}

answer <- function(fit, request) {
  set.seed(request$seed)
  extras <- list(values = lapply(request$values, as_vector), null = lapply(request$null, as_vector),
                 level = request$level)
  result <- do.call(fit, c(list(as_frame(request)), extras[names(extras) %in% names(formals(fit))]))
  if (anyDuplicated(names(result), incomparables = "")) stop("an estimand is given twice")
  list(estimates = lapply(result, as_entry))
}

reply_to <- function(line, fit) {
  tryCatch(answer(fit, jsonlite::parse_json(line)), error = function(error) list(error = conditionMessage(error)))
}

reply_text <- function(reply) {
  jsonlite::toJSON(reply, auto_unbox = TRUE, json_verbatim = TRUE)
}
