import numpy as np
import pytest

from chameleon.cli import main
from chameleon.tables import TableError, read_table
from chameleon.tables.series import long_series, series_columns, time_column


def table_of(tmp_path, content):
    (path := tmp_path / "in.txt").write_text(content)
    return read_table(path)


@pytest.mark.parametrize(
    "content",
    [
        "unit,geo\\time\t2012 \t2011 \t2010 \nPC,EL\t3.5 bp\t: c\t1 \nPC,ES\t: \t-5 e\t4.125 \n",
        "unit,geo\\TIME_PERIOD\t2010\t2011\t2012\nPC,EL\t1 \t: @C\t3.5 p\nPC,ES\t4.125 \t-5 \t: \n",
        'A title\n\n"unit,geo\\time",2010,2011,2012\n"PC,EL",1,:,3.5 p\n"PC,ES",4.125,-5 e,:\n',
    ],
)
def test_eurostats_flags_are_dropped_and_its_times_rise(tmp_path, content):
    table = table_of(tmp_path, content)
    assert table.schema.names == ("unit,geo", "2010", "2011", "2012")
    assert table.text(0).to_pylist() == ["PC,EL", "PC,ES"]
    expected = [[1, np.nan, 3.5], [4.125, -5, np.nan]]
    np.testing.assert_array_equal(table.numbers([1, 2, 3], gaps=True), expected)


@pytest.mark.parametrize("options", [[], ["--series", "GEO,SEX"]])
def test_several_keys_name_a_series(tmp_path, capsys, options):
    rows = [
        f"2018,{month},{geo},PC,{sex},{level + month / 10 + ord(geo) / 100},{'p' * (month == 2)}\n"
        for month in range(1, 7)
        for geo in "ABC"
        for sex, level in (("F", 5), ("M", 50))
    ]
    (path := tmp_path / "in.csv").write_text("Year,Month,GEO,UNIT,SEX,Value,Flag\n" + "".join(rows))
    assert main(["cluster", str(path), "--metric", "dtw", "--clusters", "2", *options]) == 0
    header, *lines = capsys.readouterr().out.split()
    labels = dict(line.rsplit(",", 1) for line in lines)
    assert header.startswith('"GEO,SEX",') and len(labels) == 6
    assert labels['"A,F"'] == labels['"C,F"'] != labels['"A,M"'] == labels['"B,M"']


def test_a_flag_does_not_make_a_second_series_of_a_repeated_row(tmp_path):
    table = table_of(tmp_path, "time,geo,value,flag\n1,A,1,\n1,B,2,\n2,A,3,\n2,B,4,\n2,B,5,p\n")
    with pytest.raises(TableError, match=r"line 6.*occurs again"):
        series_columns(table, None, 0, 2)


def test_a_year_and_its_month_are_one_time(tmp_path):
    table, time = time_column(table_of(tmp_path, "year,month,n\n2011,Jan,2\n2010,Dec.,1\n"), None)
    assert long_series(table, [], time, 2).iloc[0].rename(str).to_dict() == {
        "2010-12": 1,
        "2011-01": 2,
    }
    with pytest.raises(TableError, match=r"line 3.*'M13' is not a month"):
        time_column(table_of(tmp_path, "year,period,n\n2010,M12,2\n2010,M13,1\n"), None)
