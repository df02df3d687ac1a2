"""How long a word's page takes in the explorer: python -m benchmarks.explorer CORPUS WORD...

It uses the store that the `vecstore` command would, and needs Chromium on the PATH. Each word is typed into a
newly loaded opening page, so the explorer has no answer for it yet.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

# What must be in the page at each stage.
STAGES = {
    "first result (senses)": ".senses article",
    "first chart": "main svg",
    "all results": "main[aria-busy=false]:not(:has([aria-busy=true]))",
}
# Runs in the page, since Playwright's own waiting looks only every so often.
_WAIT = """selector => new Promise(resolve => {
    const look = () => document.querySelector(selector) ? resolve() : setTimeout(look, 10);
    look();
})"""


def stage_seconds(page: Page, address: str, word: str) -> list[float]:
    page.goto(address)
    page.evaluate(_WAIT, STAGES["all results"])
    page.get_by_label("Word", exact=True).fill(word)
    started = time.perf_counter()
    page.keyboard.press("Enter")
    times = []
    for selector in STAGES.values():
        page.evaluate(_WAIT, f"{selector}, [role=alert]")
        times.append(time.perf_counter() - started)
    if errors := page.get_by_role("alert").all_inner_texts():
        sys.exit(errors[0])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("words", nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    command = [sys.executable, "-m", "vecstore", "explore", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            address = f"{server.stdout.readline().strip()}?{urlencode({'corpus': options.corpus})}"
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-gpu"]
            )
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            print(
                f"Median seconds of {options.repeats}\n\n| word | {' | '.join(STAGES)} |\n|---|---|---|---|"
            )
            for word in options.words:
                rounds = [stage_seconds(page, address, word) for _ in range(options.repeats)]
                medians = (f"{statistics.median(times):.2f}" for times in zip(*rounds, strict=True))
                print(f"| {word} | {' | '.join(medians)} |", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
