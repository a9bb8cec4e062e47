"""The threads of a job, and its progress in a terminal or a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from .errors import InputError

Controls = tuple[int, Callable[[str, int, int, str], None]]
"""What every native job takes: its threads, or 0 for all, and what to tell of its progress."""

MOST_THREADS = 1024
PATIENCE_SECONDS = 0.5
BAR_WIDTH = 24


@contextmanager
def controls(threads: int | None, progress: bool | None) -> Iterator[Controls]:
    """Controls for any number of jobs, which share a line that is cleared at the end.

    Without a choice of `progress`, it shows in terminals and notebooks, once work is slow.
    """
    if threads not in (None, -1) and not (
        isinstance(threads, Integral) and 1 <= threads <= MOST_THREADS
    ):
        raise InputError(f"threads must be None or 1 to {MOST_THREADS}, not {threads!r}")
    line = _Line(progress)
    try:
        yield max(int(threads or 0), 0), line.show
    finally:
        line.clear()


class _Line:
    def __init__(self, wanted: bool | None) -> None:
        self.wanted = wanted
        self.due = time.monotonic() + (0 if wanted else PATIENCE_SECONDS)
        self.shown: object = None
        self.width = 0
        self.cell: Any = None

    def show(self, stage: str, done: int, total: int, note: str) -> None:
        if self.wanted is False or time.monotonic() < self.due:
            return
        filled = BAR_WIDTH * done // total if total else 0
        bar = "#" * filled + "-" * (BAR_WIDTH - filled)
        text = f"{stage} [{bar}] {done}/{total} {note}" if total else stage
        if _in_notebook():
            if text != self.shown:
                self.shown = text
                self._display(text)
        elif sys.stderr is not None and sys.stderr.isatty():
            print(f"\r{text:<{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(text)
        elif self.wanted and self.shown != (step := (stage, filled // 3)):
            self.shown = step
            print(text, file=sys.stderr, flush=True)

    def _display(self, text: str) -> None:
        if self.cell is None:
            display = sys.modules["IPython.display"].display
            self.cell = display({"text/plain": text}, raw=True, display_id=True)
        else:
            self.cell.update({"text/plain": text}, raw=True)

    def clear(self) -> None:
        if self.cell is not None:
            self._display("")
        elif self.width:
            print(f"\r{'':<{self.width}}\r", end="", file=sys.stderr, flush=True)


def _in_notebook() -> bool:
    return "IPython.display" in sys.modules and hasattr(
        sys.modules["IPython"].get_ipython(), "kernel"
    )
