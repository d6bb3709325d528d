# Running an experiment, and its results.

table_names <- c("estimates", "fits", "covariance", "effects", "performance", "comparisons", "failures", "solutions",
                 "predictions", "risk", "draws")

# A private folder, which lasts as long as this environment, and the inputs of one run.
new_workspace <- function() {
  workspace <- list2env(list(folder = tempfile("thetahat-", tempdir(check = TRUE)), functions = list()))
  dir.create(workspace$folder, mode = "0700")
  owner <- Sys.getpid()
  # A forked copy must leave it.
  reg.finalizer(workspace, function(own) if (Sys.getpid() == owner) unlink(own$folder, recursive = TRUE))
  workspace
}

full_path <- function(path) {
  path <- path.expand(path)
  if (startsWith(path, "/")) path else file.path(getwd(), path)
}

# The keys of [data] or [predict], with a file for any data frame.
with_file <- function(keys, name, workspace) {
  if (is.data.frame(keys) || !is.list(keys)) keys <- list(file = keys)
  if (is.null(names(keys))) return(unname(Map(with_file, keys, paste0(name, seq_along(keys)), list(workspace))))
  if (is.data.frame(keys[["columns"]])) names(keys)[names(keys) == "columns"] <- "file"
  given <- keys[["file"]]
  if (is.data.frame(given)) {
    keys$file <- file.path(workspace$folder, paste0(name, ".frame"))
    workspace$text <- c(workspace$text, write_frame(given, keys$file))
  } else if (!is.null(given)) {
    if (!is.character(given) || length(given) != 1) fail(name, " must be a data frame, or a path")
    keys$file <- full_path(given)
  }
  keys
}

with_files <- function(keys, workspace) {
  keys <- Filter(Negate(is.null), keys)
  for (name in intersect(c("data", "predict"), names(keys))) keys[[name]] <- with_file(keys[[name]], name, workspace)
  keys
}

# A function becomes a command that passes each data set back to this process.
with_relay <- function(method, workspace) {
  if (!is.function(method[["estimator"]])) return(method)
  workspace$functions <- c(workspace$functions, method[["estimator"]])
  relay <- c(find_program(), "relay", workspace$folder, length(workspace$functions), Sys.getpid())
  options <- names(method) %in% c("estimands", "columns")
  method$estimator <- c(list(name = "command", run = relay), method[options])
  method[!options]
}

merged <- function(keys, changes) {
  for (key in names(changes)) {
    are_tables <- is.list(keys[[key]]) && !is.null(names(keys[[key]])) && !is.null(names(changes[[key]]))
    keys[[key]] <- if (are_tables) merged(keys[[key]], as.list(changes[[key]])) else changes[[key]]
  }
  keys
}

# The experiment's file and each --set.
words_for <- function(experiment, changes, workspace) {
  if (!is.list(experiment)) {
    return(c(full_path(experiment), sprintf("--set=%s", toml_overrides(with_files(changes, workspace)))))
  }
  keys <- merged(with_files(experiment, workspace), with_files(changes, workspace))
  methods <- keys[["method"]]
  if (!is.null(methods)) {
    keys$method <- lapply(if (is.null(names(methods))) methods else list(methods), with_relay, workspace)
  }
  file <- file.path(workspace$folder, "experiment.toml")
  writeLines(toml_assignments(keys), file, useBytes = TRUE)
  file
}

run <- function(experiment, ..., data = NULL, out = NULL, jobs = NULL, plugins = NULL, allow_commands = FALSE) {
  changes <- list(..., data = data)
  if (!all(nzchar(names(changes)))) fail("name each argument after the first, as in replications = 500")
  workspace <- new_workspace()
  on.exit(unlink(workspace$folder, recursive = TRUE))
  words <- words_for(experiment, changes, workspace)
  results <- if (is.null(out)) file.path(workspace$folder, "results") else full_path(out)
  printed <- start(
    c("run", words, paste0("--out=", results), sprintf("--jobs=%s", jobs),
      sprintf("--plugins=%s", path.expand(as.character(plugins))),
      if (allow_commands || length(workspace$functions) > 0) "--allow-commands"),
    workspace$folder, workspace$functions
  )
  on.exit(unlink(setdiff(list.files(workspace$folder, full.names = TRUE), results)))
  folder <- file.path(results, sub("(.)[.][^.]*$", "\\1", basename(words[1])))
  files <- file.path(folder, paste0(table_names, ".csv"))
  tables <- lapply(stats::setNames(files, table_names)[file.exists(files)], read_table, workspace$text)
  structure(c(tables, list(report = file.path(folder, "report.html"), folder = folder)),
            printed = printed, workspace = workspace, class = "thetahat_results")
}

# A study's estimates and fits are large, so the program writes them only when they are asked for.
`$.thetahat_results` <- function(x, name) {
  is_study <- "performance" %in% names(x)
  if (name %in% names(x) || !name %in% (if (is_study) c("estimates", "fits") else "covariance")) return(x[[name]])
  workspace <- attr(x, "workspace")
  if (!name %in% names(workspace)) {
    if (!dir.exists(x[["folder"]])) fail("the files of these results are gone; to keep them, run with out =")
    dir.create(workspace$folder, showWarnings = FALSE, recursive = TRUE, mode = "0700")
    file <- file.path(x[["folder"]], paste0(name, ".csv"))
    if (!file.exists(file)) {
      suppressMessages(start(c("export", x[["folder"]], if (!is_study) "--covariance"), workspace$folder))
    }
    workspace[[name]] <- if (file.exists(file)) read_table(file, workspace$text)
  }
  workspace[[name]]
}

print.thetahat_results <- function(x, ...) {
  writeLines(attr(x, "printed"))
  invisible(x)
}

summary.thetahat_results <- function(object, ...) {
  object
}

report_as_html <- function(obj, ...) {
  page <- paste(readLines(obj$report, encoding = "UTF-8", warn = FALSE), collapse = "\n")
  page <- gsub("\"", "&quot;", gsub("&", "&amp;", page, fixed = TRUE), fixed = TRUE)
  paste0('<iframe sandbox style="width: 100%; height: 40em; border: 0" srcdoc="', page, '"></iframe>')
}
