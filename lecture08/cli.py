"""Lessons on hyperparameter search, their handout and lab, and an audit of your own search."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from lecture08 import __version__
from lecture08.course import Course, copy
from lecture08.engine import source
from lecture08.errors import LessonError, Parser, command_line, printable
from lecture08.files import catalogue
from lecture08.files.toml_file import TomlFile
from lecture08.knobs import as_flag, shell
from lecture08.show import lookup
from lecture08.show.sentences import Text
from lecture08.wording import entries_on_screen, text_for, warn_of_unknown_keys


def parser() -> Parser:
    top = Parser(prog="lecture08", description=__doc__)
    top.add_argument("--version", action="version", version=f"lecture08 {__version__}")
    names = "list|run|audit|project|copy|sentences|handout|notebooks|lab|check|grade"
    commands = top.add_subparsers(dest="command", required=True, metavar=names)
    listing = commands.add_parser("list", help="list the lessons")
    run = commands.add_parser("run", help="run a lesson, as in: run 03 --budget 8")
    run.add_argument("lesson", help="its number")
    run.add_argument("flags", nargs=argparse.REMAINDER, help="its flags; try: run 03 --help")
    audit = commands.add_parser("audit", help="audit the log of your own search")
    audit.add_argument("file", metavar="FILE", help="CSV, TSV, JSON lines or .xlsx")
    audit.add_argument("flags", nargs=argparse.REMAINDER, help="lesson 09's; try: run 09 --help")
    project = commands.add_parser("project", help="start your own search; never overwrites a file")
    project.add_argument("folder", metavar="DIR", type=Path)
    copying = commands.add_parser("copy", help="make a course folder; never overwrites a file")
    copying.add_argument("folder", metavar="DIR")
    sentences = commands.add_parser("sentences", help="find a sentence's key, to reword it")
    sentences.add_argument("lesson", help="its number")
    sentences.add_argument(
        "words", metavar="WORDS", nargs="*", help="some of them (default: list all)"
    )
    handout = commands.add_parser("handout", help="run every lesson and write one HTML file")
    handout.add_argument("--out", default="out", metavar="DIR", help="folder (default: out)")
    handout.add_argument("--quick", action="store_true", help="small sizes")
    handout.add_argument("--seed", metavar="N", help="passed to every lesson")
    handout.add_argument(
        "--no-answers", action="store_true", help="leave out the exercises' answers"
    )
    notebooks = commands.add_parser("notebooks", help="write the lessons as Jupyter notebooks")
    notebooks.add_argument("folder", metavar="DIR", type=Path)
    lab = commands.add_parser("lab", help="write lab.py and its worksheet; never overwrites a file")
    lab.add_argument("folder", metavar="DIR", type=Path)
    check = commands.add_parser("check", help="check your lab.py, or a notebook")
    check.add_argument("file", metavar="FILE", nargs="?", help="or a folder (default: lab.py)")
    check.add_argument("tasks", metavar="TASK", nargs="*", default=[], help="only these functions")
    check.add_argument("--hint", action="store_true", help="a nudge for the task still to do")
    check.add_argument("--json", metavar="PATH", type=Path, help="write Gradescope's results.json")
    grade = commands.add_parser("grade", help="mark a class's labs, by running their code")
    grade.add_argument("place", metavar="FOLDER_OR_ZIP", type=Path)
    grade.add_argument("--out", default="out", metavar="DIR", type=Path, help="(default: out)")
    grade.add_argument("--roster", metavar="FILE", type=Path, help="your course site's gradebook")
    grade.add_argument("--column", metavar="NAME", help="fill it in, and save gradebook.csv")
    grade.add_argument(
        "--unconfined", action="store_true", help="let the students' code do all that you may"
    )
    for command in (check, grade):
        command.add_argument(
            "--lang", choices=["en", "zh"], help="(default: that of each lab file)"
        )
        command.add_argument("--key", default="", metavar="TEXT", help="seeds the checks' cases")
    for command in (listing, project, handout, notebooks, lab):
        command.add_argument("--lang", choices=["en", "zh"], default="en")
    for command in (listing, run, sentences, handout, notebooks, lab, check, grade):
        command.add_argument("--from", dest="copies", metavar="DIR", help="use the course in DIR")
    return top


def is_edited(name: str) -> bool:
    """Whether the current folder has this file, with other code or knobs than the shipped one."""
    if not (catalogue.FOLDER / name).exists():
        return True
    try:
        return source.fingerprint(Path(name)) != source.fingerprint(catalogue.FOLDER / name)
    except OSError:
        return False
    except (SyntaxError, ValueError):
        return True


def has_settings(file: Path) -> bool:
    """Whether a TOML file sets anything. A file with a mistake in it counts as one that does."""
    try:
        return any(TomlFile(file).content.values())
    except LessonError:
        return True


def mention_copies(numbers: Iterable[str], lang: str) -> None:
    """Name the edited course files in the current folder, which only --from would use."""
    if Path().resolve() == catalogue.FOLDER.resolve():  # a clone's own files are in use
        numbers = []
    scripts = catalogue.numbered_scripts(Path())
    unused_files = []
    for number in numbers:
        if number not in scripts:
            continue
        script = scripts[number][0]
        if is_edited(script.name):
            unused_files.append(script.name)
        if has_settings(Path(f"{number}.toml")):
            unused_files.append(f"{number}.toml")
    if numbers:
        unused_files += filter(is_edited, catalogue.HELPERS)
    if has_settings(Path("course.toml")):
        unused_files.append("course.toml")
    if unused_files:
        print(Text(lang)("other_copies", files=unused_files), file=sys.stderr)


def course_in(folder: str | None, lang: str, numbers: Iterable[str] | None = None) -> Course:
    """The course of --from. `numbers` are the lessons that the command needs, if not all."""
    if folder is not None:
        return Course(Path(folder))
    mention_copies(catalogue.numbered_scripts(Path()) if numbers is None else numbers, lang)
    return Course()


def list_lessons(course: Course, lang: str) -> None:
    scripts = course.scripts(lang)
    texts = {number: text_for(path, lang) for number, path in scripts.items()}
    if course.title:
        print(course.title[lang])
    for number, path in scripts.items():
        warn_of_unknown_keys(texts[number])
        print(f"{number}  {printable(path.name):31} {texts[number]('title')}")


def run(name: str, flags: list[str], copies: str | None) -> None:
    """Run a lesson. --from may also stand among its own flags."""
    from_parser = Parser(add_help=False, allow_abbrev=False)
    from_parser.add_argument("--from", dest="copies", default=copies)
    known, flags = from_parser.parse_known_args(flags)
    lang = "zh" if {"zh", "--lang=zh"} & set(flags) else "en"
    path = course_in(known.copies, lang, [catalogue.number_in(name)]).script(name, lang)
    words = ["lecture08", "run", path.name[:2]]
    if known.copies is not None:
        words += as_flag("from", known.copies)
    catalogue.launch(path.absolute(), flags, shell(words))


def find_sentences(args: argparse.Namespace) -> None:
    script = catalogue.script(args.lesson, Path(args.copies or catalogue.FOLDER))
    print(lookup.find(entries_on_screen(script), " ".join(args.words)))


def make_handout(args: argparse.Namespace) -> Path:
    from lecture08.page import handout  # with its libraries, which no other command needs

    course = course_in(args.copies, args.lang)
    flags = [] if args.seed is None else ["--seed", args.seed]
    if args.quick:
        flags.append("--quick")
    scripts = course.scripts(args.lang)
    title = course.title.get(args.lang, "")
    return handout.write(
        args.out, args.lang, flags, answers=not args.no_answers, scripts=scripts, title=title
    )


def run_lab(args: argparse.Namespace) -> None:
    """Carry out one of the lab's three commands: lab, check or grade."""
    from lecture08.lab import grading, student  # here, so that a lesson does not wait for them

    if args.command == "check":
        try:
            marks = None if args.copies is None else Course(Path(args.copies)).marks
        except LessonError as error:
            student.write_failure(args.json, error)
            raise
        passed = student.check(
            args.file, args.tasks, args.key, args.lang, args.hint, args.json, marks
        )
        sys.exit(0 if passed else 1)
    course = course_in(args.copies, args.lang or "en", numbers=[])
    if args.command == "lab":
        title = course.title.get(args.lang, "")
        student.start(args.folder, args.lang, course.marks, title, course.lessons)
    else:
        grading.grade(
            args.place,
            args.key,
            args.out,
            args.lang,
            args.roster,
            args.column,
            course.marks,
            confined=not args.unconfined,
        )


