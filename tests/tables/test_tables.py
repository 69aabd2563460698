import bz2
import csv
import gzip
import io
import lzma
import os
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chameleon.tables import (
    TableError,
    TextOptions,
    choose_features,
    read_chunks,
    read_table,
    write_csv,
)
from chameleon.tables.series import long_series
from chameleon.tables.times import read_times, settle_time_format

pytestmark = pytest.mark.filterwarnings("ignore:left out")

POINTS = [[1.5, 2.25], [-3.0, 4.5], [5.125, 60.0]]
CLEAN = "x,y\n1.5,2.25\n-3,4.5\n5.125,60\n"
ROWS = CLEAN.removeprefix("x,y\n")
ARFF = """% a remark
@RELATION sample
@attribute x REAL
@attribute 'y' numeric
@attribute kind {1, 'a, b'}
@DATA
% another
1.5,2.25,1
-3, 4.5, 'a, b'
5.125,60,1
"""


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table [1]"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def features_of(path, **options):
    table = read_table(path, TextOptions(**options))
    used = choose_features(table).used
    return [table.name(column) for column in used], table.numbers(used).tolist()


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(*contents):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w") as archive:
            for number, content in enumerate(contents):
                archive.writestr(f"folder/{number}.csv", content)

    return written(write)


def npy(array):
    return written(lambda buffer: np.save(buffer, array))


FRAME = pd.DataFrame(POINTS, columns=["x", "y"], index=[7, 3, 9])
NAMED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  x    y\n 1.5 \t2.25 \n  -3  4.5\n5.125 60\n",
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'x,y\n"1,5","2,25"\n-3,"4,5"\n"5,125",60\n',
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "padded": CLEAN.replace(",", " , "),
    "titles": "Survey of 2024\nExported by,Ann\n\n" + CLEAN,
    "padded title": "Survey,\n" + CLEAN,
    "comments": "# it's a \"test\nx,y\n1.5,2.25\n# so, there\n-3,4.5\n#end\n5.125,60\n",
    "empty rows": "\nx,y\n\n1.5,2.25\n,\n  \n-3,4.5\n5.125,60\n,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below": "x,y\n" + ROWS.replace("\n", ",\n"),
    "Excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "pandas index": FRAME.to_csv(),
    "pandas index twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "R": '"x" "y"\n"7" 1.5 2.25\n"3" -3 4.5\n"9" 5.125 60\n',
    "savetxt": written(lambda buffer: np.savetxt(buffer, POINTS, header="x y")),
    "addresses": "at,x,y\n12345678 A St,1.5,2.25\n22345678 B St,-3,4.5\n32345678 C St,5.125,60\n",
    "ids like comments": "at,x,y\n#1,1.5,2.25\n#N/A,-3,4.5\n%3,5.125,60\n",
    "cell of two lines": 'at,x,y\n"a\n# b",1.5,2.25\nc,-3,4.5\nd,5.125,60\n',
    "ARFF": ARFF,
    "sparse ARFF": ARFF.replace("1.5,2.25,1", "{0 1.5, 1 2.25}, {2}").replace(
        "-3, 4.5, 'a, b'", "{0 -3,1 4.5,2 'a, b'}"
    ),
    "names like comments": "at,x,y\n# of a,1.5,2.25\n% b,-3,4.5\n# so,it,is\n// c,5.125,60\n",
    "only names like comments": "at,x,y\n% a,1.5,2.25\n% b,-3,4.5\n% c,5.125,60\n",
    "a row commented out": "# rows,3\nx,y\n# 7,8\n" + ROWS,
    "units": "x,y\nm,kg\n" + ROWS,
    "three headers": 'x,y\n"How\nfar?",How long?\n"{""a"": 1}","{""a"": 2}"\n' + ROWS,
    "JSON lines": FRAME.to_json(orient="records", lines=True),
    "JSON below a comment": "# saved today\n" + FRAME.to_json(orient="records", lines=True),
    "JSON in any order": '\ufeff{"x": 1.5, "y": 2.25}\r\n\r\n{"y": 4.5, "x": -3, "at": "a"}\r\n'
    '{"x": "5.125", "y": 60, "at": null}',
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(CLEAN),
    "Parquet": FRAME.to_parquet(),
    "Parquet in gzip": gzip.compress(FRAME.assign(note=["a", None, "c"]).to_parquet()),
    "npy records": npy(np.array([tuple(p) for p in POINTS], [("x", "f4"), ("y", ">f8")])),
}
NAMELESS = {
    "commas": ROWS,
    "spaces": ROWS.replace(",", " "),
    "title": "Survey of 2024\n\n" + ROWS,
    "npy": npy(np.array(POINTS)),
    "npy by column": lzma.compress(npy(np.asfortranarray(POINTS, ">f4"))),
}


