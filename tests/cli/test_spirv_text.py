"""weft asm and weft dis, and what every command does with a damaged SPIR-V file."""
import resource
import subprocess
from array import array
from random import Random

from spirv_modules import random_module
from spirv_rules import diamond, module
from spirv_tools import corpus_verdicts, needs_spirv_tools
from support import CommandTest, needs_corpus, needs_plain_build, needs_real_cpu

# A type, a literal, its words, and how it is printed if that differs.
NUMBERS = [
    ("Int 32 0", "4294967295", [0xffffffff]),
    ("Int 32 0", "010", [8], "8"),
    ("Int 32 1", "-2147483648", [0x80000000]),
    ("Int 32 1", "0xffffffff", [0xffffffff], "-1"),
    ("Int 8 1", "-2", [0xfffffffe]),
    ("Int 16 0", "0xffff", [0xffff], "65535"),
    ("Int 64 1", "-9223372036854775808", [0, 0x80000000]),
    ("Int 64 0", "18446744073709551615", [0xffffffff, 0xffffffff]),
    ("Int 16 0", "!0xffff0001", [0xffff0001], "!4294901761"),
    ("Int 8 1", "!255", [0xff]),
    ("Float 16", "!0xffff8000", [0xffff8000], "!4294934528"),
    ("Float 32", "0.1", [0x3dcccccd], "0.100000001"),
    ("Float 32", "-0", [0x80000000]),
    ("Float 32", "1e-50", [0], "0"),
    ("Float 32", "0x1p-149", [1]),
    ("Float 32", "0x1.8p-127", [0x600000]),
    ("Float 32", "-0x1p+128", [0xff800000]),
    ("Float 32", "0x1.000002p+128", [0x7f800001]),
    ("Float 64", "0.10000000000000001", [0x9999999a, 0x3fb99999]),
    ("Float 64", "0x1.8p+1024", [0, 0x7ff80000]),
    ("Float 16", "0.3", [0x34cc], "0x1.33p-2"),
    ("Float 16", "65504", [0x7bff], "0x1.ffcp+15"),
    ("Float 16", "0x0p+0", [0]),
]

SAMPLER = r"""; SPIR-V
; Version: 1.3
; Generator: Khronos SPIR-V Tools Assembler; 0
; Bound: 22
; Schema: 0
               OpCapability Shader
          %1 = OpExtInstImport "GLSL.std.450"
          %2 = OpExtInstImport "NonSemantic.Notes"
               OpMemoryModel Logical GLSL450
          %3 = OpString "a \"quote\"; a \\, a
new line and é"
               OpName %f_x_ "f(x)"
               OpName %f_x__0 "f[x]"
               OpDecorate %gl_WorkGroupID BuiltIn WorkgroupId
       %void = OpTypeVoid
       %long = OpTypeInt 64 1
      %float = OpTypeFloat 32
    %v3float = OpTypeVector %float 3
%_ptr_Input_v3float = OpTypePointer Input %v3float
    %long_n5 = OpConstant %long -5
  %float_0_5 = OpConstant %float 0.5
         %14 = OpSpecConstantOp %long IAdd %long_n5 %long_n5
%gl_WorkGroupID = OpVariable %_ptr_Input_v3float Input
         %15 = OpTypeFunction %void
       %f_x_ = OpFunction %void Inline|Pure %15
         %16 = OpLabel
     %f_x__0 = OpLoad %v3float %gl_WorkGroupID Volatile|Aligned 16
         %17 = OpExtInst %float %1 FAbs %float_0_5
         %18 = OpExtInst %void %2 7 %3 %17
               OpSelectionMerge %19 None
               OpSwitch %14 %19 -1 %20 4294967296 %21
         %20 = OpLabel
               OpKill
         %21 = OpLabel
               OpBranch %19
         %19 = OpLabel
               OpReturn
               OpFunctionEnd
"""

