"""The entry point of check.py: find or create an environment, then run the CLI in it.

This runs before anything is installed, so it needs only the standard library.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib import invalidate_caches, metadata
from pathlib import Path
from pkgutil import resolve_name

from grader.catalogs import activate_language
from grader.errors import InputError
from grader.i18n import tr

ROOT = Path(__file__).resolve().parents[2]
_VENV = ROOT / ".venv"
_PYTHON = _VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_REQUIREMENTS = ROOT / "requirements.txt"
_INSTALLED_REQUIREMENTS = _VENV / "installed-requirements.txt"


def main(arguments: list[str]) -> int:
    setup_only = arguments == ["setup"]
    if not setup_only and _has_requirements():
        return _run_cli(arguments)
    try:
        activate_language(ROOT)
        is_in_venv = Path(sys.prefix).resolve() == _VENV.resolve()
        if not _is_venv_current() or (is_in_venv and not setup_only):
            _create_venv()
        if setup_only:
            print(tr("Ready: {venv}", venv=_VENV))
            return 0
        if is_in_venv:
            invalidate_caches()
            return _run_cli(arguments)
        command = [str(_PYTHON), str(ROOT / "check.py"), *arguments]
        if os.name == "nt":  # on Windows, exec returns to the shell before the child exits
            return subprocess.call(command)
        return os.execv(_PYTHON, command)
    except (InputError, OSError, RuntimeError) as error:
        print(f"check.py: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _run_cli(arguments: list[str]) -> int:
    """Load the CLI as an entry point, because importing it requires the installed packages."""
    return int(resolve_name("grader.cli:run_in_handout")(ROOT, arguments))


def _has_requirements() -> bool:
    """Return whether the running interpreter already satisfies requirements.txt."""
    for name, minimum in re.findall(r"^([\w.-]+)(?:>=([\d.]+))?", _REQUIREMENTS.read_text(), re.M):
        try:
            if _parse_version(metadata.version(name)) < _parse_version(minimum):
                return False
        except metadata.PackageNotFoundError:
            return False
    return True


def _parse_version(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version or "")]


def _is_venv_current() -> bool:
    is_built = _PYTHON.exists() and _INSTALLED_REQUIREMENTS.exists()
    return is_built and _INSTALLED_REQUIREMENTS.read_text() == _REQUIREMENTS.read_text()


def _try_in_venv(code: str) -> bool:
    command = [str(_PYTHON), "-c", code]
    return _PYTHON.exists() and subprocess.call(command, stderr=subprocess.DEVNULL) == 0


def _create_venv() -> None:
    print(tr("Installing what the grader needs into .venv. This is done once."), file=sys.stderr)
    exit_code = 0
    if not _try_in_venv("import sys; sys.exit(sys.version_info < (3, 11))"):
        exit_code = subprocess.call([sys.executable, "-P", "-m", "venv", "--clear", _VENV])
    elif not _try_in_venv("import pip"):
        exit_code = subprocess.call([_PYTHON, "-P", "-m", "ensurepip"], stdout=subprocess.DEVNULL)
    if exit_code:
        raise RuntimeError(tr("Cannot create .venv. On Debian or Ubuntu, install python3-venv."))
    # pip reads the user's configuration, but not that of the parent conda environment.
    for name in ("pip.conf", "pip.ini"):
        if Path(sys.prefix, name).is_file() and not (_VENV / name).exists():
            shutil.copy(Path(sys.prefix, name), _VENV)
    options = ["--quiet", "--disable-pip-version-check", "--no-user", "-r", _REQUIREMENTS.name]
    command = [str(_PYTHON), "-P", "-m", "pip", "install", *options]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr) != 0:
        raise RuntimeError(
            tr(
                "pip could not install requirements.txt. Check your connection, or name a nearer "
                "mirror with `pip config set global.index-url URL`, and run this again."
            )
        )
    if os.name == "nt":
        script = _PYTHON.with_name("grader.cmd")
        script.write_text('@"%~dp0python.exe" "%~dp0..\\..\\check.py" %*\n')
    else:
        script = _PYTHON.with_name("grader")
        script.write_text('#!/bin/sh\nexec "${0%/*}/python" "${0%/*}/../../check.py" "$@"\n')
        script.chmod(0o755)
    shutil.copy(_REQUIREMENTS, _INSTALLED_REQUIREMENTS)