@pytest.mark.parametrize("form", NAMED)
def test_every_form_gives_the_clean_result(saved, form):
    assert features_of(saved(NAMED[form])) == (["x", "y"], POINTS)


@pytest.mark.parametrize("form", NAMELESS)
def test_without_a_header_no_row_is_lost(saved, form):
    assert features_of(saved(NAMELESS[form])) == (["column_1", "column_2"], POINTS)


LONG = "x,y\n" + "1,2\n4,3\n" * 15_000
REFUSED = [
    (CLEAN + "7\n", "line 5 has 1 value but the table has 2"),
    (CLEAN + "\n# gap\n7,8,9\n", "line 7 has 3 values"),
    ("x,y\n7\n" + ROWS, "line 2 has 1 value"),
    ("a,x,y\nb,7\nc,1,2\nd,3,5\n", "line 2 has 2 values"),
    ("a,x,y\nb,1,2\nc,3,5\n#3,7\n", "line 4 has 2 values"),
    ("a,b,c\n" + ROWS, "line 1 has 3 names"),
    ("x,y\n1.5,2,3\n2.5,4,7\n", "line 1 has 2 names but the rows have 3"),
    ("a,1.5\nb,2.5,3\nc,4.5,7\n", "line 1 has 2 names but the rows have 3"),
    ("NA,NA\n" + ROWS, "line 1, column 1: missing value 'NA'"),
    ('x,y\n"1,2\n', "line 2: a quote"),
    (CLEAN + "7,\n", "line 5, column 'y': missing value ''"),
    ("x,y\nNA,NA\n" + ROWS, "line 2, column 'x': missing value 'NA'"),
    (CLEAN + "7,inf\n", "line 5, column 'y': 'inf' is not finite"),
    (CLEAN + "7,1e999\n", "'1e999' is not finite"),
    (LONG + "oops,1\n", "line 30002, column 'x': 'oops' is not a number"),
    ("oops,1\n" + ROWS, "line 1, column 1: 'oops' is not a number"),
    ("x,y\nm,\n" + ROWS, "line 2, column 'x': 'm' is not a number"),
    ("x,y\n$1.5,2\n$2.5,3\n", r"line 2, column 'x': '\$1.5' is not a plain number"),
    ("x;y\n1,234;2\n5,678;7\n", "line 2, column 'x': '1,234'.*--decimal ','"),
    ("x;y\n1,5;2,5\n1.234;7,5\n", "line 3, column 'x': '1.234'"),
    ("x\n1,5\n2,5\n", "line 1: 'x' stands above two columns"),
    ("0,1\n" + ROWS, "line 1 .* pass --header or --no-header"),
    ("at,2019,2020\na,1.5,2.5\nb,3.5,4.5\n", "pass --header or --no-header"),
    ('x,y,at\n1.5,2,a\n3,4,"b\n5,6,c\n', "line 3: a quote"),
    (CLEAN.encode() + b"\xe9,1\n", "line 5 is not utf-8 text.*--encoding"),
    (CLEAN + "7,\0\n", "line 5 holds a NUL"),
    ("x,y\n\n1.5,2\n\n,\n3,oops\n4,5\n", "line 6, column 'y'"),
    ("a,b,2019,2020\nc,d,15,25\ne,f,35,45\n", "pass --header or --no-header"),
    ("1,2,3,4\n1.5,2,0,1\n2.5,7,1,1\n", "pass --header or --no-header"),
    (CLEAN + "# so\n7," + "8" * 140_000, "line 6: a cell is over 131,072"),
    (ARFF + "?,1,1\n", r"line 11, column 'x': missing value '\?'"),
    (ARFF.replace("1.5,2.25,1", "{3 1.5}"), "the sparse row '{3 1.5}' is not pairs"),
    (ARFF.replace("x REAL", "x relational"), "x is relational, which is not supported"),
    ('{"x": 1}\n\n{"x": 2\n', "line 3 is not one JSON object"),
    ('[\n  {\n    "x": 1\n  }\n]', "line 1 .* an object on each line"),
    ("x,v\n" + "1,[1 2 3]\n" * 10 + "1,[1 2]\n", "line 12, column 'v': the list has 2 numbers"),
    ("x,v\n" + "1,[1 2 ... 4]\n" * 3, "line 2, column 'v': the list was cut short"),
    ("u,v\n" + "[1 2 3 4 5],[1 2 3 4 5]\n" * 3, "u, v each hold lists.*--columns"),
    ("", "no rows"),
    ("x,y\n", "no rows"),
    ("a,b\nc,d\n", "no column of numbers"),
    (gzip.compress(LONG.encode())[:-20], "damaged"),
    (NAMED["bzip2"][:20] + bytes(40), "damaged"),
    (NAMED["Parquet"][:-20], "damaged"),
    (NAMELESS["npy"][:-8], "damaged"),
    (NAMELESS["npy"][:20], "damaged"),
    (zipped(CLEAN, CLEAN), "holds 2 files"),
    (npy(np.array([{}, 1], object)), "Python objects"),
    (npy(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
    (npy(np.ones((2, 2), complex)), "cannot be read"),
    (npy(np.array([[1.5, 2], [3, np.nan]])), "row 2, column 2: missing"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[why for _, why in REFUSED])
def test_doubtful_files_are_refused_with_place_and_cause(saved, content, message):
    with pytest.raises(TableError, match=message):
        features_of(saved(content))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("x;y\n1,234;2\n", {"decimal": ","}, (["x", "y"], [[1.234, 2]])),
        ("x\n1,5\n2,5\n", {"separator": ";"}, (["x"], [[1.5], [2.5]])),
        ("0,1\n" + ROWS, {"header": True}, (["0", "1"], POINTS)),
        ("0,1\n" + ROWS, {"header": False}, (["column_1", "column_2"], [[0, 1], *POINTS])),
        ("1,2\n" + CLEAN, {"skip_lines": 1}, (["x", "y"], POINTS)),
        (("é" + CLEAN).encode("cp1252"), {"encoding": "cp1252"}, (["éx", "y"], POINTS)),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}, (["x", "y"], POINTS)),
    ],
)
def test_options_settle_what_is_ambiguous(saved, content, options, expected):
    assert features_of(saved(content), **options) == expected


