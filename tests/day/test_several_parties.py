"""Several parties in one world."""

import pandas as pd
import pytest

from helpers import leg, refusal, run, trip

PLENTY = {"rations": 1000}


def party(name, **more):
    return {"name": name, "members": [{"name": "Hand", "count": 2}], **more}


def parties(*each, **top):
    return {**trip(**top), "party": list(each)}


class TestSeveralParties:
    def test_each_counts_its_own_days_on_the_shared_calendar(self):
        late = party("Late", start_day=3, orders=[{"do": "rest", "when": "day == 1"}])
        days = run(parties(party("Early"), late, start="2027-02-27", max_days=3)).days
        assert list(days.day) == [1, 2, 3] * 2
        assert list(days.season) == ["winter"] * 2 + ["spring"] * 4
        assert list(days.marched) == [24, 24, 24, 0, 24, 24]

    def test_they_share_the_weather(self):
        both = party("Early", **PLENTY), party("Late", start_day=3, **PLENTY)
        days = run(parties(*both, max_days=6, values={"use_weather": True}), 100).days
        early, late = days[days.party == "Early"], days[days.party == "Late"]
        assert list(early.weather[early.day >= 3]) == list(late.weather[late.day <= 4])
        assert days.weather.nunique() == 4

    def test_a_route_of_its_own(self):
        own = party("Climbers", route=[leg("mountains", 24)])
        runs = run(parties(party("Walkers"), own, route=[leg(distance=24)], max_days=9)).runs
        assert dict(zip(runs.party, runs.days, strict=True)) == {"Walkers": 1, "Climbers": 2}

    @pytest.mark.parametrize(
        ("first", "second", "taken"),
        [
            ({}, {"pace": 40}, [10, 0]),
            ({"start_day": 2}, {}, [0, 10]),
            ({"carry_lb": 18}, {}, [4, 6]),
        ],
    )
    def test_a_cache_goes_by_day_and_then_in_the_order_listed(self, first, second, taken):
        both = party("First", **first), party("Second", **second)
        route = [leg(distance=20, cache="hut"), leg()]
        runs = run(parties(*both, route=route, caches={"hut": {"rations": 10}}), 3).runs
        assert list(runs.food_resupply) == taken * 3

    def test_a_party_that_shares_nothing_is_the_same_with_or_without_another(self):
        hunting = {"orders": [{"do": "hunt", "hours": 2}], "rations": 3}
        top = {"route": [leg("woods", 90)], "max_days": 30}
        top["values"] = {"use_weather": True, "getting_lost": True}
        own, other = party("Own", start_day=2, **hunting), party("Other", **hunting)
        alone, together = run(parties(own, **top), 200), run(parties(other, own, **top), 200)
        for name in ("runs", "days", "members", "summary"):
            kept = getattr(together, name).query("party == 'Own'").reset_index(drop=True)
            kept = kept.drop(columns="first", errors="ignore")
            kept = kept.query("metric != 'first'") if name == "summary" else kept
            pd.testing.assert_frame_equal(getattr(alone, name), kept, check_categorical=False)
        assert (together.runs.gathered[::2].to_numpy() != alone.runs.gathered).any()

    def test_key_paths_name_the_party(self):
        scenario = parties(party("North"), party("South"))
        assert list(run(scenario, 1, {"party.South.rations": 5}).runs.rations_left) == [0, 3]
        assert "North, South" in refusal(scenario, {"party.rations": 5})
