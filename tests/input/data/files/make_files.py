"""Writes the test files that come from Python's libraries, LibreOffice and ReadStat.

Run it in this folder, after make_files.R. It needs Debian's python3-pandas, python3-openpyxl,
python3-xlsxwriter, libreoffice-calc-nogui and readstat.
"""
import datetime
import gzip
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy
import openpyxl
import pandas
import xlsxwriter

# Every file called trees.* has these columns, as make_files.R has them too.
TREES = pandas.DataFrame({
    "mass": [12.5, 0.125, numpy.nan, -1234567.875],
    "site": pandas.Categorical(["low", "high", "Zürich", "low"], ["low", "high", "Zürich"]),
    "day": pandas.to_datetime(["2024-02-29", "1969-12-31", None, "2000-01-01"]),
    "seen": pandas.to_datetime(["2024-02-29 13:45:10", "1970-01-01 00:00:01", None, "2000-01-01 23:59:59"]),
})


def write_trees():
    TREES.to_excel("trees.openpyxl.xlsx", engine="openpyxl", index=False)
    with pandas.ExcelWriter("trees.1904.xlsx", engine="xlsxwriter",
                            engine_kwargs={"options": {"date_1904": True}}) as writer:
        TREES.to_excel(writer, index=False, startrow=2, startcol=1)
    TREES.to_stata("trees.114.dta", write_index=False, version=114, convert_dates={"day": "td", "seen": "tc"})
    TREES.to_csv("trees.utf16.csv.gz", index=False, encoding="utf-16", date_format="%Y-%m-%dT%H:%M:%S",
                 compression={"method": "gzip", "mtime": 0})
    numpy.savetxt("savetxt.txt", [[1 / 3, 2], [4, 5]], header="The mass of trees\nmass height")
    Path("members.gz").write_bytes(gzip.compress(b"x\n1\n", mtime=0) + gzip.compress(b"2\n", mtime=0))


def write_periods():
    day = pandas.to_datetime(["2023-11-20"])
    units = {"week": "tw", "month": "tm", "quarter": "tq", "half": "th"}
    columns = {name: day for name in units} | {"single": numpy.float32([0.1]), "third": [1 / 3]}
    pandas.DataFrame(columns).to_stata("periods.dta", write_index=False, version=118, convert_dates=units)


def write_cells():
    """With strings in the cells themselves, which XlsxWriter does to save memory."""
    with xlsxwriter.Workbook("cells.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Cells")
        sheet.write_row(0, 0, ["rich", "flag", "formula", "error", "share", "time", "typed", "lost"])
        sheet.write(0, 27, "far")
        for row in (1, 2):
            sheet.write_rich_string(row, 0, "a", book.add_format({"bold": True}), f'"b"\r\n\tc_x0041_{row}')
            sheet.write_boolean(row, 1, row == 1)
            sheet.write_formula(row, 2, f"={row}/3", None, row / 3)
            sheet.write_formula(row, 3, "=1/0" if row == 2 else "=1", None, "#DIV/0!" if row == 2 else 1)
            sheet.write_number(row, 4, row / 8, book.add_format({"num_format": '[Red]0.0% "a day"'}))
            sheet.write_datetime(row, 5, datetime.time(6 * row), book.add_format({"num_format": "h:mm AM/PM"}))
            sheet.write(row, 6, "2,5" if row == 2 else 1.234)
            sheet.write_formula(row, 7, "=NA()", None, "#N/A")
        sheet.write(2, 27, 7)


def write_sheets():
    book = openpyxl.Workbook()
    book.remove(book.active)
    rows = [[f"T{i}", 10 + i / 2, 3 + i * i / 10] for i in range(1, 6)]
    sheets = {
        "Notes": [["mass", "in kg"], ["height", "in m"]],
        "Empty": [],
        "2023": [["Mass of trees"], [], ["mass", "height"], [1, 2], [3, 4], ["#5", 6]],
        "2024": [["mass"], [7], ["heavy"], [8]],
        "Sums": [["tree", "girth", "crown"], *rows, [None, "=SUM(B2:B6)", "=SUM(C2:C6)"]],
    }
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save("sheets.xlsx")


def save_again(source, target):
    """LibreOffice computes the formulas, which openpyxl leaves without values."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless",
                        "--convert-to", "xlsx", "--outdir", folder, source], check=True)
        shutil.move(Path(folder) / source, target)


write_trees()
write_periods()
write_cells()
write_sheets()
save_again("trees.openpyxl.xlsx", "trees.libreoffice.xlsx")
save_again("sheets.xlsx", "sheets.libreoffice.xlsx")
subprocess.run(["readstat", "-f", "portable.sav", "portable.por"], check=True)
Path("portable.sav").unlink()
