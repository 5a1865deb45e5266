"""Install Python from conda-forge: install_python.py VERSION DIRECTORY."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def install_python(version: str, directory: str) -> None:
    platform = VirtualPackage.detect()
    packages = await solve(["conda-forge"], [f"python={version}"], virtual_packages=platform)
    await install(packages, directory, show_progress=False)


asyncio.run(install_python(*sys.argv[1:]))
