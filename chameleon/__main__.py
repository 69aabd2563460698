"""Makes `python -m chameleon` the same as the `chameleon` command."""

from chameleon.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
