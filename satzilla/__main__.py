import sys

from satzilla.cli import main

sys.exit(main())