def parse_arguments() -> argparse.Namespace:
    """Parse the command line.

    argparse leaves over the words that stand after a flag, as in `check --hint grid`, so those are
    put in their places here.
    """
    args, left_over = parser().parse_known_args()
    if args.command == "check" and not any(word.startswith("-") for word in left_over):
        args.tasks = [*args.tasks, *left_over]
        if not args.file and args.tasks:
            args.file = args.tasks.pop(0)
    elif args.command == "sentences":
        args.words += left_over
    elif left_over:
        parser().error(f"unrecognized arguments: {' '.join(left_over)}")
    return args


def main() -> None:
    with command_line():
        args = parse_arguments()
        if args.command == "list":
            list_lessons(course_in(args.copies, args.lang), args.lang)
        elif args.command == "sentences":
            find_sentences(args)
        elif args.command == "run":
            run(args.lesson, args.flags, args.copies)
        elif args.command == "audit":
            flags = [f"--log={args.file}", *args.flags]
            catalogue.launch(catalogue.script("09"), flags, "lecture08 run 09")
        elif args.command == "project":
            from lecture08.project import start  # with Optuna, which no other command needs

            start.write_files(args.folder, args.lang)
        elif args.command == "notebooks":
            from lecture08.notebook import writing

            course = course_in(args.copies, args.lang)
            writing.write_all(course.scripts(args.lang), course.file, args.folder, args.lang)
        elif args.command == "copy":
            copy(Path(args.folder))
        elif args.command in ("lab", "check", "grade"):
            run_lab(args)
        else:
            print(printable(str(make_handout(args))))
