"""Sets up, then checks your work: `python check.py`, or `python check.py 02` for one chapter.

Any other command goes through it too: `python check.py --help` lists them.
"""

import os
import sys

# This file must parse on every Python version, so that it can report an unsupported one.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write(
        "This is Python " + sys.version.split()[0] + ", and the course needs 3.11 or later. "
        "Install one from python.org, or run `conda create -n course python=3.12` and "
        "`conda activate course`. Then run this again.\n"
    )
    sys.exit(2)

here = os.path.dirname(os.path.realpath(__file__))
sys.path.insert(0, here)
import grader  # noqa: E402, F401

# A file of yours called random.py or numpy.py must not shadow the library.
sys.path[:] = [directory for directory in sys.path if os.path.realpath(directory) != here]
from grader.release.launch import main  # noqa: E402

sys.exit(main(sys.argv[1:]))
