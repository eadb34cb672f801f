"""Date fields: periods, zones, weekdays and struck-out text."""

import json

import pytest

from tests.support.reading import read


def deadline(cell, **keys):
    """As read on Saturday, 15 June 2024."""
    fields = json.dumps({"due": {"selector": "b", "type": "date", **keys}})
    return read(f"<li><a href=1>Roof</a><b>{cell}</b>", fields=fields).items[0].fields["due"]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-07-01 - 2024-07-20",
        "2024-07-01~2024-07-20 17:00",
        "2024.07.01-2024.07.20",
        "2024年7月1日至2024年7月20日",
        "2024年7月1日（周一）9:00至7月20日17:00",
        "2024年7月1日-20日",
        "7月1日至7月20日",
        "1-20 July 2024",
        "July 1-20, 2024",
        "28 June - 20 July 2024",
        "from 1 July 2024 to 20 July 2024",
        "01.07.-20.07.2024",
        "13.07.2024 bis 20.07.2024",
        "Monday 1 July to Saturday 20 July",
        "1 July 2024, extended to 20 July 2024",
        "20 July 2024 23:30 PST",
        "2024-07-20T23:30:00-08:00",
        "<del>1 July 2024</del> 20 July 2024",
        '<span style="text-decoration: line-through">2024-07-01</span> 2024-07-20',
    ],
)
def test_the_last_day_as_the_page_wrote_it(cell):
    assert deadline(cell) == "2024-07-20"


def test_a_format_gives_the_last_day_too():
    assert deadline("01/07/2024 - 08/07/2024", format="%d/%m/%Y") == "2024-07-08"


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("Friday 3 May", "2024-05-03"),
        ("Saturday 3 May", "2025-05-03"),
        ("5月3日（周五）", "2024-05-03"),
        ("Tue 3 May", None),
    ],
)
def test_a_missing_year_agrees_with_the_weekday(cell, day):
    assert deadline(cell) == day
