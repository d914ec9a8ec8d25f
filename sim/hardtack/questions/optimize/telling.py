"""A play in words."""

from collections.abc import Sequence

from hardtack.questions.optimize.activities import gives
from hardtack.questions.optimize.feeding import Gathering, HalfMeals, Rationing
from hardtack.questions.optimize.plays import Family, Play
from hardtack.questions.optimize.stopping import Restraint, Stopping, TurningBack
from hardtack.questions.shared.groups import grouped
from hardtack.results.labels import words
from hardtack.results.phrases import listing


def in_full(family: Family, play: Play) -> str:
    done = list(family.done(play))
    said = [f"go {family.routes[play.route].name}"] if family.routes else []
    kept = list(dict.fromkeys(each.order.do for each in family.kept))
    if not any(isinstance(part, Gathering) for part, _ in done):
        said += _gathering_nothing(family, kept)
    said += [part.said(setting) for part, setting in done if part.do]
    restrained = {part.activity for part, _ in done if isinstance(part, Restraint)}
    if unchanged := [words(do) for do in kept if do not in restrained]:
        said.append(f"{listing(unchanged)} as written")
    meals, setting = family.parts[family.meals], play.settings[family.meals]
    said.append(meals.said(setting) if setting else meals.said_off())
    said += [part.said(own) for part, own in done if isinstance(part, Rationing | Restraint)]
    return "; ".join([*said, *_turning_back(family, play)])


def _gathering_nothing(family: Family, kept: Sequence[str]) -> list[str]:
    staying = (family.scenario.rules.activities[do] for do in kept)
    if not any(each.gathers and gives(family.scenario, each) for each in staying):
        return ["gather nothing"]
    return [f"do not {listing([*map(words, family.sources)], 'or')}"] if family.sources else []


def _turning_back(family: Family, play: Play, briefly: bool = False) -> list[str]:
    rules = [
        " ".join(part.gist(setting)).strip() if briefly else part.said(setting)
        for part, setting in family.done(play)
        if isinstance(part, TurningBack)
    ]
    return rules or ([] if family.party.turn_back is None else ["never turn back"])


def gist(family: Family, play: Play) -> str:
    """In fewer words, to follow "the best play is to"."""
    done = list(family.done(play))
    by_time = grouped((part.gist(own) for part, own in done if part.do), lambda gist: gist[1])
    said = _route_and_stops(family, play, briefly=False)
    said += [f"{listing([what for what, _ in own])} {when}" for when, own in by_time.items()]
    if family.sources and not any(part.do in family.sources for part, _ in done):
        said.append("gather nothing more" if family.kept else "gather nothing")
    said += [part.said(own) for part, own in done if isinstance(part, Rationing)]
    return _in_turn([*said, _meals(family, play)])


def short_gist(family: Family, play: Play) -> str:
    """In fewer still."""
    said = _route_and_stops(family, play, briefly=True)
    said += [part.gist(setting)[0] for part, setting in family.done(play) if part.do]
    is_fixed = play.settings[family.meals] in (None, HalfMeals.always)
    return _in_turn([*said, _meals(family, play) if is_fixed else "halve rations at need"])


def _route_and_stops(family: Family, play: Play, briefly: bool) -> list[str]:
    said = [f"go {family.routes[play.route].way}"] if family.routes else []
    for part, setting in family.done(play):
        if isinstance(part, Restraint):
            said.append(" ".join(part.gist(setting)).strip() if briefly else part.said(setting))
    if any(play.settings[n] != family.parts[n].usual for n in family.positions(TurningBack)):
        said += _turning_back(family, play, briefly)
    return said


def _meals(family: Family, play: Play) -> str:
    setting = play.settings[family.meals]
    return family.parts[family.meals].gist(setting)[0] if setting else "eat full rations"


def changes(family: Family, before: Play, after: Play) -> str:
    """How a play turns back, and what else it does that another does not."""
    said = _turning_back(family, after)
    if after.route != before.route:
        said.append(f"go {family.routes[after.route].way}")
    for part, old, new in zip(family.parts, before.settings, after.settings, strict=True):
        is_news = old != new or (new and isinstance(part, Stopping))
        if is_news and not isinstance(part, TurningBack):
            said.append(part.said(new) if new else part.said_off())
    return "; ".join(said)


def _in_turn(things: Sequence[str]) -> str:
    return ", ".join([*things[:-1], f"and {things[-1]}"]) if things[1:] else things[0]
