#!/bin/bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
cd "$root/source"

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -y -qq --no-install-recommends libseccomp2 libarchive13 python3-venv

# The same Python as the staff's. Gradescope's own harness needs python3 left as it is.
version=$(cat python-version)
python=python$version
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    python3 -m venv "$root/installer"
    "$root/installer/bin/python" -m pip install --quiet 'py-rattler==0.30.*'
    "$root/installer/bin/python" install_python.py "$version" "$root/python"
    python=$root/python/bin/python
fi
"$python" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --no-cache-dir --requirement requirements.txt

# So that a broken course fails this build, and not the first student.
"$root/venv/bin/python" -m grader.ci.gradescope.run --self-test "$root"
