"""The READMEs' pictures of the page: python -m benchmarks.picture PAGE PICTURE."""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH, HEIGHT = 390, 720  # a phone's screen, in pixels
GAP = 16  # between two screenshots


def main(file: Path, picture: Path) -> None:
    screens = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        address = file.absolute().as_uri()

        def shoot(part: str) -> None:
            page.wait_for_selector(part)
            page.eval_on_selector(part, "part => part.scrollIntoView()")
            screens.append(Image.open(io.BytesIO(page.screenshot())))

        page.goto(f"{address}#lesson-04")
        page.fill("#q-04-in_theory [type=range]", "5")
        shoot("#q-04-in_theory h3")
        page.goto(f"{address}#lesson-06")
        page.click("#lesson-06 .show-all")
        shoot("#what-if-06-1")
        page.goto(f"{address}#game")
        best = page.evaluate("TABLES.games[game.number].best")
        for steps in (-3, 2, -2, 0):
            page.fill("#knob-lr", str(best + steps))
            page.click("#start-trial")
            page.click("#one-more")
        page.click("#to-the-end")
        shoot("#board")
    sheet = Image.new("RGB", (3 * WIDTH + 2 * GAP, HEIGHT), "#ccc")
    for i, screen in enumerate(screens):
        sheet.paste(screen, (i * (WIDTH + GAP), 0))
    sheet.quantize(255, dither=Image.Dither.NONE).save(picture, optimize=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
