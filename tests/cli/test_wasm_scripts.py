"""Test scripts: ours in tests/wasm, generated ones, and the specification's if the corpus is there."""
import itertools
import math
import random
import struct
import subprocess
import sys
import unittest

from support import BUILD, ROOT, WEFT, CommandTest, for_target

sys.path.insert(0, str(ROOT / "tests/spec"))
import wast


class ScriptTest(CommandTest):
    def play(self, *scripts):
        """Gives the number of commands, all of which must pass in every mode."""
        tallies = wast.play(WEFT, scripts)
        self.assertEqual([(tally.mode, tally.report[:2000]) for tally in tallies if tally.failed], [])
        return tallies[0].passed

    def play_functions(self, functions, assertions):
        script = self.write("generated.wast", "\n".join(["(module (memory 1)", *functions, ")", *assertions]))
        self.assertEqual(self.play(self.folder / script), 1 + len(assertions))


class Written(ScriptTest):
    """Has a test for each script of tests/wasm."""

    def test_every_allocation_collects(self):
        scripts = [ROOT / "tests/wasm" / name for name in ("exceptions.wast", "gc-objects.wast", "gc-types.wast")]
        for tally in wast.play(WEFT, scripts, [f"{mode} --stress-gc" for mode in wast.MODES]):
            self.assertEqual((tally.failed, tally.report), (0, ""), tally.mode)


for source in ROOT.glob("tests/wasm/*.wast"):
    setattr(Written, f"test_{source.stem}", lambda self, source=source: self.assertGreater(self.play(source), 0))


@unittest.skipUnless(wast.ARCHIVE.exists(), f"no {wast.ARCHIVE}")
class Specification(ScriptTest):
    def test_scripts(self):
        self.assertEqual(self.play(*wast.unpack(self.folder)), 65849)

    def test_every_module_survives_printing(self):
        modules = [module for script in wast.unpack(self.folder) for module in wast.modules_of(script.read_bytes())]
        self.assertGreater(len(modules), 6000)
        names = [self.write(str(index), module) for index, module in enumerate(modules)]
        result = subprocess.run(for_target(BUILD / "tests/fuzzer-wat", *names), cwd=self.folder, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr.rpartition(b"trying ")[2])


class Trap(Exception):
    pass


def signed(value, width):
    value %= 1 << width
    return value - (value >> width - 1 << width)


