from tests.harness import faults


def test_random_kills_lose_and_misroute_nothing(unseen, project):
    tally = faults.run(5, 80, project)
    assert tally.pop("kills") >= 5
    assert tally == {"lost": 0, "misrouted": 0, "delivered twice": 0}
