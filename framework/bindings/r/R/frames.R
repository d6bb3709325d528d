# Data frames to the program, and its tables back. The format is in framework/input/data/formats/frame_file.hpp.

text_columns <- c("data", "method", "baseline", "estimand", "effect", "first", "second", "measure", "loss", "status",
                  "message", "factor")

# The kind (0 for numbers, 1 for text, 2 for a factor), the levels, and the numbers or the levels' places.
as_stored <- function(column) {
  if (inherits(column, "Date")) column <- format(column)
  if (inherits(column, "POSIXt")) column <- format(as.POSIXct(column), "%Y-%m-%dT%H:%M:%OS6Z", tz = "UTC")
  if (inherits(column, "difftime")) column <- as.double(column, units = "days")
  if (is.factor(column)) {
    levels <- levels(column)[!is.na(levels(column))]
    return(list(kind = 2L, levels = levels, values = match(levels(column), levels)[as.integer(column)] - 1))
  }
  if (!is.character(column)) return(list(kind = 0L, levels = character(), values = as.double(column)))
  levels <- unique(column[!is.na(column)])
  list(kind = 1L, levels = levels, values = match(column, levels) - 1)
}

# Returns the names of the columns that are not numbers. A column that is a list or a table is left out.
write_frame <- function(frame, file) {
  columns <- Filter(function(column) NCOL(column) == 1 && (is.atomic(column) || inherits(column, "POSIXt")),
                    as.list(frame))
  stream <- file(file, "wb")
  on.exit(close(stream))
  put_text <- function(text) {
    is_utf8 <- Encoding(text) == "unknown" & validUTF8(text)
    writeBin(replace(text, !is_utf8, enc2utf8(text[!is_utf8])), stream, useBytes = TRUE)
  }
  put_text("thetahat frame 1")
  writeBin(c(nrow(frame), length(columns)), stream, endian = "little")
  kinds <- vapply(seq_along(columns), function(k) {
    stored <- as_stored(columns[[k]])
    put_text(names(columns)[k])
    writeBin(c(stored$kind, length(stored$levels)), stream, endian = "little")
    put_text(stored$levels)
    writeBin(stored$values, stream, endian = "little")
    stored$kind
  }, 0L)
  names(columns)[kinds > 0]
}

# R's own reading of a decimal can miss its last bit.
exact_numbers <- function(cells) {
  numbers <- as.double(cells)
  is_finite <- is.finite(numbers)
  json <- paste0("[", paste(cells[is_finite], collapse = ","), "]")
  replace(numbers, is_finite, as.double(unlist(jsonlite::parse_json(json))))
}

# `text` names further columns that must stay text, whatever they hold.
read_table <- function(file, text) {
  table <- utils::read.csv(file, colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
  table[] <- Map(function(name, cells) {
    is_number <- is.na(cells) | grepl("^-?(inf|(0|[1-9][0-9]*)([.][0-9]+)?(e[-+]?[0-9]+)?)$", cells, perl = TRUE)
    if (!name %in% c(text_columns, text) && all(is_number)) return(exact_numbers(cells))
    # The program guards text that a spreadsheet would run.
    sub("^'(?=[-=+@\t\r])", "", cells, perl = TRUE)
  }, names(table), table)
  table
}
