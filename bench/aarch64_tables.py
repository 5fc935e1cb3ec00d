"""The table of code for AArch64. It gives sizes alone, since an emulator cannot tell times."""
import os
import re
import shutil
import subprocess
from pathlib import Path

from measure import Command, print_heading, print_row
from setting import HERE, Setting

CROSS_BUILD = HERE.parent / "build-aarch64/weft"
QEMU: Command = [HERE.parent / ".tools-aarch64/qemu/bin/qemu-execve-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def size_by_cranelift(module: Path, folder: Path) -> int:
    """wasmer leaves the bytes of each function in a file of their own."""
    command: Command = ["wasmer", "compile", "--quiet", "--cranelift", "--target", "aarch64-unknown-linux-gnu",
                        "--compiler-debug-dir", folder, "-o", os.devnull, module]
    subprocess.run(command, check=True, capture_output=True)
    size = sum(file.stat().st_size for file in folder.rglob("*.o") if not file.name.startswith("trampoline"))
    shutil.rmtree(folder)
    return size


def size_by_weft(module: Path) -> int:
    command: Command = [*QEMU, CROSS_BUILD, "compile", "--no-cache", "--tier", "optimized", "--stats", module]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"code\.bytes: (\d+)", report)[0])


def aarch64(setting: Setting) -> None:
    """Optimized code for AArch64, of every function; needs `make aarch64` and wasmer"""
    if not CROSS_BUILD.exists() or not shutil.which("wasmer"):
        print("This table needs `make aarch64` and wasmer.")
        return
    print_heading(["cranelift", "weft", "ratio"])
    for row in setting.rows(setting.wasm / "workloads.tsv"):
        module = setting.wasm / row["module"]
        theirs, ours = size_by_cranelift(module, setting.scratch / "cranelift"), size_by_weft(module)
        print_row(row["name"], [f"{theirs / 1000:,.0f} kB", f"{ours / 1000:,.0f} kB", f"{ours / theirs:.2f}"])
