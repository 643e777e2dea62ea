import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (nothing has checked requires-python for a script)
        sys.stderr.write("council: This needs Python 3.11 or newer: run it with one.\n")
        sys.exit(2)

    from plan_council.ui.cli import main

    sys.exit(main())
