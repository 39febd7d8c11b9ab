"""The process of the `ranker` command."""

import gc
import sys


def command() -> int:
    """Run the command line. Looking for garbage while importing and at exit would take a fifth of a short run."""
    gc.set_threshold(50_000)
    from ranker.cli.main import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(command())
