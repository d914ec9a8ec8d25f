"""Random journeys that use many features at once.

To add a feature, name it in `FEATURES` and write it where `self.has(name)`. Without dice, whatever
is written must be something that `plain/` reads.
"""

import random
from datetime import date

from plain.games import RATION_LB, TERRAINS
from plain.ground import neighbours

PACKS = list(RATION_LB)
GROUNDS = ["line", "network", "map"]
FEATURES = [
    *("stays", "forks", "stores", "caches", "markets", "money", "company", "deaths", "lameness"),
    *("load", "water", "spoilage", "animals", "cargo", "short_meals"),
    *("delays", "long_attempts", "timed_events", "overtime", "long_days", "crossings"),
    *("seasons", "gear", "mud", "one_way", "way_cost"),
    *("turn_back", "head_for", "make_camp", "headway", "end_trip", "parties"),
    *("campaigns", "waiting", "selling", "lodging"),
]
PLACES = ["Ash", "Birch", "Cedar", "Dale", "Elm"]
TAGS = ["pass", "ford", "clay", "haunted"]
ROLLED = "2d6 + 8"
LOOT_PRICE, WINDFALL = 2, 7
"""The only ways in which coins come in."""


def journey(seed, dice=False, without=()):
    """A scenario's tables. Any 18 seeds in a row have every pack on every kind of ground."""
    return Writer(seed, dice, without).tables


