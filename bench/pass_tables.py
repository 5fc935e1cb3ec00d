"""The tables about what each pass gains."""
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from measure import Command, Job, print_heading, print_row
from setting import Setting

TIMED_PASSES = ["thread", "layout", "inline", "recount"]
TIMED_MODULES = ["zlib", "bzip2", "lua", "duktape", "sqlite", "stb", "esbuild", "kotlin", "dispatch"]
TIMED_SCRIPTS = ["gl-matrix", "js-sha256", "pako", "octane-crypto", "octane-deltablue", "octane-navier-stokes",
                 "octane-raytrace", "octane-richards"]

COUNTED_PASSES = ["split", "alias", "sink", "scalarize", "branches", "ranges", "stores"]
COUNTED_KOTLIN = {"text": 4, "interpreter": 25, "sequences": 8}
COUNTED_SCRIPTS = ["gl-matrix", "octane-crypto", "octane-raytrace"]
CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--branch-sim=no", "--smc-check=all"]


def variants(setting: Setting, names: list[str], *arguments: str | Path) -> dict[str, Command]:
    return {"all": setting.run(*arguments), **{f"no {name}": setting.run("--disable", name, *arguments) for name in names}}


def passes(setting: Setting) -> None:
    """WebAssembly and JavaScript programs with one pass turned off"""
    jobs = [job for folder in (setting.wasm, setting.wasm3)
            for job in setting.workloads(folder / "workloads.tsv", lambda each: variants(setting, TIMED_PASSES, each.module))
            if job.name in TIMED_MODULES]
    scripts = [setting.js / f"{name}.js" for name in TIMED_SCRIPTS if setting.wants(name)]
    jobs += [Job(script.stem, variants(setting, TIMED_PASSES, script), script.with_suffix(".out").read_bytes())
             for script in scripts]
    setting.bench.tabulate(jobs, ["all"])


def count_instructions(command: Command) -> tuple[int, bytes]:
    """Those of compiled code, which to valgrind is all that has no name; and what the command prints."""
    with tempfile.NamedTemporaryFile("r") as counts:
        done = subprocess.run([*CACHEGRIND, f"--cachegrind-out-file={counts.name}", *command], check=True, capture_output=True)
        return sum(map(int, re.findall(r"^fn=\?\?\?\n0 (\d+)", counts.read(), re.MULTILINE))), done.stdout


def percentage(ratio: float) -> str:
    return f"{ratio - 1:+z.2%}"


def pass_counts(setting: Setting) -> None:
    """Instructions that compiled code runs, and how many more it runs with one pass turned off"""
    kotlin = setting.wasm3 / "wasm/kotlin-jobs.wasm"
    programs: dict[str, Command] = {
        **{f"kotlin-{job}": ["--invoke", job, kotlin, str(size)] for job, size in COUNTED_KOTLIN.items()},
        **{name: [setting.js / f"{name}.js"] for name in COUNTED_SCRIPTS}}
    names = [name for name in COUNTED_PASSES if f"no {name}" not in setting.bench.left_out]
    print_heading(["all", *(f"no {name}" for name in names)])
    rows = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for program in filter(setting.wants, programs):
            commands = variants(setting, names, "--threads", "1", *programs[program])
            counts, outputs = zip(*pool.map(count_instructions, commands.values()))
            if len(set(outputs)) > 1:
                setting.bench.faults.append(f"{program}: the outputs differ")
            rows.append([count / counts[0] for count in counts[1:]])
            print_row(program, [f"{counts[0] / 1e6:.1f} M", *(percentage(ratio) for ratio in rows[-1])])
    print_row("**mean**", ["", *(percentage(geometric_mean(column)) for column in zip(*rows))])
