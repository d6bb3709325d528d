# Lets an R function be a thetahat method: source this file, whose path is in the environment
# variable THETAHAT_R, and pass the function to `serve`. It needs the package jsonlite.
#
# The function gets a data frame and, if it names them, `values` and `level`. It returns a named
# list or vector: for each estimand a number, or its estimate, se, lower and upper.

# The packages that have been loaded, and the files that have been read but not written.
.thetahat_loaded <- new.env()

.thetahat_note_file <- function(path, mode = "r") {
  if (!is.character(path) || length(path) != 1 || path %in% c(NA, "", "stdin")) return()
  path <- path.expand(path)
  if (!startsWith(path, "/")) path <- file.path(getwd(), path)
  kind <- if (grepl("^[wa]|[+]", mode)) "passed_over" else "unreported"
  assign(kind, union(.thetahat_loaded[[kind]], path), .thetahat_loaded)
}

# What was sourced before this file has left no trace, so it is found from the script's text.
.thetahat_note_sources <- function(script, seen = NULL) {
  if (!utils::file_test("-f", script) || script %in% seen) return()
  .thetahat_note_file(script)
  is_source <- function(call) is.call(call) && length(call) > 1 && identical(call[[1]], quote(source))
  for (call in Filter(is_source, tryCatch(parse(script), error = function(error) NULL))) {
    is_literal <- all(all.names(call[[2]]) %in% c("file.path", "paste0"))
    if (is_literal) .thetahat_note_sources(eval(call[[2]]), c(seen, script))
  }
}

.thetahat_new_files <- function() {
  loaded <- .thetahat_loaded
  packages <- loadedNamespaces()
  for (package in packages[!packages %in% loaded$packages]) {
    parts <- c("DESCRIPTION", paste0("R/", package, ".rdb"), paste0("libs/", package, ".so"))
    for (part in parts) .thetahat_note_file(system.file(part, package = package))
  }
  loaded$packages <- packages
  if (is.null(loaded$unreported)) return(NULL)
  new <- setdiff(loaded$unreported, loaded$passed_over)
  loaded$passed_over <- c(loaded$passed_over, new)
  loaded$unreported <- NULL
  Encoding(new) <- "UTF-8"
  I(new[validUTF8(new)])
}

# source, load, readRDS, read.csv and the like all open their files through these two.
local({
  for (opener in c("file", "gzfile")) {
    tracer <- bquote(.(.thetahat_note_file)(description, open))
    suppressMessages(trace(opener, tracer, print = FALSE, where = baseenv()))
  }
  for (script in grep("^--file=", commandArgs(), value = TRUE)) {
    .thetahat_note_sources(gsub("~+~", " ", substring(script, 8), fixed = TRUE))
  }
})

# jsonlite would turn text such as "NA" into a missing value, so it simplifies nothing here. It
# makes small whole numbers integers, whose products overflow.
.thetahat_as_vector <- function(cells) {
  if (!is.list(cells)) cells <- list(cells)
  cells[lengths(cells) == 0] <- NA
  cells <- unlist(cells)
  if (is.character(cells)) cells else as.double(cells)
}

.thetahat_as_frame <- function(request) {
  columns <- lapply(request$columns, .thetahat_as_vector)
  for (name in names(request$levels)) {
    columns[[name]] <- factor(columns[[name]], unlist(request$levels[[name]]), exclude = NULL)
  }
  list2DF(columns)
}

.thetahat_as_json <- function(number) {
  if (!(is.numeric(number) || is.logical(number)) || length(number) != 1) {
    stop("each estimate, se, lower and upper must be one number")
  }
  text <- sprintf(if (is.finite(number)) "%.17g" else '"%g"', as.double(number))
  structure(if (is.na(number)) "null" else tolower(text), class = "json")
}

# A part may have a longer name, such as "estimate.x" for a named coefficient.
.thetahat_as_entry <- function(entry) {
  parts <- sub("[.].*", "", names(entry))
  if (length(entry) == 1 && !identical(parts, "estimate")) parts <- "estimate"
  if (length(parts) == 0 || !all(parts %in% c("estimate", "se", "lower", "upper"))) {
    stop("give one number for an estimand, or name its parts estimate, se, lower and upper")
  }
  if (anyDuplicated(parts)) stop("each estimate, se, lower and upper must be one number")
  stats::setNames(lapply(entry, .thetahat_as_json), parts)
}

.thetahat_answer <- function(fit, request) {
  set.seed(request$seed)
  extras <- list(values = lapply(request$values, .thetahat_as_vector), level = request$level)
  result <- do.call(fit, c(list(.thetahat_as_frame(request)), extras[names(extras) %in% names(formals(fit))]))
  if (anyDuplicated(names(result), incomparables = "")) stop("an estimand is given twice")
  list(estimates = lapply(result, .thetahat_as_entry))
}

# The mark starts each line that is for thetahat, which passes all other output on to standard
# error. Connection 1 is standard output whatever has been diverted.
.thetahat_send <- function(text) {
  writeLines(paste0("\x1ethetahat\x1e", text), getConnection(1), useBytes = TRUE)
  flush(getConnection(1))
}

# The function may close every connection, so each request has its own.
.thetahat_receive <- function() {
  input <- file("stdin", "r")
  on.exit(close(input))
  readLines(input, n = 1, encoding = "UTF-8")
}

serve <- function(fit) {
  .thetahat_send("")
  sinks <- sink.number()
  while (length(line <- .thetahat_receive()) > 0) {
    reply <- tryCatch(.thetahat_answer(fit, jsonlite::parse_json(line)),
                      error = function(error) list(error = conditionMessage(error)))
    while (sink.number() > sinks) sink()
    reply$loaded <- .thetahat_new_files()
    .thetahat_send(jsonlite::toJSON(reply, auto_unbox = TRUE, json_verbatim = TRUE))
  }
}
