"""The tables about SPIR-V."""
import random
import struct
import subprocess
import sys
from pathlib import Path

from measure import Command, Figure, Job, cell, print_heading, print_row
from setting import HERE, Setting, growth

SPIRV_SHAPE_SIZES = {"ifs": (334_000, 1), "deadifs": (334_000, 1), "switch": (16_380, 62), "loops": (1000, 250),
                     "chain": (1_000_000, 1)}
SHADERS = {"tests/shaders/collatz.comp": 65_535, "tests/shaders/digits.comp": 65_535,
           "tests/shaders/tree-sum.comp": 65_535, "tests/shaders/float-spiral.comp": 65_535,
           "bench/shaders/hash.comp": 4096, "bench/shaders/float-mandelbrot.comp": 16_384,
           "bench/shaders/float-bodies.comp": 192, "bench/shaders/float-product.comp": 3072,
           "bench/shaders/float-waves.comp": 4096}

# A shader, or the seed of a generated one; and the instructions that the test asks for.
REDUCTIONS: list[tuple[str | int, list[str]]] = [
    ("integers", ["OpSDiv"]), ("arrays", ["OpSwitch", "OpLoad", "OpStore"]), (0, ["OpIMul"]),
    (1, ["OpLoopMerge", "OpStore"]), (5, ["OpPhi", "OpBitwiseXor", "OpAccessChain"])]


def spirv(setting: Setting) -> None:
    """Checking the SPIR-V of libclc"""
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


def instruction_count(module: Path) -> int:
    return len(subprocess.check_output(["spirv-dis", "--no-header", module]).splitlines())


def reduction_source(setting: Setting, which: str | int) -> Path:
    if isinstance(which, str):
        return HERE.parent / f"tests/shaders/{which}.comp"
    source = setting.scratch / f"generated-{which}.comp"
    program = f"import glsl_programs, random; print(glsl_programs.random_program(random.Random({which})))"
    source.write_bytes(subprocess.check_output([sys.executable, "-c", program], cwd=HERE.parent / "tests/cli"))
    return source


def spirv_reduce(setting: Setting) -> None:
    """Reducing a shader while it has some instructions: how many are left, in how many tests and how long"""
    module, out, test, tally = (setting.scratch / name for name in ("in.spv", "out.spv", "test", "tally"))
    commands: dict[str, Command] = {
        "spirv-reduce": ["spirv-reduce", "--step-limit=1000000", f"--temp-file-prefix={setting.scratch}/", module,
                         "-o", out, "--", test],
        "weft": [setting.weft, "reduce", module, "--test", test, "-o", out]}
    print_heading(["instructions", *commands])
    for which, opcodes in REDUCTIONS:
        source = reduction_source(setting, which)
        if not setting.wants(source.stem):
            continue
        subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.1", source, "-o", module], check=True)
        test.write_text(f'#!/bin/sh\necho >> "{tally}"\nspirv-dis --raw-id "$1" -o "{tally}.txt"'
                        + "".join(f' && grep -qw {opcode} "{tally}.txt"' for opcode in opcodes))
        test.chmod(0o700)
        cells = [f"{instruction_count(module):,}"]
        for name, command in commands.items():
            tally.write_text("")
            result = setting.bench.compare(Job(source.stem, {name: command}, has_output=False)).get(name)
            test_count = tally.stat().st_size // setting.bench.runs
            cells.append(f"{instruction_count(out):,} in {test_count:,} tests, {result.seconds:.2f} s"
                         if isinstance(result, Figure) else cell(result))
        print_row(f"{source.stem}: {', '.join(opcodes)}", cells)


def build_lavapipe_runner(setting: Setting) -> Path:
    runner = setting.scratch / "run-compute"
    subprocess.run(["cc", "-O2", "-o", runner, HERE / "run-compute.c", "-lvulkan"], check=True)
    return runner


def shaders(setting: Setting) -> None:
    """Compute shaders, compilation included: one workgroup, and then many"""
    lavapipe = build_lavapipe_runner(setting)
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
