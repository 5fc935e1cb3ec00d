"""The tables about SPIR-V."""
import random
import struct
import subprocess
import sys
from pathlib import Path

from measure import Command, Job, print_heading, print_row
from setting import HERE, Setting, growth

SPIRV_SHAPE_SIZES = {"ifs": (334_000, 1), "deadifs": (334_000, 1), "switch": (16_380, 62), "loops": (1000, 250),
                     "chain": (1_000_000, 1)}
SHADERS = {"tests/shaders/collatz.comp": 65_535, "tests/shaders/digits.comp": 65_535,
           "tests/shaders/tree-sum.comp": 65_535, "tests/shaders/float-spiral.comp": 65_535,
           "bench/shaders/hash.comp": 4096, "bench/shaders/float-mandelbrot.comp": 16_384,
           "bench/shaders/float-bodies.comp": 192, "bench/shaders/float-product.comp": 3072,
           "bench/shaders/float-waves.comp": 4096}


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
