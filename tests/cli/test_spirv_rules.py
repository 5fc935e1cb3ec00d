"""weft check on SPIR-V beyond control flow: each family of rules, the corpus's verdicts, and mutants of real shaders."""
import os
import re
import subprocess
import tarfile
from collections import defaultdict
from random import Random

from spirv_differences import ELSEWHERE, OTHER_RULE
from spirv_module_rules import CASES, shader, variable
from spirv_mutants import Subject, mutate
from spirv_tools import CheckTest, corpus_verdicts, needs_spirv_tools, rejected_by_spirv_val
from support import CORPUS, ROOT, needs_corpus

MUTANTS = int(os.environ.get("WEFT_SPIRV_MUTANTS", 1500))


class Families(CheckTest):
    def by_options(self):
        groups = defaultdict(dict)
        for index, (text, words, *options) in enumerate(CASES):
            groups[tuple(options)][self.write(f"{index}.spvasm", text)] = words
        return groups.items()

    def test_each_rule_has_its_message(self):
        for options, cases in self.by_options():
            messages = self.rejected(*options, *cases)
            for name, words in cases.items():
                with self.subTest(name, words=words):
                    if words:
                        self.assertIn(words, messages.get(name, "valid"))
                    else:
                        self.assertIsNone(messages.get(name))

    @needs_spirv_tools
    def test_spirv_val_agrees(self):
        for index, (options, cases) in enumerate(self.by_options()):
            folder = self.folder / f"group{index}"
            folder.mkdir()
            for name in cases:
                self.weft("asm", name, "-o", folder / name.removesuffix("asm"))
            self.assertEqual(set(rejected_by_spirv_val(folder, *options)),
                             {name.removesuffix("asm") for name, words in cases.items() if words})

    def test_shared_and_nested_types_take_no_walk(self):
        """Each struct holds the one before twice, and below them lie 100,000 arrays."""
        depth = 100000
        arrays = "".join(f"%a{i + 1} = OpTypeArray %a{i} %one," for i in range(depth)).replace("%a0 ", "%vec4 ")
        structs = f"%s0 = OpTypeStruct %a{depth} %vec4," + "".join(f"%s{i + 1} = OpTypeStruct %s{i} %s{i}," for i in range(26))
        notes = "".join(f"OpDecorate %a{i + 1} ArrayStride 16," for i in range(depth)) + "".join(
            f"OpMemberDecorate %s{i} 0 Offset 0, OpMemberDecorate %s{i} 1 Offset {16 << i}," for i in range(27))
        text = shader(types=arrays + structs + variable("PushConstant", "%s26"), notes=notes + "OpDecorate %s26 Block")
        self.weft("check", "--target-env", "vulkan1.1", self.write("a.spvasm", text))
        self.refuses("check", "--target-env", "vulkan1.1", self.write("a.spvasm", text.replace("%a7 ArrayStride 16", "%a7 ArrayStride 8")),
                     status=1, saying="OpTypeArray %a7: its stride, 8, is no multiple of 16")

    def test_each_of_many_entry_points_lists_what_it_reaches(self):
        def text(forgetful):
            entries = "".join(f'OpEntryPoint Vertex %e{i} "e{i}" {"%v" * (i != forgetful)},' for i in range(200))
            functions = "".join(f"%e{i} = OpFunction %void None %action, %b{i} = OpLabel,"
                                f"%c{i} = OpFunctionCall %void %f, OpReturn, OpFunctionEnd," for i in range(200))
            return shader(types=variable("Private", "%uint"), stage="Vertex", interface="," + entries, version=4,
                          after=functions + "%f = OpFunction %void None %action, %b = OpLabel, OpStore %v %one, OpReturn, OpFunctionEnd")
        self.weft("check", self.write("a.spvasm", text(None)))
        self.refuses("check", self.write("a.spvasm", text(150)), status=1, saying="the entry point %e150 uses it")


def instruction_lines(text):
    bare = re.sub(r'"(?:\\.|[^"\\])*"|;.*', lambda found: "\n" * found[0].count("\n"), text)
    return [number for number, line in enumerate(bare.split("\n"), 1) for _ in re.findall(r"(?<![%\w])Op[A-Z]", line)]


@needs_corpus("spirv")
class Corpus(CheckTest):
    def is_same_rule(self, name, theirs, ours):
        """Both name one VUID, or else one instruction, or else a rule that each places in its own way."""
        if vuid := re.search(r"VUID-[\w-]+", theirs):
            return vuid[0] in ours
        if any(re.search(their_words, theirs) and re.search(our_words, ours) for their_words, our_words in ELSEWHERE):
            return True
        place = re.match(r"error: line (\d+):", theirs)
        lines = instruction_lines((self.folder / name).read_text(errors="replace"))
        return bool(place) and lines[int(place[1]) - 1:int(place[1])] == [int(ours.split(":")[0])]

    def test_each_module_is_refused_for_its_rule(self):
        if self.weft("asm", "-", "-o", "a.spv", stdin="OpCapability DescriptorHeapEXT", status=None).returncode:
            self.skipTest("weft was built with a grammar that is older than the corpus")
        with tarfile.open(CORPUS / "spirv/rules.tar.xz") as archive:
            archive.extractall(self.folder)
        expected = defaultdict(dict)
        for table in self.folder.glob("rules/*/expected.tsv"):
            for row in table.read_text(errors="replace").splitlines():
                name, environment, _, message = row.split("\t", 3)
                expected[environment][f"rules/{table.parent.name}/{name}"] = message
        self.assertEqual(sum(map(len, expected.values())), 7791)

        others = {}
        for environment, modules in expected.items():
            ours = self.rejected("--target-env", environment, *modules)
            self.assertEqual({name: ours.get(name) or message for name, message in modules.items()
                              if bool(message) != (name in ours)}, {})
            others |= {name.removeprefix("rules/").removesuffix(".spvasm"): (modules[name], message)
                       for name, message in ours.items() if not self.is_same_rule(name, modules[name], message)}
        self.assertEqual([name for name in others if name not in OTHER_RULE], [], others)
        self.assertEqual(set(others), set(OTHER_RULE))


@needs_spirv_tools
class Mutants(CheckTest):
    def compare(self, modules, count):
        subjects = list(map(Subject, modules))
        (self.folder / "mutants").mkdir()
        names = [self.write(f"mutants/{seed}.spv", mutate(Random(seed), subjects[seed % len(subjects)])) for seed in range(count)]
        for environment in ["vulkan1.3", "spv1.6"]:
            ours = {name.removeprefix("mutants/"): message for name, message in self.rejected("--target-env", environment, *names).items()}
            theirs = rejected_by_spirv_val(self.folder / "mutants", "--target-env", environment)
            self.assertTrue(count / 2 < len(theirs) < count * 0.95)
            different = {name: ours.get(name) or theirs[name] for name in set(ours) ^ set(theirs)}
            self.assertLessEqual(len(different), count / 500, different)

    def test_of_our_shaders(self):
        modules = []
        for source in sorted((ROOT / "tests/shaders").glob("*.comp"))[::3]:
            subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.2", source, "-o", "a.spv"], cwd=self.folder, check=True)
            modules.append((self.folder / "a.spv").read_bytes())
        self.compare(modules, MUTANTS // 3)

    @needs_corpus("spirv")
    def test_of_the_corpus(self):
        self.compare([path.read_bytes() for path, _, _ in corpus_verdicts("shaders")], MUTANTS)
