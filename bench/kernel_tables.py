"""The table of llama.cpp's compute kernels, on the sizes of a model of seven billion parameters."""
import math
import os
import random
import re
import struct
import subprocess
import sys
from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import sub
from pathlib import Path

from measure import Command, Job, print_heading, print_row
from setting import HERE, Setting
from spirv_tables import build_lavapipe_runner

WIDTH = 4096  # of the model
TOKENS = 2048
PATTERN = 4099  # blocks after which a tensor repeats; a prime, so that no two of its rows are alike

Maker = Callable[[random.Random], bytes]


@dataclass
class Format:
    """How a block of so many numbers is stored."""

    count: int
    make: Maker


def half(source: random.Random, most: float) -> bytes:
    return struct.pack("<e", source.uniform(-most, most))


F32 = Format(1, lambda source: struct.pack("<f", source.uniform(-1, 1)))
F16 = Format(1, lambda source: half(source, 1))
Q4_0 = Format(32, lambda source: half(source, 0.1) + source.randbytes(16))
Q8_0 = Format(32, lambda source: half(source, 0.01) + source.randbytes(32))
Q4_K = Format(256, lambda source: half(source, 0.001) + half(source, 0.01) + source.randbytes(140))
Q6_K = Format(256, lambda source: source.randbytes(208) + half(source, 0.0003))
Q8_1 = Format(128, lambda source: b"".join(half(source, 0.01) for _ in range(8)) + source.randbytes(128))
ZERO = Format(1, lambda source: bytes(4))
UNUSED = (ZERO, 4)


@dataclass
class Kernel:
    shader: str
    groups: tuple[int, ...]
    tensors: list[tuple[Format, int]]  # by binding, with how many numbers each has; the result starts as zeros
    result: int
    push: list[int | float]
    constants: dict[int, int] = field(default_factory=dict)
    tolerance: float = 1e-5  # as a share of the largest result; 0 for the same bits


