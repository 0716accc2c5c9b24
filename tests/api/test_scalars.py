from datetime import timedelta
from decimal import Decimal

import pytest

from collegium.api.scalars import check_path, format_duration, parse_duration, parse_quantity


@pytest.mark.parametrize("written", ["0.05", 0.05, "50m", ".05", Decimal("0.050")])
def test_every_spelling_of_a_quantity_has_the_same_value(written):
    assert parse_quantity(written) == Decimal("0.05")


@pytest.mark.parametrize("written", ["$5", "0,05", -1, "", True, float("nan")])
def test_what_is_no_quantity_is_refused_with_an_example(written):
    with pytest.raises(ValueError, match=r'such as 25 or "0\.05"'):
        parse_quantity(written)


def test_a_duration_may_mix_units():
    assert parse_duration("1h30m") == timedelta(minutes=90)
    assert format_duration(timedelta(seconds=5400.5)) == "1h30m0.5s"


def test_a_duration_needs_a_unit():
    with pytest.raises(ValueError, match="give it a unit"):
        parse_duration(60)


@pytest.mark.parametrize(
    "path", ["../x", "/etc/passwd", "a//b", ".GIT/config", ".collegium/x", "a\\b", "a\n"]
)
def test_a_path_that_could_leave_its_folder_is_refused(path):
    with pytest.raises(ValueError, match=r"plain relative path|control character|keeps for its own"):
        check_path(path)
