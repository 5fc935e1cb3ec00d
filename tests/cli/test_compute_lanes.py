"""Invocations in the lanes of vectors: against one at a time, against lavapipe, and at fault."""
import itertools
import math
import os
import random
import struct

from glsl_lanes import GROUPS, random_lanes_program
from test_compute import ShaderTest, lavapipe, words

FIRST_SEED = int(os.environ.get("WEFT_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("WEFT_GENERATED_SHADERS", 8)))


class Generated(ShaderTest):
    def generate(self, seed, **features):
        """Makes plain.spv and optimized.spv, and gives the buffer's contents."""
        source = random.Random(seed)
        text, size = random_lanes_program(source, **features)
        self.tool("glslangValidator", "--target-env", "vulkan1.1", self.write("shader.comp", text), "-o", "plain.spv")
        self.tool("spirv-opt", "-O", "plain.spv", "-o", "optimized.spv")
        return source.randbytes(size)

    def run_in(self, lanes, shader, contents):
        result = self.weft("run", "--groups", GROUPS, "--lanes", lanes, "--buffer", f"0:0={self.write('in.bin', contents)}",
                           "--save", "0:0=-", shader, status=None)
        return result.returncode, result.err, result.stdout

    def test_lanes_give_the_same_bits_and_name_the_same_fault(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                contents = self.generate(seed, has_narrow_types=True)
                expected = self.run_in("never", "plain.spv", contents)
                self.assertEqual(expected[:2], (0, ""))
                self.assertNotEqual(expected[2], contents)
                for shader in "plain.spv", "optimized.spv":
                    self.assertTrue(self.run_in("always", shader, contents) == expected, shader)
                short = contents[:random.Random(seed).randrange(len(contents) * 9 // 10)]
                self.assertEqual(self.run_in("always", "plain.spv", short), self.run_in("never", "plain.spv", short))

    def test_subgroups_agree_with_lavapipe(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                contents = self.generate(seed, has_subgroups=True)
                if "VK_ICD_FILENAMES" in os.environ:
                    self.tool(lavapipe(), "plain.spv", str(GROUPS), self.write("in.bin", contents), "expected.bin")
                    expected = (self.folder / "expected.bin").read_bytes()
                else:  # Mesa 22.3 miscompiles loops and lacks clusters, so the forms are only held against each other.
                    expected = self.result("plain.spv", contents, "--groups", GROUPS, "--tier", "quick")
                self.assertTrue(self.result("plain.spv", contents, "--groups", GROUPS) == expected)


INTEGER_FORMS = ["x + y", "x - y", "x * y", "x / y", "x % y", "x / T(7)", "x % T(10)", "x / T(-4)", "x / T(-1)", "x / same",
                 "x << y", "x >> y", "x >> same", "x << 5", "~x ^ y", "x & y | same", "min(x, y)", "max(x, y)", "x < y",
                 "x <= y", "x > y", "x >= y", "x == y", "x != y", "x < y != (y < same)", "same > T(0) ? x : y",
                 "floatBitsToUint(float(x))", "doubleBitsToUint64(double(x))",
                 "int8_t(x)", "uint16_t(x)", "int64_t(x) >> 9", "uint(x & T(1)) + uint(y & T(1))"]
WORD_FORMS = ["findMSB(x)", "findLSB(x)", "bitCount(x)", "bitfieldReverse(x)", "bitfieldExtract(x, int(y & T(15)), 9)",
              "high(x, y)"]
FLOAT_FORMS = ["x + y", "x - y", "x * y", "x / y", "x / T(8)", "-x", "abs(x)", "sign(x)", "min(x, y)", "max(x, y)",
               "max(x, T(0))", "min(x, T(0))", "clamp(x, T(-1), y)", "floor(x)", "ceil(x)", "trunc(x)", "round(x)", "sqrt(x)",
               "mod(x, y)", "x < y", "x <= y", "x > y", "x >= y", "x == y", "x != y", "isnan(x)", "isinf(x)", "int(x) & 127",
               "uint(x) >> 24", "int64_t(x) & 127l", "uint64_t(x) >> 56", "float16_t(x)", "float(x)", "double(x)",
               "same > T(0) ? x : y", "ldexp(x, int(y))", "frexp(x, exponent)"]


class Operations(ShaderTest):
    def agree(self, kind, code, numbers, forms, declarations=""):
        """On every pair of the numbers."""
        row, pairs = 2 + len(forms), list(itertools.product(numbers, repeat=2))
        shader = self.glsl(f"""#extension GL_EXT_shader_explicit_arithmetic_types : require
            #define T {kind}
            layout(local_size_x = {len(numbers)}) in; layout(binding = 0) buffer Data {{ T data[]; }};
            {declarations}
            void main() {{
                uint at = gl_GlobalInvocationID.x * {row}u; int exponent;
                T x = data[at], y = data[at + 1u], same = data[gl_WorkGroupID.x * {row}u + 1u];
                {"".join(f"data[at + {2 + i}u] = T({form});" for i, form in enumerate(forms))}
            }}""")
        contents = b"".join(struct.pack(f"<{row}{code}", *pair, *[0] * len(forms)) for pair in pairs)
        results = [self.result(shader, contents, "--groups", len(numbers), "--reproducible", "--lanes", lanes)
                   for lanes in ("always", "never")]
        size = struct.calcsize(code)
        wrong = [(kind, forms[at % row - 2], pairs[at // row]) for at in range(len(contents) // size)
                 if results[0][at * size:][:size] != results[1][at * size:][:size]]
        self.assertEqual(wrong[:5], [])
        self.assertNotEqual(results[0], contents)

    def test_integers(self):
        for (bits, code), prefix in itertools.product([(8, "B"), (16, "H"), (32, "I"), (64, "Q")], ["", "u"]):
            top = 2**(bits - 1)
            numbers = [each % 2**bits for each in (0, 1, 2, 7, 31, 33, 64, top - 1, top, top + 1, -1, -7, top // 3,
                                                   2**25 - 1, 0x1234567890abcdef, -0x1234567890abcdef)]
            high = f"T high(T x, T y) {{ T high, low; {prefix or 'i'}mulExtended(x, y, high, low); return high; }}"
            self.agree(f"{prefix}int{bits}_t", code, numbers, INTEGER_FORMS + WORD_FORMS * (bits == 32), high * (bits == 32))

    def test_floats(self):
        numbers = [0.0, -0.0, 1, -1, 0.5, -2.5, 3.5, 1e-7, 1000.25, 60000, math.inf, -math.inf, math.nan]
        for kind, code, more in [("float16_t", "e", []), ("float", "f", [1e-44, 3e9, -3e9, 1e19]),
                                 ("double", "d", [1e-320, 3e9, -3e9, 1e19])]:
            self.agree(kind, code, numbers + more, FLOAT_FORMS)


class Unrolling(ShaderTest):
    def test_loops_that_are_unrolled_keep_their_exits_and_their_checks(self):
        for lanes in "always", "never":
            shader = self.main("""uint me = gl_LocalInvocationIndex, v[4], i = 0u, a = 1u, b = 2u;
                for (; i < 4u; i++) { if (i == me) break; if (i == 1u) continue; v[i] = a; uint c = a; a = b; b = c + 10u; }
                int k = 3; do v[k] += uint(k) * 100u; while (--k > 1);
                data[me] = v[0] + v[1] + v[2] + v[3] + i * 1000u;""", size=6)
            self.assertEqual(self.result(shader, bytes(24), "--lanes", lanes), words(500, 1501, 2501, 3503, 4514, 4514))
            shader = self.main("uint v[4]; for (uint i = 0u; i < 5u; i++) if (gl_LocalInvocationIndex == 3u) v[i] = i;"
                               "data[0] = v[1];", size=6)
            self.fails(shader, "--lanes", lanes, status=134, saying="invocation (3, 0, 0) reaches outside the variable %v")


class Sizes(ShaderTest):
    def test_more_variables_and_paths_than_phis_are_made_for(self):
        count = 300
        shader = self.main("uint me = gl_LocalInvocationIndex;" + "".join(f"uint v{i} = {i}u;" for i in range(count))
                           + f"for (uint k = me; k < {count}u; k += 2u) {{"
                           + "".join(f"if (k == {i}u) {{ v{i} += v{max(i - 2, 0)}; continue; }}" for i in range(count))
                           + f"}} barrier(); data[me] = v{count - 1} + v{count - 2};", size=3)
        evens, odds = sum(range(0, count, 2)), sum(range(1, count, 2))
        for lanes in "always", "never":
            self.assertEqual(self.result(shader, bytes(12), "--lanes", lanes),
                             words(evens + count - 1, odds + count - 2, evens + count - 1))


class Faults(ShaderTest):
    def names(self, body, invocation, contents=bytes(256), size=16, saying="out of bounds", declarations=""):
        shader = self.main("uint me = gl_LocalInvocationIndex;" + body, declarations, size=size)
        errors = [self.fails(shader, "--lanes", lanes, contents=contents, status=134, saying=saying).err
                  for lanes in ("always", "never")]
        self.assertIn(f"invocation ({invocation}, 0, 0)", errors[0])
        self.assertEqual(*errors)

    def test_a_late_fault_of_an_early_lane_comes_first(self):
        self.names("if (me == 13u) data[1000] = 1u; data[me == 10u ? 2000u : me] = 2u;", 10)
        self.names("for (uint i = me; i < 100u; i += 8u) data[i] = 1u;", 0, bytes(4 * 65))
        self.names("uvec2 v = uvec2(data[0]); if (me == 6u) v[me] = 1u; if (me == 5u) data[1] = data[data[0] - 1u];"
                   "data[2u + me] = v.x;", 5)

    def test_a_lane_at_fault_keeps_no_loop_going(self):
        self.names("uint i = me; while (data[i] != 1u) i += 16u;", 3, words(1, 1, 1, *[0] * 61))
        self.names("if (me > 2u) { uint step = data[1000], i = 0u; while (i != 5u) i += step; data[0] = i; }", 3)

    def test_a_lane_that_is_not_active_neither_traps_nor_stores(self):
        for count in 1, 7, 9:
            for kind, size in ("uint", 4), ("uvec2", 8), ("uvec4", 16), ("uint16_t", 2), ("uint8_t", 1):
                shader = self.glsl(f"""#extension GL_EXT_shader_explicit_arithmetic_types : require
                    layout(local_size_x = 12) in; layout(binding = 0) buffer Data {{ {kind} data[]; }};
                    void main() {{
                        uint me = gl_LocalInvocationIndex;
                        if (me < {count}u && me != 3u) data[me] = ~data[me];
                        if (me < {count}u && me != 3u) data[min(me, me * me)] ^= {kind}(1);
                    }}""")
                self.assertEqual(self.result(shader, bytes(size * count), "--lanes", "always"),
                                 b"".join((bytes(size) if me == 3 else (b"\xfe\xff\xff\xff" * 4)[:size])
                                           for me in range(count)))

    def test_a_barrier_that_only_some_lanes_reach(self):
        for body, invocation in [("if (me != 10u) barrier();", 10), ("if (me == 11u) barrier();", 11),
                                 ("if (me < 8u) barrier();", 8), ("if (me % 2u == 0u) barrier(); else barrier();", 1)]:
            self.names(body, invocation, saying="divergent barrier")
        self.names("if (me > 4u) barrier(); else if (me == 2u) data[1000] = 1u;", 2)
        self.fails(self.main("uint me = gl_LocalInvocationIndex; if (me == 1u) barrier(); data[me] = subgroupAdd(me);",
                             "#extension GL_KHR_shader_subgroup_arithmetic : require", size=8),
                   status=134, saying="invocation (1, 0, 0) waits here, but invocation (0, 0, 0) goes on without it")

    def test_a_short_block_traps_only_where_it_is_read(self):
        shader = self.main("if (data[gl_LocalInvocationIndex] == 1u) data[0] = far;",
                           "layout(push_constant) uniform Push { uint near, far; };", size=8)
        self.write("push.bin", words(1))
        self.assertEqual(self.result(shader, bytes(32), "--push", "push.bin"), bytes(32))
        self.fails(shader, "--push", "push.bin", contents=words(0, 0, 1, 1, 0, 0, 0, 0), status=134,
                   saying="invocation (2, 0, 0) reaches outside the push constants")


class Choice(ShaderTest):
    def runs_in_lanes(self, body):
        shader = self.main("uint me = gl_GlobalInvocationID.x, x = data[me];" + body, size=64)
        self.weft("explain", "-o", "page.html", "--buffer", f"0:0={self.write('in.bin', bytes(256))}", shader)
        return "i32x4." in (self.folder / "page.html").read_text()

    def test_lanes_are_left_where_they_would_lose(self):
        work = "for (uint i = 0u; i < x; i++) data[x % 64u] += data[i % 7u] / (x + {}u);"
        self.assertTrue(self.runs_in_lanes(work.format(1)))
        self.assertFalse(self.runs_in_lanes(
            "switch (x) {" + "".join(f"case {key}u: {work.format(key)} break;" for key in range(1, 20)) + "}"))

    def test_a_retried_update_runs_in_lanes(self):
        self.assertTrue(self.runs_in_lanes("for (uint i = 0u; i < 99u; i++) for (uint k = 0u; k < 99u; k++) x = x * x + k;"
                                           "for (uint seen; (seen = atomicCompSwap(data[0], x, x + 1u)) != x;) x = seen;"))

    def test_a_lock_does_not_hang_its_subgroup(self):
        shader = self.main("while (atomicCompSwap(data[0], 0u, 1u) != 0u) {} data[1]++; atomicExchange(data[0], 0u);", size=64)
        self.assertEqual(self.result(shader, bytes(8), "--timeout", 20), words(0, 64))