def matrix_product(shader: str, left: Format, right: Format, depth: int, rows_each: int = 4) -> Kernel:
    """With the tiles that llama.cpp gives a device whose subgroups have 8 invocations."""
    m, n, k = WIDTH, 64, WIDTH
    tiles = {0: 128, 1: 64, 2: 64, 3: depth, 4: 8, 5: 32, 6: 2, 7: rows_each, 8: 2, 10: 8, 11: 1}
    return Kernel(shader, (m // 64, n // 64), [(left, m * k), (right, n * k), (ZERO, m * n)], 2,
                  [m, n, k, k, k, m, m * k, n * k, m * n, 0, 1, k, 1, 1, 1, 1], tiles, 2e-3)


def vector_product(shader: str, weights: Format) -> Kernel:
    m, n, k = 11008, 4, WIDTH  # each of n vectors is a batch of its own
    return Kernel(shader, (m // 2, n), [(weights, m * k), (F32, n * k), (ZERO, m * n), UNUSED, UNUSED], 2,
                  [k, k, k, m, m * k, k, m, 0, 0, 1, n, n, 1], {0: 32, 1: 2, 2: 1}, 1e-4)


def shape(columns: int, rows: int) -> list[int | float]:
    """The extents and the strides of a matrix, on four axes."""
    return [columns, rows, 1, 1, 1, columns, columns * rows, columns * rows]


def one_operand(shader: str, groups: tuple[int, ...], parameter: float) -> Kernel:
    """It divides by multiplying, and for powers of two each factor is 1."""
    count = WIDTH * TOKENS
    shifts = (count.bit_length() - 1) * 0x101 + (WIDTH.bit_length() - 1 << 16)
    return Kernel(shader, groups, [(F32, count), (ZERO, count)], 1,
                  [count, *shape(WIDTH, TOKENS) * 2, 0, parameter, 0, 0, 0, *[1, 1, 1, shifts] * 2])


def attention(shader: str, tolerance: float) -> Kernel:
    heads, size, queries, keys, half_floats = 32, 128, 32, 1024, 1
    cache = (F16, heads * keys * size)
    return Kernel(shader, (queries // 4, heads),
                  [(F32, heads * queries * size), cache, cache, UNUSED, UNUSED, (ZERO, heads * queries * size), UNUSED], 5,
                  [queries, keys, heads, queries, 1, heads, 1, heads, 1, heads, 1, 0, 0, 0,
                   size, 4 * size * queries, 0, size, 2 * size * keys, 0, size, 2 * size * keys, 0,
                   1.0, 0.0, 0.0, heads, 1.0, 1.0, 1, keys, 1],
                  {0: 32, 1: 4, 2: 32, 3: size, 4: size, 5: 0, 6: 8, 7: 1, 8: 8, 12: half_floats, 13: half_floats}, tolerance)


KERNELS = [
    matrix_product("matmul_f32_f32_fp32", F32, F32, 16),
    matrix_product("matmul_f16", F16, F16, 16),
    matrix_product("matmul_q4_0_f32", Q4_0, F32, 32),
    matrix_product("matmul_q4_0_q8_1", Q4_0, Q8_1, 32, rows_each=2),
    vector_product("mul_mat_vec_f16_f32_f32", F16),
    vector_product("mul_mat_vec_q8_0_f32_f32", Q8_0),
    vector_product("mul_mat_vec_q4_k_f32_f32_subgroup", Q4_K),
    vector_product("mul_mat_vec_q6_k_f32_f32_subgroup", Q6_K),
    Kernel("soft_max_f32", (512, TOKENS // 512), [(F32, WIDTH * TOKENS), UNUSED, UNUSED, (ZERO, WIDTH * TOKENS)], 3,
           [WIDTH, 0, WIDTH, TOKENS, 1, 1, 1, 0, 0, 0, 4.0, 0.0, 1.0, 1.0, 1, TOKENS, 0], {0: 512}),
    Kernel("rms_norm_f32", (TOKENS,), [(F32, WIDTH * TOKENS), (F32, WIDTH), (ZERO, WIDTH * TOKENS)], 2,
           [WIDTH * TOKENS, *shape(WIDTH, TOKENS), *shape(WIDTH, 1), *shape(WIDTH, TOKENS), 0, 1e-5, 0, 0], {1: 1}),
    one_operand("norm_f32", (512, TOKENS // 512), 1e-5),
    one_operand("gelu_f32", (512, WIDTH * TOKENS // 512**2), 0),
    Kernel("argsort_f32", (1, TOKENS), [(F32, 1024 * TOKENS), UNUSED, (ZERO, 1024 * TOKENS)], 2,
           [1024, 1024, 10, TOKENS, 0, 0, 0, 0, 0], {0: 1024, 1: 10}, 0),
    attention("flash_attn_f32_f16_fp32", 1e-4),
]


def tensor_file(folder: Path, binding: int, stored: Format, count: int) -> Path:
    source, blocks = random.Random(binding), count // stored.count
    pattern = b"".join(stored.make(source) for _ in range(PATTERN))
    path = folder / f"{binding}.bin"
    path.write_bytes((pattern * (blocks // PATTERN + 1))[:len(pattern) // PATTERN * blocks])
    return path


def commands_of(setting: Setting, lavapipe: Path, kernel: Kernel, module: Path) -> dict[str, Command]:
    folder = setting.scratch / kernel.shader
    folder.mkdir()
    files = [tensor_file(folder, binding, *tensor) for binding, tensor in enumerate(kernel.tensors)]
    push = folder / "push.bin"
    push.write_bytes(b"".join(struct.pack("<f" if isinstance(each, float) else "<I", each) for each in kernel.push))
    groups = ",".join(map(str, kernel.groups))
    options = ["--push", str(push), *(word for each in kernel.constants.items() for word in ("--spec", "%d=%d" % each))]

    def buffers(prefix: str, first: int) -> list[str]:
        return [word for binding, file in list(enumerate(files))[first:] for word in ("--buffer", f"{prefix}{binding}={file}")]

    return {"lavapipe": [lavapipe, module, groups, files[0], "/dev/stdout", *options, *buffers("", 1),
                         "--save", str(kernel.result)],
            "weft": setting.run("--groups", groups, *options, *buffers("0:", 0), "--save", f"0:{kernel.result}=-", module)}


def disagreement(kernel: Kernel, expected: bytes, actual: bytes) -> str | None:
    if not any(expected):
        return "lavapipe gives only zeros"
    if kernel.tolerance == 0 or len(expected) != len(actual):
        return None if expected == actual else "the results differ"
    wanted, found = array("f", expected), array("f", actual)
    error = max(map(math.fabs, map(sub, wanted, found))) / max(map(math.fabs, wanted))
    is_finite = math.isfinite(sum(wanted) + sum(found))
    return None if is_finite and error <= kernel.tolerance else f"the results differ by {error:.2g} of the largest"


def outcome_of(setting: Setting, module: Path) -> str:
    """With its specialization constants as they are declared."""
    result = subprocess.run(setting.compile("optimized", 1, module), capture_output=True, text=True)
    if result.returncode not in (0, 1):
        setting.bench.faults.append(f"{module.stem}: status {result.returncode}")
    return re.sub(r"%\d+", "a constant", result.stderr.partition("error: ")[2].partition(";")[0].strip()) or "it compiles"


def kernels(setting: Setting) -> None:
    """Kernels of llama.cpp, compilation and files included"""
    os.environ["LP_NATIVE_VECTOR_WIDTH"] = "256"  # so that its subgroups are as large as ours
    shaders = setting.wasm.parent / "ggml"
    if not shaders.is_dir():
        subprocess.run([sys.executable, HERE / "ggml-shaders.py", shaders], check=True)
    lavapipe = build_lavapipe_runner(setting)
    jobs = []
    for kernel in KERNELS:
        if setting.wants(kernel.shader):
            commands = commands_of(setting, lavapipe, kernel, shaders / f"{kernel.shader}.spv")
            expected, actual = (subprocess.run(each, check=True, capture_output=True).stdout for each in commands.values())
            if fault := disagreement(kernel, expected, actual):
                setting.bench.faults.append(f"{kernel.shader}: {fault}")
            jobs.append(Job(kernel.shader, commands, has_output=False))
    setting.bench.tabulate(jobs, ["lavapipe"])

    print()
    print_heading(["shaders"])
    modules = [each for each in shaders.iterdir() if setting.wants(each.stem) and b"cooperative_matrix" not in each.read_bytes()]
    for outcome, count in Counter(outcome_of(setting, each) for each in modules).most_common():
        print_row(outcome, [f"{count:,}"])
