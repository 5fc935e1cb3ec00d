"""Makes a module of `wasm-opt -ttf` self-contained and deterministic, by editing its text.

What it logs goes into a hash, and binaryen turns every NaN into zero. Each function gains callers,
"check N", that pass it arguments and return the hash of its results, the globals and the memory."""
import random
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

ALWAYS = ["simd", "sign-ext", "nontrapping-float-to-int", "bulk-memory", "multivalue", "tail-call", "reference-types",
          "extended-const"]
NUMBERS = ["i32", "i64", "f32", "f64", "v128"]
INTEGERS = ["0", "1", "-1", "2", "7", "-128", "255", "65536", "0x7fffffff", "-0x80000000"]
FLOATS = ["0", "-0", "1", "-2.5", "0x1p31", "0x1p63", "0x1p-149", "inf", "-inf"]
CALLS_OF_EACH = 2
TYPE = r"\(ref [^)]*\)|\w+"

SUPPORT = """
(global $hash (mut i64) (i64.const 0))
(func $log_i64 (param i64)
  (global.set $hash (i64.add (i64.mul (global.get $hash) (i64.const 0x100000001b3)) (local.get 0))))
(func $log_i32 (param i32) (call $log_i64 (i64.extend_i32_u (local.get 0))))
(func $log_f32 (param f32)
  (call $log_i32 (select (i32.reinterpret_f32 (local.get 0)) (i32.const 0) (f32.eq (local.get 0) (local.get 0)))))
(func $log_f64 (param f64)
  (call $log_i64 (select (i64.reinterpret_f64 (local.get 0)) (i64.const 0) (f64.eq (local.get 0) (local.get 0)))))
(func $log_v128 (param v128)
  (call $log_i64 (i64x2.extract_lane 0 (local.get 0)))
  (call $log_i64 (i64x2.extract_lane 1 (local.get 0))))
"""
THROWING = "(tag $thrown_by_import)"


def default_of(kind: str) -> str:
    if kind in NUMBERS:
        return "v128.const i64x2 0 0" if kind == "v128" else f"{kind}.const 0"
    heap_type = kind[len("(ref null "):-1] if kind.startswith("(") else kind.removesuffix("ref")
    return "ref.null " + {"null": "none"}.get(heap_type, heap_type.replace("null", "no"))


def argument(chance: random.Random, kind: str) -> str:
    if kind not in NUMBERS:
        return default_of(kind)
    if kind == "v128":
        return f"v128.const i32x4 {' '.join(chance.choices(INTEGERS, k=4))}"
    return f"{kind}.const {chance.choice(INTEGERS if kind.startswith('i') else FLOATS)}"


def log(kind: str) -> str:
    return f"call $log_{kind}" if kind in NUMBERS else "ref.is_null call $log_i32"


def results_of(header: str) -> list[str]:
    return re.findall(TYPE, header.partition("(result ")[2])


def callers(chance: random.Random, text: str) -> list[str]:
    """A function that needs a reference that is not null is reached only through the others."""
    state = [f"global.get {name} {log(kind)}"
             for name, kind in re.findall(rf"^ \(global (\S+) \(mut ({TYPE})\)", text, re.MULTILINE)]
    if "(func $hashMemory " in text:
        state.append("call $hashMemory call $log_i32")
    made = [f"(func $log_state {' '.join(state)})"]
    for name, header in re.findall(r"^ \(func (\$(?!deNan|hashMemory)\S+) (.*)", text, re.MULTILINE) * CALLS_OF_EACH:
        parameters = re.findall(rf"\(param \S+ ({TYPE})\)", header)
        if any(re.match(r"\(ref (?!null)", kind) for kind in parameters):
            continue
        body = ["i32.const 100 global.set $hangLimit", *(argument(chance, kind) for kind in parameters), f"call {name}",
                *map(log, reversed(results_of(header))), "call $log_state global.get $hash"]
        made.append(f'(func (export "check {len(made)}") (result i64) {" ".join(body)})')
    return made


def stand_in(found: re.Match[str]) -> str:
    """Logging and throwing do as they say; binaryen's other imports do nothing."""
    what, header = found.groups()
    body = " ".join(map(default_of, results_of(header)))
    if what.startswith("log-"):
        body = "local.get 0 " + log(what.removeprefix("log-"))
    return f" (func {header} {'throw $thrown_by_import' if what == 'throw' else body})"


def generate(seed: int, folder: Path, features: Sequence[str]) -> Path:
    """Leaves the module's text beside the binary module that it returns."""
    chance = random.Random(seed)
    enabled = [f"--enable-{name}" for name in (*ALWAYS, *features)]
    (folder / "noise").write_bytes(chance.randbytes(chance.choice([4000, 16000, 64000])))
    reshaping = chance.choice(["", "", "--coalesce-locals", "--simplify-locals"]).split()
    # Without --dce, binaryen prints unreachable code that it cannot read.
    text = subprocess.run(["wasm-opt", "-ttf", "noise", *enabled, *reshaping, "--denan", "--dce", "-S", "-o", "-"],
                          cwd=folder, check=True, capture_output=True, text=True).stdout
    added = [SUPPORT, THROWING * ("exception-handling" in features), *callers(chance, text)]
    text = re.sub(r'^ \(import "fuzzing-support" "(\S+)" \(func (.*)\)\)$', stand_in, text, flags=re.MULTILINE)
    (folder / "program.wat").write_text(text.rstrip().removesuffix(")") + "\n".join(added) + ")\n")
    subprocess.run(["wasm-as", *enabled, "program.wat", "-o", "program.wasm"], cwd=folder, check=True)
    return folder / "program.wasm"
