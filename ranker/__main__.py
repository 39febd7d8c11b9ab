"""The process of the `ranker` command."""

import gc
import os
import sys


def command() -> int:
    """Run the command line. Looking for garbage while importing and at exit would take a fifth of a short run."""
    gc.set_threshold(50_000)
    # A stream that the caller closed is None. Results then fail to be written, and messages go nowhere.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    from ranker.cli.main import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(command())
