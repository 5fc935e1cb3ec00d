#!/usr/bin/env python3
"""Measures weft beside whichever peers are on PATH (node, wasmer, Lua), and prints Markdown tables.

Every figure is of a whole process, the median of runs that take turns, and every output is checked.
`make bench` builds the programs, installs the peers and prints all tables.
"""
import argparse
import io
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from aarch64_tables import aarch64
from command_tables import calls, cliffs, size, startup
from js_tables import js, js_idioms, js_long, js_packages, js_passes, pauses, specialize
from lua_tables import lua, lua_awkward
from kernel_tables import kernels
from measure import Bench
from page import replace_tables
from pass_tables import pass_counts, passes
from setting import HERE, Setting
from spirv_tables import shaders, spirv, spirv_reduce, spirv_shapes
from wasm_tables import (changing, optimizing, plugins, quick, restless, shapes, threads, tiers, wasm, wasm3,
                         wasm3_long, wasm_long)

TABLES = {table.__name__: table
          for table in (wasm, wasm_long, wasm3, wasm3_long, tiers, passes, pass_counts, restless, changing, optimizing, quick,
                        threads, startup, shapes, plugins, calls, js, js_long, js_packages, js_idioms,
                        js_passes, specialize, pauses, lua, lua_awkward, cliffs, spirv, spirv_shapes, spirv_reduce,
                        shaders, kernels, size, aarch64)}


class Echo(io.StringIO):
    """Keeps what is printed, and shows it at once too."""

    def write(self, text: str) -> int:
        print(text, end="", file=sys.__stdout__, flush=True)
        return super().write(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="\n".join(f"{name:14}{each.__doc__}" for name, each in TABLES.items()))
    parser.add_argument("tables", metavar="TABLE", nargs="*", help="those listed below; by default all")
    parser.add_argument("--weft", metavar="PATH", type=Path, default=HERE.parent / "build/weft")
    parser.add_argument("--other", metavar="PATH", type=Path, help="another build of weft, as one more column")
    parser.add_argument("--programs", metavar="DIR", type=Path, default=HERE.parent / "build-bench",
                        help="holds the folders wasm, wasm3 and js, as the scripts beside this one leave them")
    parser.add_argument("--without", metavar="COLUMN", action="append", default=[], help="may be repeated")
    parser.add_argument("--only", metavar="GLOB", action="append", help="these rows; may be repeated")
    parser.add_argument("--runs", metavar="N", type=int, default=3, help="for each cell; by default 3")
    parser.add_argument("--cpu", action="store_true", help="processor time, not elapsed time; for a busy machine")
    parser.add_argument("--write", action="store_true", help="put each table without a fault into docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")
    for build in options.weft, options.other:
        if build and not os.access(build, os.X_OK):
            parser.error(f"cannot run {build}")

    weft, programs = options.weft.resolve(), options.programs.resolve()
    bench = Bench(options.runs, options.cpu, weft, options.other and options.other.resolve(), options.without)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        setting = Setting(bench, weft, programs / "wasm", programs / "wasm3", programs / "js", Path(scratch),
                          options.only or ["*"])
        for name in options.tables or TABLES:
            print(f"### {TABLES[name].__doc__}\n")
            start, known_faults = time.monotonic(), len(bench.faults)
            with redirect_stdout(Echo()) as output:
                TABLES[name](setting)
            if options.write and len(bench.faults) == known_faults:
                replace_tables(HERE.parent / "docs/performance.md", name, output.getvalue())
            print(flush=True)
            print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    for fault in bench.faults:
        print(fault, file=sys.stderr)
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
