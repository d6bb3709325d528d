# Lets an R function be a thetahat method. It needs the package jsonlite.
#
#   source(Sys.getenv("THETAHAT_R"))
#   serve(function(data) list(mu = c(estimate = mean(data$x), se = sd(data$x) / sqrt(nrow(data)))))
#
# The function gets a data frame and, if it names them, `values` and `level`. It returns a named
# list or vector: for each estimand a number, or its estimate, se, lower and upper.
serve <- local({
  # The packages that have been loaded, and the files that have been read but not written.
  loaded <- new.env()

  note_file <- function(path, mode = "r") {
    if (!is.character(path) || length(path) != 1 || is.na(path)) return()
    path <- path.expand(path)
    if (!startsWith(path, "/")) path <- file.path(getwd(), path)
    if (grepl("^[wa]|[+]", mode)) {
      loaded$passed_over <- union(loaded$passed_over, path)
    } else {
      loaded$unreported <- c(loaded$unreported, path)
    }
  }

  # source, load, readRDS, read.csv and the like all open their files through these two.
  for (opener in c("file", "gzfile")) {
    tracer <- bquote(.(note_file)(description, open))
    suppressMessages(trace(opener, tracer, print = FALSE, where = baseenv()))
  }

  # What was sourced before this file has left no trace, so it is found from the script's text.
  note_sources <- function(script) {
    if (!utils::file_test("-f", script) || script %in% loaded$scripts) return()
    loaded$scripts <- c(loaded$scripts, script)
    note_file(script)
    for (call in tryCatch(parse(script), error = function(error) NULL)) {
      is_source <- is.call(call) && length(call) > 1 && identical(call[[1]], quote(source))
      if (is_source && all(all.names(call[[2]]) %in% c("file.path", "paste0"))) note_sources(eval(call[[2]]))
    }
  }
  for (script in grep("^--file=", commandArgs(), value = TRUE)) {
    note_sources(gsub("~+~", " ", substring(script, 8), fixed = TRUE))
  }

  take_new_files <- function() {
    for (package in setdiff(loadedNamespaces(), loaded$packages)) {
      loaded$packages <- c(loaded$packages, package)
      parts <- c("DESCRIPTION", paste0("R/", package, ".rdb"), paste0("libs/", package, ".so"))
      for (part in parts) note_file(system.file(part, package = package))
    }
    new <- setdiff(loaded$unreported, loaded$passed_over)
    loaded$passed_over <- c(loaded$passed_over, new)
    loaded$unreported <- NULL
    new <- as.character(new)[validUTF8(as.character(new))]
    Encoding(new) <- "UTF-8"
    I(new)
  }

  # jsonlite would turn text such as "NA" into a missing value, so it simplifies nothing here. It
  # makes small whole numbers integers, whose products overflow.
  as_vector <- function(cells) {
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
      stop("each estimate, se, lower and upper must be one number")
    }
    text <- sprintf(if (is.finite(number)) "%.17g" else '"%g"', as.double(number))
    structure(if (is.na(number)) "null" else tolower(text), class = "json")
  }

  # c(estimate = coef(model)["x"]) has the name "estimate.x".
  as_entry <- function(entry) {
    parts <- sub("[.].*", "", names(entry))
    if (length(entry) == 1 && !identical(parts, "estimate")) parts <- "estimate"
    if (length(parts) == 0 || !all(parts %in% c("estimate", "se", "lower", "upper"))) {
      stop("give one number for an estimand, or name its parts estimate, se, lower and upper")
    }
    if (anyDuplicated(parts)) stop("each estimate, se, lower and upper must be one number")
    stats::setNames(lapply(entry, as_json), parts)
  }

  answer <- function(fit, request) {
    set.seed(request$seed)
    values <- lapply(request$values, function(value) as_vector(if (is.list(value)) value else list(value)))
    extras <- list(values = values, level = request$level)
    result <- do.call(fit, c(list(as_frame(request)), extras[names(extras) %in% names(formals(fit))]))
    if (anyDuplicated(names(result), incomparables = "")) stop("an estimand is given twice")
    list(estimates = lapply(result, as_entry))
  }

  # The mark starts each line that is for thetahat, which passes all other output on to standard
  # error. Connection 1 is standard output whatever sink() has done.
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

  function(fit) {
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
})
