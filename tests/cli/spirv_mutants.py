"""Seeded mutants of real SPIR-V modules: of their operands, types, decorations, capabilities and modes.

Most mutants still fit Khronos's grammar, so that they reach the rules behind it.
"""
import functools
import json
from collections import defaultdict
from pathlib import Path

from spirv_modules import Module
from support import ROOT

(EXTENSION, EXT_INST, ENTRY_POINT, EXECUTION_MODE, CAPABILITY, TYPE_STRUCT, TYPE_POINTER, CONSTANT, FUNCTION, VARIABLE,
 DECORATE, MEMBER_DECORATE) = 10, 12, 15, 16, 17, 30, 32, 43, 54, 59, 71, 72
TYPES = range(19, 39)
NUMBERS = [0, 1, 2, 3, 4, 5, 8, 12, 16, 32, 64, 255, 2**31, 2**32 - 1]


class Grammar:
    def __init__(self):
        paths = [Path(folder, "include/spirv/unified1/spirv.core.grammar.json") for folder in [ROOT / ".tools-spirv-headers", "/usr"]]
        core = json.loads(next(path for path in paths if path.exists()).read_text())
        self.operands = {each["opcode"]: each.get("operands", []) for each in core["instructions"]}
        self.kinds = {each["kind"]: each for each in core["operand_kinds"]}
        self.parameters = {
            name: {int(str(each["value"]), 0): each.get("parameters", []) for each in kind["enumerants"]}
            for name, kind in self.kinds.items() if "enumerants" in kind}
        self.alike = defaultdict(list)
        for each in core["instructions"]:
            self.alike[self.shape(each["opcode"])].append(each["opcode"])

    def shape(self, opcode):
        return opcode < 4096, *((each["kind"], each.get("quantifier")) for each in self.operands[opcode])

    def parameters_of(self, kind, value):
        if self.kinds[kind]["category"] == "ValueEnum":
            return self.parameters[kind].get(value, [])
        return [each for bit, more in sorted(self.parameters[kind].items()) if bit & value for each in more]

    def kinds_in(self, instruction):
        """The kind of each word. Those of the opcode and of a string's later words are None."""
        kinds, pending = [None], list(self.operands.get(instruction[0], []))
        while pending and len(kinds) < len(instruction):
            operand = pending[0] if pending[0].get("quantifier") == "*" else pending.pop(0)
            kind, word = operand["kind"], instruction[len(kinds)]
            if "bases" in self.kinds[kind]:
                pending[:0] = [{"kind": base} for base in self.kinds[kind]["bases"]]
                continue
            kinds.append(kind)
            while kind == "LiteralString" and instruction[len(kinds) - 1] >> 24 and len(kinds) < len(instruction):
                kinds.append(None)
            if kind in self.parameters:
                pending[:0] = self.parameters_of(kind, word)
        return kinds + ["LiteralInteger"] * (len(instruction) - len(kinds))


grammar = functools.cache(Grammar)


class Subject:
    """A module, with what the mutations look up in it."""

    def __init__(self, data):
        self.module = Module.read(data)
        self.kinds = [grammar().kinds_in(each) for each in self.module.instructions]
        self.places = defaultdict(list)  # of the operands of each kind, other than in names and sources
        self.definitions = {}
        for index, (instruction, kinds) in enumerate(zip(self.module.instructions, self.kinds)):
            for at, kind in enumerate(kinds):
                if kind == "IdResult":
                    self.definitions[instruction[at]] = index
                if kind and instruction[0] not in (3, 5, 6, 8):
                    self.places[kind].append((index, at))


