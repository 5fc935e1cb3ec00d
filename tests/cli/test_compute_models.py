"""Compute shaders: subgroup operations, halves, dot products and copies of arrays, against models of them."""
import math
import random
import struct

from test_compute import ShaderTest, words

SIZE, MASK = 8, 2**32 - 1
EXTENSIONS = "".join(f"#extension GL_KHR_shader_subgroup_{name} : require\n"
                     for name in "arithmetic ballot shuffle shuffle_relative clustered quad".split())
TYPES = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"


def unpacked(data):
    return [word for word, in struct.iter_unpack("<I", data)]


class Subgroups(ShaderTest):
    def test_each_lane_gets_what_the_operation_says(self):
        models = {
            "subgroupShuffle(x, x % 8)": lambda x, me: x[x[me] % 8],
            "subgroupShuffleXor(x, 5)": lambda x, me: x[me ^ 5],
            "subgroupShuffleUp(x, 2) * uint(me >= 2)": lambda x, me: x[me - 2] * (me >= 2),
            "subgroupShuffleDown(x, 3) * uint(me < 5)": lambda x, me: x[me + 3] if me < 5 else 0,
            "subgroupBroadcast(uvec2(1, x), 6).y": lambda x, me: x[6],
            "subgroupQuadBroadcast(x, 1)": lambda x, me: x[me & 4 | 1],
            "subgroupQuadSwapVertical(x)": lambda x, me: x[me ^ 2],
            "subgroupQuadSwapDiagonal(x)": lambda x, me: x[me ^ 3],
            "subgroupClusteredAdd(x, 2)": lambda x, me: x[me] + x[me ^ 1],
            "subgroupClusteredMax(x, 4)": lambda x, me: max(x[me & 4:][:4]),
            "subgroupExclusiveMin(x)": lambda x, me: min(x[:me], default=MASK),
            "uint(subgroupAdd(double(x)) / 8)": lambda x, me: sum(x) // 8,
            "uint(subgroupInclusiveXor(x % 2 == 1))": lambda x, me: sum(x[:me + 1]) % 2,
            "subgroupBallotFindLSB(uvec4(x | 128)) + 8 * subgroupBallotFindMSB(uvec4(x | 1))":
                lambda x, me: ((x[me] | 128) & -(x[me] | 128)).bit_length() - 1 + 8 * ((x[me] & 255 | 1).bit_length() - 1),
            "uint(subgroupInverseBallot(uvec4(0x56))) + 2 * uint(subgroupBallotBitExtract(uvec4(0x56), 7 - me))":
                lambda x, me: (0x56 >> me & 1) + 2 * (0x56 >> 7 - me & 1),
            "gl_SubgroupEqMask.x + 256 * gl_SubgroupGtMask.x + 65536 * gl_SubgroupLeMask.x + gl_SubgroupGeMask.w":
                lambda x, me: 2**me + 256 * (256 - 2**(me + 1)) + 65536 * (2**(me + 1) - 1),
            "gl_NumSubgroups": lambda x, me: 2,
        }
        body = "".join(f"data[{16 * (row + 1)} + at] = {text};\n" for row, text in enumerate(models))
        shader = self.main(f"uint at = gl_LocalInvocationIndex, me = gl_SubgroupInvocationID, x = data[at]; {body}", EXTENSIONS, size=16)
        given = unpacked(random.Random(1).randbytes(64))
        found = unpacked(self.result(shader, words(*given) + bytes(64 * len(models))))
        for row, (text, model) in enumerate(models.items()):
            self.assertEqual(found[16 * (row + 1):][:16], [model(given[at & 8:][:8], at % 8) & MASK for at in range(16)], text)

    def test_a_barrier_of_the_subgroup_orders_its_memory(self):
        shader = self.main("uint at = gl_LocalInvocationIndex; board[at] = at; subgroupBarrier(); data[at] = board[at ^ 7];",
                           EXTENSIONS + "shared uint board[16];", size=16)
        self.assertEqual(unpacked(self.result(shader, bytes(64))), [at ^ 7 for at in range(16)])

    def test_faults_name_their_invocation(self):
        self.fails(self.main("data[subgroupExclusiveAdd(2u)] = 1;", EXTENSIONS, size=8), contents=bytes(40), status=134,
                   saying="invocation (5, 0, 0) reaches outside")
        self.fails(self.main("if (subgroupAdd(gl_LocalInvocationIndex) < 50) barrier();", EXTENSIONS, size=16), status=134,
                   saying="invocation (0, 0, 0) waits here, but invocation (8, 0, 0) has ended")
        self.fails(self.main("data[0] = subgroupClusteredAdd(data[1], 16);", EXTENSIONS), status=1, saying="size of a cluster")


