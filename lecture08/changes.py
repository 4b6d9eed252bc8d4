"""What has changed since the last run that wrote to the same output folder."""

import ast
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict

from lecture08.engine import loaded, source
from lecture08.engine.cache import digest
from lecture08.knobs import as_words, flag
from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

# Knobs that change how a run is shown or how fast it is, but none of its results.
COSMETIC = {"lang", "out", "no_show", "step", "answers", "details", "live", "jobs", "no_cache"}
LONGEST_VALUE, LONGEST_TAKEAWAY = 60, 600  # characters that are printed


class Since(TypedDict):
    changed: dict[str, list[Any]]  # knob -> [old, new]
    constants: dict[str, list[Any]]  # likewise, for "module.NAME"
    files: list[str]  # whose code differs
    takeaway: str | None  # the earlier run's, if it is stored in this run's language


def users_files(starts: Iterable[Path], folder: Path) -> dict[Path, bytes]:
    """Read the files in `starts`, and the user's own files in `folder` that they import."""

    def is_the_users(path: Path) -> bool:
        return loaded.is_local(str(path))

    files: dict[Path, bytes] = {}
    for start in starts:
        files |= source.sources(start.resolve(), folder.resolve(), follow=is_the_users)
    return files


def fingerprints(texts: Mapping[Path, bytes]) -> dict[str, str]:
    """A digest of each file's code. Its knobs are left out, since they are compared one by one."""
    digests = {}
    for path, text in texts.items():
        body = [node for node in ast.parse(text).body if getattr(node, "name", "") != "Knobs"]
        name = f"{path.parent.name}/{path.name}" if path.name == "__init__.py" else path.name
        digests[name] = digest(source.structure(body))
    return digests


def since_last_run(file: Path, now: Mapping[str, Any]) -> Since | None:
    """Compare this run's record with the one in the file. None if there is nothing to say."""
    try:
        then = json.loads(file.read_text("utf-8"))
        # A file from before the key "takeaways" has its takeaway in the language of its run only.
        takeaways = then.get("takeaways") or {then["knobs"].get("lang"): then.get("takeaway")}
        takeaway = takeaways.get(now["knobs"]["lang"])
        since = Since(
            changed=differences(then["knobs"], now["knobs"], COSMETIC),
            constants=differences(then.get("constants", {}), now["constants"]),
            files=list(differences(then.get("sources", {}), now["sources"])),
            takeaway=takeaway if isinstance(takeaway, str) else None,
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None  # a first run, or a damaged file
    has_changes = since["changed"] or since["constants"] or since["files"]
    return since if has_changes else None


def differences(
    then: Mapping[str, Any], now: Mapping[str, Any], ignored: Collection[str] = ()
) -> dict[str, list[Any]]:
    """[old, new] for each name that both have, with different values."""
    shared = [name for name in now if name in then and name not in ignored]
    return {name: [then[name], now[name]] for name in shared if then[name] != now[name]}


def lines(since: Since, text: Text, with_takeaway: bool = True) -> Iterator[Rendered]:
    """The lines that say what changed.

    They end with the earlier takeaway, unless a class is guessing and must not see it.
    """

    def spelled(value: object) -> str:
        return " ".join(as_words(value))[:LONGEST_VALUE] or "–"

    changed = {flag(name): pair for name, pair in since["changed"].items()} | since["constants"]
    parts = [f"{name} {spelled(old)} → {spelled(new)}" for name, (old, new) in changed.items()]
    parts += [text("file_edited", file=file) for file in since["files"]]
    yield Rendered(kind="change", text=text("since_last_run", changes=parts))
    if since["takeaway"] and with_takeaway:
        takeaway = since["takeaway"][:LONGEST_TAKEAWAY]
        yield Rendered(kind="note", text=text("earlier_takeaway", takeaway=takeaway))