class Writer:
    def __init__(self, seed, dice, without):
        self.random, self.dice = random.Random(seed), dice
        share = self.pick(0.3, 0.6, 0.85, 1)
        self.features = {name for name in FEATURES if self.chance(share)} - set(without)
        self.tables = {
            "rules": PACKS[seed % 6],
            "start": date(2027, 11, self.random.randint(22, 29)),
            "max_days": 18,
        }
        self.places, self.first_stops = PLACES[: self.random.randint(3, 5)], []
        getattr(self, GROUNDS[(seed + seed // 6) % 3])()
        self.rules()
        self.names = ["Reds", "Blues"] if self.sometimes("parties") else ["Reds"]
        self.tables["party"] = [self.party(name) for name in self.names]

    def has(self, feature):
        return feature in self.features

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, chance):
        return self.random.random() < chance

    def sometimes(self, feature, chance=0.5):
        return self.has(feature) and self.chance(chance)

    def amount(self, *options):
        return self.pick("1d6", "2d4") if self.dice and self.chance(0.5) else self.pick(*options)

    def section(self, name):
        return self.tables.setdefault(name, {})

    # The ground

    def stretch(self):
        keys = {"terrain": self.pick(*TERRAINS), "distance": self.pick(6, 12, 12, 16, 24, 7.3, 31)}
        keys["tags"] = [tag for tag in TAGS if self.chance(0.25)]
        if self.dice and self.chance(0.2):
            keys["distance"] = ROLLED
        if self.chance(0.25):
            keys["road"] = True
        if self.sometimes("water"):
            keys["water"] = "stream"
        return keys

    def line(self):
        self.tables["route"], self.places[0] = [], "start"
        for name in self.places[1:]:
            if self.chance(0.3):
                self.tables["route"].append(self.stretch())
            self.tables["route"].append({"name": name, **self.stretch(), **self.place(name)})

    def network(self):
        pairs = [(self.pick(*self.places[:n]), self.places[n]) for n in range(1, len(self.places))]
        ways = [{"between": list(pair), **self.stretch()} for pair in pairs]
        for _ in range(self.pick(1, 2, 3)):
            ways.append({"between": self.random.sample(self.places, 2), **self.stretch()})
            if self.sometimes("one_way"):
                ways[-1]["one_way"] = True
        if self.sometimes("seasons"):  # a short cut, whose pass shuts while the party makes for it
            self.first_stops = ["Summit"]
            legs = [
                ("Ash", "Foot", 33, []),
                ("Foot", "Summit", 5, ["pass"]),
                ("Ash", "Summit", 44, []),
            ]
            for *ends, distance, tags in legs:
                ways.append(
                    {"between": ends, "terrain": "scrub", "distance": distance, "tags": tags}
                )
        self.tables |= {"ways": ways, "places": {name: self.place(name) for name in self.places}}

    def map(self):
        hexes, tree = ["0303"], []
        while len(hexes) < 9:
            start = self.pick(*hexes)
            end = self.pick(*neighbours(start))
            if end not in hexes and all("01" <= part <= "05" for part in (end[:2], end[2:])):
                hexes.append(end)
                tree.append([start, end])
        lines = []
        for at in hexes:
            keys = self.stretch()
            tags = [tag for tag in keys["tags"] if tag != "ford"]
            lines.append(" ".join([at, keys["terrain"], *tags, keys.get("water", "")]).strip())
        edges = [{"between": pair, "tags": ["ford"]} for pair in self.random.sample(tree, 2)]
        for pair in ([a, b] for a in hexes for b in neighbours(a) if b in hexes and a < b):
            if pair not in tree and pair[::-1] not in tree and self.chance(0.6):
                kind = "one_way" if self.sometimes("one_way", 0.3) else "closed"
                edges.append({"between": pair, kind: True})
        roads = ["-".join(pair) for pair in self.random.sample(tree, 2)]
        table = {"hex": self.pick(6, 8, 12), "hexes": "\n".join(lines)}
        self.tables["map"] = {**table, "roads": roads, "edges": edges}
        spots = zip(self.places, self.random.sample(hexes, len(self.places)), strict=True)
        self.tables["places"] = {name: {"at": at, **self.place(name)} for name, at in spots}
        if self.chance(0.5):
            climb = "0.7 if terrain == 'hills' and from_terrain != 'hills' else 1"
            self.section("march")["climb"] = climb

    def stock(self):
        others = [("gallons", "water"), ("loot", "cargo")]
        return self.pick("rations", "rations", *(name for name, f in others if self.has(f)))

    def place(self, name):
        keys = {}
        if self.chance(0.4):
            keys["on_arrival"] = self.effect(steering=False)
        if self.sometimes("lodging"):
            keys["each_day"] = self.effect()
        if self.sometimes("selling") and self.has("cargo") and self.has("money"):
            keys["sell"] = {"loot": LOOT_PRICE}
        if self.sometimes("caches", 0.3):
            keys["cache"] = f"{name.lower()}_hut"
            self.section("caches")[keys["cache"]] = {"rations": self.pick(5, 30)}
            if self.chance(0.5):
                keys["resupply"] = {"rations": self.pick(4, "-min(rations, 6)")}
        elif self.sometimes("markets"):
            goods = {"rations": self.amount(3, 25, "max(20 - rations, 0)")}
            if self.sometimes("water"):
                goods["gallons"] = 12
            if self.sometimes("animals"):
                goods = {"animals": 1, **goods}
            keys["resupply"] = goods
            if self.sometimes("money", 0.8):
                keys["prices"] = {each: self.pick(0, 0.5, 2, 9) for each in goods}
        return keys

    # The rules

    def effect(self, steering=True):
        lines = [f"rations -= {self.amount(1, 2.5)}", f"rations += {self.amount(2)}"]
        lines.append(f"{self.pick('use', 'pay', 'lose')}({self.stock()}, {self.amount(1, 3)})")
        hours = self.amount(0.5, 2, 5, 11)
        offered = {
            "delays": [f"hours_left -= {hours}"] * 2 + ["hours_left = 0", "hours_left += 2"],
            "money": [f"pay(coins, {self.amount(4)})"],
            "cargo": [f"loot += {self.amount(10, 60)}"],
            "company": ["members -= 'Porter'", "members += 'Guide'"],
            "deaths": ["kill_the_frail()"],
            "lameness": ["set_lame(day % 2 == 0)"],
            "animals": ["animals -= 1"],
            "gear": ["gear += 'raft'", "gear -= 'raft'"],
            "mud": ["mud = 1 - mud"],
            "make_camp": ["make_camp = true"],
            "headway": [f"headway {self.pick('+=', '-=')} {self.amount(2, 5)}"],
        }
        if self.dice and "map" in self.tables:
            lines.append("stray = true")
        if steering:
            offered["head_for"] = [f"head_for = '{self.pick(*self.places)}'"]
            offered["turn_back"] = ["turn_back = true"]
        lines += [line for name, some in offered.items() if self.has(name) for line in some]
        return "\n".join(self.random.sample(lines, self.pick(1, 1, 2)))

    def day(self):
        if self.dice and self.chance(0.5):
            return "1d6 <= 2"
        return self.pick(f"day == {self.random.randint(1, 6)}", f"day % {self.pick(3, 4, 5)} == 2")

    def rules(self):
        values, events, march = map(self.section, ("values", "events", "march"))
        self.tables["record"] = {"home_in": "days_home", "done_in": "days_to_go"}
        self.tables["markers"] = {"mud": 0}
        self.tables["stats"], self.tables["tracks"] = {"frail": False}, {"lame": False}
        self.tables["scripts"] = {
            "kill_the_frail": "for member in everyone:\n    if frail: alive = false",
            "set_lame": {"takes": ["now"], "script": "for member in everyone: lame = now"},
        }
        self.tables["activities"] = {
            "snare": {
                "attempt_hours": 1.5,
                "food": "meat",
                "attempt": f"rations += {self.amount(3)}",
            },
            "chore": {"attempt_hours": self.pick(1, 3), "attempt": self.effect()},
            "build": {"attempt_hours": self.pick(13, 20), "attempt": "gear += 'raft'"},
            "push_on": {"timing": "overtime", "attempt_hours": 1, "attempt": "rations -= 0.25"},
        }
        if self.sometimes("overtime", 0.3):
            self.tables["activities"]["push_on"]["attempt"] = self.effect()
        if self.dice:
            values |= {"use_weather": self.chance(0.5), "getting_lost": self.chance(0.5)}
        else:
            self.tables["night"] = {"hunger": "", "thirst": ""}
            self.tables["member"] = {"speed": "0.5 if lame else 1"}
        # A name that nothing uses is refused.
        events["never"] = {"when": "mud > 1", "effect": "kill_the_frail()\nset_lame(true)"}
        for number in range(self.pick(1, 2, 3)):
            events[f"omen{number}"] = {"when": self.day(), "effect": self.effect()}
        if self.sometimes("end_trip", 0.2):
            ending = f"if day > 5: end_trip = '{self.pick('arrived', 'turned_back')}'"
            events["recall"] = {"when": self.day(), "effect": ending}
        if self.has("money"):
            events["windfall"] = {"when": self.day(), "effect": f"coins += {WINDFALL}"}
            values["hiring_fee"] = 3
        if self.sometimes("delays"):
            events["flood"] = {
                "when": self.day(),
                "effect": f"hours_left -= {self.pick(12, 17, 24)}",
            }
        for number in range(self.pick(1, 2) if self.has("timed_events") else 0):
            during = [part for part in ("march", "work", "night") if self.chance(0.6)]
            gap = {"every_hours": self.pick(3, 4, 7, 13), "during": during or ["march"]}
            if self.chance(0.35):
                gap = {"every_distance": self.pick(12, 17, *(["2d6 + 6"] if self.dice else []))}
            when = {"when": self.day()} if self.chance(0.6) else {}
            events[f"hazard{number}"] = {**gap, **when, "effect": self.effect()}
        if self.has("crossings"):
            self.section("enter")["wade"] = f"if 'ford' in tags: hours_left -= {self.amount(2, 12)}"
            self.section("leave")["thorns"] = "if terrain == 'scrub': rations -= 1"
        if self.chance(0.3):
            self.section("dusk")["evening"] = f"if {self.day()}: {self.effect().splitlines()[0]}"
        if self.sometimes("long_days"):
            values["day_hours"] = self.pick(6, 10, 12)
            if self.chance(0.5):
                self.tables["day"] = {"march_hours": self.pick(5, 8)}
        if self.has("spoilage"):
            values["shelf_life"] = {"meat": self.pick(1, 2, 4)}
        if self.has("cargo"):
            self.tables["stocks"] = {"loot": {"lb": 0.5}}
        if self.sometimes("load"):
            values["load_speed"] = {"bands": [[0, 1], [0.6, 0.75], [0.9, 0.5]]}
            values["gear_lb"] = {"raft": 20}
        if self.has("animals"):
            march["mules"] = f"{self.pick(0, 0.4)} if terrain == 'swamp' and animals > 0 else 1"
            if self.has("money"):
                values["animal_wage"] = 0.25
        if self.has("seasons"):
            shut = self.pick("season == 'winter'", "season == 'fall'", "2 <= day <= 5")
            shut = "2 <= day <= 5" if self.first_stops else shut
            march["snow"] = f"{self.pick(0, 0, 0.3)} if 'pass' in tags and {shut} else 1"
        if self.has("gear"):
            march["wading"] = "0.45 if 'ford' in tags and 'raft' not in gear else 1"
        if self.has("mud"):
            march["mire"] = "0.35 if 'clay' in tags and mud > 0 else 1"

    # The parties

    def stop(self, name):
        keys = {"to": name}
        if self.sometimes("stays", 0.4):
            keys["stay"] = self.pick(0, 1, 2)
        if self.sometimes("waiting", 0.2):
            seen = f"parties.{self.pick(*self.names)}"
            met = f"{seen}.at == '{name}' or {seen}.rations < {seen}.alive"
            keys["until"] = self.pick(self.day(), f"{met} or day > 9")
        if self.sometimes("forks", 0.25):
            keys["when"] = self.pick("food_days >= 6", "day < 4", "expedition > 1", self.day())
        if self.sometimes("deaths"):
            keys["replace"] = ["Bo"]
        if self.sometimes("stores", 0.7):
            keys[self.pick("leave", "take")] = {self.stock(): self.amount(4, 9, "rations / 2")}
        if self.sometimes("company", 0.3):
            keys |= self.pick({"dismiss": ["Porter"]}, {"dismiss": ["Guide"]}, {"join": ["Guide"]})
        return keys

    def party(self, name):
        members = [{"name": "Ada"}, {"name": "Bo", "appetite": self.pick(1, 1.5), "frail": True}]
        members += [{"name": "Porter", "count": 2}, {"name": "Guide", "joins_later": True}]
        home = self.places[0]
        stops = [self.pick(*self.places) for _ in range(self.pick(0, 1, 2, 3))]
        stops.insert(self.random.randint(0, len(stops)), self.pick(*self.places[1:]))
        if self.chance(0.5):
            stops += [*stops[:1], home]
        stops = self.first_stops + stops
        keys = {"name": name, "members": members, "from": home, "journey": [*map(self.stop, stops)]}
        keys |= {"pace": self.pick(18, 24, 24, 30), "rations": self.pick(12, 30, 60)}
        if self.sometimes("campaigns", 0.4):
            keys["expeditions"] = self.pick(2, 3)
            if self.chance(0.4):
                keys["retire"] = self.pick("food_days < 5", self.day())
        if name == "Blues":
            keys["start_day"] = self.pick(1, 1, 3)
        if self.has("money"):
            keys |= {"coins": self.pick(20, 300), "outfit": self.pick(0, 15)}
            members[2]["wage"], members[3]["wage"] = 0.5, "3 if day % 2 == 0 else 1"
        if self.has("load"):
            keys["carry_lb"] = self.pick(120, 250, 500)
        if self.has("water"):
            keys |= {"gallons": self.pick(6, 12), "max_gallons": self.pick(12, 20)}
        if self.has("animals"):
            keys["animals"] = self.pick(0, 1, 2)
            if self.chance(0.5):
                keys["fodder"] = self.pick(3, 10)
        if self.has("cargo"):
            keys |= {"loot": self.pick(0, 40), "keep": self.pick([], [], ["loot"])}
        if self.sometimes("short_meals"):
            keys["eat"] = "0.5 if food_days < 3 else 1"
        if self.sometimes("way_cost"):
            keys["way_cost"] = self.pick("distance", "time * (3 if 'haunted' in tags else 1)")
        if self.sometimes("turn_back"):
            keys["turn_back"] = self.pick("food_days < days_home + 1", self.day())
        orders = [{"do": "snare", "hours": self.pick(1.5, 4), "when": self.day()}]
        orders.append({"do": "chore", "when": self.day()})
        if self.sometimes("long_attempts", 0.7):
            orders.append({"do": "build", "when": f"{self.day()} and 'raft' not in gear"})
        if self.sometimes("overtime", 0.7):
            orders.append({"do": "push_on", "hours": self.pick(1, 3), "when": self.day()})
        if self.dice:
            orders += [{"do": do, "when": self.day()} for do in ("forage", "forced_march", "rest")]
        self.random.shuffle(orders)
        return keys | {"orders": orders}