class Divergence(ShaderTest):
    """Generated programs. A statement is its text, and a model that takes the set of lanes that run it and gives those that
    go on. Lanes meet again wherever their paths do."""

    def condition(self):
        bit = self.random.randrange(8, 28)
        return f"(x >> {bit} & 1) != 0", lambda lanes: {lane for lane in lanes if self.x[lane] >> bit & 1}

    def stir(self, lanes):
        total = sum(self.x[lane] for lane in lanes)
        self.x = [(x * 0x9e3779b1 + total) & MASK if lane in lanes else x for lane, x in enumerate(self.x)]
        return lanes

    def leap(self, word):
        def model(lanes):
            self.left[word][-1] |= lanes
            return set()
        return f"{word};", model

    def selection(self, depth, is_in_loop):
        text, holds = self.condition()
        words = ["return", *(["break", "continue"] * 2 if is_in_loop else [])]
        arms = [self.block(depth, is_in_loop, self.random.choice(words + [None] * 4)), self.block(depth, is_in_loop)]

        def model(lanes):
            taken = holds(lanes)
            return arms[0][1](taken) | arms[1][1](lanes - taken)
        return f"if ({text}) {arms[0][0]} else {arms[1][0]}", model

    def loop(self, depth):
        body, run = self.block(depth, True)

        def model(lanes):
            turns = [x >> 12 & 3 for x in self.x]
            self.left["break"].append(set())
            for turn in range(4):
                self.left["break"][-1] |= {lane for lane in lanes if turns[lane] == turn}
                self.left["continue"].append(set())
                lanes = run({lane for lane in lanes if turns[lane] > turn}) | self.left["continue"].pop()
            return self.left["break"].pop()
        return f"for (uint i{depth} = x >> 12 & 3; i{depth} > 0; i{depth}--) {body}", model

    def call(self, depth):
        body, run = self.block(depth, False)
        self.functions.append(f"void f{len(self.functions)}() {body}\n")

        def model(lanes):
            self.left["return"].append(set())
            return run(lanes) | self.left["return"].pop()
        return f"f{len(self.functions) - 1}();", model

    def block(self, depth, is_in_loop, last=None):
        makers = [lambda: ("x = x * 0x9e3779b1u + subgroupAdd(x);", self.stir)]
        makers += [lambda: self.selection(depth - 1, is_in_loop), lambda: self.loop(depth - 1), lambda: self.call(depth - 1)] * (depth > 0)
        statements = [self.random.choice(makers)() for _ in range(self.random.randint(1, 3))] + ([self.leap(last)] if last else [])

        def model(lanes):
            for _, run in statements:
                lanes = run(lanes)
            return lanes
        return "{ " + "\n".join(text for text, _ in statements) + " }", model

    def test_generated_programs_agree_with_their_models(self):
        for seed in range(12):
            self.random, self.functions = random.Random(seed), []
            self.left = {"break": [], "continue": [], "return": []}
            text, model = self.call(4)
            self.x = given = [self.random.getrandbits(32) for _ in range(SIZE)]
            shader = self.main(f"x = data[gl_LocalInvocationIndex]; {text} data[gl_LocalInvocationIndex] = x;",
                               EXTENSIONS + "uint x;\n" + "".join(self.functions), size=SIZE)
            model(set(range(SIZE)))
            self.weft("fuzz", shader, "--seed", seed, "-o", "variant.spv")
            for form in shader, "variant.spv":
                self.assertEqual(unpacked(self.result(form, words(*given))), self.x, f"seed {seed}, {form}")


def half(number):
    """The bits of the nearest."""
    return struct.unpack("<H", struct.pack("<e", number if abs(number) < 65520 else math.copysign(math.inf, number)))[0]


