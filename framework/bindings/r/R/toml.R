# R's values as TOML.

# The keys that take an array. For any other, a vector of length 1 is a single value, unless it is in I().
array_keys <- c("parameters", "estimands", "known", "columns", "run", "text", "losses", "methods", "measures")
# The keys for which a vector with names is a table. Elsewhere, as in constants = list(b = coef(fit)), it is an array.
table_keys <- c("constants", "derive", "test", "check", "truth", "null", "estimator", "optimizer")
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

toml_array <- function(items) {
  paste0("[", paste(items, collapse = ", "), "]")
}

toml_list <- function(items, key) {
  if (length(items) > 0 && is.null(names(items))) return(toml_array(vapply(items, toml_value, "")))
  paste0("{", paste(toml_assignments(items, key), collapse = ", "), "}")
}

toml_value <- function(value, is_array = FALSE, key = "") {
  if (is.list(value)) return(toml_list(value, key))
  if (is.matrix(value)) return(toml_array(apply(unname(value), 1, toml_value, is_array = TRUE)))
  if (is_array || inherits(value, "AsIs")) return(toml_array(toml_atoms(value)))
  if (!is.null(names(value)) && key %in% table_keys) return(toml_list(as.list(value), key))
  if (length(value) == 1) toml_atoms(value) else toml_array(toml_atoms(value))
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
    is_table <- !is.null(names(value)) && (is.list(value) || key %in% table_keys)
    if (is_table) return(toml_overrides(as.list(value), paste0(path, "."), key))
    if (!is.null(value)) paste0(path, "=", toml_value(value, is_array_key(key, table)))
  }, names(keys), keys), use.names = FALSE)
}
