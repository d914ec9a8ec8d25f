"""Changes to members, and who dies of what. A cause is the name of a script, event or activity.

A member's harm is kept by cause, apart for `[member] fatigue` and `[member] hp`, as their units
differ. Each is forgotten once the member is no worse in it than at the start. A death rule blames
the cause with the most harm in whichever of the two last got worse.
"""

from dataclasses import dataclass, field, replace
from functools import partial

from hardtack.compiler.arithmetic import storable
from hardtack.compiler.terms import EPS, Scope, Source, Term
from hardtack.day.roster import Roster
from hardtack.day.stats import member_in
from hardtack.errors import suggest
from hardtack.files.pack_schema import MEMBER_KEYS
from hardtack.ir.statements import Block, reads_of, writes_of
from hardtack.ir.values import (
    FALSE,
    ZERO,
    Expr,
    Kind,
    Op,
    Select,
    Slot,
    index,
    index_slot,
    load,
    maximum,
    number,
    select,
    truth_slot,
)
from hardtack.language.mentions import leading_from, mentions
from hardtack.language.syntax import Node
from hardtack.language.words import word

_SUDDEN = ("events", "activities", "route", "python")
"""The sections whose scripts are blamed for a death that follows them at once."""
_DAY = (
    "dawn",
    "events",
    "activities",
    "route",
    "leave",
    "enter",
    "dusk",
    "night",
    "bedtime",
    "python",
)
_MEASURES = {"fatigue": 1.0, "hp": -1.0}
"""Each with the direction in which it gets worse."""
_MOST_CAUSES = 4096


@dataclass
class Cause:
    position: int
    section: str
    deaths: Slot
    """Those that it deals by itself."""
    harms: bool = False
    """Whether it may do harm."""
    wounds: frozenset[Slot] = frozenset()
    """The tracks that it plainly harms, as `hp -= 1` does and `hp = x` may not."""
    kills: bool = False
    harm: dict[str, tuple[Slot, Slot]] = field(default_factory=dict)
    """For each measure, its harm to each member and the spell of harm which that was in."""


