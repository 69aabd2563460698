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
