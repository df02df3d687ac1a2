"""Runs the command in this process, on a small made-up corpus."""

import json
import random

from click.testing import CliRunner

from vecstore.cli.main import main

WEATHER = ["storm", "wind", "rain", "flood", "coast", "thunder", *(f"sky{n}" for n in range(10))]
MONEY = ["bank", "loan", "credit", "debt", "market", "café", *(f"coin{n}" for n in range(10))]
# Hashed seeds need no learning.
QUICK = ["--seeds", "hashed", "--stop-words", "none", "--dim", "32"]


def documents(count):
    """`cloud` moves from weather to money in 1992."""
    chance = random.Random(0)
    for number in range(count):
        year, topic = 1990 + number % 4, chance.choice([WEATHER, MONEY])
        words = chance.choices(topic + ["cloud"] * ((topic is MONEY) == (year >= 1992)), k=40)
        text = " ".join(words) + " supreme court"
        yield {"id": f"d{number}", "date": str(year), "side": "ab"[number // 4 % 2], "text": text}


def json_lines(count):
    return "".join(json.dumps(document) + "\n" for document in documents(count))


class CommandLine:
    def __init__(self, url):
        self.url = url

    def __call__(self, *arguments, input=None, status=0):
        result = CliRunner().invoke(
            main, list(map(str, arguments)), input, {"VECSTORE_URL": self.url}, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    def rows(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def error(self, *arguments, status=1, **options):
        result = self(*arguments, status=status, **options)
        assert result.stdout == ""
        return result.stderr
