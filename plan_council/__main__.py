import sys

from plan_council.ui.cli import main

sys.exit(main())