def test_floats_after_many_integers_keep_their_fractions(saved):
    assert features_of(saved(LONG + "0.25,1e-3\n"))[1][-1] == [0.25, 0.001]


def test_text_keeps_its_spelling(saved):
    table = read_table(saved("id,when,x\n007,2024-01-02 10:00,1.50\n1e3,02/01/2024,2\n"))
    assert table.text(0).to_pylist() == ["007", "1e3"]
    assert table.text(1).to_pylist() == ["2024-01-02 10:00", "02/01/2024"]


@pytest.mark.parametrize(
    ("name", "is_feature"),
    [(name, False) for name in ("ID", "user_id", "userId", "渔船ID", "#", "Class", "true label")]
    + [(name, True) for name in ("width", "humid", "ACID", "classic", "y", "time_spent")],
)
def test_ids_and_labels_are_told_by_name(saved, name, is_feature):
    names, _ = features_of(saved(f"x,{name}\n1.5,7\n2.5,3\n3.5,9\n"))
    assert names == (["x", name] if is_feature else ["x"])


@pytest.mark.parametrize("names", ["1960,1961,1962,1963", "45292,45323,45352,45383", "1,2,3,4"])
def test_a_header_of_times_is_not_a_series(saved, names):
    content = f"Source,WDI\n\nland,code,{names}\na,A,70,30,50,10\nb,B,20,90,40,80\n"
    assert features_of(saved(content)) == (names.split(","), [[70, 30, 50, 10], [20, 90, 40, 80]])


