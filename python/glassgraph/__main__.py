"""The `glassgraph` command."""

import signal
import sys

from ._native import command


def main() -> int:
    """Runs the command with this process's arguments, and returns its exit status."""
    # Python's own handler would wait for the job to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["glassgraph", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
