"""`python -m geld`."""

import sys

from geld.cli import main

sys.exit(main())
