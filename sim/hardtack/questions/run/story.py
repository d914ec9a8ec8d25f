"""The words that open the answer of `run`: a paragraph on each party, and one on them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from hardtack.day.columns import Column
from hardtack.files.food import FOOD
from hardtack.questions.run.expect import Expectation
from hardtack.results.about import About
from hardtack.results.conditions import BROKEN, CLOSE
from hardtack.results.fates import built_in
from hardtack.results.labels import metrics_of
from hardtack.results.metrics import measure
from hardtack.results.phrases import Subject, about_percent, counted, listing, place_name
from hardtack.results.troubles import OWN_CHOICE, Trouble
from hardtack.results.whereabouts import Onset
from hardtack.results.wording import opening, rough

_MOST_WINNERS = 3
_NOTABLE_WASTE = 0.1
"""The share of a hungry party's food from which its waste is worth a mention."""
_MOST_STORES = 2
_RARE = 0.01
"""Lesser troubles below this share of runs are left to the table."""


def in_share(share: float, runs: str = "") -> str:
    return "in every run" if share == 1 else f"in {about_percent(share)}{runs}"


def _joined(clauses: Sequence[str]) -> str:
    """Clauses that may have commas of their own."""
    return ", and ".join(clauses) if len(clauses) < 3 else "; ".join(clauses)


