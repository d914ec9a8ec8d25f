"""A play in words."""

from collections.abc import Sequence

from hardtack.questions.optimize.activities import gives
from hardtack.questions.optimize.feeding import Gathering, HalfMeals, Rationing
from hardtack.questions.optimize.parts import Numbers, Orders, Part
from hardtack.questions.optimize.plays import Family, Play
from hardtack.questions.optimize.stopping import Restraint, TurningBack
from hardtack.questions.shared.groups import grouped
from hardtack.results.labels import words
from hardtack.results.phrases import listing


def in_full(family: Family, play: Play) -> str:
    done = list(family.done(play))
    said = [f"go {family.routes[play.route].name}"] if family.routes else []
    kept = list(dict.fromkeys(each.order.do for each in family.kept))
    if not any(isinstance(part, Gathering) for part, _ in done):
        said += _gathering_nothing(family)
    said += [part.said(setting) for part, setting in done if part.do]
    restrained = {part.activity for part, _ in done if isinstance(part, Restraint)}
    if unchanged := [words(do) for do in kept if do not in restrained]:
        said.append(f"{listing(unchanged)} as written")
    meals, setting = family.parts[family.meals], play.settings[family.meals]
    said.append(meals.said(setting) if setting else meals.said_off())
    said += [part.said(own) for part, own in done if isinstance(part, Rationing | Restraint)]
    return "; ".join([*said, *_turning_back(family, play)])


def _keeps_a_source(family: Family) -> bool:
    """Whether an order that is not searched gathers food."""
    staying = (family.scenario.rules.activities[each.order.do] for each in family.kept)
    return any(each.gathers and gives(family.scenario, each) for each in staying)


def _gathering_nothing(family: Family) -> list[str]:
    if not _keeps_a_source(family):
        return ["gather nothing"]
    return [f"do not {listing([*map(words, family.sources)], 'or')}"] if family.sources else []


def _turning_back(family: Family, play: Play, briefly: bool = False) -> list[str]:
    rules = [
        part.gist(setting)[0] if briefly else part.said(setting)
        for part, setting in family.done(play)
        if isinstance(part, TurningBack)
    ]
    return rules or ([] if family.party.turn_back is None else ["never turn back"])


def _turns_back_alike(family: Family, first: Play, second: Play) -> bool:
    return all(first.settings[n] == second.settings[n] for n in family.positions(TurningBack))


def gist(family: Family, play: Play, briefly: bool = False) -> str:
    """How a play differs from the scenario's own, to follow "the best play is to"."""
    done = list(family.done(play))
    said = [f"go {family.routes[play.route].way}"] if play.route else []
    new = (part.gist(own) for part, own in done if part.do and not _is_written(family, part, own))
    for when, own in grouped(new, lambda gist: gist[1]).items():
        things = listing([what for what, _ in own])
        said.append(things if briefly and when != "every day" else f"{things} {when}")
    gathered = any(order.do in family.sources for order in family.party.orders)
    if gathered and not any(part.do in family.sources for part, _ in done):
        said.append("gather nothing more" if _keeps_a_source(family) else "gather nothing")
    for part, setting in done:
        if isinstance(part, Restraint):
            said.append(part.gist(setting)[0] if briefly else part.said(setting))
        elif isinstance(part, Rationing) and not briefly:
            said.append(part.said(setting))
    if not _turns_back_alike(family, play, family.plain):
        said += _turning_back(family, play, briefly)
    meals = play.settings[family.meals]
    is_fixed = meals in (None, HalfMeals.always)
    if not (said and is_fixed and family.party.eat == (0.5 if meals else 1)):
        said.append(_meals(family, play, briefly))
    return _in_turn(said)


def _is_written(family: Family, part: Part, setting: Numbers) -> bool:
    """Whether the scenario has the very same order."""
    part.write(setting, orders := Orders())
    return orders.daily[0] in family.scenario.tables["party"][family.index].get("orders", [])


def _meals(family: Family, play: Play, briefly: bool) -> str:
    if not (setting := play.settings[family.meals]):
        return "eat full rations"
    if briefly and setting != HalfMeals.always:
        return "halve rations at need"
    return family.parts[family.meals].gist(setting)[0]


def changes(family: Family, before: Play, after: Play) -> str:
    """What one play does that another does not."""
    said = []
    if not _turns_back_alike(family, before, after):
        said += _turning_back(family, after) or ["never turn back"]
    if after.route != before.route:
        said.append(f"go {family.routes[after.route].way}")
    for part, old, new in zip(family.parts, before.settings, after.settings, strict=True):
        if old != new and not isinstance(part, TurningBack):
            said.append(part.said(new) if new else part.said_off())
    return "; ".join(said)


def stops(family: Family, play: Play) -> str:
    """When a play turns back, and leaves off harmful work."""
    skips = [part.said(own) for part, own in family.done(play) if isinstance(part, Restraint)]
    return "; ".join([*_turning_back(family, play), *skips])


def _in_turn(things: Sequence[str]) -> str:
    return ", ".join([*things[:-1], f"and {things[-1]}"]) if things[1:] else things[0]
