"""The parts of the server's pages, and the screens that they are seen on."""

DESKTOP, PHONE, SIDEWAYS = (
    {"width": width, "height": height} for width, height in ((1280, 720), (360, 640), (667, 375))
)


def part(page, name):
    return page.locator(f"[data-part={name}]")


def spot(page, words):
    return page.get_by_role("button", name=words, exact=True)


def moves(page):
    return page.locator(".mv-moves a")