class Mutation:
    def __init__(self, random, subject):
        self.random, self.subject = random, subject
        self.header = list(subject.module.header)
        self.instructions = list(subject.module.instructions)

    def place(self, *kinds):
        """Rare opcodes are as likely as common ones."""
        places = [each for kind in kinds for each in self.subject.places[kind]]
        opcode = self.random.choice(sorted({self.instructions[index][0] for index, _ in places}))
        return self.random.choice([(index, at) for index, at in places if self.instructions[index][0] == opcode])

    def having(self, *opcodes):
        return [index for index, each in enumerate(self.instructions) if each[0] in opcodes]

    def set(self, index, at, *words, replacing=1):
        old = self.instructions[index]
        self.instructions[index] = [*old[:at], *words, *old[at + replacing:]]

    def some_id(self, before, opcodes=None):
        """An id that is defined earlier: a global one, or one from just before."""
        first_function = self.having(FUNCTION)[:1] or [before]
        ids = [name for name, index in self.subject.definitions.items()
               if (index < min(before, first_function[0]) or before - 12 < index < before)
               and (opcodes is None or self.instructions[index][0] in opcodes)]
        return self.random.choice(ids)

    def enumerant(self, kind, index, old=0):
        """Its words, with those of its parameters. Core enumerants are favoured."""
        values = sorted(grammar().parameters[kind])
        value = self.random.choice([each for each in values if each < 4096] if self.random.random() < 0.7 else values)
        if grammar().kinds[kind]["category"] == "BitEnum":
            value ^= old
        words = [value]
        for parameter in grammar().parameters_of(kind, value):
            inner = parameter["kind"]
            words += (self.enumerant(inner, index) if inner in grammar().parameters else
                      [self.some_id(index)] if inner.startswith("Id") else
                      [97] if inner == "LiteralString" else [self.random.choice(NUMBERS)])
        return words

    def change_operand(self):
        index, at = self.place("IdRef", "IdScope", "IdMemorySemantics")
        origin = self.instructions[self.subject.definitions[self.instructions[index][at]]][0]
        kin = TYPES if origin in TYPES else self.random.choice([None, [origin], [CONSTANT]])
        is_annotation = index < self.having(*TYPES)[0]
        self.set(index, at, self.some_id(len(self.instructions) if is_annotation else index, kin))

    def change_result_type(self):
        index, at = self.place("IdResultType")
        origin = self.instructions[self.subject.definitions[self.instructions[index][at]]][0]
        self.set(index, at, self.some_id(index, self.random.choice([TYPES, [origin]])))

    def change_literal(self):
        index, at = self.place("LiteralInteger", "LiteralContextDependentNumber")
        old = self.instructions[index][at]
        self.set(index, at, self.random.choice([self.random.choice(NUMBERS), old + 1, old - 1, old + 4, old * 2]) % 2**32)

    def change_enumerant(self):
        kind = self.random.choice([kind for kind in sorted(grammar().parameters) if self.subject.places[kind]])
        index, at = self.place(kind)
        old = self.instructions[index][at]
        self.set(index, at, *self.enumerant(kind, index, old), replacing=1 + len(grammar().parameters_of(kind, old)))

    def change_storage_class(self):
        """In every pointer and variable that has it, so that they still agree."""
        index, at = self.place("StorageClass")
        old, (new,) = self.instructions[index][at], self.enumerant("StorageClass", index)
        for index, at in self.subject.places["StorageClass"]:
            if self.instructions[index][at] == old:
                self.set(index, at, new)

    def change_opcode(self):
        index, _ = self.place("IdRef")
        if self.instructions[index][0] == EXT_INST:
            self.set(index, 4, max(self.instructions[index][4] + self.random.randint(-12, 12), 0))
        else:
            self.set(index, 0, self.random.choice(grammar().alike[grammar().shape(self.instructions[index][0])]))

    def change_length(self):
        index, _ = self.place("IdRef")
        old = self.instructions[index]
        self.instructions[index] = self.random.choice([old[:-1], old + old[-1:]])

    def change_version(self):
        self.header[1] = 0x10000 | self.random.randint(0, 6) << 8

    def drop_declaration(self):
        opcode = self.random.choice([EXTENSION, EXECUTION_MODE, CAPABILITY, DECORATE, DECORATE, MEMBER_DECORATE])
        del self.instructions[self.random.choice(self.having(opcode))]

    def repeat_declaration(self):
        index = self.random.choice(self.having(ENTRY_POINT, EXECUTION_MODE, DECORATE, MEMBER_DECORATE, *TYPES))
        self.instructions.insert(index + 1, self.instructions[index])
        if self.instructions[index][0] in TYPES:
            self.set(index + 1, 1, self.header[3])
            self.header[3] += 1

    def add_capability(self):
        self.instructions.insert(0, [CAPABILITY, *self.enumerant("Capability", 0)])

    def add_mode(self):
        index = self.having(ENTRY_POINT)[-1]
        mode = self.enumerant("ExecutionMode", len(self.instructions))
        self.instructions.insert(index + 1, [EXECUTION_MODE, self.instructions[index][2], *mode])

    def add_decoration(self):
        end = len(self.instructions)
        if self.random.random() < 0.3:
            struct = self.instructions[self.random.choice(self.having(TYPE_STRUCT))]
            target = [MEMBER_DECORATE, struct[1], self.random.randrange(len(struct) - 1)]
        else:
            target = [DECORATE, self.random.choice([self.some_id(end, [VARIABLE]), self.some_id(end, TYPES),
                                                    self.random.choice(list(self.subject.definitions))])]
        self.instructions.insert(self.having(*TYPES)[0], target + self.enumerant("Decoration", end))


KINDS = [*[Mutation.change_operand] * 4, *[Mutation.change_result_type, Mutation.change_literal] * 2,
         *[Mutation.change_enumerant, Mutation.add_decoration] * 3, *[Mutation.drop_declaration, Mutation.change_opcode] * 2,
         Mutation.change_storage_class, Mutation.change_length, Mutation.change_version, Mutation.repeat_declaration,
         Mutation.add_capability, Mutation.add_mode]


def mutate(random, subject):
    """The bytes of a module that differs from the subject in one way."""
    while True:
        mutation = Mutation(random, subject)
        try:
            random.choice(KINDS)(mutation)
        except (IndexError, KeyError):  # the module has nothing of the kind
            continue
        if (mutation.header, mutation.instructions) != (subject.module.header, subject.module.instructions):
            return bytes(Module(mutation.header, mutation.instructions))
