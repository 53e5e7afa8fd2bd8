"""Recognizing and parsing columns of dates."""

import re
import warnings
from collections.abc import Iterator

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.model.columns import Labels, Values, label

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR, _SMALL = r"(?:19|20)\d\d", r"[0-3]?\d"
_DAYS = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d{8}(?=t)",
    rf"{_SMALL}(?P<mark>[-/.]){_SMALL}(?P=mark)(?:\d{{4}}|\d\d)",
    rf"(?:\d\d?\.?[- /]?)?{_MONTH}[- /]?(?:\d\d?,? )?\d{{1,4}}|{_YEAR}[- ]{_MONTH}(?:[- ]\d\d?)?",
    rf"{_YEAR}[-/m](?:0\d|1[0-2])|[01]?\d[-/]{_YEAR}|{_YEAR}[- ]?q[1-4]|q[1-4][- ]{_YEAR}",
    r"(?=\d\d?:[\d:.]+ ?[ap]m)",  # a time of day alone
)
_TIME = re.compile(
    r"(?P<hour>\d\d?)[-:.]?(?P<minute>\d\d)(?:[-:.]?(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[a-z]{2,3}t)?(?P<offset>[-+]\d\d:?(?:\d\d)?)?"
)
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{'|'.join(_DAYS)})"
    rf"(?:(?:^|,? +|[t_:])(?P<time>{_TIME.pattern}))?"
)
_YEAR_LAST = re.compile(rf" (\d\d:\d\d:\d\d(?: [a-z]{{3,4}})?) ({_YEAR})$")  # as C's ctime writes
_FIELD = re.compile(r"q[1-4]|\d+|(?<![a-z])[a-z]{3}")
_QUARTERS = {"q1": "jan", "q2": "apr", "q3": "jul", "q4": "oct"}
# The orders that a date's fields can have, in strptime's codes.
_LAYOUTS = ["Ymd", "dmY", "mdY", "dmy", "mdy", "Ym", "mY"]
_LAYOUTS += ["dbY", "dby", "bdY", "bdy", "Ybd", "Yb", "bY", "by", "bd"]


def is_date(text: str) -> bool:
    """Whether the text is written like a date, with or without a time."""
    return _match(text) is not None


def _match(text: str) -> re.Match[str] | None:
    return _DATE.fullmatch(_YEAR_LAST.sub(r" \2 \1", " ".join(text.lower().split())))


def holds_dates(values: Values) -> bool:
    """Whether a column is mostly dates as text, or all numbers that can only be dates."""
    if isinstance(values, Labels):
        sample = values.levels[:: 1 + len(values.levels) // 200]
        return 2 * sum(map(is_date, sample)) > len(sample)
    days = _as_days(values)
    if not 1900_00_00 < np.fmin.reduce(days[:100], initial=np.inf) < 2100_00_00:
        return False
    import pandas as pd

    texts = [label(day) for day in np.unique(days[~np.isnan(days)])]
    return len(texts) > 4 and not pd.to_datetime(texts, format="%Y%m%d", errors="coerce").hasnans


def _as_days(values: Floats) -> Floats:
    """Months written 202401 or 01.2024 as 20240101; other numbers as they are.

    Counts and measurements can look like these, but they do not step from December to January.
    """
    first = np.fmin.reduce(values[:100], initial=np.inf)
    if 1 < first < 13 and 0.19 <= first % 1 < 0.21:
        months = np.round(values % 1 * 1e6, 3) + np.floor(values)
    elif 1900_00 < first < 2100_00:
        months = values
    else:
        return values
    return months * 100 + 1 if np.isin(months[months % 100 == 12] + 89, months).any() else values


def dates_or_numbers(name: str, values: Values) -> np.ndarray:
    """An order column as dates, or else as the numbers that it holds."""
    if not isinstance(values, Labels):
        if not holds_dates(values):
            return values
        if (days := _as_days(values)) is not values:
            return dates_or_numbers(name, days).astype("datetime64[M]")
        values = Labels.of(values)
    readings = date_readings(values.pruned())
    if len(readings) != 1:
        problem = "could be read in several ways" if readings else "are not all dates of one form"
        raise InputError(
            f"The values of the order column '{name}', such as '{values.levels[0]}', {problem}. "
            "Write them as numbers, or as dates like 2024-01-31, or set --order "
            "(dataset.order) to none."
        )
    return readings[0]


def date_readings(dates: Labels) -> list[np.ndarray]:
    """The rows' times under each layout that fits them all: none, one, or several for dates like
    01/02/2024. Layouts under which the rows are sorted are preferred."""
    readings = [times[dates.codes] for times in _parsed(dates.levels)]
    readings = [times for times in readings if is_sorted(times)] or readings
    if len(readings) > 1 and len({t.argsort(kind="stable").tobytes() for t in readings}) == 1:
        # The sequence is beyond doubt, as for the first of each month; the steps should be even.
        return [min(readings, key=lambda times: _unevenness(np.unique(seconds(times))))]
    return readings


def _parsed(texts: tuple[str, ...]) -> Iterator[np.ndarray]:
    """Left to itself, pandas would guess at each date alone, and take Jan-20 for January 20."""
    import pandas as pd

    standard = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    if not standard.hasnans:
        yield standard.tz_localize(None).to_numpy()
        return
    found = [m.group("day", "time") for text in texts if (m := _match(text))]
    if len(found) < len(texts):
        return
    (day_of, days), (time_of, times) = (
        pd.factorize(part, use_na_sentinel=False) for part in np.array(found, object).T
    )
    fields = [" ".join(_QUARTERS.get(f, f) for f in _FIELD.findall(d)) or "2000 1 1" for d in days]
    within_day = pd.to_timedelta(list(map(_seconds_of_day, times)), unit="s").to_numpy()
    for layout in _LAYOUTS + ["ymd"] * ("-" in days[0]):
        try:
            with warnings.catch_warnings(action="ignore"):  # about a layout that has no year
                midnights = pd.to_datetime(fields, format=" ".join(f"%{code}" for code in layout))
        except ValueError:
            continue
        yield midnights.to_numpy()[day_of] + within_day[time_of]


def _seconds_of_day(text: object) -> float:
    if not (time := _TIME.fullmatch(str(text))):
        return 0.0
    hour, minute, second = (
        float((part or "0").replace(",", ".")) for part in time.group("hour", "minute", "second")
    )
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == "pm")
    if zone := time["offset"]:
        hour -= int(zone[:3])
        minute -= int(zone[0] + (zone[3:].lstrip(":") or "0"))
    return 3600 * hour + 60 * minute + second


def seconds(times: np.ndarray) -> Floats:
    """Since the earliest."""
    return np.asarray((times - times.min()) / np.timedelta64(1, "s"))


def _unevenness(ascending: Floats) -> float:
    steps = np.diff(ascending)
    return float(steps.max() / steps.min()) if len(steps) else 1.0


def is_sorted(values: np.ndarray) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())
