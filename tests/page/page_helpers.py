import pytest

IN_A_BROWSER = [pytest.mark.slow, pytest.mark.xdist_group("page")]  # whose pages are made once
PROJECTOR = 1280, 720


def is_in_view(part):
    """Whether all of it is on the screen."""
    box, screen = part.bounding_box(), part.page.viewport_size
    return box is not None and box["y"] >= -1 and box["y"] + box["height"] <= screen["height"] + 1


def has_focus(part):
    return part.evaluate("part => part === document.activeElement")


def follow(page, link):
    """Click a link inside the page, and wait until its view shows."""
    address = page.locator(link).first.get_attribute("href")
    page.locator(link).first.click()
    page.wait_for_selector("body.presenting" if address.startswith("#slides") else address)


def guess(page, item, value):
    """Pick the choice with this id, or type the value, and press the button."""
    if page.locator(f"#{item} [type=radio]").count():
        page.check(f"#{item} [value='{value}']")
    else:
        page.fill(f"#{item} input:is([type=number], [type=text])", value)
    page.click(f"#{item} .submit")


def verdict(page, item):
    return page.text_content(f"#{item} .verdict")


def double_tap(page, selector):
    """Two taps on the same spot, whatever the first one puts there."""
    page.wait_for_timeout(550)  # so that an earlier tap is no part of it
    part = page.locator(selector).first
    part.scroll_into_view_if_needed()
    box = part.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(80)
