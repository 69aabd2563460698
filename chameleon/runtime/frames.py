"""The one door for pandas, Polars and Arrow frames: code behind it sees only those of pandas."""

from typing import Any


def as_pandas(X: Any) -> Any:
    """Another library's frame or column as that of pandas. Anything else is returned as it is."""
    is_tabular = hasattr(type(X), "columns") or hasattr(X, "__arrow_c_stream__")
    if not is_tabular or hasattr(X, "iloc"):
        return X
    import narwhals as nw  # only now, so that the commands start without it

    frame = nw.from_native(X, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series):
        return frame.to_pandas()
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, nw.DataFrame):  # such as a record batch
        frame = nw.from_arrow(X, backend="pyarrow")
    # pandas would hold these as Python objects, which count as text.
    plain = {nw.Decimal: nw.Float64(), nw.Date: nw.Datetime()}
    casts = [
        frame[name].cast(plain[type(kind)])
        for name, kind in frame.schema.items()
        if type(kind) in plain
    ]
    return (frame.with_columns(casts) if casts else frame).to_pandas()
