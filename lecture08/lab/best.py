"""A student who hands in several labs gets the marks of the best."""

from collections.abc import Iterable, Mapping

from lecture08.lab.handed_in import File
from lecture08.lab.runner import Marked
from lecture08.lab.tasks import outcome
from lecture08.show.sentences import first_few

MAX_MARKED = 5  # At most this many of one student's files are marked.


def to_mark(labs: Iterable[File]) -> list[File]:
    return list(labs)[:MAX_MARKED]


def best_of(labs: Iterable[File], marked: Mapping[File, Marked]) -> tuple[File, Marked]:
    """Return the file with the highest total, and its marks, with a note on the other `labs`."""
    labs = list(labs)
    best = max(to_mark(labs), key=lambda file: marked[file].total)
    others = [file for file in to_mark(labs) if file is not best]
    notes = list(marked[best].notes)
    if others:
        totals = [f"{file.path} ({marked[file].total:g})" for file in others]
        notes.append(outcome("best_of_several", file=best.path, others=totals))
    for file in others:  # What a file tried to do is named, whether or not it counts.
        notes += [note for note in marked[file].refusals if note not in notes]
    left_out = [file.path for file in labs[MAX_MARKED:]]
    if left_out:
        files = first_few(left_out, MAX_MARKED)
        notes.append(outcome("too_many_labs", most=MAX_MARKED, files=files))
    return best, marked[best]._replace(notes=notes)