def test_numbers_below_a_header_are_data(saved):
    assert features_of(saved("x,y\n0,1\n" + ROWS))[1] == [[0, 1], *POINTS]


def test_codes_and_spreadsheet_dates_do_not_become_features_unnoticed(saved):
    rows = "".join(f"{i * i:03},{45296 + i / 4},{i % 3}.5\n" for i in range(9))
    assert features_of(saved("zip,start date,x\n" + rows))[0] == ["x"]
    with pytest.warns(UserWarning, match="seen may hold spreadsheet dates"):
        assert features_of(saved("zip,seen,x\n" + rows))[0] == ["seen", "x"]


@pytest.mark.parametrize(
    ("cell", "time_format", "expected"),
    [("45296.3541666667", "excel", "2024-01-05T08:30"), ("20240105", "%Y%m%d", "2024-01-05")],
)
def test_numbers_that_may_be_dates_need_a_format(saved, cell, time_format, expected):
    table = read_table(saved(f"t,x\n{cell},1\n"))
    with pytest.raises(TableError, match=f"line 2.*--time-format {time_format} or"):
        settle_time_format(table, 0, None)
    assert read_times(table, 0, time_format)[0] == np.datetime64(expected)
    assert read_times(table, 0, settle_time_format(table, 0, "number"))[0] == float(cell)


QUARTERS = pd.period_range("2000Q4", periods=2, freq="Q")


@pytest.mark.parametrize(
    "content",
    [
        "geo,t,v\n\u00e9,Q1 2001,2\ne\u0301,Q4 2000,1\n",
        pd.DataFrame({"geo": "\u00e9", "t": QUARTERS, "v": [1, 2]}).to_parquet(),
    ],
    ids=["text", "Parquet"],
)
def test_spellings_of_one_series(saved, content):
    frame = long_series(read_table(saved(content)), 0, 1, 2)
    assert frame.T.to_dict() == {"\u00e9": dict(zip(QUARTERS, [1, 2], strict=True))}


def test_counters_and_nameless_labels_are_left_out_unless_asked_for(saved):
    table = read_table(saved("".join(f"{i + 1},{i * i / 7},{i * i},{i % 3}\n" for i in range(9))))
    features = choose_features(table)
    assert features.used == [1, 2]
    assert "counts the rows" in features.left_out[0]
    assert "like a label" in features.left_out[3]
    assert choose_features(table, ["4", "1-3"], exclude=["COLUMN_2"]).used == [3, 0, 2]
    with pytest.raises(TableError, match="no column '5'; the columns are column_1, "):
        choose_features(table, ["5"])


def test_a_table_of_small_integers_keeps_its_last_column(saved):
    assert len(features_of(saved("1 2\n2 1\n" * 5))[0]) == 2


def test_a_live_pipe_yields_rows_before_it_closes(monkeypatch):
    reader, writer = os.pipe()
    with os.fdopen(reader) as stdin, os.fdopen(writer, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        chunks = read_chunks("-")
        pipe.write(b"0,tcp,1.5,normal.\n" * 20 + b"7,ud")
        first = next(chunks)
        assert (len(first), choose_features(first).used) == (20, [2])
        pipe.write(b"p,2.5,smurf.\n")
        second = next(chunks)
        assert second.lines.tolist() == [21]
        assert second.numbers([0, 2]).tolist() == [[7, 2.5]]
        assert second.text(1).to_pylist() == ["udp"]


def test_written_text_cannot_run_as_a_formula():
    cells = ["=1+1", "@a", "+a", "-2+3", "\t=1", "-2.5", "a;=1", 'say "x",\ny']
    text = written(lambda file: write_csv(file, ["=name", "n"], [cells, np.arange(8)])).decode()
    column = [row[0] for row in csv.reader(io.StringIO(text))]
    assert column == ["'=name", "'=1+1", "'@a", "'+a", "'-2+3", "'\t=1", *cells[5:]]


def test_a_name_cannot_be_split_into_a_formula():
    assert written(lambda file: write_csv(file, ["a;=1"], [[1]])) == b'"a;=1"\n1\n'


finite = st.floats(allow_nan=False, allow_infinity=False)
words = st.text('ab é,;|"\n#', max_size=6).map(lambda middle: f"a{middle}z")


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(words, finite, finite), min_size=1, max_size=40),
    separator=st.sampled_from(",;\t|"),
    newline=st.sampled_from(["\n", "\r\n"]),
    block_bytes=st.sampled_from([7, 64, 1 << 20]),
)
def test_round_trip_in_chunks_of_any_size(tmp_path_factory, rows, separator, newline, block_bytes):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=newline)
        writer.writerows([("name", "x", "y"), *rows])
    assert rows == [
        (name, *point)
        for chunk in read_chunks(path, block_bytes=block_bytes)
        for name, point in zip(chunk.text(0).to_pylist(), chunk.numbers([1, 2]), strict=True)
    ]