# A text, and the line and the words of its error.
MISTAKES = [
    ("", 1, "the text is empty"),
    ("OpNop\nOpFrob", 2, "expected a known opcode, not 'OpFrob'"),
    ("OpNop\n\nOpCapability Shadow", 3, "expected a known Capability in OpCapability, not 'Shadow'"),
    ("OpMemoryModel Logical\nOpNop", 1, "lacks an operand of the kind MemoryModel"),
    ("OpReturn %1", 1, "expected no more operands"),
    ("OpTypeVoid", 1, "needs '%result =' before it"),
    ("%1 = OpReturn", 1, "OpReturn has no result"),
    ("%1 =", 1, "but the text ends"),
    ("%1 OpTypeVoid", 1, "expected '=' after a result"),
    ("%a=OpTypeVoid", 1, "'=' needs a blank on each side in '%a=OpTypeVoid'"),
    ("OpNop\n%a= OpTypeVoid", 2, "'=' needs a blank"),
    ("%s = OpTypeStruct\n%a =OpTypeVoid", 2, "'=' needs a blank"),
    ("OpSource !-1", 1, "expected an unsigned integer of 32 bits after '!'"),
    ("%t = OpTypeInt 128 0\n%c = OpConstant %t 1", 2, "not from 1 to 64 bits wide"),
    ("%t = OpTypeInt 128 0\n%c = OpUndef %t\nOpSwitch %c %a 1 %b", 3, "not from 1 to 64 bits wide"),
    ("%t = OpTypeFloat 24\n%c = OpConstant %t 1", 2, "a float of an unknown format"),
    ("%c = OpSpecConstantOp %t Phi", 1, "expected an operation on constants"),
    ("OpNop".encode("utf-16"), 1, "save it as UTF-8"),
    ("OpNop".encode("utf-16-be"), 1, "save it as UTF-8"),
    ('%s = OpExtInstImport "a\n\x1b"', 1, r'set "a\x0a\x1b" is unknown'),
    ("Op" + "x" * 1000, 1, "not 'Op" + "x" * 78 + "...'\n"),
    ("x" + "é" * 1000, 1, "not 'x" + "é" * 39 + "...'\n"),
    (f"%{'a' * 1000} = OpTypeVoid\n" * 2, 2, f"%{'a' * 80}... is defined more than once"),
    ("%a.b = OpTypeVoid", 1, "letters, digits and underscores"),
    ("%a = OpTypeVoid\n%a = OpTypeBool", 2, "%a is defined more than once"),
    ('OpNop\n%s = OpString "open\nOpNop', 2, "ends in a quote"),
    ('%s = OpString "a\0b"', 1, "expected a string"),
    ('%s = OpString "a\nb"\nOpBranch 3', 3, "expected an id in OpBranch"),
    ("OpStore %a %b Volatile|", 1, "stray '|'"),
    ("%t = OpTypeInt 8 1\n%c = OpConstant %t 128", 2, "expected a signed integer of 8 bits"),
    ("%t = OpTypeInt 32 0\n%c = OpConstant %t -1", 2, "expected an unsigned integer of 32 bits"),
    ("%t = OpTypeFloat 32\n%c = OpConstant %t 1e39", 2, "expected a float of 32 bits"),
    ("%c = OpConstant %t 1", 1, "not an integer or float type"),
    ("OpSwitch %v %a 1 %b", 1, "selector that is not an integer"),
    ('%s = OpExtInstImport "Mine"', 1, 'set "Mine" is unknown'),
    ('%s = OpExtInstImport "GLSL.std.450"\n%x = OpExtInst %t %s Sine', 2, "a known GLSL.std.450 instruction"),
    ("%s = OpTypeStruct" + " %t" * 65534, 1, "65536 words, and the limit is 65535"),
    ("%4194303 = OpTypeVoid", 1, "the limit of the id bound is 4194303"),
]


class TextTest(CommandTest):
    def assemble(self, text, *flags):
        return array("I", self.weft("asm", *flags, "-", "-o", "-", stdin=text).stdout)

    def disassemble(self, words, *flags):
        return self.weft("dis", *flags, "-", stdin=bytes(words)).out


