"""Makes `python -m streaming` the same as the `chameleon-stream` command."""

from streaming.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