class Narrow(ShaderTest):
    def test_arithmetic_on_halves_rounds_once(self):
        source = random.Random(1)
        pairs = [struct.unpack("<2e", words(source.getrandbits(32) & ~0x04000400 | 0x10001)) for _ in range(512)]
        shader = self.main("uint at = 2 * gl_LocalInvocationIndex; f16vec2 x = unpackFloat2x16(data[at]);"
                           "data[at] = packFloat2x16(f16vec2(x.x + x.y, x.x * x.y));"
                           "data[at + 1] = packFloat2x16(f16vec2(x.x / x.y, sqrt(abs(x.x))));", TYPES, size=len(pairs))
        found = self.result(shader, b"".join(struct.pack("<2e4x", *pair) for pair in pairs))
        self.assertEqual(list(struct.iter_unpack("<4H", found)),
                         [tuple(map(half, (x + y, x * y, x / y, math.sqrt(abs(x))))) for x, y in pairs])

    def test_a_half_that_is_only_moved_keeps_its_bits(self):
        shader = self.main("data[0] = packFloat2x16(unpackFloat2x16(data[0]).yx);", TYPES)
        self.assertEqual(self.result(shader, words(0x7c01fd55), "--reproducible"), words(0xfd557c01))

    def test_narrow_constants_can_be_specialized(self):
        shader = self.main("data[0] = uint(int(i)); data[1] = uint(float(h) * 4);",
                           TYPES + "layout(constant_id = 0) const int16_t i = 1s; layout(constant_id = 1) const float16_t h = 1.0hf;")
        self.assertEqual(self.result(shader, bytes(8), "--spec", "0=-2", "--spec", "1=2.5"), words(MASK - 1, 10))

    def test_the_last_byte_of_a_buffer_can_be_reached_and_no_more(self):
        shader = self.glsl(TYPES + "layout(binding = 0) buffer Data { uint8_t data[]; }; void main() { data[data[0]] = uint8_t(9); }")
        self.assertEqual(self.result(shader, bytes([2, 0, 0])), bytes([2, 0, 9]))
        self.fails(shader, contents=bytes([3, 0, 0]), status=134, saying="out of bounds")

    def dot(self, line, contents, capabilities="", extensions="", declarations=""):
        text = (self.folder / self.assembly(f"{line}\nOpStore %first %r", declarations)).read_text()
        self.write("shader.spvasm", capabilities + " " + text.replace("%glsl =", extensions + " %glsl ="))
        return unpacked(self.result("shader.spvasm", contents))[0]

    def test_dot_products_saturate(self):
        for opcode, x, y, expected in [("SDotAccSat", 0x7f7f7f7f, 0x7ffffff0, 0x7fffffff), ("SDotAccSat", 0x02ff, 5, 10),
                                       ("UDotAccSat", 0xff, MASK - 9, MASK), ("SUDotAccSat", 0x80, 0x80000009, 0x80000000)]:
            self.assertEqual(self.dot(f"%r = Op{opcode} %uint %x %x %y PackedVectorFormat4x8Bit", words(x, y)), expected, opcode)

    def test_a_dot_product_of_halves_adds_in_floats(self):
        if "a known Capability" in self.weft("asm", "-", "--kind=spvasm", "-o", "-", stdin="OpCapability DotProductFloat16AccFloat32VALVE", status=None).err:
            self.skipTest("the grammar is too old")
        line = "%v = OpBitcast %halves %x\n%d = OpFDot2MixAcc32VALVE %float %v %v %half\n%r = OpBitcast %uint %d"
        found = self.dot(line, struct.pack("<2e4x", 300, -3),
                         'OpCapability Float16\nOpCapability DotProductFloat16AccFloat32VALVE',
                         'OpExtension "SPV_VALVE_mixed_float_dot_product"', "%f16 = OpTypeFloat 16\n%halves = OpTypeVector %f16 2")
        self.assertEqual(words(found), struct.pack("<f", 90009.5))


class Copies(ShaderTest):
    FUNCTIONS = ("shared uint tile[4]; uint at(uint a[4], uint i) { return a[i]; }"
                 "uint clear() { tile[1] = 0; return 0; } uint at_after_clearing(uint a[4], uint i) { return clear() + a[i]; }"
                 "uint bump(uint a[4], uint i) { return ++a[i]; }")

    def test_a_copy_keeps_its_value_whatever_happens_to_the_original(self):
        for body, expected in [
                ("data[0] = at(tile, i);", 7), ("data[0] = at_after_clearing(tile, i);", 7),
                ("data[0] = bump(tile, i) + tile[i];", 15), ("uint a[4] = tile; tile[1] = 0; data[0] = a[i];", 7),
                ("uint a[4] = tile; a[i] = 1; data[0] = tile[i] + a[i];", 8),
                ("uint a[4]; a[i] = 3; uint b[4] = a; uint c[4] = b; a[1] = 0; data[0] = c[i];", 3),
                ("uint a[4] = tile; if (i == 1) tile[1] = 0; data[0] = a[i];", 7)]:
            shader = self.main(f"uint i = data[0]; tile[i] = 7; {body}", self.FUNCTIONS)
            self.assertEqual(self.result(shader, words(1)), words(expected), body)

    def test_an_argument_that_is_only_indexed_takes_no_memory(self):
        shader = self.main("tile[data[0]] = 7; barrier(); data[1] = at(tile, data[0]);",
                           "shared uint tile[4096]; uint at(uint a[4096], uint i) { return a[i]; }", size=64)
        self.assertEqual(self.result(shader, words(9, 0), "--max-memory=64K"), words(9, 7))
