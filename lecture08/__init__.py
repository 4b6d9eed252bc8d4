"""What the lessons share. docs/architecture.md is the map."""

import sys
from types import TracebackType

from lecture08.released import OldPaths

_show_traceback = sys.excepthook


def _quiet_interrupt(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Ctrl-C leaves no traceback, even while a script is still importing its libraries."""
    if not issubclass(kind, KeyboardInterrupt):
        _show_traceback(kind, error, trace)


sys.excepthook = _quiet_interrupt
sys.meta_path.insert(0, OldPaths())
