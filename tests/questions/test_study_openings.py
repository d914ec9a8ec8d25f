"""Each study of a shipped scenario opens in plain words, and fits on one screen."""

import pytest

from helpers import SCENARIOS, cli
from openings import assert_plain

STUDIES = [
    "solve polar --vary values.lower_depot=30:80:10 --want starved<=0.1",
    "solve wagon-trail --vary start=2027-03-01,2027-05-10,2027-06-21 --want cost<=520",
    "solve long-road --vary values.hunt_target+=-3:3 --want starved=20%",
    "solve desert-crossing --vary party.animals=1:3 --want short_of_gallons<=0.1",
    "compare race-to-the-pass --variant party.Hares.start_day=5",
    "compare desert-crossing --variant party.animals=1 --variant party.animals=6",
    "sweep wagon-trail --vary start=2027-03-01,2027-05-10,2027-06-21",
    "sweep polar --vary values.lower_depot=20,60 --vary values.upper_depot=10,40",
    "sweep long-road --vary party.rations=0:99",
    "sensitivity desert-crossing --only party.members",
    "optimize thaw-crossing --activity hunt",
    "reach desert-crossing --back",
    "reach delve-season --back --vary party.rations=0:24",
    "gazetteer wagon-trail",
    "calibrate delve-season --vary values.danger=0.02,0.1 --by season --want deaths=1",
    "calibrate long-road --vary values.speed*=0.5,1,2 --want days_to_arrive=20",
]


@pytest.mark.parametrize("study", STUDIES)
def test_the_opening_is_plain_and_the_whole_is_short(study, here, monkeypatch, no_report):
    monkeypatch.setenv("COLUMNS", "80")
    command, scenario, *options = study.split()
    done = cli(command, SCENARIOS / f"{scenario}.toml", *options, "--runs", 40, "--workers", 1)
    assert done.returncode in (0, 1), done.stderr
    assert_plain(done.stdout.split("\n\n")[1])
    assert len(done.stdout.splitlines()) <= 60
    tables = done.stdout.partition("# ")[0]  # what follows is TOML to paste
    assert "values." not in tables and "party." not in tables.replace("party. ", "")