class Harm:
    def __init__(self, roster: Roster) -> None:
        self.roster, self.context, self.builder = roster, roster.context, roster.builder
        self.causes: dict[str, Cause] = {}
        self._names: list[str] = []
        """The causes by position. It grows as they are compiled, and diaries read it later."""
        self._fatal: frozenset[Slot] = frozenset()
        """What the death rules read."""
        self.peak = Slot("peak fatigue", derived=True)
        self._of_harm = Slot("deaths of harm", low=0, calm=True)
        self._of_harm_by = Slot("deaths of harm by", low=0, length=1, calm=True)
        self._hp_last = truth_slot("hp fell last", roster.size, derived=True)
        self._first, self._spell, self._most = (
            {name: self._of_members(f"{name} {part}") for name in _MEASURES}
            for part in ("at the start", "spell", "most harm")
        )
        self._leader = {
            name: index_slot(f"{name} blamed on", _MOST_CAUSES, roster.size, derived=True)
            for name in _MEASURES
        }
        context, built_in = self.context, self.context.symbols.built_in
        built_in["alive"].change = self._kill
        for (section, name), symbol in context.symbols.declared.items():
            if section in MEMBER_KEYS and name in roster.tracks:
                symbol.change = partial(self._change, name)
        # Whatever the pack calls the track that fills the column, so that events suit any pack.
        for name in _MEASURES:
            scope = context.scope("member", name)
            is_built_in = context.pack.is_built_in(scope.place, scope.text)
            track = context.compiler.resolver.meaning(word(str(scope.text)), is_built_in).key
            if track in roster.tracks and not built_in[name].change:
                built_in[name].change = partial(self._change, track)

    def _of_members(self, name: str) -> Slot:
        return Slot(name, length=self.roster.size, derived=True)

    def _level(self, measure: str, member: Expr) -> Expr:
        return self.roster.measure(measure, member) * _MEASURES[measure]

    def start(self) -> None:
        fatigue = partial(self._level, "fatigue")
        self.builder.store(self.peak, self.roster.aggregate("highest", fatigue))
        with self.roster.everyone(dead_too=True) as member:
            self.note_health(member)

    def note_health(self, member: Expr) -> None:
        """Harm counts from how a member is now."""
        for measure, slot in self._first.items():
            self.builder.store(slot, self._level(measure, member), member)

    def note_peak(self, member: Expr) -> None:
        self.builder.store(self.peak, maximum(load(self.peak), self._level("fatigue", member)))

    def script(self, scope: Scope) -> None:
        """A script, and then those that must follow any change to a member, such as for death."""
        context, source, after = self.context, scope.source, self.context.rules.member.after_harm
        at_night, loops_before = source.section == "night", context.scripts.nested_member_loops
        is_death_rule = at_night and (source.cause in after or self._only_weighs_harm(scope))
        block = self._script(
            scope.but(source=replace(source, is_death_rule=True)) if is_death_rule else scope
        )
        reaches_others = context.scripts.nested_member_loops > loops_before and not is_death_rule
        # A member's night goes on to those scripts anyway.
        are_to_come = at_night and not reaches_others
        if are_to_come or writes_of(block).isdisjoint(self.roster.tracks.values()):
            return
        for name in after:
            if name not in context.rules.night:
                hint = f"There is no such night script. {suggest(name, context.rules.night)}"
                raise context.pack.place("member", "after_harm").wrong(name, hint)
        with self.roster.living_among(None if reaches_others else scope.member) as member:
            self.note_peak(member)
            for name in after:
                if source.section in _SUDDEN:
                    blamed = replace(source, is_aftermath=True)
                else:
                    blamed = replace(source, cause=name, section="night", is_death_rule=True)
                own = context.scope("night", name, member=member, source=blamed)
                self._script(own.but(address=f"{scope.address}/{name}", attempt=scope.attempt))

    def _script(self, scope: Scope) -> Block:
        block = self.builder.captured(lambda: self.context.scripts.script(scope))
        self.builder.add(block)
        if scope.source.is_death_rule and self.roster.living in writes_of(block):
            self._fatal |= reads_of(block)
        return block

    @property
    def known(self) -> list[tuple[bool, bool]]:
        """Changes whenever the columns of deaths do."""
        return [(cause.harms, cause.kills) for cause in self.causes.values()]

    def _only_weighs_harm(self, scope: Scope) -> bool:
        """Whether a script kills by looking at tracks that it does not itself make worse."""
        if "alive" not in self.context.scripts.with_called(str(scope.text)).mentions("="):
            return False
        causes = self.causes  # the script is tried out on a copy
        self.causes = {name: replace(cause, wounds=frozenset()) for name, cause in causes.items()}
        with self.builder.capture() as block:
            self.context.scripts.script(scope.but(names={}))
            measured = {
                slot for m in _MEASURES for slot in self._level(m, scope.member or index(0)).reads
            }
        wounds = any(cause.wounds for cause in self.causes.values())
        self.causes = causes
        weighed = reads_of(block) & measured & set(self.roster.tracks.values())
        return bool(weighed) and not wounds

    def _cause(self, source: Source) -> Cause:
        if source.cause not in self.causes:
            deaths = Slot(f"deaths by {source.cause}", low=0, calm=True)
            self.causes[source.cause] = Cause(len(self.causes), source.section, deaths)
            self._names[:] = self.causes
            self._of_harm_by.length = len(self.causes)
        return self.causes[source.cause]

    def _kill(self, line: Node, amount: Term, scope: Scope) -> None:
        member = member_in(scope, "alive")
        lives = self.roster.lives(member)
        value = self.context.scripts.changed(line, Term(lives), amount, scope)
        with self.builder.when(lives & ~value.truth):
            self.context.narrate(
                "change", member, {"name": "alive", "before": True, "value": False}
            )
            self.builder.store(self.roster.living, FALSE, member)
            self._count_death(member, scope)

    def _change(self, name: str, line: Node, amount: Term, scope: Scope) -> None:
        context, roster = self.context, self.roster
        member = member_in(scope, name)
        own = load(roster.tracks[name], member)
        value = context.scripts.changed(line, Term(own), amount, scope)
        now = storable(self.builder, value.number, scope.where)
        if (floor := self._floor(name)) is not None:
            now = maximum(now, floor)
        if name not in context.rules.member.untold:
            first = context.rules.stats[name].default if name in context.rules.stats else None
            flag = isinstance(context.rules.tracks.get(name, first), bool) and line.kind == "="
            is_truth = flag and value.expr.kind is Kind.TRUTH
            before, after = (own > 0, now > 0) if is_truth else (own, now)
            context.narrate("change", member, {"name": name}, before=before, value=after)
        # A death rule only draws the consequences of earlier harm, and so does none of its own.
        does_harm = not (scope.source.is_death_rule or scope.source.is_aftermath)
        harmed = {}
        if does_harm and self.builder.live:
            harmed = self._levels_at_risk(name, member, now, line.kind, scope.source)
        self.builder.store(roster.tracks[name], now, member)
        for measure, before in harmed.items():
            self._count_harm(measure, before, member, self._cause(scope.source))

    def _levels_at_risk(
        self, name: str, member: Expr, now: Expr, sign: str, source: Source
    ) -> dict[str, Expr]:
        """The measures that a change to a track may make worse, each as it stands before that."""
        track, found = self.roster.tracks[name], {}
        own = load(track, member)
        for measure in _MEASURES:
            with self.builder.capture() as needs:
                level = self._level(measure, member)
            slope = None if track in reads_of(needs) else _slope(level, own)
            if slope == 0:
                continue
            if slope and _mends(now, own, self.roster.stats.stat(name, member), slope):
                continue
            self.builder.add(needs)
            found[measure] = self.builder.let("before", level)
            cause = self._cause(source)
            cause.harms = True
            if (slope, sign) in ((1, "+="), (-1, "-=")):
                cause.wounds |= {track}
        return found

    def _floor(self, name: str) -> float | None:
        """A stat's `min`. One above 0 on what a death rule tests limits only the first value."""
        context, stat = self.context, self.context.rules.stats.get(name)
        if stat is None or stat.min is None or stat.min <= 0:
            return stat.min if stat else None
        night = map(context.scripts.with_called, context.rules.night.values())
        deadly = [script.mentions("name") for script in night if "alive" in script.mentions("=")]
        named = set(mentions(context.rules.member.hp)).union(*deadly)
        vital = leading_from(named, context.scenario.values)
        return None if name in vital else stat.min

    def _count_harm(self, measure: str, before: Expr, member: Expr, cause: Cause) -> None:
        builder, level = self.builder, self._level(measure, member)
        if measure not in cause.harm:
            cause.harm[measure] = self._of_members("harm"), self._of_members("in spell")
        harm, dealt_in = cause.harm[measure]
        spell, most = self._spell[measure], self._most[measure]
        with builder.when(level > before + EPS):
            with builder.when(before <= load(self._first[measure], member) + EPS):
                builder.increase(spell, 1, member)
                builder.store(most, ZERO, member)
            same = load(dealt_in, member).equals(load(spell, member))
            builder.store(harm, select(same, load(harm, member), ZERO) + (level - before), member)
            builder.store(dealt_in, load(spell, member), member)
            builder.store(self._hp_last, measure == "hp", member)
            with builder.when(load(harm, member) > load(most, member) + EPS):
                builder.store(most, load(harm, member), member)
                builder.store(self._leader[measure], index(cause.position), member)

    def _count_death(self, member: Expr, scope: Scope) -> None:
        builder, source = self.builder, scope.source
        if not builder.live:
            return
        cause = self._cause(source)
        cause.kills |= not (source.is_death_rule or source.is_aftermath)
        tired, hurt = (
            self._level(measure, member) > load(first, member) + EPS
            for measure, first in self._first.items()
        )
        of_harm = builder.let("of harm", (tired | hurt) if source.is_death_rule else FALSE)
        builder.increase(cause.deaths, number(~of_harm))
        builder.increase(self._of_harm, number(of_harm))
        by_hp = hurt & (load(self._hp_last, member) | ~tired)
        blamed = select(by_hp, *(load(self._leader[name], member) for name in ("hp", "fatigue")))
        with builder.when(of_harm), builder.each("cause", blamed) as position:
            builder.increase(self._of_harm_by, 1, position)
        killer = select(of_harm, blamed, index(cause.position))
        self.context.narrate("death", member, name=Term(killer, self._names))

    def deaths(self) -> dict[str, tuple[Expr, bool]]:
        """Deaths by cause in the day's order, and whether to report each even if it is always 0."""
        causes = sorted(self.causes.items(), key=lambda item: _DAY.index(item[1].section))
        harmful = [cause for _, cause in causes if cause.harms]
        found = {}
        for name, cause in causes:
            count: Expr = load(cause.deaths)
            if len(harmful) > 1:
                count += load(self._of_harm_by, index(cause.position))
            elif cause is (harmful or [causes[0][1]])[0]:
                count += load(self._of_harm)  # with one cause of harm, nothing need be weighed
            found[name] = count, cause.kills or bool(cause.wounds & self._fatal)
        return found


