"""No mistake in a command prints a traceback.

Each argument of each command gets wrong values: a seeded few, or all of them with VECSTORE_FUZZ=200.
"""

import os
import random
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from command_line import QUICK, CommandLine, json_lines

from vecstore.api.analyses import FUNCTIONS
from vecstore.cli.main import main

FILES = {
    "news.jsonl": json_lines(24).encode(),
    "v_1990.txt": b"2 2\nstorm 1 0\nrain 0 1\n",
    "gold.txt": b"storm rain 3\nbank loan 2\nstorm bank 1\n",
    "empty.txt": b"",
    "zeros.txt": b"a\0b\n",
    "bytes.csv": bytes(range(255, -1, -1)),
    "cut.parquet": b"PAR1",
    "cut.bin.gz": b"\x1f\x8b\x08",
}
WRONG = [
    *[
        "",
        " ",
        "-",
        "?",
        "*",
        "'",
        "\\",
        "%s",
        "{",
        "{x}",
        "(",
        "[]",
        "[[1]]",
        "[1e99]",
        "é",
        "\udcff",
        "x" * 5_000,
    ],
    *["-1", "0", "1.5", "nan", "1e999", "9" * 10, "9" * 30, "²", "[" * 5_000],
    *["..", "1993..1990", "1990-13-45", "0000", "all@", "!all", "0 years", "9999999999 years", "last 0 days"],
    *["top:", "top:-1", "corpus:", "corpus:none", "=", "1990=", "hex", "utf-16", "%Y%Y", "SELECT 1"],
    *["folder", "none/none.png", *FILES],
]
RIGHT = {
    "ingest": ["new", "news.jsonl", *QUICK],
    "retract": ["spare", "d0"],
    "rebuild": ["spare"],
    "verify": ["news"],
    "drop": ["doomed"],
    "info": ["news"],
    "train": ["new", "--source", "news", "--dim", "4", "--passes", "1", "--workers", "1"],
    "import": ["new", "v_1990.txt"],
    "export": ["out.txt", "--corpus", "news"],
    "evaluate": ["gold.txt", "--corpus", "news"],
    "sql": ["SELECT 1"],
    "association": ["storm", "rain", "bank", "--corpus", "news"],
    "association-tally": ["storm", "rain", "bank", "--corpus", "news"],
    "drop-group": ["left", "--corpus", "news"],
    "drop-period": ["early", "--corpus", "news"],
}
# For those required arguments of the analyses that are not words.
VALUES = {
    **dict.fromkeys(["before", "source", "period"], "1990"),
    **dict.fromkeys(["after", "target"], "1993"),
    **dict.fromkeys(["query", "vector"], str([1] * 32)),
    **{"factor": "2", "pattern": "storm ?", "name": "saved", "field": "side", "facets": "a"},
    **{"group_a": "a", "group_b": "b"},
}
# An address is dialled, so these are malformed, or name a closed port of this machine.
NO_ADDRESSES = [
    "",
    "foo://x",
    "a://b://c",
    "tcp://127.0.0.1:x",
    "tcp://127.0.0.1:99999",
    "tls://127.0.0.1:1",
    "[",
]
WRONG_FOR = {
    "scheduler": NO_ADDRESSES,
    "url": [*NO_ADDRESSES[1:], "postgresql://127.0.0.1:1/x", "a=b", "\udcff"],
}


def right_arguments(name):
    if name in RIGHT:
        return RIGHT[name]
    function = FUNCTIONS[name.replace("-", "_")]
    return [
        *(VALUES.get(each, "storm") for each in function.argument_types if each not in function.defaults),
        "--corpus",
        "news",
    ]


def mistakes(name):
    command, right = main.get_command(click.Context(main), name), right_arguments(name)
    in_order = next((place for place, each in enumerate(right) if each.startswith("--")), len(right))
    for wrong in WRONG:
        yield [*right, wrong]
        yield from ([*right[:place], wrong, *right[place + 1 :]] for place in range(in_order))
    for option in command.params:
        if isinstance(option, click.Option):
            yield [*right, option.opts[0]]
            values = [] if option.is_flag else WRONG_FOR.get(option.name, WRONG)
            yield from ([*right, option.opts[0], *[wrong] * option.nargs] for wrong in values)


@pytest.fixture(scope="module")
def cli(new_database):
    run = CommandLine(new_database())
    run("ingest", "news", "--facet", "side", "--field", "side", "--order", *QUICK, input=json_lines(96))
    for corpus in ("spare", "doomed"):
        run("ingest", corpus, *QUICK, input=json_lines(4))
    run("save-period", "early", "1990", "--corpus", "news")
    run("save-group", "left", "a", "--corpus", "news")
    return run


@pytest.mark.parametrize("name", sorted({*RIGHT, *(name.replace("_", "-") for name in FUNCTIONS)}))
def test_a_mistake_gets_a_message(cli, name, tmp_path, monkeypatch):
    (tmp_path / "in" / "folder").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "in")
    tried, crashes = list(mistakes(name)), {}
    random.Random(name).shuffle(tried)
    for arguments in [right_arguments(name), *tried[: 12 * int(os.environ.get("VECSTORE_FUZZ", 1))]]:
        for file, content in FILES.items():
            Path(file).write_bytes(content)
        result = CliRunner().invoke(main, [name, *arguments], env={"VECSTORE_URL": cli.url})
        # Otherwise every mistake could be stopped by the same first error.
        assert result.exit_code == 0 or arguments != right_arguments(name), result.output
        if not isinstance(result.exception, SystemExit | None):
            crashes[repr(result.exception)[:200]] = [each[:20] for each in arguments]
        if arguments[0] == "new":
            CliRunner().invoke(main, ["drop", "new"], env={"VECSTORE_URL": cli.url})
    assert crashes == {}


@pytest.mark.parametrize(
    "arguments",
    [
        ["demo", "extra"],
        *(["demo", "--url", url] for url in WRONG_FOR["url"]),
        *(["verify", "news", "--scheduler", address] for address in NO_ADDRESSES),
        *(["train", *RIGHT["train"], flag, "9" * 10] for flag in ("--workers", "--passes", "--negative")),
    ],
)
def test_a_wrong_address_or_effort_gets_a_message(cli, arguments, monkeypatch):
    monkeypatch.setattr("vecstore.jobs.cluster.CONNECT_SECONDS", 0.2)
    result = CliRunner().invoke(main, arguments, env={"VECSTORE_URL": cli.url}, catch_exceptions=False)
    assert result.exit_code and "Error: " in result.stderr


@pytest.mark.parametrize("flags", [["--text", "absent"], ["--date", "text"]])
def test_no_thread_prints_a_traceback_after_the_message(cli, flags):
    command = [sys.executable, "-m", "vecstore", "--url", cli.url, "ingest", "unmade", *flags]
    done = subprocess.run(command, input=json_lines(4), capture_output=True, text=True)
    assert done.stderr.startswith("Error: ") and "Traceback" not in done.stderr


@pytest.mark.parametrize("flag", ["--topn", "--min-count"])
def test_a_number_too_large_names_its_flag(cli, flag):
    assert flag in cli.error("most-similar", "storm", flag, "9" * 10, "--corpus", "news", status=2)
