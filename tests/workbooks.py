"""Tables as programs save them, and small workbooks that would take much memory to open."""

import csv
import io
import zipfile

import openpyxl


def delimited(grid, separator=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **style).writerows(grid)
    return text.getvalue()


def with_commas(grid):
    return [[cell.replace(".", ",") for cell in row] for row in grid]


def workbook(*sheets, change=None):
    """Its sheets are "Data 0", "Data 1" and so on. `change` is given them before it is saved."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Data {number}")
        for row in rows:
            sheet.append(row)
    if change:
        change(*book.worksheets[1:])
    book.save(file)
    return file.getvalue()


def sheets_of(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    rows = {sheet.title: list(sheet.values) for sheet in book}
    return {
        name: [dict(zip(r[0], each, strict=True)) for each in r[1:]] for name, r in rows.items()
    }


def parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


def packed_zeros(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(size))
    return file.getvalue()


def far_cell():
    def reach_far(sheet):
        sheet["XFD1"] = 1

    return workbook([[1]] * 1000, change=reach_far)
