# R's values as TOML.

# The keys that take an array. For any other, a vector of length 1 is a single value, unless it is in I().
array_keys <- c("parameters", "estimands", "known", "columns", "run", "text", "losses", "methods", "measures")
tables_of_arrays <- c("grid", "columns", "levels")

toml_text <- function(text) {
  # JSON's escapes are TOML's, which has none for a slash, and one for DEL.
  quoted <- vapply(enc2utf8(text), function(one) jsonlite::toJSON(jsonlite::unbox(one)), "", USE.NAMES = FALSE)
  gsub("\x7f", "\\u007f", gsub("<\\/", "</", quoted, fixed = TRUE), fixed = TRUE)
}

toml_atoms <- function(values) {
  if (is.factor(values)) values <- as.character(values)
  atoms <- switch(typeof(values),
    character = toml_text(values),
    logical = tolower(values),
    integer = as.character(values),
    double = ifelse(abs(values) < 2^53 & values == round(values), sprintf("%.0f", values), toml_decimals(values)),
    stop("an experiment cannot hold a value of type ", typeof(values), call. = FALSE)
  )
  replace(atoms, is.na(values), "nan")
}

# With 15 digits where those read back exactly, so that 0.1 is shown as it was written.
toml_decimals <- function(values) {
  short <- tolower(sprintf("%.15g", values))
  ifelse(!is.finite(values) | exact_numbers(replace(short, !is.finite(values), "")) == values,
         short, sprintf("%.17e", values))
}

toml_value <- function(value, is_array = FALSE, key = "") {
  bracketed <- function(items) paste0("[", paste(items, collapse = ", "), "]")
  is_named <- length(value) > 0 && !is.null(names(value)) && all(nzchar(names(value)))
  if (is_named && (is.list(value) || !is_array)) {
    return(paste0("{", paste(toml_assignments(value, key), collapse = ", "), "}"))
  }
  if (is.matrix(value)) return(bracketed(apply(unname(value), 1, toml_value, is_array = TRUE)))
  if (is.list(value)) return(if (length(value) == 0) "{}" else bracketed(vapply(value, toml_value, "")))
  if (length(value) == 1 && !is_array && !inherits(value, "AsIs")) toml_atoms(value) else bracketed(toml_atoms(value))
}

is_array_key <- function(key, table) {
  table %in% tables_of_arrays || (key %in% array_keys && !table %in% c("constants", "derive", "truth", "null"))
}

# A key whose value is NULL is left out.
toml_assignments <- function(keys, table = "") {
  keys <- Filter(Negate(is.null), as.list(keys))
  as.character(Map(function(key, value) {
    paste(toml_text(key), "=", toml_value(value, is_array_key(key, table), key))
  }, names(keys), keys))
}

# For --set: each value by its whole path, so that the other keys of its table stay.
toml_overrides <- function(keys, prefix = "", table = "") {
  unlist(Map(function(key, value) {
    path <- paste0(prefix, toml_text(key))
    if (!is.null(names(value))) return(toml_overrides(as.list(value), paste0(path, "."), key))
    if (!is.null(value)) paste0(path, "=", toml_value(value, is_array_key(key, table)))
  }, names(keys), keys), use.names = FALSE)
}
