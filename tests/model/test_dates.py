"""Dates are recognized as people write them, and parsed by one layout for the whole column."""

import numpy as np
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.model.columns import Labels
from rbfbench.model.dates import dates_or_numbers, holds_dates
from rbfbench.model.timeline import times_of

DAYS = pd.date_range("2021-01-05", periods=60, freq="5D")
MONTHS = pd.date_range("2018-01", periods=60, freq="MS")
HOURS = pd.date_range("2021-01-09 00:07:09", periods=60, freq="5h")
QUARTERS = pd.period_range("2005Q1", periods=60, freq="Q")
SHUFFLED = np.random.default_rng(0).permutation(60)


def parsed(texts):
    column = Labels.of(np.array(texts, object))
    assert holds_dates(column)
    return dates_or_numbers("t", column)


@pytest.mark.parametrize(
    ("times", "form"),
    [
        *((DAYS, form) for form in ("%d.%m.%y", "%m/%d/%y", "%d-%b-%y", "%d%b%Y", "%Y.%m.%d")),
        *((DAYS, form) for form in ("%A, %B %d, %Y", "%a %d/%m/%Y", "%d. %b %Y", "%Y年%m月%d日")),
        *((MONTHS, form) for form in ("%B %Y", "%m/%Y", "%m-%Y", "%Y-%m", "%YM%m", "%Y %b")),
        (HOURS, "%m/%d/%Y %I:%M:%S %p"),
        (HOURS, "%d.%m.%Y %H:%M:%S,%f"),
        (HOURS, "%Y%m%dT%H%M%S"),
        (HOURS, "%a %b %e %H:%M:%S %Y"),
        (HOURS, "%a %b %d %H:%M:%S UTC %Y"),
        (HOURS, "%Y-%m-%d_%H-%M-%S"),
        (HOURS, "%Y-%m-%d %H:%M:%S EST"),
        (HOURS, "%d%b%Y:%H:%M:%S"),
        (HOURS.tz_localize("Asia/Kolkata"), "%d/%m/%Y %H:%M:%S %z"),
    ],
)
def test_unsorted_dates_that_fit_one_layout(times, form):
    expected = times.tz_convert(None) if times.tz else times
    np.testing.assert_array_equal(parsed(times.strftime(form)[SHUFFLED]), expected[SHUFFLED])


@pytest.mark.parametrize("form", ["%YQ%q", "Q%q %Y"])
def test_quarters(form):
    np.testing.assert_array_equal(parsed(QUARTERS.strftime(form)), QUARTERS.to_timestamp())


@pytest.mark.parametrize(
    ("times", "form"), [(MONTHS, "%b-%y"), (DAYS, "%y-%m-%d"), (DAYS[:9], "%m-%d-%y")]
)
def test_the_rows_order_settles_a_doubtful_layout(times, form):
    np.testing.assert_array_equal(parsed(times.strftime(form)), times)


@pytest.mark.parametrize(
    "texts", [MONTHS.strftime("%b-%y")[SHUFFLED], ["03/01/2024", "01/02/2024", "02/03/2024"] * 2]
)
def test_a_doubtful_layout_stops(texts):
    with pytest.raises(InputError, match="could be read in several ways"):
        parsed(texts)


def test_a_column_of_two_layouts_stops():
    with pytest.raises(InputError, match="not all dates"):
        parsed(["13/01/2024", "01/14/2024", "15/01/2024"])


def test_midnight_may_be_written_without_its_time():
    found = parsed(["13.01.2024 23:00", "14.01.2024", "14.01.2024 01:00"])
    np.testing.assert_array_equal(found, pd.date_range("2024-01-13 23:00", periods=3, freq="h"))


def test_times_of_day_are_ordered():
    assert parsed(["1:05 PM", "12:30 AM", "9:00 AM"]).argsort().tolist() == [1, 2, 0]


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m", "%m.%Y"])
def test_dates_that_were_read_as_numbers(form):
    numbers = MONTHS.strftime(form).astype(float).to_numpy()[SHUFFLED]
    np.testing.assert_array_equal(dates_or_numbers("t", numbers), MONTHS[SHUFFLED])


@pytest.mark.parametrize("form", ["%Y%m", "%m.%Y"])
@pytest.mark.parametrize("count", [6, 60])
def test_numbered_months_are_one_step_apart_within_a_year_and_across_years(form, count):
    numbers = MONTHS[:count].strftime(form).astype(float).to_numpy()
    np.testing.assert_allclose(np.diff(times_of("t", numbers)), 1)


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(200001, 200013),
        np.arange(202401, 202600),
        np.arange(200010, 201000, 100),
        np.arange(1, 13) + 0.2,
        np.random.default_rng(0).uniform(1.2, 12.3, 50_000).round(4),
    ],
)
def test_numbers_that_only_resemble_months_are_none(numbers):
    assert not holds_dates(numbers.astype(float))


@pytest.mark.parametrize("text", ["Marker 12", "Junction 10", "70/20/10", "2024-T3", "2018-19"])
def test_codes_are_no_dates(text):
    assert not holds_dates(Labels.of([text]))
