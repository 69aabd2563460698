"""The names by which a column of times is known, for every reader."""

import re

# As `plain_name` spells them, the likeliest first.
_INSTANTS = ("basedatetime", "timestamp", "datetime", "time", "gpstime")
OF_FIXES = (*_INSTANTS, "t", "date")
OF_SERIES = ("time", "timeperiod", "period", "date", "datetime", *_INSTANTS, "month", "year")

# A column named by a time. R puts an X before a digit, and the World Bank adds [YR1980].
AS_NAME = re.compile(r"X?((?:1[6-9]|2[01])\d\d(?:[-/. MQ][-/.MQ\d]+)?|\w+[- ]\d{4})(?: \[YR\d+])?")

# Matched against a name's words. It leaves out `t`, `month` and `year`, which may be measurements.
NO_FEATURE = (
    r"(.* )?(timestamp|datetime|date)|date .*|time|when|(created|updated|modified)( at| on)?"
)
