#!/usr/bin/env python3
"""Measures weft beside whichever peers are on PATH (node, wasmer, qjs), and prints Markdown tables.

Every figure is of a whole process, the median of runs that take turns, and every output is checked.
`make bench` builds the programs, installs the peers and prints all tables.
"""
import argparse
import csv
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from measure import Bench, Command, Figure, Job, Row, cell, print_heading, print_row

HERE = Path(__file__).resolve().parent
NODE = ["node", "--no-warnings"]
RUN_WASI = HERE / "run-wasi.mjs"
NODE_SHELL = HERE / "js-programs/lib/node-shell.js"
TURBOFAN = ["--no-liftoff", "--no-wasm-dynamic-tiering"]
LIFTOFF = ["--liftoff", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"]
EAGERLY = ["--no-wasm-lazy-compilation", "--single-threaded", "--wasm-num-compilation-tasks=0"]
SHAPE_SIZES = {"nest": 20_000, "chain": 100_000, "table": 60_000, "live": 20_000, "loops": 20_000,
               "rows": 20_000, "ifs": 20_000, "exits": 20_000, "stack": 20_000, "calls": 20_000,
               "stores": 20_000, "states": 20_000, "breaks": 20_000, "edges": 20_000, "cases": 20_000,
               "scopes": 20_000, "invariants": 20_000, "fan": 40_000}
SPIRV_SHAPE_SIZES = {"ifs": (334_000, 1), "deadifs": (334_000, 1), "switch": (16_380, 62), "loops": (1000, 250),
                     "chain": (1_000_000, 1)}
SHADERS = {"tests/shaders/collatz.comp": 65_535, "tests/shaders/digits.comp": 65_535,
           "tests/shaders/tree-sum.comp": 65_535, "tests/shaders/float-spiral.comp": 65_535,
           "bench/shaders/hash.comp": 4096, "bench/shaders/float-mandelbrot.comp": 16_384,
           "bench/shaders/float-bodies.comp": 192, "bench/shaders/float-product.comp": 3072,
           "bench/shaders/float-waves.comp": 4096}

NUMERIC_SCRIPTS = ["gl-matrix", "js-sha256", "octane-crypto", "octane-mandreel", "octane-navier-stokes", "octane-zlib"]


@dataclass
class Setting:
    bench: Bench
    weft: Path
    wasm: Path  # as wasm-programs.sh left it
    js: Path  # as js-programs.sh left it
    scratch: Path
    only: list[str]

    def wants(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.only)

    def run(self, *arguments: str | Path) -> Command:
        return [self.weft, "run", "--no-cache", *arguments]

    def compile(self, tier: str, threads: int, module: Path) -> Command:
        return [self.weft, "compile", "--no-cache", "--tier", tier, "--threads", str(threads), module]

    def workloads(self, commands: Callable[[Path], dict[str, Command]]) -> list[Job]:
        with open(self.wasm / "workloads.tsv") as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t") if self.wants(row["name"])]
        return [Job(row["name"],
                    {name: [*command, *row["args"].split()]
                     for name, command in commands(self.wasm / row["module"]).items()},
                    (self.wasm / "expected" / row["name"]).read_bytes(), self.wasm / row["stdin"])
                for row in rows]

    def modules(self, commands: Callable[[Path], dict[str, Command]]) -> list[Job]:
        return [Job(module.stem, commands(module), has_output=False)
                for module in sorted(self.wasm.glob("wasm/*.wasm"))
                if self.wants(module.stem) and module.stem != "hello"]

    def engines(self, module: Path) -> dict[str, Command]:
        return {
            "native": [self.wasm / "native" / module.stem],
            "node": [*NODE, RUN_WASI, module],
            "cranelift": ["wasmer", "run", "--cranelift", "--disable-cache", module, "--"],
            "weft": self.run(module),
        }


def wasm(setting: Setting) -> None:
    """WebAssembly programs, compilation included; native is clang -O2"""
    setting.bench.tabulate(setting.workloads(setting.engines), ["native", "node", "cranelift"])


def tiers(setting: Setting) -> None:
    """The same programs in each tier"""
    jobs = setting.workloads(lambda module: {tier: setting.run("--tier", tier, module)
                                             for tier in ("quick", "optimized", "auto")})
    setting.bench.tabulate(jobs, ["optimized"])


def passes(setting: Setting) -> None:
    """The same programs with one pass turned off"""
    known = subprocess.check_output([setting.weft, "--list-passes"], text=True).split()
    chosen = [name for name in ("thread", "layout", "inline", "split") if name in known]
    jobs = setting.workloads(lambda module: {
        "all": setting.run(module), **{f"no {name}": setting.run("--disable", name, module) for name in chosen}})
    setting.bench.tabulate(jobs, ["all"])


def restless(setting: Setting) -> None:
    """One indirect call whose target, of 64, never stops changing"""
    module = setting.scratch / "restless.wasm"
    text = ("(module (type $step (func (param i32) (result i32))) (table 64 funcref)"
            + "".join(f"(func (type $step) (i32.add (local.get 0) (i32.const {n})))" for n in range(64))
            + f"(elem (i32.const 0) {' '.join(map(str, range(64)))})" + """
            (func (export "run") (param $turns i32) (param $shift i32) (result i32) (local $sum i32)
              (loop
                (local.set $sum (call_indirect (type $step) (local.get $sum)
                  (i32.and (i32.shr_u (local.get $turns) (local.get $shift)) (i32.const 63))))
                (br_if 0 (local.tee $turns (i32.sub (local.get $turns) (i32.const 1)))))
              (local.get $sum)))""")
    subprocess.run(["wat2wasm", "-", "-o", module], input=text.encode(), check=True)
    setting.bench.tabulate([
        Job(f"every {1 << shift:,}",
            {tier: setting.run("--tier", tier, "--invoke", "run", module, str(1 << 27), str(shift))
             for tier in ("quick", "auto")})
        for shift in (0, 10, 16, 21)], ["quick"])


def optimizing(setting: Setting) -> None:
    """Optimized compilation of every function, on one thread"""
    setting.bench.tabulate(setting.modules(lambda module: {
        "turbofan": [*NODE, *TURBOFAN, *EAGERLY, RUN_WASI, "--compile", module],
        "cranelift": ["wasmer", "compile", "--cranelift", "--compiler-threads", "1", "-o", os.devnull, module],
        "weft": setting.compile("optimized", 1, module),
    }), ["cranelift"])


def quick(setting: Setting) -> None:
    """Quick compilation of every function, on one thread; on a small module, node's time is its start-up"""
    setting.bench.tabulate(setting.modules(lambda module: {
        "liftoff": [*NODE, *LIFTOFF, *EAGERLY, RUN_WASI, "--compile", module],
        "weft": setting.compile("quick", 1, module),
    }), [])


def threads(setting: Setting) -> None:
    """Optimized compilation on one thread and on two"""
    module = setting.wasm / "wasm/esbuild.wasm"
    job = Job("esbuild", {"one": setting.compile("optimized", 1, module),
                          "two": setting.compile("optimized", 2, module)})
    setting.bench.tabulate([job], ["two"])


def startup(setting: Setting) -> None:
    """Start-up; `cached` comes after `weft compile`"""
    hello, esbuild = setting.wasm / "wasm/hello.wasm", setting.wasm / "wasm/esbuild.wasm"
    empty = setting.scratch / "empty.js"
    empty.write_text("")
    for module in hello, esbuild:
        subprocess.run([setting.weft, "compile", module], check=True)
    setting.bench.tabulate([
        Job("hello world", {**setting.engines(hello), "cached": [setting.weft, "run", hello]}),
        Job("esbuild --version", {"node": [*NODE, RUN_WASI, esbuild, "--version"],
                                  "weft": setting.run(esbuild, "--version"),
                                  "cached": [setting.weft, "run", esbuild, "--version"]}),
        Job("empty script", {"node": [*NODE, empty], "qjs": ["qjs", empty], "weft": setting.run(empty)}),
    ], [], repeats=3)


def growth(small_row: Row, large_row: Row) -> list[str]:
    cells = []
    for small, large in zip(small_row.values(), large_row.values()):
        cells += [cell(large), f"{large.seconds / small.seconds:.1f}, {large.megabytes / small.megabytes:.1f}"
                  if isinstance(small, Figure) and isinstance(large, Figure) else ""]
    return cells


def shapes(setting: Setting) -> None:
    """One huge function, and its time and memory over those of a tenth the size"""
    compared = ["quick", "optimized", "auto"]
    print_heading([column for tier in compared for column in (tier, "growth")])
    module = setting.scratch / "shape.wasm"
    commands: dict[str, Command] = {
        tier: ["prlimit", f"--data={8 << 30}", *setting.run("--tier", tier, "--invoke", "run", module, "12345")]
        for tier in compared}
    for shape, size in SHAPE_SIZES.items():
        if not setting.wants(shape):
            continue
        rows = []
        for n in size // 10, size:
            generator: Command = [sys.executable, HERE / "wasm-shapes.py", shape, str(n), "-o", module]
            subprocess.run(generator, check=True)
            rows.append(setting.bench.compare(Job(f"{shape} {n}", commands)))
        print_row(f"{shape} {size:,}", growth(*rows))


def spirv(setting: Setting) -> None:
    """Checking the SPIR-V of libclc; spirv-val checks more rules"""
    setting.bench.tabulate([
        Job(module.stem.rstrip("-"), {"spirv-val": ["spirv-val", module], "weft": [setting.weft, "check", module]})
        for module in sorted(Path("/usr/lib/clc").glob("*.spv"))], ["weft"], repeats=3)


def spirv_shapes(setting: Setting) -> None:
    """One SPIR-V function of a million blocks, and its time and memory over those of a tenth the size"""
    module, out = setting.scratch / "shape.spv", setting.scratch / "out.spv"
    commands: dict[str, Command] = {"check": [setting.weft, "check", module],
                                    "opt": [setting.weft, "opt", module, "-o", out],
                                    "fuzz": [setting.weft, "fuzz", module, "--seed", "1", "-o", out]}
    print_heading([column for name in commands for column in (name, "growth")])
    for shape, (size, copies) in SPIRV_SHAPE_SIZES.items():
        if not setting.wants(shape):
            continue
        rows = []
        for n in size // 10, size:
            generator: Command = [sys.executable, HERE / "spirv-shapes.py", shape, str(n), f"--repeat={copies}"]
            subprocess.run([*generator, "-o", module], check=True)
            rows.append(setting.bench.compare(Job(f"{shape} {n}", commands)))
        print_row(f"{shape} {size:,}" + f" x {copies}" * (copies > 1), growth(*rows))


def js(setting: Setting) -> None:
    """JavaScript programs"""
    setting.bench.tabulate([
        Job(script.stem, {"qjs": ["qjs", script], "node": [*NODE, NODE_SHELL, script], "weft": setting.run(script)},
            script.with_suffix(".out").read_bytes())
        for script in sorted(setting.js.glob("*.js")) if setting.wants(script.stem)], ["qjs"])


def specialize(setting: Setting) -> None:
    """Numeric JavaScript programs, with and without type specialization"""
    scripts = [setting.js / f"{name}.js" for name in NUMERIC_SCRIPTS if setting.wants(name)]
    setting.bench.tabulate([
        Job(script.stem, {"all": setting.run(script), "no specialize": setting.run("--disable", "specialize", script)},
            script.with_suffix(".out").read_bytes())
        for script in scripts], ["all"])


def shaders(setting: Setting) -> None:
    """Compute shaders, compilation included: one workgroup, and then many"""
    lavapipe = setting.scratch / "run-compute"
    subprocess.run(["cc", "-O2", "-o", lavapipe, HERE / "run-compute.c", "-lvulkan"], check=True)
    numbers = random.Random(1)
    page = struct.pack("<65536f", *(numbers.uniform(-4, 4) for _ in range(65536)))

    def job(source: Path, groups: int) -> Job:
        module, data = setting.scratch / f"{source.stem}.spv", setting.scratch / f"{groups}.bin"
        subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.1", source, "-o", module], check=True)
        data.write_bytes((page * (groups // 256 + 1))[:1024 * groups])
        return Job(f"{source.stem}, {groups:,}", {
            "lavapipe": [lavapipe, module, str(groups), data, "/dev/stdout"],
            "weft": setting.run("--groups", str(groups), "--buffer", f"0:0={data}", "--save", "0:0=-", module),
        }, has_output=not source.stem.startswith("float-"))

    chosen = {HERE.parent / path: groups for path, groups in SHADERS.items() if setting.wants(Path(path).stem)}
    setting.bench.tabulate([job(source, 1) for source in chosen], ["weft"], repeats=3)
    print()
    setting.bench.tabulate([job(source, groups) for source, groups in chosen.items()], ["lavapipe"])


def plugins(setting: Setting) -> None:
    """A plugin host's load, in processor time; one run"""
    module = subprocess.check_output(["wat2wasm", HERE / "plugin/plugin.wat", "--output=-"])
    host = setting.scratch / "host"
    libraries = [setting.weft.with_name(name) for name in ("libweft-wasm.a", "libweft.a")]
    build: Command = ["cc", "-O2", "-I", HERE.parent / "include", HERE / "plugin/host.c", *libraries, "-o", host]
    subprocess.run(build, check=True)
    hosts: dict[str, Command] = {"node": [*NODE, HERE / "plugin/host.mjs"], "weft": [host]}
    figures = {name: dict(line.split("\t") for line in subprocess.check_output(command, input=module).decode().splitlines())
               for name, command in hosts.items() if shutil.which(command[0])}
    print_heading(list(figures))
    for measure in figures["weft"]:
        print_row(measure, (each.get(measure, "") for each in figures.values()))


def size(setting: Setting) -> None:
    """Size on disk, stripped; the command's counts every library that it links but libc and libm"""
    def stripped(file: Path) -> int:
        command: Command = ["strip", file, "-o", setting.scratch / "stripped"]
        subprocess.run(command, check=True)
        return (setting.scratch / "stripped").stat().st_size

    linked = re.findall(r"=> (\S+)", subprocess.check_output(["ldd", setting.weft], text=True))
    others = [Path(path) for path in linked if not re.search(r"/lib[cm]\.so", path)]
    print_heading(["size"])
    for library in sorted(setting.weft.parent.glob("libweft*.so")):
        print_row(library.name, [f"{stripped(library) / 1000:,.0f} kB"])
    print_row("weft", [f"{sum(map(stripped, [setting.weft, *others])) / 1000:,.0f} kB"])


TABLES = {table.__name__: table
          for table in (wasm, tiers, passes, restless, optimizing, quick, threads, startup, shapes, spirv, spirv_shapes,
                        shaders, js, specialize, plugins, size)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="\n".join(f"{name:14}{each.__doc__}" for name, each in TABLES.items()))
    parser.add_argument("tables", metavar="TABLE", nargs="*", help="those listed below; by default all")
    parser.add_argument("--weft", metavar="PATH", type=Path, default=HERE.parent / "build/weft")
    parser.add_argument("--wasm", metavar="DIR", type=Path, default=HERE.parent / "build-bench/wasm")
    parser.add_argument("--js", metavar="DIR", type=Path, default=HERE.parent / "build-bench/js")
    parser.add_argument("--only", metavar="GLOB", action="append", help="these rows; may be repeated")
    parser.add_argument("--runs", metavar="N", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="processor time, not elapsed time; for a busy machine")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")
    if not os.access(options.weft, os.X_OK):
        parser.error(f"cannot run {options.weft}")

    bench = Bench(options.runs, options.cpu)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        setting = Setting(bench, options.weft.resolve(), options.wasm.resolve(), options.js.resolve(),
                          Path(scratch), options.only or ["*"])
        for name in options.tables or TABLES:
            print(f"### {TABLES[name].__doc__}\n")
            TABLES[name](setting)
            print()
    for fault in bench.faults:
        print(fault, file=sys.stderr)
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
