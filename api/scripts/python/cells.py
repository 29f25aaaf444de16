"""Between a column's cells and a script's values."""

import datetime
import json
import math
import numbers

import numpy as np
import pandas as pd

LARGEST_WHOLE = 2**53
WANTED = {"number": "a number", "boolean": "True or False", "time": "a time with a zone", "text": "text", "json": "JSON"}


class Misuse(Exception):
    """A mistake that is told in our own words."""


def index_of(times, zone):
    return pd.DatetimeIndex(times.astype("int64").view("datetime64[ms]"), tz="UTC").tz_convert(zone)


def milliseconds_of(index):
    return index.values.astype("datetime64[ms]").view("int64")


def read_values(port, cells, call):
    """A list with None for each null."""
    kind, texts = port["kind"], call["texts"]
    if kind == "number" and not port.get("isWhole") and not np.isnan(cells).any():
        return cells.tolist()
    read = {
        "number": lambda cell: int(cell) if port.get("isWhole") and cell.is_integer() else cell,
        "boolean": bool,
        "time": lambda cell: pd.Timestamp(int(cell), unit="ms", tz=call["zone"]),
        "text": lambda cell: texts[int(cell)],
        "json": lambda cell: json.loads(texts[int(cell)]),
    }[kind]
    return [None if math.isnan(cell) else read(cell) for cell in cells.tolist()]


def read_series(port, cells, index, call):
    if port["kind"] != "number":
        dtype = {"boolean": bool, "time": None}.get(port["kind"], object)
        return pd.Series(read_values(port, cells, call), index, name=port["name"], dtype=dtype)
    # A DEFAULT may still be a fraction, and a sum may be too large.
    is_whole = port.get("isWhole") and ((cells == np.trunc(cells)) & (np.abs(cells) < 2.0**63)).all()
    return pd.Series(cells.astype("int64" if is_whole else float), index, name=port["name"], copy=False)


class Texts:
    """What one call's outputs hold beside their cells."""

    def __init__(self):
        self.numbers = {}
        self.size = 0

    def number_of(self, text):
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(text)
        return self.numbers[text]


def plain(value):
    if isinstance(value, (np.generic, np.ndarray, pd.Series)):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is not JSON")


def writer_of(port, texts):
    """NaN is a gap, as it is in pandas. A whole number that no double holds is a fault."""
    name, kind = port["name"], port["kind"]
    is_numeric = kind in ("number", "time")

    def write(value):
        if isinstance(value, float) and (is_numeric or math.isnan(value)):
            return value
        if value is None or value is pd.NA or value is pd.NaT:
            return math.nan
        if kind == "json":
            return texts.number_of(json.dumps(value, default=plain, allow_nan=False))
        if isinstance(value, (bool, np.bool_)):
            if kind == "boolean":
                return float(value)
        elif is_numeric and isinstance(value, numbers.Real):
            return math.inf if isinstance(value, numbers.Integral) and abs(value) > LARGEST_WHOLE else float(value)
        elif kind == "time" and isinstance(value, datetime.datetime) and value.tzinfo:
            return round(value.timestamp() * 1000)
        elif kind == "text" and isinstance(value, str):
            return texts.number_of(value)
        raise Misuse(f"`{name}` takes {WANTED[kind]}, but was given the {type(value).__name__} {str(value)[:40]}")

    return write


def column_of(name, frame):
    if frame.shape[1] == 1:
        return frame.iloc[:, 0]
    if name in frame.columns:
        return frame[name]
    columns = ", ".join(map(str, frame.columns[:10])) or "none"
    raise Misuse(f"`{name}` takes a DataFrame with one column, or with one named `{name}`, but its columns are: {columns}")


def write_series(port, series, texts):
    """Its times and its cells."""
    if isinstance(series, pd.DataFrame):
        series = pd.Series(dtype=float) if len(series) == 0 else column_of(port["name"], series)
    index = getattr(series, "index", None)
    if not isinstance(series, pd.Series) or (len(series) > 0 and getattr(index, "tz", None) is None):
        raise Misuse(f"`{port['name']}` takes a pandas Series or DataFrame whose index is times with a zone")
    values = series.values
    if len(values) == 0:
        return np.empty(0), np.empty(0)
    kinds = (port["kind"], isinstance(values, np.ndarray) and values.dtype.kind)
    if kinds in (("number", "f"), ("boolean", "b")):
        cells = values.astype(float)
    elif kinds == ("number", "i"):
        cells = np.where((values > LARGEST_WHOLE) | (values < -LARGEST_WHOLE), math.inf, values)
    else:
        cells = np.array(list(map(writer_of(port, texts), series)), dtype=float)
    return milliseconds_of(index), cells
