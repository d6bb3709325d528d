# Writes the test files that come from R. Run it in this folder, before make_files.py.
# It needs Debian's r-cran-haven and r-cran-openxlsx.
library(haven)

# Every file called trees.* has these columns, as make_files.py has them too.
trees <- data.frame(
  mass = c(12.5, 0.125, NA, -1234567.875),
  site = factor(c("low", "high", "Z\u00fcrich", "low"), c("low", "high", "Z\u00fcrich")),
  day = as.Date(c("2024-02-29", "1969-12-31", NA, "2000-01-01")),
  seen = as.POSIXct(c("2024-02-29 13:45:10", "1970-01-01 00:00:01", NA, "2000-01-01 23:59:59"), tz = "UTC")
)
write_dta(trees, "trees.118.dta")
write_sav(trees, "trees.sav")
write_sav(trees, "trees.zsav", compress = "zsav")
openxlsx::write.xlsx(trees, "trees.openxlsx.xlsx")
write.table(trees[c("mass", "site")], "write_table.txt")

# SAS keeps value labels in a file of their own.
trees$site <- as.character(trees$site)
write_sas(trees, "trees.sas7bdat")
write_xpt(trees, "trees.xpt", name = "TREES")
packed <- gzfile("trees.sas7bdat.gz", "wb")
writeBin(readBin("trees.sas7bdat", "raw", file.size("trees.sas7bdat")), packed)
close(packed)
unlink("trees.sas7bdat")

write_sav(data.frame(X = c(1.5, NA, -20), G = c("a", "b", "a")), "portable.sav")

write_sav(data.frame(
  answer = labelled_spss(c(2, 1, 9, 2), c(never = 1, always = 2, refused = 9), na_values = 9),
  income = labelled_spss(c(100, -1, -5, 250), na_range = c(-9, -1)),
  scale = labelled(c(1, 2, 10, 1), c(least = 1, most = 10)),
  reason = labelled(c(8, 9, 1, 1), c(cost = 1, other = 8, other = 9)),
  sex = labelled(c("m", "f", "f", "m"), c(woman = "f", man = "m")),
  code = c("007", "7", "", "007")
), "codes.sav")
write_dta(data.frame(x = c(1, tagged_na("a"), 3), note = c("ab\u00e9", "", strrep("long ", 500))), "codes.dta")
