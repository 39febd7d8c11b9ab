import sys

from ranker.cli.main import main

sys.exit(main())