@dataclass(frozen=True)
class Story:
    """How one party fared."""

    about: About
    party: Subject
    start_day: int
    metrics: pd.DataFrame
    columns: Sequence[Column]
    troubles: Sequence[Trouble]
    onsets: Mapping[str, Onset]
    """By metric, where the day logs have enough runs to tell."""
    deaths: Mapping[str, int]
    """By cause, the deadliest first."""
    destination: str
    """Where its route ends."""
    home: str
    """That place, if it also sets out from there."""
    last_day: int
    """Its own day on which runs time out, or 0 if none does."""

    @cached_property
    def mean(self) -> dict[str, float]:
        return self.metrics["estimate"].to_dict()

    def date(self, own_day: float) -> str:
        return self.about.date(own_day + self.start_day - 1)

    @property
    def paragraph(self) -> str:
        """Who arrives and when; what stops the rest; and what hardship there is on the way."""
        endings, hardships = self._endings(), self._hardships()
        unharmed = "" if self.mean["lost_someone"] else "nobody dies"
        if not hardships:
            fed = f"{self.party.pronoun} never {self.party.does('go hungry')}"
            well = ", and ".join(filter(None, [fed if self.mean["eaten"] else "", unharmed]))
            return " ".join(opening(self._arrival(), endings, well))
        worst = self._hardship(hardships[0])
        others = [self._does(each[0]) for each in hardships[1:3] if each[0].share >= _RARE]
        also = f"{self.party.pronoun} also {listing(others)}" if others else ""
        if not endings:
            rest = [", but ".join(filter(None, [also, unharmed])), unharmed]
            return " ".join(opening(self._arrival(), worst, rest))
        if unharmed:
            worst = [f"{form}, but {unharmed}" for form in worst]
        elif also:
            worst.insert(0, f"{worst[0]}; {also}")
        return " ".join(opening(self._arrival(), endings, worst))

    def _arrival(self) -> list[str]:
        """Ways to say who gets where and when, from the fullest to the shortest."""
        party, share = self.party, self.mean["arrived"]
        steps = [f"{party.does('set out')} on {self.date(1)}"] if self.start_day > 1 else []
        stores = self._stores()
        goal, reached = self._goal()
        if goal and (reached != share or not any(goal in each for each in stores[-1:])):
            how_often = "" if reached == share else f" {in_share(reached, ' of runs')}"
            steps.append(f"{party.does('reach')} {goal}{how_often}")
        if not share:
            ends = party.does(f"get back to {place_name(self.home)}" if self.home else "arrive")
            if self.home and self.mean.get(built_in(self.mean, "turned_back")):
                ends = party.does("complete the journey")  # it does get home
            does = ", but ".join(filter(None, [listing(steps), f"never {ends}"]))
            never = f"{party.name} {does}"
            if goal:
                return [never]
            distance, days = self.metrics.loc[["distance", "days"], "p50"]
            covered = f"{counted(round(distance), self.about.unit)} in {counted(days, 'days')}"
            return [f"{never}, and typically {party.does('cover')} {covered}", never]
        arrives = party.does("get back" if self.destination == "start" else "arrive")
        stops = metrics_of(self.columns, "reached")
        if self.destination in stops and len(stops) > 1:
            arrives += f" at {self.destination}"
        steps.append(
            f"{arrives} {in_share(share, '' if goal and reached != share else ' of runs')}"
        )
        when = self.date(self.metrics["p50"]["days_to_arrive"])
        forms = [f"{party.name} {listing(steps)}, typically on {when}"]
        for cost in self.columns:
            if (cost.measures, cost.of) == ("marker", "cost"):
                coins = counted(round(self.metrics["p50"][cost.name]), "coins")
                forms.insert(0, f"{forms[0]} and at a cost of {coins}")
        return [*(f"{forms[0]}, after {each}" for each in stores), *forms]

    def _goal(self) -> tuple[str, float]:
        """The stop on the way that fewest runs get to, or else the last, and its share of runs.

        A fork that some who arrive pass by is no goal.
        """
        days, least = metrics_of(self.columns, "day reached"), max(self.mean["arrived"], 1e-9)
        stops = [
            (self.mean[metric], -self.mean[days[place]], place)
            for place, metric in metrics_of(self.columns, "reached").items()
            if place != self.destination and self.mean[metric] >= least
        ]
        share, _, place = min(stops, default=(0, 0, ""))
        return place, share

    def _stores(self) -> list[str]:
        """Ways to say what the party leaves in depots and takes from them, the fullest first."""
        held, dealings, unused = metrics_of(self.columns, "remaining at"), [], 0.0
        for verb, measures in (("leaving", "left at"), ("taking", "taken at")):
            metrics = metrics_of(self.columns, measures)
            used = {
                p: self.mean[m] for p, m in metrics.items() if p in held and self.mean[m] >= 0.5
            }
            if len(used) > _MOST_STORES:
                used = {f"{len(used)} depots": sum(used.values())}
            elif verb == "taking":
                unused = sum(self.mean[held[place]] for place in used)
            sizes = [
                f"{round(size) if n else counted(round(size), 'rations')} at {place_name(place)}"
                for n, (place, size) in enumerate(used.items())
            ]
            if sizes:
                dealings.append(f"{verb} {listing(sizes)}")
        said = ", and ".join(dealings)
        if unused >= 0.5:
            return [f"{said}, with {round(unused)} to spare there", said]
        return [said] if said else []

    def _does(self, trouble: Trouble, verb: str = "") -> str:
        return f"{self.party.does(verb or trouble.verb)} {in_share(trouble.share)}"

    def _place(self, trouble: Trouble) -> str:
        onset = self.onsets.get(trouble.column.name)
        is_death = trouble.column.measures == "deaths" or trouble.column.name == "perished"
        if is_death and self.deaths and self.deaths.keys() <= self.about.sites.keys():
            return ""  # the causes say where
        return f", {onset.where}" if onset and onset.place else ""

    def _endings(self) -> list[str]:
        """Ways to say what kills people or stops the party, from the fullest to the shortest."""
        found = {t.column.name: t for t in self.troubles if measure(t.column).at_the_end}
        allowed = f"{self.party.possessive} {counted(self.last_day, 'days')}"
        home = built_in(self.mean, "turned_back")
        verbs = {home: "turn back", "timed_out": f"run out of {allowed}"}
        if self.last_day + self.start_day - 1 == self.about.deadline:
            verbs["timed_out"] = f"miss the deadline of {self.date(self.last_day)}"
        named = list(self.deaths)
        named = named if len(named) <= 2 else [*named[:2], "other causes"]
        causes = self.about.glossary.causes
        if self.mean["perished"] == self.mean["lost_someone"]:
            verbs["perished"] = f"perish {causes(named, 'of')}".strip()
        else:
            verbs["lost_someone"] = f"lose someone {causes(named, 'to')}".strip()
            verbs["perished"] = "perish"
        if cause := self._cause_of_giving_up():
            verbs[home] += f" {cause}"
        stuck = [trouble for trouble in found.values() if measure(trouble.column).standstill]
        verbs |= {trouble.column.name: trouble.verb for trouble in stuck}
        told = [*stuck, *(t for name, t in found.items() if name in verbs and t not in stuck)]
        if not told:
            return []
        clauses = [self._does(trouble, verbs[trouble.column.name]) for trouble in told]
        places = [self._place(trouble) for trouble in told]
        forms = [listing(clauses) + places[0]]
        onsets = (self.onsets.get(trouble.column.name) for trouble in told)
        if len({onset.place if onset else "" for onset in onsets}) > 1:
            placed = [clause + place for clause, place in zip(clauses, places, strict=True)]
            forms = [_joined(placed), _joined([placed[0], listing(clauses[1:])])]
        return [f"{self.party.pronoun} {form}" for form in (*forms, listing(clauses))]

    def _cause_of_giving_up(self) -> str:
        """The event or script that most often does it, unless it is the party's own choice."""
        causes = metrics_of(self.columns, "gave up by")
        cause = max(causes, key=lambda each: self.mean[causes[each]], default=OWN_CHOICE)
        return "" if cause == OWN_CHOICE else self.about.glossary.because_of(cause)

    def _hardships(self) -> list[list[Trouble]]:
        """The troubles that end no run, the commonest first. Hunger and starving go together."""
        groups: dict[str, list[Trouble]] = {}
        for each in self.troubles:
            if not measure(each.column).at_the_end:
                groups.setdefault(FOOD if each.about == FOOD else each.verb, []).append(each)
        for group in groups.values():
            if len(group) > 1 and group[0].share == group[1].share:
                del group[0]  # all who go hungry starve
        return list(groups.values())

    def _hardship(self, group: Sequence[Trouble]) -> list[str]:
        """Ways to say one of them, from the fullest to the shortest."""
        first, *rest = group
        clauses = [f"{self.party.does(first.verb)} {in_share(first.share, ' of runs')}"]
        forms = [f"{self.party.pronoun} {listing([*clauses, *map(self._does, rest)])}"]
        if onset := self.onsets.get(group[0].column.name):
            starting = "; hunger starts" if rest and first.about == FOOD else ", starting"
            when = "on" if onset.is_fixed else "around"
            forms.append(f"{forms[-1]}{starting} {when} {self.date(onset.day)}")
            forms.append(forms[-1] + self._place(group[0]))
        wasted = self.mean["wasted"]
        if group[0].about == FOOD and wasted > _NOTABLE_WASTE * (self.mean["eaten"] + wasted):
            forms.append(
                f"{forms[-1]}; {rough('wasted', wasted)} rations a trip are lost or wasted"
            )
        return forms[::-1]


