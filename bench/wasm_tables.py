"""The tables about WebAssembly."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Command, Job, print_heading, print_row
from setting import HERE, NODE, RUN_WASI, Setting, Workload, growth

TURBOFAN = ["--no-liftoff", "--no-wasm-dynamic-tiering"]
LIFTOFF = ["--liftoff", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"]
EAGERLY = ["--no-wasm-lazy-compilation", "--single-threaded", "--wasm-num-compilation-tasks=0"]
SHAPE_SIZES = {"nest": 20_000, "chain": 100_000, "table": 60_000, "live": 20_000, "loops": 20_000,
               "rows": 20_000, "ifs": 20_000, "exits": 20_000, "stack": 20_000, "calls": 20_000,
               "stores": 20_000, "states": 20_000, "breaks": 20_000, "edges": 20_000, "cases": 20_000,
               "scopes": 20_000, "invariants": 20_000, "fan": 40_000, "tries": 20_000, "clauses": 20_000,
               "guarded": 20_000, "group": 20_000, "escapes": 20_000}


def engines(setting: Setting, module: Path) -> dict[str, Command]:
    return {
        "native": [setting.wasm / "native" / module.stem],
        "node": [*NODE, RUN_WASI, module],
        "cranelift": ["wasmer", "run", "--cranelift", "--disable-cache", module, "--"],
        "weft": setting.run(module),
    }


def compiled_by_llvm(module: Path) -> Path:
    """The best code that a peer makes of the module. No figure counts the time that this takes."""
    compiled = module.with_suffix(".wasmu")
    if not compiled.exists() or compiled.stat().st_mtime < module.stat().st_mtime:
        command: Command = ["wasmer", "compile", "--llvm", "-o", compiled, module]
        subprocess.run(command, check=True, capture_output=True)
    return compiled


def whole_programs(setting: Setting, table: str) -> None:
    def commands(each: Workload) -> dict[str, Command]:
        usual = engines(setting, each.module)
        # LLVM takes too long over esbuild, the one module without a native twin.
        if not (shutil.which("wasmer") and Path(usual["native"][0]).exists()):
            return usual
        return {"native": usual["native"], "llvm": ["wasmer", "run", "--llvm", compiled_by_llvm(each.module), "--"], **usual}

    setting.bench.tabulate(setting.workloads(setting.wasm / table, commands), ["native", "llvm", "node", "cranelift"])


def wasm(setting: Setting) -> None:
    """WebAssembly programs, compilation included; native is clang -O2, and llvm is compiled beforehand"""
    whole_programs(setting, "workloads.tsv")


def wasm_long(setting: Setting) -> None:
    """The same programs on longer jobs"""
    whole_programs(setting, "workloads-long.tsv")


def beside_node(setting: Setting, table: str) -> None:
    def commands(each: Workload) -> dict[str, Command]:
        runner = HERE / "run-wasi-threads.mjs" if each.module.stem.endswith("-threads") else RUN_WASI
        return {"node": [*NODE, runner, *each.options, each.module], "weft": setting.run(*each.options, each.module)}

    setting.bench.tabulate(setting.workloads(setting.wasm3 / table, commands), ["node"])


def wasm3(setting: Setting) -> None:
    """Programs with exceptions, GC, threads or a 64-bit memory"""
    beside_node(setting, "workloads.tsv")


def wasm3_long(setting: Setting) -> None:
    """Longer jobs of those kinds"""
    beside_node(setting, "workloads-long.tsv")


def tiers(setting: Setting) -> None:
    """The same programs in each tier"""
    jobs = setting.workloads(setting.wasm / "workloads.tsv", lambda each: {
        tier: setting.run("--tier", tier, each.module) for tier in ("quick", "optimized", "auto")})
    setting.bench.tabulate(jobs, ["optimized"])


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
    subprocess.run([setting.weft, "asm", "--kind=wat", "-", "-o", module], input=text.encode(), check=True)
    setting.bench.tabulate([
        Job(f"every {1 << shift:,}",
            {tier: setting.run("--tier", tier, "--invoke", "run", module, str(1 << 27), str(shift))
             for tier in ("quick", "auto")})
        for shift in (0, 10, 16, 21)], ["quick"])


def changing(setting: Setting) -> None:
    """A program whose hot path changes after it was optimized, and one that has the new path from the start"""
    def run(export: str, before: int, *options: str) -> Command:
        return setting.run(*options, "--invoke", export, HERE / "changing-path.wat", str(before), str(300_000_000))

    setting.bench.tabulate([
        Job(export, {"steady": run(export, 0), "changing": run(export, 3_000_000),
                     "no recount": run(export, 3_000_000, "--disable", "recount")}, has_output=False)
        for export in ("calls", "long-call", "one-loop", "two-loops") if setting.wants(export)], ["steady"])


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


def plugins(setting: Setting) -> None:
    """A plugin host's load, in processor time; one run"""
    module = subprocess.check_output([setting.weft, "asm", HERE / "plugin/plugin.wat", "-o", "-"])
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