class Assembly(TextTest):
    def test_the_words_of_a_small_module(self):
        self.assertEqual(list(self.assemble('OpName %b "abcd" %a = OpTypeVoid; comment\n%b = OpUndef %a')),
                         [0x07230203, 0x10600, 0x70000, 3, 0, 0x40005, 1, 0x64636261, 0, 0x20013, 2, 0x30001, 2, 1])

    def test_every_kind_of_operand_comes_back(self):
        self.assertEqual(self.disassemble(self.assemble(SAMPLER)), SAMPLER)

    def test_numbers(self):
        for kind, literal, words, *printed in NUMBERS:
            with self.subTest(kind=kind, literal=literal):
                binary = self.assemble(f"%t = OpType{kind}\n%c = OpConstant %t {literal}")
                self.assertEqual(list(binary[-len(words) - 1:]), [2, *words])
                self.assertEqual(self.disassemble(binary).split()[-1], printed[0] if printed else literal)

    def test_any_bits_of_a_float_come_back(self):
        random = Random(1)
        for width, exponent in (16, 0x7c00), (32, 0x7f800000), (64, 0x7ff << 52):
            values = [random.getrandbits(width) & random.choice([-1, ~exponent]) | random.choice([0, 0, exponent])
                      for _ in range(1000)]
            binary = self.assemble(f"%t = OpTypeFloat {width}\n" + "".join(
                f"%c{i} = OpConstant %t !{bits & 0xffffffff} {bits >> 32 if width == 64 else ''}\n"
                for i, bits in enumerate(values)))
            self.assertEqual(self.assemble(self.disassemble(binary)), binary)

    def test_numeric_ids_are_kept_on_request(self):
        text = "%a = OpTypeVoid %9 = OpTypeBool %1 = OpTypeSampler"
        self.assertEqual(list(self.assemble(text)[6::2]), [1, 2, 3])
        kept = self.assemble(text, "--preserve-numeric-ids")
        self.assertEqual((kept[3], list(kept[6::2])), (10, [2, 9, 1]))

    def test_a_name_is_never_taken_for_another_id(self):
        binary = self.assemble('OpName %1 "2" %1 = OpLabel %2 = OpLabel')
        self.assertEqual(self.assemble(self.disassemble(binary)), binary)

    def test_names_of_nested_types_stay_short(self):
        text = "%t0 = OpTypeBool\n" + "".join(f"%t{i + 1} = OpTypeRuntimeArray %t{i}\n" for i in range(3000))
        self.assertLess(max(map(len, self.disassemble(self.assemble(text)).splitlines())), 2100)

    def test_names_of_aliases_and_payload_arrays(self):
        self.assertIn("OpCapability SplitBarrierEXT", self.disassemble(self.assemble("OpCapability SplitBarrierINTEL")))
        text = "%f = OpTypeFloat 32\n%a = OpTypeNodePayloadArrayAMDX %f"
        if self.weft("asm", "-", "-o", "-", stdin=text, status=None).returncode == 0:  # an older grammar lacks it
            self.assertIn("%_payloadarr_float =", self.disassemble(self.assemble(text)))

    def test_raw_words(self):
        self.assertEqual(list(self.assemble('!0x20011 1 OpSource !9 -1 "a" 1.0 %x')[5:]),
                         [0x20011, 1, 0x60003, 9, 0xffffffff, 0x61, 0x3f800000, 1])

    def test_the_version_comes_from_the_environment_or_the_comment(self):
        self.assertEqual(self.assemble("; SPIR-V\n; Version: 1.2\nOpNop")[1], 0x10200)
        self.assertEqual(self.assemble("; Version: 1.2\nOpNop", "--target-env", "vulkan1.1")[1], 0x10300)
        self.assertEqual(self.assemble(";\tVersion:\t1.2\r\nOpNop")[1], 0x10200)
        self.assertEqual(self.assemble("OpNop\n; Version: 1.2")[1], 0x10600)

    def test_other_comments_state_no_version(self):
        for comment, minor in [("; Blur kernel. Version: 1.0", 6), ("; Version: 1.10", 6), (";; Version: 1.3", 6),
                               ("; a ; Version: 1.3", 6), ("; Version:\n; 1.3", 6), ("  ; Version: 1.3 or so", 3),
                               ("; Tool Version: 1.0\n; Version: 1.9\n; Version: 1.2\n; Version: 1.1", 2)]:
            with self.subTest(comment):
                self.assertEqual(self.assemble(comment + "\nOpNop")[1], 0x10000 | minor << 8)

    def test_stray_bits_come_back(self):
        for text in ["%t = OpTypeInt 48 1 %v = OpUndef %t OpSwitch %v %a !1 !0xffff0000 %b !2 !0 %c",
                     "OpEntryPoint Vertex %f !0x41004141 %v", "OpDecorate %f LinkageAttributes !0x4100 !1"]:
            binary = self.assemble(text)
            self.assertEqual(self.assemble(self.disassemble(binary)), binary)

    @needs_spirv_tools
    def test_operations_on_constants_are_those_of_spirv_dis(self):
        for opcode in range(52, 260):
            with self.subTest(opcode):
                binary = bytes(self.assemble(f"%c = OpSpecConstantOp %t !{opcode}"))
                theirs = subprocess.run(["spirv-dis", "-"], input=binary, capture_output=True).stderr
                ours = self.weft("dis", "-", stdin=binary, status=None).err
                self.assertEqual("no operation on constants" in ours, b"Invalid OpSpecConstantOp" in theirs)

    def test_a_later_revision_of_debug_information_may_add_operands(self):
        text = '%1 = OpExtInstImport "NonSemantic.Shader.DebugInfo.102"\n%2 = OpExtInst %3 %1 DebugInfoNone %4 %5'
        binary = self.assemble(text)
        self.assertEqual(list(binary[-7:]), [0x7000c, 2, 3, 1, 0, 4, 5])
        self.assertEqual(self.assemble(self.disassemble(binary)), binary)

    def test_text_as_people_save_it(self):
        text = diamond()
        saved = "\ufeff" + text.replace(" %", "\t%").replace("\n", "\r\n").rstrip()
        self.assertEqual(self.assemble(saved), self.assemble(text))
        self.weft("check", self.write("A.SPVASM", saved), "-", stdin=saved)

    def test_every_line_end_ends_a_comment_and_counts_once(self):
        text = "; first\n; Version: 1.3\nOpCapability Shader ; why\n\nOpMemoryModel Logical GLSL450\n"
        for end in ["\r", "\r\n"]:
            self.assertEqual(self.assemble(text.replace("\n", end)), self.assemble(text))
            wrong = f'{text}OpSourceExtension "two\nlines"\nOpWrong\n'.replace("\n", end)
            self.refuses("check", "-", stdin=wrong, status=1, saying=":8: error:")

    def test_the_other_byte_order(self):
        binary = self.assemble(module(modes='OpName %main "a name"'))
        swapped = array("I", binary)
        swapped.byteswap()
        self.assertEqual(self.disassemble(swapped), self.disassemble(binary))
        self.weft("check", self.write("no extension", bytes(swapped)))

    def test_the_output_may_be_the_input(self):
        name = self.write("a b.spvasm", SAMPLER)
        self.weft("asm", name, "-o", name)
        self.refuses("asm", name, "-o", name, status=1, saying="this is a binary module")
        self.weft("dis", name, "-o", name)
        self.assertEqual((self.folder / name).read_text(), SAMPLER)