def _slope(level: Expr, track: Expr) -> int | None:
    """1 if a level can only rise with a track, -1 if only fall, 0 if neither; None if unknown."""
    if level is track or not level.reads >= track.reads:
        return int(level is track)
    slopes = [_slope(arg, track) for arg in level.args]
    name = level.name if isinstance(level, Op) else ""
    if name == "sub":
        slopes[1] = slopes[1] and -slopes[1]
    elif name == "mul" and slopes[1] == 0 and level.args[1].low * level.args[1].high >= 0:
        slopes[0] = slopes[0] and slopes[0] * (1 if level.args[1].low >= 0 else -1)
    elif name not in ("add", "min", "max", "floor"):
        return None
    found = set(slopes) - {0}
    if len(found) > 1:
        return None
    return found.pop() if found else 0


def _mends(now: Expr, before: Expr, first: Expr, worse: int) -> bool:
    """Whether a track is sure to end no worse than it was, or than it started."""
    is_surely_better = now.high <= first.low if worse > 0 else now.low >= first.high
    if now is before or now is first or is_surely_better:
        return True
    parts = [_mends(arg, before, first, worse) for arg in now.args if arg.kind is now.kind]
    name = now.name if isinstance(now, Op) else ""
    if name == ("sub" if worse > 0 else "add"):
        return parts[0] and now.args[1].low >= 0
    if name == ("min" if worse > 0 else "max"):
        return any(parts)
    return all(parts) and (name in ("min", "max") or isinstance(now, Select))
