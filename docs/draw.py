"""Draws the images in docs/images from the demo corpus: python docs/draw.py"""

from pathlib import Path

import vecstore
from vecstore import charts
from vecstore.demo import CORPUS, ingest_demo

IMAGES = Path(__file__).parent / "images"


def main() -> None:
    with vecstore.connect() as store:
        ingest_demo(store)
        sotu = store.corpus(CORPUS)
        drawn = {
            "trajectory": charts.trajectory(sotu, "security", step="decade"),
            "timeline": charts.timeline(sotu, "power", step="decade"),
            "drift": charts.drift(sotu, "1900..1945", "1980..", topn=12),
            "explain_drift": charts.explain_drift(sotu, "power", "1850..1899", "1900..1949"),
        }
    for name, chart in drawn.items():
        charts.save(chart, IMAGES / f"{name}.svg")


if __name__ == "__main__":
    main()
