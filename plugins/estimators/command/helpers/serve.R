# The R side of the protocol in docs/commands.md. thetahat.R loads this file.

# The packages that have been loaded, and the files that have been opened for reading.
loaded <- new.env()
is_noted <- new.env()

note_file <- function(path, mode = "r") {
  if (!is.character(path) || !isFALSE(path %in% c(NA, "", "stdin"))) return()
  path <- path.expand(path)
  if (!startsWith(path, "/")) path <- file.path(getwd(), path)
  if (grepl("^[wa]", mode) || startsWith(path, tempdir()) || exists(path, is_noted, inherits = FALSE)) return()
  assign(path, TRUE, is_noted)
  loaded$unreported <- c(loaded$unreported, path)
}

# What was sourced before the helper has left no trace, so it is found from the script's text.
note_script <- function(script) {
  known <- length(loaded$unreported)
  note_file(script)
  if (length(loaded$unreported) > known && utils::file_test("-f", script)) {
    for (code in parse(script)) note_sources_in(code)
  }
}

note_sources_in <- function(code) {
  if (!is.call(code) || !"source" %in% all.names(code)) return()
  if (!identical(code[[1]], quote(source))) return(lapply(Filter(is.call, as.list(code)), note_sources_in))
  path <- match.call(source, code)$file
  if (all(all.names(path) %in% c("file.path", "paste0"))) try(note_script(eval(path)), silent = TRUE)
}

take_new_files <- function() {
  packages <- loadedNamespaces()
  for (package in packages[!packages %in% loaded$packages]) {
    parts <- c("DESCRIPTION", paste0("R/", package, ".rdb"), paste0("libs/", package, ".so"))
    for (part in parts) note_file(system.file(part, package = package))
  }
  loaded$packages <- packages
  new <- loaded$unreported
  if (is.null(new)) return(NULL)
  loaded$unreported <- NULL
  Encoding(new) <- "UTF-8"
  I(new[validUTF8(new)])
}

# source, load, readRDS, read.csv and the like all open their files through these.
for (opener in c("file", "gzfile", "bzfile", "xzfile", "unz")) {
  suppressMessages(trace(opener, bquote(.(note_file)(description, open)), print = FALSE, where = baseenv()))
}
for (argument in grep("^--file=", commandArgs(), value = TRUE)) {
  try(note_script(gsub("~+~", " ", substring(argument, 8), fixed = TRUE)), silent = TRUE)
}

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

# The mark starts each line that is for thetahat, which passes all other output on to standard
# error. Connection 1 is standard output whatever has been diverted.
send <- function(text) {
  writeLines(paste0("\x1ethetahat\x1e", text), getConnection(1), useBytes = TRUE)
  flush(getConnection(1))
}

# The function may close every connection, so each request has its own.
receive <- function() {
  input <- file("stdin", "r")
  on.exit(close(input))
  readLines(input, n = 1, encoding = "UTF-8")
}

serve <- function(fit) {
  send("")
  sinks <- sink.number()
  while (length(line <- receive()) > 0) {
    reply <- tryCatch(answer(fit, jsonlite::parse_json(line)),
                      error = function(error) list(error = conditionMessage(error)))
    while (sink.number() > sinks) sink()
    reply$loaded <- take_new_files()
    send(jsonlite::toJSON(reply, auto_unbox = TRUE, json_verbatim = TRUE))
  }
}
