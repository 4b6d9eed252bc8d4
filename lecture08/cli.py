"""Lessons on hyperparameter search, their handout and lab, and an audit of your own search."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from lecture08 import __version__
from lecture08.engine import source
from lecture08.errors import Parser, command_line, printable, write_if_new, writing
from lecture08.files import catalogue
from lecture08.knobs import as_flag, shell
from lecture08.show.sentences import Text


def parser() -> Parser:
    top = Parser(prog="lecture08", description=__doc__)
    top.add_argument("--version", action="version", version=f"lecture08 {__version__}")
    commands = top.add_subparsers(
        dest="command", required=True, metavar="list|run|audit|copy|handout|lab|check|grade"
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
    page.add_argument("--seed", metavar="N", help="passed to every lesson")
    page.add_argument("--no-answers", action="store_true", help="leave out the exercises' answers")
    lab = commands.add_parser("lab", help="write lab.py and its worksheet; never overwrites a file")
    lab.add_argument("folder", metavar="DIR", type=Path)
    check = commands.add_parser("check", help="check your lab.py, or a notebook")
    check.add_argument("file", metavar="FILE", nargs="?", help="or a folder (default: lab.py)")
    check.add_argument("tasks", metavar="TASK", nargs="*", default=[], help="only these functions")
    check.add_argument("--hint", action="store_true", help="a nudge for the task still to do")
    check.add_argument("--json", metavar="PATH", type=Path, help="write Gradescope's results.json")
    about = "mark a class's labs. It runs their code, and is not a sandbox"
    grade = commands.add_parser("grade", help=about, description=f"{about}: use a container.")
    grade.add_argument("place", metavar="FOLDER_OR_ZIP", type=Path)
    grade.add_argument("--out", default="out", metavar="DIR", type=Path, help="(default: out)")
    grade.add_argument("--roster", metavar="FILE", type=Path, help="your course site's gradebook")
    grade.add_argument("--column", metavar="NAME", help="fill it in, and save gradebook.csv")
    for each in (check, grade):
        each.add_argument("--lang", choices=["en", "zh"], help="(default: that of each lab file)")
        each.add_argument("--key", default="", metavar="TEXT", help="seeds the checks' cases")
    for each in (listing, page, lab):
        each.add_argument("--lang", choices=["en", "zh"], default="en")
    for each in (run, page):
        each.add_argument("--from", dest="copies", metavar="DIR", help="use the copies in DIR")
    return top


def copy(folder: Path) -> None:
    helpers = [catalogue.FOLDER / name for name in catalogue.HELPERS]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for shipped in [*catalogue.scripts().values(), *helpers]:
            target = folder / shipped.name
            if write_if_new(target, shipped.read_bytes()):
                print(printable(f"copied  {target}"))
            else:
                print(printable(f"kept    {target} (it already exists)"))


def differs(name: str) -> bool:
    """Whether the current folder has a copy of this file, with other code or knobs."""
    try:
        return source.fingerprint(Path(name)) != source.fingerprint(catalogue.FOLDER / name)
    except OSError:
        return False
    except (SyntaxError, ValueError):
        return True


def mention_copies(scripts: Iterable[Path], lang: str) -> None:
    names = [*(script.name for script in scripts), *catalogue.HELPERS]
    if files := list(filter(differs, names)):
        print(Text(lang)("other_copies", files=files), file=sys.stderr)


def run(name: str, flags: list[str], copies: str | None) -> int:
    """--from may also stand among the lesson's own flags."""
    ours = Parser(add_help=False, allow_abbrev=False)
    ours.add_argument("--from", dest="copies", default=copies)
    known, flags = ours.parse_known_args(flags)
    path = catalogue.script(name, catalogue.FOLDER if known.copies is None else Path(known.copies))
    words = ["lecture08", "run", path.name[:2]]
    if known.copies is None:
        mention_copies([path], "zh" if {"zh", "--lang=zh"} & set(flags) else "en")
    else:
        words += as_flag("from", known.copies)
    return catalogue.launch(path.absolute(), flags, shell(words))


def make_handout(args: argparse.Namespace) -> Path:
    from lecture08.page import handout  # with its libraries, which no other command needs

    scripts = catalogue.scripts(catalogue.FOLDER if args.copies is None else Path(args.copies))
    if args.copies is None:
        mention_copies(scripts.values(), args.lang)
    flags = ["--seed", args.seed] * (args.seed is not None) + ["--quick"] * args.quick
    return handout.write(args.out, args.lang, flags, not args.no_answers, scripts)


def run_lab(args: argparse.Namespace) -> None:
    from lecture08.lab import grading, student  # here, so that a lesson does not wait for them

    if args.command == "lab":
        student.start(args.folder, args.lang)
    elif args.command == "check":
        done = student.check(args.file, args.tasks, args.key, args.lang, args.hint, args.json)
        sys.exit(0 if done else 1)
    else:
        grading.grade(args.place, args.key, args.out, args.lang, args.roster, args.column)


def main() -> None:
    with command_line():
        args, more = parser().parse_known_args()
        if args.command == "check" and not any(word.startswith("-") for word in more):
            # Words that stand after a flag are left over.
            args.file, *args.tasks = [*filter(None, [args.file]), *args.tasks, *more] or [None]
        elif more:
            parser().error(f"unrecognized arguments: {' '.join(more)}")
        if args.command == "list":
            for number, path in catalogue.scripts().items():
                print(f"{number}  {path.name:32}{Text(args.lang, number)('title')}")
        elif args.command == "run":
            sys.exit(run(args.lesson, args.flags, args.copies))
        elif args.command == "audit":
            flags = [f"--log={args.file}", *args.flags]
            sys.exit(catalogue.launch(catalogue.script("09"), flags, "lecture08 run 09"))
        elif args.command == "copy":
            copy(Path(args.folder))
        elif args.command in ("lab", "check", "grade"):
            run_lab(args)
        else:
            print(printable(str(make_handout(args))))
