"""Spellings that once were misread: spaces in text, thousands, ARFF, and guessed columns."""

import warnings

import numpy as np
import pyarrow as pa
import pytest

from chameleon.tables import TableError, TextOptions, choose_features, read_table


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table").write_text(text)
        return read_table(tmp_path / "table", TextOptions(**options))

    return read


@pytest.mark.parametrize("mark", [", ", "; ", " | ", " , ", "\t"])
@pytest.mark.parametrize("point", [(1.2, 3.4), (12, 34), (1.234, 3.456), (-1.25, 7)])
@pytest.mark.parametrize("header", [True, False])
def test_numbers_inside_names_do_not_make_spaces_the_separator(read, mark, point, header):
    rows = [("name", "x", "y")] * header + [(f"shop {n}", *point) for n in range(30)]
    table = read("".join(mark.join(map(str, row)) + "\n" for row in rows))
    assert table.text(0)[29].as_py() == "shop 29"
    assert table.numbers([1, 2]).tolist() == [list(point)] * 30


@pytest.mark.parametrize("cell", ["1.070", "1.071"])
def test_a_point_among_whole_numbers_is_a_question(read, cell):
    text = f"at,n\na,980\nb,\nc,990\nd,{cell}\n"
    with pytest.raises(TableError, match=f"line 5, column 'n': '{cell}'.*--decimal ','"):
        read(text).numbers([1], gaps=True)
    assert read(text, decimal=",").numbers([1], gaps=True)[-1] == int(cell.replace(".", ""))
    assert read(text, decimal=".").numbers([1], gaps=True)[-1] == float(cell)


@pytest.mark.parametrize(
    "cells",
    [
        "1.070 2.345 990.000",
        "1.070 0.345 990",
        "123.456 250 311.125",
        "1.070 -999 0",
        "1.071 2.5 99",
    ],
)
def test_ordinary_decimals_are_no_question(read, cells):
    table = read("x\n" + cells.replace(" ", "\n"))
    assert table.numbers([0])[:, 0].tolist() == [*map(float, cells.split())]


def test_a_stated_decimal_mark_allows_only_groups_of_three(read):
    assert read("x;y\n1.234.567,5;2\n", decimal=",").numbers([0]) == 1234567.5
    assert read("x;y\n1,234.5;2\n", decimal=".").numbers([0]) == 1234.5
    with pytest.raises(TableError, match="not a plain number"):
        read("x;y\n1.23;2\n", decimal=",").numbers([0])


@pytest.mark.parametrize("mark", [",", " , ", " "])
def test_arff_as_weka_reads_it(read, mark):
    table = read(
        r"""@relation r
@attribute 'driver\'s age' numeric % years
@attribute "a \"b\"" string
@data
31|'it\'s 5%, {2}' % a note, isn't it
%32|gone
33|"say \"x\""|{2}
34|plain|{0.5} % weighed
""".replace("|", mark)
    )
    assert table.schema.names == ("driver's age", 'a "b"')
    assert table.numbers(choose_features(table).used).tolist() == [[31], [33], [34]]
    assert table.text(1).to_pylist() == ["it's 5%, {2}", 'say "x"', "plain"]
    assert table.lines.tolist() == [5, 7, 8]
    assert "weights" in table.schema.notes[0]


@pytest.mark.parametrize(
    ("header", "values", "reason"),
    [
        ("", np.arange(200) % 40 + 18, None),
        ("", np.arange(200) % 31 + 1, "like a label"),
        ("", np.arange(200) % 2 * 2 + 2, "like a label"),
        ("x,n\n", np.arange(200), "counts the rows"),
        ("x,Year\n", np.arange(200) % 10 + 2007, "a few years"),
        ("x,year\n", np.arange(200) % 11 + 2007, None),
    ],
)
def test_a_guess_that_drops_numbers_is_a_warning(read, header, values, reason):
    table = read(header + "".join(f"{n / 7},{value}\n" for n, value in enumerate(values)))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert choose_features(table).used == ([0] if reason else [0, 1])
        assert choose_features(table, ["1-2"]).used == [0, 1]
    assert [reason in str(warning.message) for warning in caught] == [True] * bool(reason)


def test_arrows_threads_are_given_no_python_memory(read, monkeypatch):
    """Releasing it while Python shuts down would abort the process."""
    read_csv, owned = pa.csv.read_csv, []

    def spy(source, *options):
        owned.append(source.is_mutable)  # a view of Python's bytes is not
        return read_csv(source, *options)

    monkeypatch.setattr(pa.csv, "read_csv", spy)
    read("x,y\n1.5,2\n")
    assert owned == [True]
