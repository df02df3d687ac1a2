"""The seconds that the vecstore on the path takes to tokenize a corpus. `release` runs it in each checkout.

python benchmarks/tokenizing.py CORPUS.jsonl
"""

import inspect
import json
import sys
import timeit
from pathlib import Path

import pyarrow as pa

from vecstore.settings import Settings
from vecstore.text.tokenizer import tokenize

BATCHES = 12


def main() -> None:
    texts = [json.loads(line)["text"] for line in Path(sys.argv[1]).read_bytes().splitlines()]
    size = len(texts) // BATCHES + 1
    batches = [
        pa.array(texts[first : first + size], pa.large_string()) for first in range(0, len(texts), size)
    ]
    settings = Settings()
    # Version 0.1 had one set of rules.
    version = [settings.tokenizer_version] if "version" in inspect.signature(tokenize).parameters else []
    times = timeit.repeat(
        lambda: [tokenize(batch, settings.tokenizer, *version) for batch in batches], number=1
    )
    print(min(times))


if __name__ == "__main__":
    main()
