"""The READMEs' pictures of the page: python -m benchmarks.picture PAGE PICTURE."""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH, HEIGHT, GAP = 390, 720, 16


def main(file: Path, picture: Path) -> None:
    screens = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.goto(file.absolute().as_uri())

        def shoot(part: str) -> None:
            page.eval_on_selector(part, "part => part.scrollIntoView()")
            screens.append(Image.open(io.BytesIO(page.screenshot())))

        shoot("#q-01-one_budget")
        page.click("#show-all")
        shoot("#what-if-06-1")
        for steps in (-4, -1):
            page.fill("#knob-lr", str(max(page.evaluate("game.best") + steps, 0)))
            page.click("#new-trial button")
        page.click("#trials [data-epochs='9'] >> nth=0")
        shoot("#epochs-left")
    sheet = Image.new("RGB", (3 * WIDTH + 2 * GAP, HEIGHT), "#ccc")
    for i, screen in enumerate(screens):
        sheet.paste(screen, (i * (WIDTH + GAP), 0))
    sheet.quantize(255, dither=Image.Dither.NONE).save(picture, optimize=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
