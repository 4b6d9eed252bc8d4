"""Lessons on hyperparameter search: list, run or copy them, audit a search, or make a handout."""

import argparse
import sys
from pathlib import Path

from lecture08.errors import Parser, command_line, printable, replacing, writing
from lecture08.files import catalogue
from lecture08.show import handout
from lecture08.show.sentences import Text


def parser() -> Parser:
    top = Parser(prog="lecture08", description=__doc__)
    commands = top.add_subparsers(
        dest="command", required=True, metavar="list|run|audit|copy|handout"
    )
    listing = commands.add_parser("list", help="list the lessons")
    run = commands.add_parser("run", help="run a lesson, as in: run 03 --budget 8")
    run.add_argument("lesson", help="its number")
    run.add_argument("flags", nargs=argparse.REMAINDER, help="its flags; try: run 03 --help")
    audit = commands.add_parser("audit", help="audit the log of your own search")
    audit.add_argument("file", metavar="FILE", help="CSV, TSV, JSON lines or .xlsx")
    audit.add_argument("flags", nargs=argparse.REMAINDER, help="lesson 09's; try: run 09 --help")
    copy = commands.add_parser("copy", help="copy the scripts to edit; never overwrites a file")
    copy.add_argument("folder", metavar="DIR")
    page = commands.add_parser("handout", help="run every lesson and write one HTML file")
    page.add_argument("--out", default="out", metavar="DIR", help="folder (default: out)")
    page.add_argument("--quick", action="store_true", help="small sizes")
    page.add_argument("--seed", default="0", metavar="N", help="passed to every lesson")
    page.add_argument("--no-answers", action="store_true", help="leave out the exercises' answers")
    for each in (listing, page):
        each.add_argument("--lang", choices=["en", "zh"], default="en")
    return top


def copy(folder: Path) -> None:
    helpers = [catalogue.FOLDER / name for name in ("classifiers.py", "toy_reviews.py")]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for source in [*catalogue.scripts().values(), *helpers]:
            target = folder / source.name
            if target.exists() or target.is_symlink():
                print(printable(f"kept    {target} (it already exists)"))
                continue
            with replacing(target) as draft:
                draft.write_bytes(source.read_bytes())
            print(printable(f"copied  {target}"))


def main() -> None:
    with command_line():
        args = parser().parse_args()
        if args.command == "list":
            for number, path in catalogue.scripts().items():
                print(f"{number}  {path.name:32}{Text(args.lang, number)('title')}")
        elif args.command == "run":
            path = catalogue.script(args.lesson)
            sys.exit(catalogue.launch(path, args.flags, f"lecture08 run {path.name[:2]}"))
        elif args.command == "audit":
            flags = [f"--log={args.file}", *args.flags]
            sys.exit(catalogue.launch(catalogue.script("09"), flags, "lecture08 run 09"))
        elif args.command == "copy":
            copy(Path(args.folder))
        else:
            flags = ["--seed", args.seed, *["--quick"] * args.quick]
            print(printable(str(handout.write(args.out, args.lang, flags, not args.no_answers))))