def quotient(a, b):
    if b == 0:
        raise Trap("integer divide by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def divide_signed(a, b, width):
    if quotient(a, b) == 1 << width - 1:
        raise Trap("integer overflow")
    return quotient(a, b)


# Operands come signed if the name ends in _s, and otherwise unsigned.
ARITHMETIC = {
    "add": lambda a, b, w: a + b, "sub": lambda a, b, w: a - b, "mul": lambda a, b, w: a * b,
    "and": lambda a, b, w: a & b, "or": lambda a, b, w: a | b, "xor": lambda a, b, w: a ^ b,
    "div_s": divide_signed, "div_u": lambda a, b, w: quotient(a, b),
    "rem_s": lambda a, b, w: a - quotient(a, b) * b, "rem_u": lambda a, b, w: a - quotient(a, b) * b,
    "shl": lambda a, b, w: a << b % w, "shr_s": lambda a, b, w: a >> b % w, "shr_u": lambda a, b, w: a >> b % w,
    "rotl": lambda a, b, w: a << b % w | a >> -b % w, "rotr": lambda a, b, w: a >> b % w | a << -b % w,
}
ORDERS = {"lt": int.__lt__, "le": int.__le__, "gt": int.__gt__, "ge": int.__ge__}
COMPARISONS = {"eq": int.__eq__, "ne": int.__ne__, **{name + sign: test for name, test in ORDERS.items()
                                                      for sign in ("_s", "_u")}}
EDGES = [0, 1, 2, 3, 5, 7, 8, 9, 10, 31, 32, 33, 63, 64, 65, 127, 128, 246, 255, 256, 1000, 0x7FFF, 0x8000, 0xFFFF,
         0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x100000000, 0x500000009, 2**63 - 1, 2**63]


class Expressions:
    """Random integer expressions of $x (i32) and $y (i64), each as its text and a function for its value."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def number(self, width):
        pick = self.random.random()
        edge = self.random.choice(EDGES)
        return (edge if pick < 0.6 else -edge if pick < 0.85 else self.random.getrandbits(64)) % (1 << width)

    def constant(self, width, depth=0):
        value = self.number(width)
        return f"(i{width}.const {value})", lambda x, y: value

    def parameter(self, width, depth=0):
        return f"(local.get {width // 64})", lambda x, y: x if width == 32 else y

    def load(self, width, depth=0):
        bits = self.random.choice([bits for bits in (8, 16, 32, 64) if bits <= width])
        sign = self.random.choice("su")
        suffix = f"{bits}_{sign}" if bits < width else ""
        return (f"(i{width}.load{suffix} (i32.const 8))",
                lambda x, y: (signed(y, bits) if sign == "s" else y % (1 << bits)) % (1 << width))

    def narrowed(self, width, depth):
        text, value = self.any(width, depth)
        bits = self.random.choice([8, 16, 32][:width // 32 + 1])
        if self.random.random() < 0.5:
            return f"(i{width}.extend{bits}_s {text})", lambda x, y: signed(value(x, y), bits) % (1 << width)
        return f"(i{width}.and {text} (i{width}.const {(1 << bits) - 1}))", lambda x, y: value(x, y) % (1 << bits)

    def converted(self, width, depth):
        text, value = self.any(96 - width, depth)
        if width == 32:
            return f"(i32.wrap_i64 {text})", lambda x, y: value(x, y) % 2**32
        if self.random.random() < 0.5:
            return f"(i64.extend_i32_u {text})", value
        return f"(i64.extend_i32_s {text})", lambda x, y: signed(value(x, y), 32) % 2**64

    def operation(self, name, compute, width, depth):
        (left, a), (right, b) = self.any(width, depth), self.any(width, depth)
        read = (lambda v: signed(v, width)) if name.endswith("_s") else int
        return f"(i{width}.{name} {left} {right})", lambda x, y: compute(read(a(x, y)), read(b(x, y))) % (1 << width)

    def arithmetic(self, width, depth):
        name = self.random.choice(list(ARITHMETIC))
        return self.operation(name, lambda a, b: ARITHMETIC[name](a, b, width), width, depth)

    def compared(self, width, depth):
        name = self.random.choice(list(COMPARISONS))
        test, holds = self.operation(name, COMPARISONS[name], self.random.choice([32, 64]), depth)
        (yes, a), (no, b) = self.any(width, depth - 1), self.any(width, depth - 1)
        return self.random.choice([
            (test if width == 32 else f"(i64.extend_i32_u {test})", holds),
            (f"(select {no} {yes} {test})", lambda x, y: [b(x, y), a(x, y)][1 - holds(x, y)]),
            (f"(if (result i{width}) {test} (then {yes}) (else {no}))", lambda x, y: (a if holds(x, y) else b)(x, y)),
        ])

    def unused(self, width, depth):
        (dropped, effect), (kept, value) = self.arithmetic(width, depth), self.any(width, depth)
        return f"(block (result i{width}) (drop {dropped}) {kept})", lambda x, y: [effect(x, y), value(x, y)][1]

    def any(self, width, depth):
        leaves = [self.constant, self.constant, self.parameter, self.parameter, self.load]
        inner = [self.narrowed, self.converted, self.compared, self.unused] + [self.arithmetic] * 4
        return self.random.choice(leaves if depth <= 0 or self.random.random() < 0.3 else inner)(width, depth - 1)


def expectation(call, kind, compute):
    try:
        return f"(assert_return {call} ({kind}.const {compute()}))"
    except Trap as trap:
        return f'(assert_trap {call} "{trap}")'


class Generated(ScriptTest):
    def test_integer_expressions(self):
        """Narrow values in wide registers, wide constants, and traps whose results are unused."""
        make = Expressions(seed=1)
        functions, assertions = [], []
        for index in range(1500):
            width = 32 << index % 2
            text, value = (make.compared if index % 5 == 0 else make.arithmetic)(width, index % 4)
            functions.append(f'(func (export "{index}") (param i32 i64) (result i{width})'
                             f" (i64.store (i32.mul (memory.size) (i32.const 8)) (local.get 1)) {text})")
            for x, y in ((make.number(32), make.number(64)) for _ in range(5)):
                assertions.append(expectation(f'(invoke "{index}" (i32.const {x}) (i64.const {y}))',
                                              f"i{width}", lambda: value(x, y)))
        self.play_functions(functions, assertions)

    def test_division_by_constants(self):
        functions, assertions = [], []
        make = Expressions(seed=2)
        for width, name, edge, sign in itertools.product((32, 64), ("div_s", "div_u", "rem_s", "rem_u"), EDGES, (1, -1)):
            read = (lambda v: signed(v, width)) if name.endswith("_s") else (lambda v: v % (1 << width))
            divisor, kind, label = read(edge * sign), f"i{width}", len(functions)
            functions.append(f'(func (export "{label}") (param {kind}) (result {kind})'
                             f" ({kind}.{name} (local.get 0) ({kind}.const {divisor})))")
            for a in map(read, (-1, 1 << width - 1, (1 << width - 1) - 1, divisor - 1, -divisor, make.number(width))):
                assertions.append(expectation(f'(invoke "{label}" ({kind}.const {a}))', kind,
                                              lambda: ARITHMETIC[name](a, divisor, width)))
        self.play_functions(functions, assertions)

    def test_truncation_at_its_edges(self):
        """Of a parameter and of a constant, with the result used and unused."""
        functions, assertions = [], []
        for width, source, sign in itertools.product((32, 64), "fd", "su"):
            kind, floating = f"i{width}", "f32" if source == "f" else "f64"
            low, high = (-(1 << width - 1), 1 << width - 1) if sign == "s" else (0, 1 << width)

            def truncate(value):
                if math.isnan(value):
                    raise Trap("invalid conversion to integer")
                if math.isinf(value) or not low <= int(value) < high:
                    raise Trap("integer overflow")
                return int(value)

            def neighbours(edge):
                whole = "i" if source == "f" else "q"
                [bits] = struct.unpack(whole, struct.pack(source, edge))
                return [struct.unpack(source, struct.pack(whole, bits + step))[0] for step in (-1, 0, 1)]

            for value in [math.nan, math.inf, -math.inf, -0.0, *neighbours(low - 1), *neighbours(high), *neighbours(high / 2)]:
                constant = f"({floating}.const {value.hex()})"
                for operand, is_used in itertools.product((constant, "(local.get 0)"), (True, False)):
                    text, label = f"({kind}.trunc_{floating}_{sign} {operand})", len(functions)
                    functions.append(f'(func (export "{label}") (param {floating}) (result {kind})'
                                     f" {text if is_used else f'(drop {text}) ({kind}.const 0)'})")
                    assertions.append(expectation(f'(invoke "{label}" {constant})', kind,
                                                  lambda: truncate(value) * is_used))
        self.play_functions(functions, assertions)

    def test_copies_and_fills_of_each_short_length(self):
        """With the length known and unknown; overlapping both ways; and out of bounds, writing nothing."""
        window, start = 160, 65536 - 160
        functions = [f"""(func (export "reset") (local $i i32) (loop
            (i32.store8 offset={start} (local.get $i) (local.get $i))
            (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const {window})))))
          (func (export "hash") (result i32) (local $i i32) (local $h i32) (loop
            (local.set $h (i32.add (i32.mul (local.get $h) (i32.const 31)) (i32.load8_u offset={start} (local.get $i))))
            (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const {window}))))
            (local.get $h))"""]
        assertions = []
        for length, name, is_known in itertools.product([*range(35), 63, 64, 65, 113, 127, 128, 129], ("copy", "fill"), (True, False)):
            label = f"{name} {length if is_known else 'any'}"
            if is_known or length == 0:
                functions.append(f'(func (export "{label}") (param i32 i32 i32) (memory.{name} (local.get 0)'
                                 f" (local.get 1) {f'(i32.const {length})' if is_known else '(local.get 2)'}))")
            last = window - length
            for target, source in ((3, 4), (5, 4), (last, 0), (0, last), (last + 1, 0), (0, last + 1)):
                memory = bytearray(range(window))
                call = f'(invoke "{label}" (i32.const {start + target}) (i32.const {start + source}) (i32.const {length}))'
                if target > last or (name == "copy" and source > last):
                    call = f'(assert_trap {call} "out of bounds memory access")'
                else:
                    memory[target:target + length] = (memory[source:source + length] if name == "copy"
                                                      else [(start + source) % 256] * length)
                digest = sum(byte * 31**place for place, byte in enumerate(reversed(memory))) % 2**32
                assertions += ['(invoke "reset")', call, f'(assert_return (invoke "hash") (i32.const {digest}))']
        self.play_functions(functions, assertions)
