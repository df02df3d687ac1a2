"""Small corpora for the charts and the explorer. In each, "cell" moves from prisons to phones."""

import random

from vecstore.word2vec.importing import import_vectors

PRISON = ["prison", "guard", "bars", "inmate", "warden", "jail"]
PHONE = ["phone", "battery", "signal", "tower", "call", "screen"]
FARM = ["farm", "wheat", "barn", "plough", "harvest", "field"]
YEARS = [2000, 2001, 2002, 2003, 2005, 2006]
MARKUP = "</script><img/src=x/onerror=window.ran=1>"
ODD_TERMS = [MARKUP, "<!--<script>", "=1+1", "constructor", "__proto__", "\"'`${x}\\", "a\x01b", "**"]
ODD_NAME = "<b>odd</b> & co"
ODD_FACETS = ["<i>left</i>", "<u>right</u>"]


def documents(dates, word="cell", early=PRISON, facets=("north", "south")):
    """The word changes halfway. "comet" is missing from the second date."""
    chance = random.Random(1)
    for place, date in enumerate(dates):
        sense = early if place < len(dates) / 2 else PHONE
        for number in range(60):
            topic = (early, PHONE, FARM)[number % 3]
            extra = [word] * 2 * (topic is sense) + ["comet"] * (topic is FARM and place != 1)
            words = chance.choices(topic, k=10) + extra
            chance.shuffle(words)
            text, facet = " ".join(words), facets[number % 2]
            yield {"id": f"<s>{date}-{number}", "date": str(date), "text": text, "side": facet}


def fill(store, folder):
    settings = {"seeds": "hashed", "stop_words": "none", "dim": 64, "facet": "side"}
    store.corpus("news").ingest(documents(YEARS), **settings)
    store.corpus("labels").ingest(documents(["t1", "t2", "t10", "t11"]), epoch="label", **settings)
    odd = documents(YEARS, MARKUP, ODD_TERMS[1:], ODD_FACETS)
    store.corpus(ODD_NAME).ingest(odd, tokenizer="whitespace", **settings)
    for year, cell in (("2000", "1 0.1"), ("2001", "0.1 1")):
        (folder / f"{year}.txt").write_text(f"3 2\ncell {cell}\nprison 1 0\nphone 0 1\n")
    import_vectors(store.corpus("vectors"), sorted(folder.glob("*.txt")))
