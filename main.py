import sys

from plan_council.ui.cli import main

if __name__ == "__main__":
    sys.exit(main())
