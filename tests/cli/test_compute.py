"""Compute shaders: against lavapipe, through the options of a run, and on bad input."""
import functools
import itertools
import math
import os
import random
import re
import struct
import subprocess
from array import array
from pathlib import Path

from glsl_programs import random_layout, random_program
from support import CORPUS, PATIENCE, ROOT, CommandTest, needs_corpus, scratch_folder

SHADERS = sorted((ROOT / "tests/shaders").iterdir())
GROUPS = 24
GENERATED = int(os.environ.get("WEFT_GENERATED_SHADERS", 3))
DATA = "layout(set = 0, binding = 0) buffer Data { uint data[]; };\n"
DOT_PRODUCTS = "OpCapability DotProduct OpCapability DotProductInputAll OpCapability DotProductInput4x8BitPacked"


@functools.cache
def lavapipe():
    os.environ["LP_NATIVE_VECTOR_WIDTH"] = "256"  # so that its subgroups are as large as ours
    program = Path(scratch_folder().name, "run-compute")
    subprocess.run(["cc", "-o", program, ROOT / "bench/run-compute.c", "-lvulkan"], check=True)
    return program


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def contents_for(name):
    source = random.Random(name)
    if name.startswith("float-"):
        return struct.pack(f"<{256 * GROUPS}f", *(source.uniform(-4, 4) for _ in range(256 * GROUPS)))
    return source.randbytes(1024 * GROUPS)


def arrays_model(data):
    """What arrays.comp does. Mesa 22.3 miscompiles its sorting loop."""
    primes = [2, 3, 5, 7, 11, 13, 17, 19]
    for group, me in itertools.product(range(GROUPS), range(16)):
        at = (group * 16 + me) * 16
        items = data[at:at + 6]
        cell = items[1] % 4 * 3 + items[1] % 3
        x, y, z = me % 2, me // 2 % 2, me // 4
        key = (items[0] & 15) - 5
        data[at:at + 12] = sorted(items) + [
            cell + sum(primes[each >> 8 & 7] for each in items if each % 12 == items[1] % 12),
            10 * (items[2] % 4 + 1) + sum(each >> 12 & 3 == items[2] & 3 for each in items) + 1
            + 100 * primes[items[3] & 7] * (items[3] & 7 != items[0] & 7),
            1 + items[3] % 2 * 4 + items[4] % 2 * 2 + items[5] % 2,
            {-3: 2, -2: 2, 0: 5, 1: 1, 2: 2, 4: 4}.get(key, 77) + 100 * [5, 9][items[1] & 1],
            x + 10 * y + 100 * z + 1000 * [2 * group + x, y, z][items[2] % 3],
            [GROUPS, 1, 1][items[3] % 3] + 400]


