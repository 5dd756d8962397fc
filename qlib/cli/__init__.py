"""The `qlib` command."""

import argparse
import sys

from qlib.cli import reproduce


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("qlib", description="Live lessons on counting and calibration.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    reproduce.add_commands(commands)
    args = parser.parse_args(argv)
    try:
        return args.run(args) or 0
    except (ValueError, OSError) as error:
        print(f"qlib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("qlib: stopped.", file=sys.stderr)
        return 130
