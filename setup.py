"""Finds the packages, and compiles every module that has a `.pxd` file beside it.

A `.pxd` with a `.h` of the same name only declares that header, so there is nothing to compile.
"""

import os
import platform
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

ENGINE = Path("engine")
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # annotations are for mypy; the C types are in the .pxd files
    "auto_pickle": False,
    "boundscheck": False,
    "cdivision": True,
    "initializedcheck": False,
    "wraparound": False,
}


def compiler_flags() -> list[str]:
    if sys.platform == "win32":
        return []
    flags = ["-O3", "-g0", "-ffp-contract=off"]  # no fused multiply-add: same games everywhere
    flags.append("-finline-limit=2000")  # GCC's own limit keeps the rules' steps from merging
    if platform.machine() == "x86_64":
        flags.append("-mpopcnt")
    return flags


def extensions() -> list[Extension]:
    if os.environ.get("MILL_ARENA_BUILT"):  # the Makefile has compiled them in place already
        return []
    typed = [
        (root, types)
        for root, folder in ((ENGINE, ENGINE), (Path(), Path("arena")))
        for types in sorted(folder.rglob("*.pxd"))
    ]
    headers = [header for _, types in typed if (header := types.with_suffix(".h")).exists()]
    found = [
        Extension(
            ".".join(types.relative_to(root).with_suffix("").parts),
            [str(types.with_suffix(".py"))],
            include_dirs=sorted({str(header.parent) for header in headers}),
            depends=[str(header) for header in headers],
            extra_compile_args=compiler_flags(),
        )
        for root, types in typed
        if types.with_suffix(".h") not in headers
    ]
    modules = cythonize(
        found, build_dir="build", include_path=[str(ENGINE)], compiler_directives=DIRECTIVES
    )
    return list(modules)


class AllOrNone(build_ext):
    """If any module does not compile, the sources of all of them run instead.

    A compiled module reaches into the C structures of others, so a mixture would not import.
    """

    def run(self) -> None:
        places = {False, bool(self.inplace)}
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            if os.environ.get("MILL_ARENA_MUST_COMPILE"):  # as for a wheel that is handed out
                raise
            print(f"warning: the engine is not compiled: {error}", file=sys.stderr)
            for inplace in sorted(places):
                self.inplace = inplace
                for module in self.extensions:
                    Path(self.get_ext_fullpath(module.name)).unlink(missing_ok=True)
            self.extensions = []


setup(
    packages=[
        *find_packages(include=["arena*"]),
        *find_packages(ENGINE),
        "mill_bots",
        "mill_common",
    ],
    ext_modules=extensions(),
    cmdclass={"build_ext": AllOrNone},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
