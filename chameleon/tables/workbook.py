"""Opens a workbook, and chooses its sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO

from chameleon.tables.cells import folded
from chameleon.tables.layout import TextOptions
from chameleon.tables.sheet import Sheet
from chameleon.tables.table import NoRowsError, Table, TableError

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods are zips; .xls is a compound file
_HARMLESS_BYTES, _MOST_EXPANSION = 1 << 26, 200
_HARMLESS_CELLS = 1 << 24
_CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]+)(\d+)["']""")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def workbook_chunks(file: IO[bytes], options: TextOptions) -> Iterator[Table]:
    """Yield the rows of a workbook. Line numbers are the sheet's row numbers."""
    content = file.read()
    if content.startswith(MAGIC[0]):
        _refuse_oversized(content)
    sheet, notes = _load(content, options.sheet)
    yield sheet.table(options, notes)


def _refuse_oversized(content: bytes) -> None:
    """The library aborts the process when memory runs out, so it must not be asked."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    if size > max(_HARMLESS_BYTES, _MOST_EXPANSION * len(content)):
        raise TableError(
            f"the workbook's {len(content):,} bytes would unpack to {size:,}, like a zip bomb; "
            "if it is sound, save the sheet as CSV"
        )
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            width = height = 0
            xml = archive.read(name)
            if addresses := _CELL_ADDRESS.findall(xml):
                letters = max(
                    {column.upper() for column, _ in addresses}, key=lambda c: (len(c), c)
                )
                width = sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
                height = max(int(row) for _, row in addresses)
            if width * height > max(_HARMLESS_CELLS, len(xml)):
                raise TableError(
                    f"a nearly empty sheet reaches to column {letters.decode()} and row {height}; "
                    "delete the stray cells, or save the table as CSV"
                )


def _load(content: bytes, wanted: str | None) -> tuple[Sheet, tuple[str, ...]]:
    import python_calamine as calamine

    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            if wanted is None:
                names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
            else:
                names = [_find_sheet([sheet.name for sheet in sheets], wanted)]
            read = partial(book.get_sheet_by_name, load_merged_cells=True)
            loaded = {
                sheet.name: Sheet(
                    sheet.to_python(skip_empty_area=False), sheet.merged_cell_ranges or []
                )
                for sheet in map(read, names)
            }
    except calamine.PasswordError as error:
        raise TableError("the workbook has a password; save a copy without it") from error
    except BaseException as error:
        # A panic in Rust arrives as a class that cannot be imported.
        if isinstance(error, calamine.CalamineError) or type(error).__name__ == "PanicException":
            raise TableError(f"the file is damaged or is not a workbook ({error})") from error
        raise
    filled = [name for name, sheet in loaded.items() if any(map(any, sheet.rows))]
    tables = [name for name in filled if loaded[name].has_numbers()] or filled
    if not tables:
        raise NoRowsError("there are no rows of data")
    if len(tables) > 1:
        raise TableError(f"{len(tables)} sheets hold data; choose with --sheet: {_listed(tables)}")
    is_guess = wanted is None and len(sheets) > 1
    return loaded[tables[0]], (f"read the sheet {tables[0]!r}; see --sheet",) if is_guess else ()


def _find_sheet(names: list[str], wanted: str) -> str:
    for name in names:
        if folded(name) == folded(wanted):
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise TableError(f"no sheet {wanted!r}; the sheets are {_listed(names)}")


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))
