from pathlib import Path

from tests.released.names import offered


def test_nothing_that_a_release_offered_has_gone():
    released = set((Path(__file__).parent / "3af2bf6.txt").read_text().splitlines())
    assert len(released) > 1000
    assert sorted(released - offered()) == []