def race(won: Mapping[str, float], finished: float) -> str:
    """From the share of runs that each party wins, the best first, and that any finishes."""
    winners = [(party, share) for party, share in won.items() if share]
    if len(winners) > _MOST_WINNERS + 1:
        others = sum(share for _, share in winners[_MOST_WINNERS:])
        winners[_MOST_WINNERS:] = [("another party", others)]
    said = "Nobody wins the race"
    if winners:
        (first, most), *rest = winners
        leads = f"{first} {Subject(first).does('win')} the race {in_share(most, ' of runs')}"
        said = listing([leads, *(f"{party} {in_share(share)}" for party, share in rest)])
    undecided = {"it is a tie": finished - sum(won.values()), "nobody arrives": 1 - finished}
    others_said = [f"{what} {in_share(share)}" for what, share in undecided.items() if share > 1e-9]
    return f"{said}; {listing(others_said)}" if others_said else said


def expected(rows: Sequence[Expectation], about: About, several: bool) -> list[str]:
    """Sentences on a scenario's `expect`, which give the first that is broken or in doubt."""
    broken, close = ([row for row in rows if row["verdict"] == each] for each in (BROKEN, CLOSE))
    if failing := broken or close:
        count = (
            "The expectation" if len(rows) == 1 else f"{len(failing)} of {len(rows)} expectations"
        )
        first, metric = failing[0], about.marked(failing[0]["metric"])
        wish = first.get("wish") or f"{about.glossary.label(metric)} would be otherwise"
        whose = f" for {first['party']}" if several else ""
        found = f"it is {rough(metric, first['estimate'])}{whose}"
        found = ", and ".join(filter(None, [found, first.get("cut_short")]))
        verb = "is" if len(failing) == 1 else "are"
        return [f"{count} {verb} {first['verdict']}", f"You expected that {wish}; {found}"]
    remark = next((row["cut_short"] for row in rows if row.get("cut_short")), "")
    return [", though ".join(filter(None, ["every expectation holds", remark]))] if rows else []
