"""The `nimgrid` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The command has its own ways with Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _native.main(sys.argv)
