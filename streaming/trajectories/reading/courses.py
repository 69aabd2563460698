"""Reads courses as degrees in [0, 360), however a file writes those beyond the south."""

import numpy as np

from chameleon.runtime.arrays import Floats

# AIS sends tenths of a degree in 12 bits, which some of NOAA's years took for a signed number.
_AIS_WRAP = 409.6
_UNKNOWN = -1  # from phones


def find_wrap(courses: Floats, is_ais: bool) -> float:
    """What to add to a negative course; NaN if those stand for unknown ones."""
    courses = courses[(abs(courses) < 360) & (courses != _UNKNOWN)].round(3)
    widest = abs(courses).max(initial=0)
    fits_ais = not ((courses < 0) & ((courses + _AIS_WRAP).round(3) > 360)).any()
    if fits_ais and (is_ais or 180 < widest <= _AIS_WRAP / 2):
        return _AIS_WRAP
    # A lone negative value, such as -99, is a mark for a gap.
    return 360.0 if widest <= 180 and len(np.unique(courses[courses < 0])) > 1 else np.nan


def unwrapped(courses: Floats, wrap: float) -> Floats:
    """NaN where unknown, for which AIS writes 360 or 511."""
    is_wrapped = (courses < 0) & (courses >= -wrap / 2) & (courses != _UNKNOWN)
    courses = np.where(is_wrapped, courses + wrap, courses)
    stored = courses.clip(-1, 360).astype(np.float32)
    return np.where((stored >= 0) & (stored < 360), stored, np.nan)