class BadInput(TextTest):
    def test_mistakes_in_text(self):
        self.write("out.spv", "precious")
        for text, line, words in MISTAKES:
            with self.subTest(text[:40]):
                result = self.refuses("asm", "--preserve-numeric-ids", self.write("a.spvasm", text), "-o", "out.spv",
                                      status=1, saying=words)
                self.assertRegex(result.err, f"^a.spvasm:{line}: error: ")
        self.assertEqual((self.folder / "out.spv").read_text(), "precious")

    def test_damage_to_a_binary(self):
        good = self.assemble(module())

        def changed(at, word):
            return bytes(good[:at] + array("I", [word]) + good[at + 1:])

        for data, message in [
            (b"", "word 0: error: the module is truncated"),
            (bytes(good)[:14], "word 3: error: the module is truncated: it ends in its header"),
            (bytes(good)[:-1], f"word {len(good) - 1}: error: the module is truncated"),
            (bytes(good[:10]), "word 9: error: the module is truncated: OpMemoryModel has 1 of its 3 words"),
            (changed(0, 0x07230204), "word 0: error: the magic number is 0x07230204"),
            (changed(1, 0x10700), "word 1: error: the version is 0x00010700"),
            (changed(3, 0xffffffff), "word 3: error: the id bound is 4294967295"),
            (changed(3, 2), "word 14: error: OpTypeBool has the id 2, but"),
            (changed(5, 0x2fff0), "word 5: error: unknown opcode 65520"),
            (changed(5, 17), "word 5: error: an instruction has a word count of 0"),
            (bytes(self.assemble("%c = OpSpecConstantOp %t !253")),
             "word 5: error: OpSpecConstantOp has the opcode 253, which is no operation on constants"),
            (bytes(self.assemble("!0x3000b %s !0x0a61")), r'word 5: error: the extended instruction set "a\x0a" is'),
            (changed(6, 999), "word 5: error: OpCapability has the unknown Capability 999"),
        ]:
            for command in ["check"], ["dis", "-o", "out"], ["opt", "-o", "out"]:
                with self.subTest(message, command=command):
                    self.refuses(*command, self.write("a.spv", data), status=1, saying=f"a.spv:{message}")
        self.assertFalse((self.folder / "out").exists())

    @needs_plain_build
    @needs_real_cpu
    def test_the_largest_bound_takes_little_memory(self):
        binary = self.assemble(module())
        binary[3] = 0x3fffff
        for command in "check", "dis":
            self.weft(command, "-", stdin=bytes(binary),
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (8 << 20, 8 << 20)))

    def test_random_damage_is_never_a_crash(self):
        random, names = Random(1), []
        seeds = [self.assemble(SAMPLER), array("I", bytes(random_module(random)))]
        for i in range(1000):
            words, tokens = array("I", random.choice(seeds)), SAMPLER.split(" ")
            for _ in range(random.randint(1, 3)):
                words[random.randrange(5, len(words))] = random.choice([random.randrange(30), random.choice(words)])
                tokens[random.randrange(len(tokens))] = random.choice(tokens)
            names += self.write(f"{i}.spv", bytes(words)), self.write(f"{i}.spvasm", " ".join(tokens))
        lines = self.weft("check", *names, status=1).err.splitlines()
        self.assertGreater(len(lines), 1500)


@needs_corpus("spirv")
class Corpus(TextTest):
    def test_shaders_come_back_word_for_word(self):
        for path, _, _ in corpus_verdicts("shaders"):
            original = array("I", path.read_bytes())
            again = self.assemble(self.disassemble(original, "--raw-id"), "--preserve-numeric-ids")
            self.assertEqual((again[1], again[5:]), (original[1], original[5:]), path.name)

    @needs_spirv_tools
    def test_spirv_as_gives_the_same_words(self):
        texts = [path.read_text() for part in ("cfg", "ssa") for path, _, _ in corpus_verdicts(part)]
        texts += [self.disassemble(path.read_bytes()) for path, _, _ in corpus_verdicts("shaders")[::5]]
        for text in texts:
            theirs = subprocess.check_output(["spirv-as", "-", "-o", "-"], input=text.encode())
            self.assertEqual(self.assemble(text), array("I", theirs), text)
