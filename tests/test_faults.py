from tests.harness import faults


def test_kills_and_cancels_lose_misroute_and_double_nothing(desktop, project):
    done, found = faults.run(5, 90, project)
    assert done.keys() >= {"servers killed", "windows killed", "web servers killed"} and done["servers killed"] >= 5
    assert done.get("cancels", 0) + done.get("crossed cancels", 0) >= 5
    assert found == {"lost": 0, "misrouted": 0, "delivered twice": 0, "errors": []}
