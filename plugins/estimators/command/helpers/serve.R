# The R side of the protocol in docs/commands.md. thetahat.R loads this file, after answers.R.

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
    reply <- reply_to(line, fit) # nolint: object_usage_linter.
    while (sink.number() > sinks) sink()
    reply$loaded <- take_new_files()
    send(reply_text(reply)) # nolint: object_usage_linter.
  }
}