class ShaderTest(CommandTest):
    def tool(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def glsl(self, text, *flags, name="shader.comp"):
        self.write(name, "#version 450\n" + text)
        self.tool("glslangValidator", "--target-env", "vulkan1.1", *flags, name, "-o", "shader.spv")
        return "shader.spv"

    def main(self, body, declarations="", size=1):
        return self.glsl(f"{declarations}\nlayout(local_size_x = {size}) in;\n{DATA}void main() {{ {body} }}")

    def assembly(self, body, declarations="", notes="", name="shader.spvasm"):
        """`%first` and `%second` point to the buffer's first two words."""
        interface = " ".join(re.findall(r"(%\w+) = OpVariable", declarations))
        return self.write(name, f"""OpCapability Shader OpCapability Int64 OpCapability ReplicatedCompositesEXT
            {DOT_PRODUCTS} OpExtension "SPV_EXT_replicated_composites"
            %glsl = OpExtInstImport "GLSL.std.450"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %data {interface}
            OpExecutionMode %main LocalSize 1 1 1
            OpDecorate %Data Block
            OpMemberDecorate %Data 0 Offset 0
            OpDecorate %words ArrayStride 4
            OpDecorate %data DescriptorSet 0
            OpDecorate %data Binding 0
            {notes}
            %void = OpTypeVoid
            %action = OpTypeFunction %void
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0
            %ulong = OpTypeInt 64 0
            %float = OpTypeFloat 32
            %uvec2 = OpTypeVector %uint 2
            %vec2 = OpTypeVector %float 2
            %words = OpTypeRuntimeArray %uint
            %Data = OpTypeStruct %words
            %to_Data = OpTypePointer StorageBuffer %Data
            %to_word = OpTypePointer StorageBuffer %uint
            %data = OpVariable %to_Data StorageBuffer
            %zero = OpConstant %uint 0
            %one = OpConstant %uint 1
            %two = OpConstant %uint 2
            %half = OpConstant %float 0.5
            %pair = OpConstantComposite %uvec2 %one %two
            {declarations}
            %main = OpFunction %void None %action
            %entry = OpLabel
            %first = OpAccessChain %to_word %data %zero %zero
            %second = OpAccessChain %to_word %data %zero %one
            %x = OpLoad %uint %first
            %y = OpLoad %uint %second
            {body}
            OpReturn
            OpFunctionEnd""")

    def result(self, shader, contents, *options):
        self.write("in.bin", contents)
        return self.weft("run", "--buffer", "0:0=in.bin", "--save", "0:0=-", *options, shader).stdout

    def fails(self, shader, *options, status, saying, contents=bytes(64)):
        self.write("in.bin", contents)
        self.write("out.bin", "untouched")
        result = self.refuses("run", "--buffer", "0:0=in.bin", "--save", "0:0=out.bin", *options, shader,
                              status=status, saying=saying)
        self.assertEqual((self.folder / "out.bin").read_text(), "untouched")
        return result


class AgainstLavapipe(ShaderTest):
    def assert_close(self, actual, expected):
        for index, ((a,), (b,)) in enumerate(zip(*(struct.iter_unpack("<f", each) for each in (actual, expected)))):
            self.assertTrue(math.isclose(a, b, rel_tol=1e-3, abs_tol=1e-3), f"float {index}: {a}, not {b}")

    def assert_same(self, actual, expected):
        self.assertEqual(len(actual), len(expected))
        wrong = [(at // 4, actual[at:at + 4][::-1].hex(), expected[at:at + 4][::-1].hex())
                 for at in range(0, len(actual), 4) if actual[at:at + 4] != expected[at:at + 4]]
        self.assertEqual(wrong[:8], [])

    def expected(self, name, contents):
        if name == "arrays":
            data = [word for word, in struct.iter_unpack("<I", contents)]
            arrays_model(data)
            return words(*(word % 2**32 for word in data))
        if name.startswith("random_program") and "VK_ICD_FILENAMES" not in os.environ:
            # Mesa 22.3 miscompiles one in eight, so the forms are only held against each other.
            return self.result("plain.spv", contents, "--groups", GROUPS, "--tier", "quick")
        self.tool(lavapipe(), "optimized.spv", str(GROUPS), self.write("in.bin", contents), "expected.bin")
        return (self.folder / "expected.bin").read_bytes()

    def compare(self, source):
        contents = contents_for(source.name)
        language = ["-D", "-S", "comp", "-e", "main"] if source.suffix == ".hlsl" else []
        latest = "vulkan1.1" if language else "vulkan1.3"  # glslang 12 gives HLSL a BufferBlock in any version
        oldest = "vulkan1.1" if source.stem == "subgroups" else "vulkan1.0"
        for name, *flags in [("plain", "vulkan1.1"), ("debug", latest, "-g"), ("old", oldest)]:
            self.tool("glslangValidator", *language, "--target-env", *flags, source, "-o", f"{name}.spv")
        self.tool("spirv-opt", "--scalar-block-layout", "-O", "plain.spv", "-o", "optimized.spv")
        self.weft("fuzz", "plain.spv", "--seed", 1, "-o", "fuzzed.spv")
        expected = self.expected(source.stem, contents)
        self.assertNotEqual(expected, contents)

        agree = self.assert_close if source.name.startswith("float-") else self.assert_same
        for shader, *options in [("plain.spv",), ("optimized.spv",), ("fuzzed.spv", "--reproducible"),
                                 ("debug.spv", "--lanes", "always"), ("old.spv", "--tier", "quick", "--lanes", "always")]:
            with self.subTest(shader):
                agree(self.result(shader, contents, "--groups", GROUPS, *options), expected)

    def compare_generated(self, generate):
        for seed in range(GENERATED):
            with self.subTest(seed=seed):
                name = self.write(f"{generate.__name__}-{seed}.comp", generate(random.Random(seed)))
                self.compare(self.folder / name)

    def test_generated_programs(self):
        self.compare_generated(random_program)

    def test_generated_layouts(self):
        self.compare_generated(random_layout)


for path in SHADERS:
    setattr(AgainstLavapipe, "test_" + path.stem.replace("-", "_"), lambda self, path=path: self.compare(path))


class Options(ShaderTest):
    def test_buffers_push_constants_and_specialization(self):
        shader = self.glsl("""#extension GL_ARB_gpu_shader_int64 : require
            layout(local_size_x_id = 0) in;
            layout(constant_id = 1) const int BIAS = 1;
            layout(constant_id = 2) const bool DOUBLES = false;
            layout(constant_id = 3) const float SCALE = 1.0;
            layout(constant_id = 4) const uint64_t WIDE = 0ul;
            layout(constant_id = 5) const uint UNTOUCHED = 7u;
            const uint LENGTH = gl_WorkGroupSize.x * 2u + 1u;
            layout(set = 0, binding = 0) writeonly buffer Out { int results[]; };
            layout(set = 1, binding = 3) uniform Table { int entries[3]; };
            layout(set = 2, binding = 0) buffer Unused { int nothing; };
            layout(push_constant) uniform Push { layout(offset = 4) int step; };
            shared int cells[LENGTH];
            void main() {
                uint me = gl_GlobalInvocationID.x;
                cells[LENGTH - 1u - me] = entries[me] * step;
                results[me] = cells[LENGTH - 1u - me] * (DOUBLES ? 2 : 1) + BIAS + int(SCALE * 4.0) +
                              int(WIDE >> 32) + int(UNTOUCHED) + int(cells.length());
            }""", "--target-env", "spirv1.4")
        self.write("table.bin", words(10, 0, 0, 0, 20, 0, 0, 0, 30))
        self.write("push.bin", words(99, 3))
        result = self.result(shader, bytes(16), "--buffer", "1:3=table.bin", "--push", "push.bin", "--spec", "0=3",
                             "--spec", "1=5", "--spec=1=-100", "--spec", "2=true", "--spec", "3=0.5",
                             "--spec", "4=0x500000000")
        self.assertEqual(struct.unpack("<4i", result), (-19, 41, 101, 0))
        self.fails(shader, "--push", "push.bin", status=1, saying="nothing is given for the buffer 1:3 (%Table)")
        self.fails(shader, "--buffer", "1:3=table.bin", status=1, saying="for the push constants (%Push)")
        self.fails(shader, "--spec", "1=0.5", status=2, saying="constant 1 cannot be '0.5'")
        self.fails(shader, "--spec", "0=0", status=1, saying="size of a workgroup is missing, or zero")
        self.assertIn("no specialization constant has the id 9", self.weft("compile", "--spec", "9=1", shader).err)

    def test_every_invocation_of_three_axes_runs_once(self):
        shader = self.glsl("layout(local_size_x = 3, local_size_y = 1, local_size_z = 5) in;" + DATA + """
            void main() {
                uvec3 id = gl_GlobalInvocationID, size = gl_NumWorkGroups * gl_WorkGroupSize;
                uint at = (id.z * size.y + id.y) * size.x + id.x;
                data[at] += at + 1u;
            }""")
        count = 15 * 41 * 9 * 7
        self.assertEqual(self.result(shader, bytes(4 * count), "--groups", "41,9,7", "--threads", 4),
                         words(*range(1, count + 1)))
        self.assertEqual(self.result(shader, bytes(4), "--groups", "3,0"), bytes(4))

    def test_reproducible_runs_keep_one_order_and_one_nan(self):
        shader = self.main("data[1u + atomicAdd(data[0], 1u)] = gl_GlobalInvocationID.x;", size=4)
        self.assertEqual(self.result(shader, bytes(4 * 8001), "--groups", 2000, "--reproducible"),
                         words(8000, *range(8000)))
        shader = self.main("data[0] = floatBitsToUint(uintBitsToFloat(data[0]) + uintBitsToFloat(data[1]));")
        self.assertEqual(self.result(shader, words(0xffc00001, 0x7fc00002), "--reproducible")[:4], words(0x7fc00000))

    def test_memory_starts_as_zero(self):
        shader = self.main("""uint me = gl_GlobalInvocationID.x, few[3], many[100], one;
            data[me] = few[me % 3u] + many[me] + one + own[me % 5u] + common_[gl_LocalInvocationIndex];
            few = uint[](1u, 1u, 1u); many[me + 1u] = one = own[(me + 1u) % 5u] = 1u;
            common_[gl_LocalInvocationIndex] = 1u;""", "uint own[5]; shared uint common_[4];", size=4)
        self.assertEqual(self.result(shader, b"\xff" * 128, "--groups", 8, "--threads", 1), bytes(128))

    def test_debug_information_changes_nothing(self):
        shader = self.glsl(DATA + "void main() { uint x = data[0]; data[0] = x + 1u; }", "-gV")
        self.assertEqual(self.result(shader, words(4)), words(5))

    def test_entry_points_are_chosen_by_name(self):
        text = self.folder / self.assembly("OpStore %first %one")
        text.write_text(text.read_text().replace('"main" %data', '"left" %data\nOpEntryPoint GLCompute %other "right" %data'
                                                 '\nOpExecutionMode %other LocalSize 1 1 1') + """
            %other = OpFunction %void None %action
            %start = OpLabel
            %word = OpAccessChain %to_word %data %zero %zero
            OpStore %word %two
            OpReturn
            OpFunctionEnd""")
        self.assertEqual(self.result(text, bytes(8), "--entry", "left"), words(1, 0))
        self.assertEqual(self.result(text, bytes(8), "--entry", "right"), words(2, 0))
        self.fails(text, status=1, saying="name one of the entry points: 'left', 'right'")
        odd = self.folder / self.write("odd.spvasm", text.read_text().replace('"left"', '"a\nb"'))
        self.fails(odd, status=1, saying=r"entry points: 'a\x0ab', 'right'")
        self.fails(text, "--entry", "up", status=1, saying="no entry point is named 'up'")

    def test_mistakes_in_options(self):
        shader = self.assembly("")
        for options, saying in [(["--groups", text], "--groups takes") for text in ("", "1,", "1,2,3,4", "-1", "x")] + [
                (["--buffer", text], "takes SET:BINDING=FILE") for text in ("0=f", "0:1", "0:1=", "a:1=f")] + [
                (["--buffer", "0:0=in.bin"], "given twice"), (["--save", "0:1=x"], "needs a --buffer 0:1"),
                (["--spec", "1"], "takes ID=VALUE"), (["--buffer", "0:1=absent"], "absent: error: cannot read"),
                (["--save", "0:0=no/folder"], "cannot write no/folder")]:
            with self.subTest(options):
                self.fails(shader, *options, status=2, saying=saying)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in.bin", "out.bin", shader])

    def test_limits_of_time_and_memory(self):
        self.fails(self.main("while (data[0] == 0u) data[1]++;"), "--timeout", 0.05, "--groups", 9, status=124,
                   saying="timeout: interrupted")
        self.fails(self.main(""), "--timeout", 0.05, "--groups", "65535,65535,65535", status=124, saying="interrupted")
        shader = self.main("big[data[0]] = 1u;", "shared uint big[1000000];")
        self.fails(shader, "--max-memory", "1M", status=1, saying="past the memory limit")
        self.fails(shader, "--max-memory", "10", status=1, saying="larger than --max-memory")


class Instructions(ShaderTest):
    """Those that glslang does not write, and results that SPIR-V leaves undefined."""

    def gives(self, body, cases, declarations=""):
        shader = self.assembly(body + "\nOpStore %first %r", declarations)
        for x, y, expected in cases:
            with self.subTest(body, x=x, y=y):
                self.assertEqual(self.result(shader, words(x % 2**32, y % 2**32))[:4], words(expected % 2**32))

    def test_division_never_traps(self):
        self.gives("%r = OpSDiv %uint %x %y", [(-7, 2, -3), (5, 0, 0), (-2**31, -1, -2**31), (5, -1, -5)])
        self.gives("%r = OpUDiv %uint %x %y", [(5, 0, -1)])
        self.gives("%r = OpSRem %uint %x %y", [(-7, 2, -1), (7, -2, 1), (-2**31, -1, 0), (5, 0, -1)])
        self.gives("%r = OpSMod %uint %x %y", [(-7, 2, 1), (7, -2, -1), (-6, 2, 0), (-2**31, -1, 0)])

    def test_integer_dot_products(self):
        for name, expected in [("S", -1 * 2 + 3 * -2), ("U", 255 * 2 + 3 * 254), ("SU", -1 * 2 + 3 * 254)]:
            self.gives(f"%r = Op{name}Dot %uint %x %y PackedVectorFormat4x8Bit", [(0x030000ff, 0xfe000002, expected)])
        self.gives("%v = OpCompositeConstruct %uvec2 %x %y\n%r = OpSDot %uint %v %pair", [(-5, 1000, 1995)])

    def test_floats(self):
        one, three, nan = 0x3f800000, 0x40400000, 0x7fc00000
        floats = "%a = OpBitcast %float %x\n%b = OpBitcast %float %y\n"
        for operation, cases in [
                ("OpFRem %float %a %b", [(0xc0800000, three, 0xbf800000)]),
                ("OpExtInst %float %glsl NMin %a %b", [(nan, one, one), (one, nan, one), (three, one, one)]),
                ("OpExtInst %float %glsl NClamp %a %half %b", [(nan, one, 0x3f000000), (three, one, one)]),
                ("OpQuantizeToF16 %float %a", [(0x3f801000, 0, one), (0x3f803000, 0, 0x3f804000),
                                               (0x477ff000, 0, 0x7f800000), (0xb8000000, 0, 0x80000000)])]:
            self.gives(f"{floats}%f = {operation}\n%r = OpBitcast %uint %f", cases)
        for name, truths in [("OrdNotEqual", (0, 1, 0)), ("UnordEqual", (1, 0, 1)), ("UnordLessThan", (0, 1, 1)),
                             ("UnordGreaterThan", (0, 0, 1)), ("UnordLessThanEqual", (1, 1, 1)),
                             ("UnordGreaterThanEqual", (1, 0, 1))]:
            self.gives(f"{floats}%c = OpF{name} %bool %a %b\n%r = OpSelect %uint %c %one %zero",
                       [(one, y, truth) for y, truth in zip((one, three, nan), truths)])

    def test_negative_zero_is_less_than_zero(self):
        minus, one = 0x80000000, 0x3f800000
        least = [(0, minus, minus), (minus, 0, minus), (0, 0, 0), (minus, minus, minus)]
        most = [(0, minus, 0), (minus, 0, 0), (0, 0, 0), (minus, minus, minus)]
        for family, (operation, cases) in itertools.product("FN", [
                ("Min %a %b", least), ("Max %a %b", most), ("Clamp %a %b %half", most),
                ("Clamp %a %below %b", least + [(one, minus, minus)])]):
            self.gives(f"""%a = OpBitcast %float %x
                %b = OpBitcast %float %y
                %below = OpFNegate %float %half
                %f = OpExtInst %float %glsl {family}{operation}
                %r = OpBitcast %uint %f""", cases)

    def test_both_parts_of_modf_have_the_sign_of_the_number(self):
        shader = self.main("float whole; data[0] = floatBitsToUint(modf(uintBitsToFloat(data[0]), whole));"
                           "data[1] = floatBitsToUint(whole);")
        for x in [-3.0, -0.0, -0.25, 2.5, math.inf, -math.inf]:
            self.assertEqual(self.result(shader, struct.pack("<2f", x, 0)), struct.pack("<2f", *math.modf(x)), x)

    def test_a_nan_loses_in_an_atomic_minimum_or_maximum(self):
        one, three, nan = 0x3f800000, 0x40400000, 0x7fc00000
        for name, winner in [("Min", one), ("Max", three)]:
            shader = self.glsl(f"""#extension GL_EXT_shader_atomic_float2 : require
                layout(binding = 0) buffer Data {{ float x, y; }};
                shared float copy;
                void main() {{ copy = x; atomic{name}(copy, y); atomic{name}(x, y); y = copy; }}""")
            for x, y, expected in [(one, nan, one), (nan, one, one), (one, three, winner), (three, one, winner)]:
                self.assertEqual(self.result(shader, words(x, y)), words(expected, expected), name)

    def test_halves_round_to_even(self):
        source = random.Random(1)
        numbers = [source.uniform(-2, 2) * 2**source.randrange(-27, 15) for _ in range(1000)]
        contents = struct.pack("<1004f", *numbers, 2**-25, 3 * 2**-25, 2049, 65519)
        shader = self.main("uint i = gl_WorkGroupID.x; data[i] = packHalf2x16(vec2(uintBitsToFloat(data[i]), 0));")
        self.assertEqual(self.result(shader, contents, "--groups", 1004),
                         b"".join(struct.pack("<exx", x) for x, in struct.iter_unpack("<f", contents)))

    def test_elementary_functions_are_within_one_unit_in_the_last_place(self):
        source = random.Random(1)
        wide = [2**source.uniform(-140, 127) for _ in range(500)] + [source.uniform(0.5, 2) for _ in range(500)]
        angles = [source.uniform(-1, 1) * 2**source.randrange(-20, 12) for _ in range(1000)]
        angles += [turns * math.pi / 2 for turns in range(1300)]
        powers = [source.uniform(-100, 88) for _ in range(1000)]
        for call, exact, numbers, edges in [
                ("sin(x)", math.sin, angles, {0: 0, math.inf: math.nan}),
                ("cos(x)", math.cos, angles, {0: 1, math.nan: math.nan}),
                ("exp(x)", math.exp, powers, {0: 1, 89: math.inf, -math.inf: 0, math.nan: math.nan}),
                ("exp2(x)", lambda x: 2**x, powers, {10: 1024, -149: 2**-149, 1e30: math.inf}),
                ("log(x)", math.log, wide, {1: 0, 0: -math.inf, -1: math.nan}),
                ("log2(x)", math.log2, wide, {1024: 10, math.inf: math.inf}),
                ("pow(x, 0.75)", lambda x: x**0.75, wide, {16: 8, 0: 0}),
                ("pow(x, 3.0)", lambda x: x**3, wide[500:], {-2: -8, 5: 125})]:
            shader = self.main(f"uint i = gl_WorkGroupID.x; float x = uintBitsToFloat(data[i]);"
                               f"data[i] = floatBitsToUint({call});")
            given = array("f", [*edges, *numbers])
            results = array("f", self.result(shader, given.tobytes(), "--groups", len(given)))
            self.assertEqual(str(results[:len(edges)]), str(array("f", edges.values())), call)
            for x, result in list(zip(given, results))[len(edges):]:
                self.assertTrue(math.isclose(result, exact(x), rel_tol=2**-23, abs_tol=2**-149), f"{call} of {x}")

    def test_the_other_functions_are_within_two_units_and_alike_in_lanes(self):
        source = random.Random(1)
        edges = [0, -0.0, 1, -1, 88.7, 1e30, 1e-40, math.inf, -math.inf, math.nan]
        given = array("f", edges + [source.uniform(-1, 1) * 2**source.randrange(-12, 7) for _ in range(1014)])
        for call, exact in [*((f"{name}(x)", getattr(math, name)) for name in
                              "tan asin acos atan sinh tanh asinh acosh".split()), ("cosh(x)", math.cosh),
                            ("atanh(x * 0.5)", lambda x: math.atanh(x / 2)), ("atan(x, -x)", lambda x: math.atan2(x, -x)),
                            ("atan(-0.25, x)", lambda x: math.atan2(-0.25, x)), ("ldexp(x, -130)", lambda x: x * 2**-130)]:
            shader = self.main(f"uint i = gl_GlobalInvocationID.x; float x = uintBitsToFloat(data[i]);"
                               f"data[i] = floatBitsToUint({call});", size=8)
            results = [self.result(shader, given.tobytes(), "--groups", 128, "--reproducible", "--lanes", lanes)
                       for lanes in ("always", "never")]
            self.assertEqual(*results)
            for x, result in zip(given, array("f", results[0])):
                try:
                    expected = exact(x)
                except ValueError:
                    expected = math.nan
                except OverflowError:
                    expected = math.inf
                self.assertTrue(math.isnan(result) if math.isnan(expected) else
                                math.isclose(result, expected, rel_tol=2**-22, abs_tol=2**-149), f"{call} of {x}: {result}")

    def test_wide_switch_and_swapping_phis(self):
        self.gives("""%v = OpCompositeConstruct %uvec2 %x %y
            %key = OpBitcast %ulong %v
            OpSelectionMerge %merge None
            OpSwitch %key %merge 0x100000001 %high 0x100000002 %high 1 %low
            %high = OpLabel
            OpBranch %merge
            %low = OpLabel
            OpBranch %merge
            %merge = OpLabel
            %r = OpPhi %uint %zero %entry %two %high %one %low""", [(1, 0, 1), (2, 1, 2), (1, 2, 0), (2, 0, 0)])
        self.gives("""OpBranch %loop
            %loop = OpLabel
            %r = OpPhi %uint %one %entry %s %loop
            %s = OpPhi %uint %two %entry %r %loop
            %i = OpPhi %uint %x %entry %next %loop
            OpControlBarrier %two %two %zero
            %next = OpISub %uint %i %one
            %more = OpINotEqual %bool %next %zero
            OpLoopMerge %done %loop None
            OpBranchConditional %more %loop %done 100 1
            %done = OpLabel""", [(3, 0, 1), (4, 0, 2)])

    def test_replicated_composites(self):
        self.gives("""%v = OpCompositeConstructReplicateEXT %uvec2 %x
            %row = OpCompositeExtract %uvec2 %table 1
            %r = OpUDot %uint %v %row""", [(5, 0, 15)],
                   "%Table = OpTypeArray %uvec2 %two\n%table = OpConstantCompositeReplicateEXT %Table %pair")

    def test_the_device_index_is_zero(self):
        shader = self.main("data[0] = gl_DeviceIndex;", "#extension GL_EXT_device_group : require")
        self.assertEqual(self.result(shader, words(7)), words(0))

    def test_atomics_and_copies(self):
        for operation, expected in [("IIncrement", 6), ("IDecrement", 4), ("Load", 5)]:
            self.gives(f"%old = OpAtomic{operation} %uint %second %one %zero\n%new = OpLoad %uint %second\n"
                       "%r = OpIMul %uint %old %new", [(0, 5, 5 * expected)])
        self.gives("%old = OpAtomicISub %uint %first %one %zero %y\n%r = OpLoad %uint %first Volatile", [(9, 2, 7)])
        self.gives("OpAtomicStore %second %one %zero %two\nOpCopyMemory %first %second\n%r = OpLoad %uint %first",
                   [(0, 0, 2)])
        self.gives("%v = OpVectorInsertDynamic %uvec2 %pair %y %x\n%r = OpCompositeExtract %uint %v 1",
                   [(0, 9, 2), (1, 9, 9)])


class Variants(ShaderTest):
    def test_conditions_outlast_folding_and_recur_in_callees_and_near_barriers(self):
        for name in "collatz", "tree-sum":
            self.tool("glslangValidator", "--target-env", "vulkan1.1", ROOT / f"tests/shaders/{name}.comp", "-o", "a.spv")
            self.weft("fuzz", "a.spv", "--seed", 1, "--only", "add-dead-block", "-o", "variant.spvasm")
            text = (self.folder / "variant.spvasm").read_text()
            self.assertNotIn("OpSpecConstant", text, name)
            conditions = re.findall(r"OpBranchConditional (%\d+)", text)
            self.assertLess(len(set(conditions)), len(conditions), name)


class Traps(ShaderTest):
    def test_an_access_outside_a_buffer_names_the_first_invocation(self):
        for access in ["data[i] = 1u", "data[0] = data[i]", "atomicAdd(data[i], 1u)"]:
            result = self.fails(self.main(f"uint i = gl_GlobalInvocationID.x; {access};", size=4), "--groups", 500,
                                "--threads", 4, contents=bytes(4 * 1001 + 3), status=134, saying="out of bounds")
            self.assertRegex(result.err, r"shader.spv:word \d+: trap: .* invocation \(1001, 0, 0\) reaches outside "
                                         r"the buffer 0:0 \(%Data\) of 4007 bytes, in workgroup \(250, 0, 0\)")

    def test_no_index_wraps_around(self):
        self.fails(self.main("data[int(data[0]) - 1] = 1u;"), status=134, saying="outside the buffer")
        self.fails(self.main("data[0x40000000] = 1u;"), status=134, saying="outside the buffer")
        self.fails(self.main("data[0] = 1u;"), contents=b"", status=134, saying="of 0 bytes")
        self.fails(self.assembly("%p = OpAccessChain %to_word %data %zero %far\nOpStore %p %x",
                                 "%far = OpConstant %ulong 0x4000000000000000"), status=134, saying="outside")

    def test_an_access_outside_a_variable(self):
        for declaration in ["shared uint v[4];", "uint v[4];", "uvec4 v;", "uint v[4] = uint[](1u, 2u, 3u, 4u);"]:
            shader = self.main("data[1] = v[data[0]];", declaration)
            self.result(shader, words(3, 0))
            self.fails(shader, contents=words(4, 0), status=134, saying="outside the variable %v")

    def test_a_pointer_that_is_not_followed_may_point_anywhere(self):
        shader = self.assembly("%p = OpAccessChain %to_word %data %zero %x\nOpStore %first %one")
        self.assertEqual(self.result(shader, words(1000, 0)), words(1, 0))

    def test_a_barrier_that_only_some_reach(self):
        for body, saying in [
                ("if (me != 2u) barrier();", "invocation (0, 0, 0) waits here, but invocation (2, 0, 0) has ended"),
                ("if (me == 3u) barrier();", "invocation (3, 0, 0) waits here, but invocation (0, 0, 0) has ended"),
                ("if (me == 0u) barrier(); else barrier();", "invocation (1, 0, 0) waits at another"),
                ("for (uint i = 0u; i <= me / 3u; i++) barrier();", "invocation (3, 0, 0) waits here")]:
            self.fails(self.main("uint me = gl_LocalInvocationIndex;" + body, size=4), status=134, saying=saying)

    def test_a_trap_ends_workgroups_that_wait_for_it(self):
        shader = self.main("""if (gl_WorkGroupID.x > 0u) while (atomicAdd(data[0], 0u) == 0u) {}
            for (uint i = 0u; i < 1000000u; i++) atomicAdd(data[1], 1u);
            data[data[1]] = 1u;""")
        self.fails(shader, "--groups", 8, "--threads", 3, status=134, saying="invocation (0, 0, 0)")

    def test_unreachable(self):
        self.fails(self.assembly("OpUnreachable\n%dead = OpLabel"), status=134,
                   saying="shader.spvasm:38: trap: unreachable executed by invocation (0, 0, 0)")


class Refusals(ShaderTest):
    def test_what_cannot_run_is_named(self):
        for declarations, body, needs in [
                ("layout(binding = 1) writeonly uniform uimage2D image;", "imageStore(image, ivec2(0), uvec4(1));",
                 "images without a format"),
                ("layout(binding = 1) uniform sampler2D map;", "data[0] = uint(textureLod(map, vec2(0), 0).x);",
                 "samplers"),
                ("#extension GL_AMD_shader_trinary_minmax : require\n", "data[0] = mid3(data[0], data[1], data[2]);",
                 "another set of extended instructions (SPV_AMD_shader_trinary_minmax)"),
                ("layout(binding = 1) buffer Part { uint x; } parts[2];", "data[0] = parts[1].x;", "arrays of buffers")]:
            with self.subTest(needs):
                self.fails(self.main(body, declarations), status=1, saying="needs " + needs)
        self.fails(self.glsl("void main() {}", name="shader.frag"), status=1, saying="Fragment stage")
        self.result(self.main("data[0] = 1u;", "layout(binding = 1) uniform sampler2D unused;"), bytes(4))

    def test_the_constants_that_make_an_array_empty_are_named(self):
        shader = self.main("tile[0] = 1u;", "layout(constant_id = 3) const uint ROWS = 8u; layout(constant_id = 5) const uint PARTS = 2u;"
                                            "shared uint tile[ROWS / PARTS];")
        self.fails(shader, "--spec", "5=16", status=1, saying="is 0, and so cannot be the length of an array; it comes from "
                   "specialization constant 3 (%ROWS), specialization constant 5 (%PARTS)")

    def test_what_a_constant_switches_off_is_not_refused(self):
        shader = self.main("if (SIZE == 32u) data[0] = subgroupClusteredAdd(data[0], 32u); else data[0] = 5u;",
                           "#extension GL_KHR_shader_subgroup_clustered : require\nlayout(constant_id = 0) const uint SIZE = 32u;")
        self.fails(shader, status=1, saying="the size of a cluster is past the limit of 8")
        self.assertEqual(self.result(shader, bytes(4), "--spec", "0=8"), words(5))

    def test_ill_typed_modules_are_errors(self):
        for line in ["%r = OpIAdd %uint %x %half", "%r = OpFAdd %uint %x %y", "%r = OpIAdd %uvec2 %pair %x",
                     "%r = OpIAdd %ulong %x %y", "%r = OpIAdd %uint %x %first", "%r = OpIEqual %uint %x %y",
                     "%r = OpLoad %uint %x", "%r = OpLoad %float %first", "%r = OpLoad %Data %data",
                     "OpStore %first %pair", "OpStore %first %first", "%r = OpCompositeExtract %uint %pair 2",
                     "%r = OpCompositeExtract %uint %x 0", "%r = OpCompositeConstruct %uvec2 %pair %x",
                     "%r = OpVectorShuffle %uvec2 %pair %pair 0 4", "%r = OpBitcast %ulong %x",
                     "%r = OpAccessChain %to_word %data %one %x", "%r = OpAccessChain %to_word %data %x %x",
                     "%r = OpAccessChain %to_word %first %x", "%r = OpAccessChain %to_Data %data %zero %x",
                     "%r = OpSelect %uint %x %x %y", "%r = OpDot %float %pair %pair", "%r = OpArrayLength %uint %first 0",
                     "%r = OpExtInst %float %glsl Determinant %half", "%r = OpExtInst %uint %glsl PackHalf2x16 %pair",
                     "%r = OpCompositeConstructReplicateEXT %uint %x", "%r = OpCompositeConstructReplicateEXT %vec2 %x",
                     "%r = OpAtomicIAdd %uint %data %one %zero %x", "OpControlBarrier %x %two %zero"]:
            with self.subTest(line):
                self.fails(self.assembly(line), status=1, saying="shader.spvasm:38: error: ")

    def test_recursion_and_explosive_inlining(self):
        self.fails(self.assembly("%r = OpFunctionCall %void %main"), status=1, saying="error: ")
        calls = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}\n" for i in range(40))
        self.fails(self.main("f40();", "void f0() {}\n" + calls), status=1, saying="with every call inlined")

    def test_damaged_modules_never_crash(self):
        source = random.Random(1)
        self.write("in.bin", contents_for("any"))
        for name in ["layouts", "barriers", "float-matrices"]:
            self.tool("glslangValidator", "-V", "-g0", ROOT / f"tests/shaders/{name}.comp", "-o", "whole.spv")
            whole = [word for word, in struct.iter_unpack("<I", (self.folder / "whole.spv").read_bytes())]
            small = [at for at, word in enumerate(whole) if word < whole[3] and at > 5]
            for _ in range(40):
                damaged = list(whole)
                at = source.choice(small)
                damaged[at] = source.randrange(whole[at] + 3)
                result = self.weft("run", "--buffer", "0:0=in.bin", "--timeout", 0.2,
                                   self.write("damaged.spv", words(*damaged)), status=None)
                self.assertIn(result.returncode, (0, 1, 124, 134), f"{name}, word {at}: {result.err}")

    @needs_corpus("spirv/shaders")
    def test_compute_shaders_of_the_corpus_compile_unless_an_image_has_no_format(self):
        shaders = sorted((CORPUS / "spirv/shaders").glob("*.comp.spv"))
        self.assertTrue(shaders)
        for shader in shaders:
            with self.subTest(shader.name):
                if re.search(r"OpTypeImage .* Unknown", self.weft("dis", shader).out):
                    self.refuses("compile", shader, status=1, saying=" images")
                else:
                    self.weft("compile", shader)
