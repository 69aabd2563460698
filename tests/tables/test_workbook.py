import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from chameleon.tables import TableError, TextOptions, read_table

ROWS = [
    ["Survey"],
    [],
    ["name", "day", "x", "y"],
    ['a, "b"', date(2024, 1, 5), 1.071, 2],
    [],
    ["007", datetime(2024, 1, 6, 8, 30), 990, None],
]
CSV = 'Survey\n\nname,day,x,y\n"a, ""b""",2024-01-05,1.071,2\n\n007,2024-01-06 08:30:00,990,\n'
POINTS = [["x", "y"], [1.071, 2], [990, 4.5]]


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book")
        return tmp_path / "book"

    return save


@pytest.mark.parametrize("margin", [0, 2])
def test_a_sheet_reads_like_its_csv(book, tmp_path, margin):
    (tmp_path / "csv").write_text(CSV)
    expected = read_table(tmp_path / "csv")
    table = read_table(book(about=[["By Ann"]], data=[[None] * margin + row for row in ROWS]))
    assert table.schema.names == expected.schema.names
    assert table.columns == expected.columns
    assert table.lines.tolist() == [4, 6]
    assert "'data'" in table.schema.notes[0]


def test_several_sheets_are_a_question(book):
    path = book(first=ROWS, second=POINTS)
    with pytest.raises(TableError, match="--sheet: 'first', 'second'"):
        read_table(path)
    for sheet in ("SECOND", "3"):
        assert read_table(path, TextOptions(sheet=sheet)).numbers([0, 1]).tolist() == POINTS[1:]
    with pytest.raises(TableError, match="no sheet 'third'; the sheets are"):
        read_table(path, TextOptions(sheet="third"))


def test_an_empty_or_damaged_workbook_is_refused(book):
    with pytest.raises(TableError, match="no rows"):
        read_table(book())
    path = book(data=POINTS)
    for content in (path.read_bytes()[:-40], b"\xd0\xcf\x11\xe0" + bytes(600)):
        path.write_bytes(content)
        with pytest.raises(TableError, match="damaged"):
            read_table(path)


def test_a_workbook_that_would_fill_the_memory_is_refused(book):
    path = book(data=POINTS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(70 << 20))
    with pytest.raises(TableError, match="zip bomb"):
        read_table(path)
    with pytest.raises(TableError, match="column XFD and row 2004"):
        read_table(book(data=[*POINTS, *[[]] * 2000, {"XFD": 1}]))


def test_no_cell_of_a_sheet_is_a_comment(book):
    rows = [["% fat", "a", "b"], ["% change", 3, 4], ["# of items", 5, 6], ["two\nlines", 7, 9]]
    table = read_table(book(data=rows))
    assert table.schema.names == ("% fat", "a", "b")
    assert table.text(0).to_pylist() == [row[0] for row in rows[1:]]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_typed_number_does_not_depend_on_the_decimal_mark(book, decimal):
    path = book(data=[["a", "b"], [1.125, "0,5"], [990, 2.125], [3.5, "1,25"]])
    table = read_table(path, TextOptions(decimal=decimal))
    assert table.numbers([0, 1]).tolist() == [[1.125, 0.5], [990, 2.125], [3.5, 1.25]]


def test_merged_cells_hold_their_value_but_a_title_is_no_header(book):
    rows = [["Report"], ["area", "x", "y"], ["north", 1.5, 2], [None, None, 4], ["south", 7]]
    path = book(data=rows)
    workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))
    for cells in ("A1:C1", "A3:A4", "B3:B4", "B5:C5"):
        workbook["data"].merge_cells(cells)
    workbook.save(path)
    table = read_table(path)
    assert table.schema.names == ("area", "x", "y")
    assert table.text(0).to_pylist() == ["north", "north", "south"]
    assert table.numbers([1, 2]).tolist() == [[1.5, 2], [1.5, 4], [7, 7]]


def test_a_sheet_from_eurostat_loses_its_flags(book):
    table = read_table(book(data=[["unit,geo\\time", 2021, 2020], ["PC,EL", "4.9 b", 5]]))
    assert table.schema.names == ("unit,geo", "2020", "2021")
    assert table.numbers([1, 2]).tolist() == [[5, 4.9]]
