"""Runs one lesson for the page, in a process of its own: `python -m lecture08.page.shoot JOB`.

JOB is a JSON file with the script and a list of runs. Each run that works leaves its record and its
pictures in the file that it names.
"""

import base64
import io
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from lecture08.errors import command_line, printable
from lecture08.record import NotALesson, Record, Run, record_of
from lecture08.show.plotting import ANSWER, hide_answers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOT_A_LESSON = 3  # an exit status


class Picture(TypedDict):
    """Each image is a data address."""

    caption: str
    whole: str
    hidden: NotRequired[str]  # without its answer
    frames: NotRequired[list[str]]


class Shot(TypedDict):
    record: Record
    pictures: dict[str, Picture]


def webp(png: bytes) -> str:
    """A figure has few colours, so a palette keeps its lines sharp in a small file."""
    from PIL import Image

    image, out = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        out, "webp", lossless=True, method=2
    )
    return "data:image/webp;base64," + base64.b64encode(out.getvalue()).decode()


def image_of(figure: "Figure") -> str:
    figure.savefig(png := io.BytesIO(), format="png", dpi=90, pil_kwargs={"compress_level": 0})
    return webp(png.getvalue())


def pictures_of(run: Run[Any], only: str | None) -> dict[str, Picture]:
    figures, found = run.figures, {}
    blocks = {block.id: block for block in run.reported if block.kind == "figure"}
    for name in [only] if only else list({**blocks, **figures.made}):
        if name in blocks:
            figures.draw(blocks[name])
        figure = figures.made[name]
        found[name] = picture = Picture(caption=figures.caption(name), whole=image_of(figure))
        if not only and figure.findobj(lambda artist: artist.get_gid() == ANSWER):
            hide_answers(figure, True)
            picture["hidden"] = image_of(figure)
        frames = blocks[name].values["frames"] if name in blocks and not only else ()
        for draw in frames:
            draw(figures)
            picture.setdefault("frames", []).append(image_of(figure))
    return found


def shoot(script: Path, flags: list[str], figure: str | None, file: str) -> None:
    pictures: dict[str, Picture] = {}
    record = record_of(script, *flags, then=lambda run: pictures.update(pictures_of(run, figure)))
    Path(file).write_text(json.dumps(Shot(record=record, pictures=pictures)), "ascii")


def main(job: dict[str, Any]) -> None:
    script, (lesson, *what_ifs) = Path(job["script"]), job["runs"]
    sys.path.insert(0, str(script.parent))  # as if it had been started by itself
    with command_line():
        try:
            if lesson:
                shoot(script, **lesson)
        except NotALesson as error:
            print(printable(f"Left out: {error}."), file=sys.stderr)
            sys.exit(NOT_A_LESSON)
        for what_if in what_ifs:
            with suppress(Exception, SystemExit):  # that costs its own stop only
                shoot(script, **what_if)


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text("ascii")))
