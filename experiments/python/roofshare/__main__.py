"""The `roofshare` command."""

import os
import signal
import sys

from ._engine import core


def main() -> int:
    # As for any program: Ctrl-C and a closed pipe end it at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for path in filter(None, os.environ.get("ROOFSHARE_POLICIES", "").split(os.pathsep)):
        import runpy

        try:
            runpy.run_path(path)
        except (OSError, core.InputError) as error:
            print(f"roofshare: ROOFSHARE_POLICIES: {error}", file=sys.stderr)
            return 2
    return core.main(sys.argv[1:], [sys.executable, "-m", "roofshare"])


if __name__ == "__main__":
    sys.exit(main())