def test_a_few_odd_lines_leave_the_others_in_place(tmp_path):
    lines = ["x,y", *(f"{n},1" if n % 700 else "# a comment" for n in range(2, 3000))]
    (path := tmp_path / "a.csv").write_text("\n".join(lines))
    table = read_table(path)
    assert table.lines.tolist() == [n for n in range(2, 3000) if n % 700]
    assert (table.numbers([0])[:, 0] == table.lines).all()

    path.write_text("\n".join(lines).replace("\n2500,1", "\n2500"))
    with pytest.raises(TableError, match="line 2500 has 1 value"):
        read_table(path)


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("name", ["% fat", "# of items"])
def test_a_name_may_begin_like_a_comment(saved, name, header):
    assert features_of(saved(f"{name},y\n{ROWS}"), header=header) == ([name, "y"], POINTS)


@pytest.mark.parametrize("cell", ["#DIV/0!", "#NAME?", "#¡VALOR!", "#NV", "Err:502"])
def test_a_failed_formula_is_a_gap(saved, cell):
    table = read_table(saved(f"x,y\n{cell},1\n2,{cell}\n3,4\n"))
    np.testing.assert_equal(table.numbers([0, 1], gaps=True), [[np.nan, 1], [2, np.nan], [3, 4]])


def test_a_list_may_hold_quoted_numbers_and_gaps_or_be_missing(saved):
    table = read_table(saved('{"v": ["1.5", "2"]}\n{"v": [null, 3]}\n{"v": null}\n'))
    found = table.numbers(table.find("v"), gaps=True)
    np.testing.assert_equal(found, [[1.5, 2], [np.nan, 3], [np.nan, np.nan]])


def test_postcodes_may_have_a_suffix(saved):
    assert features_of(saved("x,ZIP\n1.5,12345-6789\n2.5,22345\n3.5,32345\n"))[0] == ["x"]


def test_sparse_arff_omits_zeros_and_first_categories(saved):
    table = read_table(saved(ARFF.partition("% another")[0] + "{1 7}\n{}\n"))
    assert [table.text(c).to_pylist() for c in range(3)] == [["0", "0"], ["7", "0"], ["1", "1"]]


def test_json_lines_are_flattened_and_a_late_key_is_named(saved):
    path = saved('{"id": "007", "at": {"x": 1.5}}\n' * 30 + '{"id": "8", "late": 1}\n')
    with pytest.warns(UserWarning, match="left out late"):
        chunks = list(read_chunks(path, block_bytes=2))
    assert chunks[0].schema.names == ("id", "at.x")
    assert (chunks[0].text(0)[0].as_py(), chunks[-1].lines[-1]) == ("007", 31)


@pytest.mark.parametrize(
    ("name", "is_feature"),
    [(name, False) for name in ("ZIP Code", "postcode", "PLZ", "areaCode", "account number")]
    + [(name, True) for name in ("lines of code", "number sold", "income")],
)
def test_codes_are_no_measurements(saved, name, is_feature):
    names, _ = features_of(saved(f"x,{name}\n1.5,70545\n2.5,32914\n3.5,61437\n"))
    assert (name in names) == is_feature
