"""Invocations in the lanes of vectors: against one at a time, against lavapipe, and at fault."""
import os
import random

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
                        if (me < {count}u && me != 3u) data[me * me % 1u + me] ^= {kind}(0);
                    }}""")
                self.assertEqual(self.result(shader, bytes(size * count), "--lanes", "always"),
                                 b"".join(bytes([0 if me == 3 else 255] * size) for me in range(count)))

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
    def test_a_lock_does_not_hang_its_subgroup(self):
        shader = self.main("while (atomicCompSwap(data[0], 0u, 1u) != 0u) {} data[1]++; atomicExchange(data[0], 0u);", size=64)
        self.assertEqual(self.result(shader, bytes(8), "--timeout", 20), words(0, 64))
