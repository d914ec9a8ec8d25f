"""A printed command gives hardtack the same words in cmd, PowerShell and a Unix shell."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import hardtack
from hardtack.cli.app import _unescaped
from hardtack.questions.shared.command_line import command_line
from helpers import cli, trip
from questions import two_parties

AWKWARD = [
    *("starved <= 0.05", "Team <A>", "a&b|c^d", "Bob's", 'gear=["trap"]', "a,b;c", "(x)", "Łódź"),
    *("$HOME", "%PATH%", "5%", "`id`", "a\\", "hi!x", "a != b", "“so”", "‘so’", "@all", "#1"),
    *("", "~", "*", "-1.5", "--%", "{U+24}", "{a,b}", "a\nb", "1e3", "0:40:4", "=x", "1kb"),
]
COMMAND = command_line("compare", "my trip.toml", label=AWKWARD)


def assert_arrives_whole(words):
    words = _unescaped(words)
    assert words[:2] == ["compare", "my trip.toml"]
    joined = "\0".join(words[2:]).replace("--label=", "--label\0").split("\0")
    assert joined[1::2] == AWKWARD


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
def test_in_a_real_shell(shell, here):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (here / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    start = "& " * (shell == "pwsh") + f'"{sys.executable}" echo.py'
    line = start + COMMAND.removeprefix("hardtack")
    done = subprocess.run([shell, "-c", line], capture_output=True, check=True)
    assert_arrives_whole(json.loads(done.stdout))


def test_by_the_rules_of_cmd():
    """It expands % and ! anywhere, knows only double quotes, and acts on &|<>^ outside them."""
    assert not re.search(r'[%\\\n]|![^= ]|""', COMMAND)
    assert not re.search(r"[&|<>^()',;]", re.sub(r'"[^"]*"', "", COMMAND))
    assert_arrives_whole([word.strip('"') for word in re.findall(r'"[^"]*"|\S+', COMMAND)[1:]])


def test_everyday_commands_stay_plain():
    command = command_line("solve", vary="party.rations=0:80", want=["starved <= 0.05"])
    assert command.endswith('scenario.toml --vary party.rations=0:80 --want "starved <= 0.05"')


def test_the_hint_after_new_runs(here):
    hint = cli("new", "x/Bob's 100% trip").stdout.partition("try: hardtack run ")[2]
    assert hint == '"x/Bob\'s 100{U+25} trip.toml"\n'
    assert cli("check", *shlex.split(hint)).returncode == 0


@pytest.mark.parametrize("name", ["Team <A>", 'The "$5" = 100% gang'])
def test_a_result_repeats_whatever_its_names(name, here, monkeypatch, no_report):
    results = [
        hardtack.run(two_parties(name), precision={f"{name}.starved": 0.1}),
        hardtack.compare(trip(), variants={name: {"party.rations": 1}}, runs=5),
        hardtack.optimize(two_parties(name), runs=20, activities=["hunt"]),
    ]
    for result in results:
        monkeypatch.chdir(result.save(here / result.kind))
        done = cli(*shlex.split(result.about.command)[1:], "--json")
        assert json.loads(done.stdout)["answer"] == result.answer
