"""The names by which a column of times is known, for every reader."""

# As `plain_name` spells them, the likeliest first.
_INSTANTS = ("basedatetime", "timestamp", "datetime", "time", "gpstime")
OF_FIXES = (*_INSTANTS, "t", "date")
OF_SERIES = ("time", "timeperiod", "period", "date", "datetime", *_INSTANTS, "month", "year")

# Matched against a name's words. It leaves out `t`, `month` and `year`, which may be measurements.
NO_FEATURE = (
    r"(.* )?(timestamp|datetime|date)|date .*|time|when|(created|updated|modified)( at| on)?"
)
