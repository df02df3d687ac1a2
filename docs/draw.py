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
            "sense_shares": charts.sense_shares(sotu, "welfare", step="25 years"),
            "drivers": charts.drivers(sotu, "welfare", "..1945", "1960.."),
            "trajectory": charts.trajectory(sotu, "security", step="decade"),
            "similarities": charts.similarities(sotu, "welfare", ["happiness", "reform"], step="25 years"),
            "drift": charts.drift(sotu, "1790..1877", "1929..", topn=12, ordinary=True),
        }
    for name, chart in drawn.items():
        charts.save(chart, IMAGES / f"{name}.svg")


if __name__ == "__main__":
    main()
