import os
import sys

# `python -m` searches the working directory first, and that may be a submission with a numpy.py.
if sys.path[0] == os.getcwd():
    del sys.path[0]

from grader.cli import main

sys.exit(main())
