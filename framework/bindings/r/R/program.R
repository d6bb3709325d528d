# Starting the program, passing on what it says, and answering its calls for a method's function.

versions <- new.env()
no_usable_fit <- 3
longest_sleep <- 0.05

# The shell adds the program's process id and its exit status to the log, with the mark that `relay` has too: see
# framework/app/cli/relay.cpp. Every word reaches it as an argument, and none as code.
launcher <- paste(
  'folder=$1; shift; exec </dev/null >"$folder/output" 2>>"$folder/log"; "$@" &',
  'printf "\\036started %s\\n" $! >&2; wait $!; printf "\\036ended %s\\n" $? >&2'
)

fail <- function(...) {
  stop(errorCondition(paste0(...), class = "thetahat_error"))
}

find_program <- function() {
  named <- Sys.getenv("THETAHAT")
  program <- if (grepl("/", named)) path.expand(named) else unname(Sys.which(if (nzchar(named)) named else "thetahat"))
  if (!utils::file_test("-x", program) || dir.exists(program)) {
    if (nzchar(named)) fail("THETAHAT is '", named, "', which is not a program; set it to the path of bin/thetahat")
    fail("the program thetahat is not on the PATH; install it, or set THETAHAT to the path of bin/thetahat")
  }
  program <- normalizePath(program)
  if (is.null(versions[[program]])) versions[[program]] <- c(system2(program, "--version", stdout = TRUE), "")[1]
  own <- getNamespaceVersion("thetahat")
  if (!startsWith(versions[[program]], paste("thetahat", sub("[^.]*$", "", own)))) {
    fail("this package is for thetahat ", own, ", but ", program, " is '", versions[[program]],
         "'; install both from one release, or set THETAHAT to the right program")
  }
  program
}

answer_call <- function(call, folder, functions) {
  files <- file.path(folder, paste0(call[2], c(".request", ".answer")))
  reply <- reply_to(readLines(files[1], encoding = "UTF-8"), functions[[as.integer(call[1])]])
  # Opened for reading too, the pipe does not wait for a relay that a timeout has ended.
  pipe <- fifo(files[2], "w+", blocking = TRUE)
  on.exit(close(pipe))
  writeLines(reply_text(reply), pipe, useBytes = TRUE)
}

# Waits for the log's next lines. It sleeps for a tenth of the time that it has waited.
next_lines <- function(state) {
  since <- Sys.time()
  repeat {
    # A method's function may close every connection, so each look has its own.
    stream <- file(state$log, "rb")
    seek(stream, state$offset)
    bytes <- readBin(stream, "raw", max(file.size(state$log) - state$offset, 0))
    close(stream)
    whole <- max(0, which(bytes == as.raw(10)))
    if (whole > 0) break
    Sys.sleep(min(as.double(Sys.time() - since, units = "secs") / 10, longest_sleep))
  }
  state$offset <- state$offset + whole
  bytes <- bytes[seq_len(whole)]
  strsplit(iconv(rawToChar(bytes[bytes != 0]), "UTF-8", "UTF-8", sub = "byte"), "\n", fixed = TRUE)[[1]]
}

pass_on <- function(line, state, folder) {
  shown <- gsub(paste0(folder, "/"), "", line, fixed = TRUE)
  if (length(state$failure) > 0 || startsWith(shown, "error: ")) {
    state$failure <- c(state$failure, shown)
  } else if (startsWith(shown, "warning: ")) {
    state$warnings <- c(state$warnings, sub("^warning: ", "", shown))
  } else if (nzchar(line) && shown == line) {
    message(line)
  }
}

# Follows the log until `state` has the entry `until`. Without `functions`, calls go unanswered.
follow <- function(state, until, folder, functions = NULL) {
  while (is.null(state[[until]])) {
    lines <- next_lines(state)
    events <- strsplit(sub("^[^\036]*\036?", "", lines), " ")
    for (event in Filter(function(words) words[1] %in% c("started", "ended"), events)) {
      state[[event[1]]] <- as.integer(event[2])
    }
    for (line in sub("\036.*", "", lines)) pass_on(line, state, folder)
    for (event in Filter(function(words) words[1] %in% "call" && length(functions) > 0, events)) {
      answer_call(event[-1], folder, functions)
    }
  }
}

# Each call of a function seeds the generator, which the user gets back as it was.
restore_seed <- function(seed) {
  if (!is.null(seed)) return(assign(".Random.seed", seed, globalenv()))
  if (exists(".Random.seed", globalenv(), inherits = FALSE)) rm(".Random.seed", envir = globalenv())
}

# Runs the program with its log in the private `folder`, and returns the lines of its standard output.
start <- function(words, folder, functions = list()) {
  arguments <- shQuote(c("-c", launcher, "sh", folder, find_program(), words))
  state <- list2env(list(log = file.path(folder, "log"), offset = 0))
  file.create(state$log)
  seed <- globalenv()$.Random.seed
  system2("sh", arguments, wait = FALSE)
  on.exit({
    restore_seed(seed)
    follow(state, "started", folder)
    if (is.null(state$ended)) tools::pskill(state$started)
    follow(state, "ended", folder)
  })
  follow(state, "ended", folder, functions)
  failure <- sub("^error: ", "", paste(state$failure, collapse = "\n"))
  if (!state$ended %in% c(0, no_usable_fit)) {
    fail(if (nzchar(failure)) failure else paste("thetahat ended with status", state$ended))
  }
  for (text in c(state$warnings, failure[nzchar(failure)])) warning(warningCondition(text, class = "thetahat_warning"))
  readLines(file.path(folder, "output"), encoding = "UTF-8")
}
