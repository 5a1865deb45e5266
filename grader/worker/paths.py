"""The paths outside its scratch directory that a confined worker may read."""

import os
import site
import sys
import sysconfig
from pathlib import Path

SYSTEM_LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"]
# Libraries open these if they exist, so each backend must provide all of them.
SYSTEM_DATA = [
    "/usr/share/zoneinfo",
    "/usr/lib/locale/C.utf8",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/httpd/conf/mime.types",
    "/etc/apache2/mime.types",
    "/etc/os-release",
]
FONT_DIRECTORIES = ["/usr/share/fonts", "/usr/local/share/fonts"]
DEVICES = ["/dev/null", "/dev/urandom"]


def list_python_directories() -> list[Path]:
    installed = [path for path in sys.path if path.endswith("-packages")]
    directories = {sysconfig.get_path("stdlib"), *site.getsitepackages(), *installed}
    return [Path(directory).resolve() for directory in directories if os.path.isdir(directory)]


def list_readable_paths() -> set[Path]:
    system_paths = map(Path, SYSTEM_LIBRARIES + SYSTEM_DATA + FONT_DIRECTORIES + DEVICES)
    paths = [Path(sys.base_prefix, "lib"), *list_python_directories(), *system_paths]
    return {path.resolve() for path in paths if path.exists()}
