"""Makes a module of `wasm-opt -ttf` self-contained and deterministic, by editing its text.

What it logs goes into a hash. Every NaN that an engine may choose becomes zero. Each export gains
callers, "check N", that pass it arguments and return the hash."""
import random
import re
import subprocess
from pathlib import Path

FEATURES = ["simd", "sign-ext", "nontrapping-float-to-int", "bulk-memory", "multivalue", "tail-call"]
INTEGERS = ["0", "1", "-1", "2", "7", "-128", "255", "65536", "0x7fffffff", "-0x80000000"]
FLOATS = ["0", "-0", "1", "-2.5", "0x1p31", "0x1p63", "0x1p-149", "inf", "-inf", "nan"]
CALLS_OF_EACH = 2
CHOOSES_NAN = re.compile(r"^ +(f32|f64|f32x4|f64x2)\."
                         r"(?:add|sub|mul|div|min|max|sqrt|ceil|floor|trunc|nearest|demote\w*|promote\w*)\b",
                         re.MULTILINE)

SUPPORT = """
(global $hash (mut i64) (i64.const 0))
(func $log_i64 (param i64)
  (global.set $hash (i64.add (i64.mul (global.get $hash) (i64.const 0x100000001b3)) (local.get 0))))
(func $log_i32 (param i32) (call $log_i64 (i64.extend_i32_u (local.get 0))))
(func $log_f32 (param f32) (call $log_i32 (i32.reinterpret_f32 (local.get 0))))
(func $log_f64 (param f64) (call $log_i64 (i64.reinterpret_f64 (local.get 0))))
(func $log_v128 (param v128)
  (call $log_i64 (i64x2.extract_lane 0 (local.get 0)))
  (call $log_i64 (i64x2.extract_lane 1 (local.get 0))))
(func $settle_f32 (param f32) (result f32)
  (select (local.get 0) (f32.const 0) (f32.eq (local.get 0) (local.get 0))))
(func $settle_f64 (param f64) (result f64)
  (select (local.get 0) (f64.const 0) (f64.eq (local.get 0) (local.get 0))))
(func $settle_f32x4 (param v128) (result v128)
  (v128.and (local.get 0) (f32x4.eq (local.get 0) (local.get 0))))
(func $settle_f64x2 (param v128) (result v128)
  (v128.and (local.get 0) (f64x2.eq (local.get 0) (local.get 0))))
"""


def argument(chance: random.Random, kind: str) -> str:
    if kind == "v128":
        return f"v128.const i32x4 {' '.join(chance.choices(INTEGERS, k=4))}"
    return f"{kind}.const {chance.choice(INTEGERS if kind.startswith('i') else FLOATS)}"


def callers(chance: random.Random, text: str) -> list[str]:
    headers = re.findall(r"\(func \(;(\d+);\) \(type \d+\)(?: \(param (.*?)\))?(?: \(result (.*?)\))?", text)
    signatures = {index: (parameters.split(), results.split()) for index, parameters, results in headers}
    exports = dict(re.findall(r'\(export "(\w+)" \(func (\d+)\)', text))
    made: list[str] = []
    for index in list(exports.values()) * CALLS_OF_EACH:
        parameters, results = signatures[index]
        body = [f"call {exports['hangLimitInitializer']}", *(argument(chance, kind) for kind in parameters),
                f"call {index}", *(f"call $log_{kind}" for kind in reversed(results)),
                f"call {exports['hashMemory']}", "call $log_i32", "global.get $hash"]
        made.append(f'(func (export "check {len(made)}") (result i64) {" ".join(body)})')
    return made


def generate(seed: int, folder: Path) -> str:
    chance = random.Random(seed)
    (folder / "noise").write_bytes(chance.randbytes(chance.choice([4000, 16000, 64000])))
    subprocess.run(["wasm-opt", "-ttf", "noise", "--quiet", *(f"--enable-{name}" for name in FEATURES),
                    *chance.choice(["", "", "--flatten", "--coalesce-locals"]).split(), "-o", "raw.wasm"],
                   cwd=folder, check=True)
    text = subprocess.check_output(["wasm2wat", "--enable-tail-call", folder / "raw.wasm"], text=True)
    added = callers(chance, text)
    text = re.sub(r'\(import "fuzzing-support" "log-(\w+)".*', r"(func (param \1) local.get 0 call $log_\1)", text)
    text = CHOOSES_NAN.sub(r"\g<0> call $settle_\1", text)
    return text.rstrip().removesuffix(")") + SUPPORT + "\n".join(added) + ")\n"
