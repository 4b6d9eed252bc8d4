"""What the engine reports while it works. Whoever listens puts it into words."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext


class Listener:
    """This one says nothing."""

    def progress(self, total: int, label: str) -> AbstractContextManager[Callable[[], None]]:
        """Yields a function to call each time one of `total` trials is done."""
        return nullcontext(lambda: None)

    def notice(self, key: str, **values: object) -> None:
        """Something that the user should know now."""


listener = Listener()


@contextmanager
def heard_by(new: Listener) -> Iterator[None]:
    global listener
    old, listener = listener, new
    try:
        yield
    finally:
        listener = old
