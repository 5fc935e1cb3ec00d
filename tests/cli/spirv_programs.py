"""Gives the modules of spirv_modules.py something to compute, and runs them to see what they store."""
from spirv_modules import (BRANCH, CONDITIONAL, COPY, FUNCTION, FUNCTION_END, LABEL, LOOP_MERGE, PHI, SELECTION_MERGE,
                           SWITCH, UNDEF, Generator, Module, label, merge_of, phis, targets)

TYPE_POINTER, TRUE, FALSE, CONSTANT, NULL, SPECIALIZED, VARIABLE, LOAD, STORE = 32, 41, 42, 43, 46, 50, 59, 61, 62
ADD, MULTIPLY, NOT, SELECT, EQUAL, UNEQUAL, SHIFT, AND = 128, 132, 168, 169, 170, 171, 194, 199
PARAMETER, CALL, CONSTRUCT, EXTRACT, RETURN, RETURN_VALUE = 55, 57, 80, 81, 253, 254
INT, BOOL, PRIVATE = Generator.INT, Generator.BOOL, 6


def blocks_of(module):
    """Those of all functions."""
    blocks, is_inside = [], False
    for each in module.instructions:
        is_inside = each[0] == LABEL or (is_inside and each[0] != FUNCTION_END)
        if each[0] == LABEL:
            blocks.append([])
        if is_inside:
            blocks[-1].append(each)
    return blocks


def dominators(blocks):
    """By label, for the reachable blocks."""
    found, is_changing = {label(blocks[0]): {label(blocks[0])}}, True
    while is_changing:
        is_changing = False
        for block in blocks:
            for target in targets(block) if label(block) in found else []:
                through = found[label(block)] | {target}
                is_changing |= found.get(target) != found.get(target, through) & through
                found[target] = found.get(target, through) & through
    return found


class Animator:
    """Most blocks stir one variable, on which most branches depend. The rest are empty or constant."""

    def __init__(self, random, module):
        self.random, self.module = random, Module(module.header, [list(each) for each in module.instructions])
        self.blocks = blocks_of(self.module)
        self.dominators = dominators(self.blocks)
        self.values = {label(block): [phi[2] for phi in phis(block)] for block in self.blocks}
        pointer, self.state = self.module.new_id(), self.module.new_id()
        self.globals = [[TYPE_POINTER, pointer, PRIVATE, INT], [VARIABLE, pointer, self.state, PRIVATE]]

    def constant(self, *value, opcode=CONSTANT, type_id=INT):
        self.globals.append([opcode, type_id, self.module.new_id(), *value])
        return self.globals[-1][2]

    def emit(self, block, opcode, type_id, *operands):
        block.insert(-1 - bool(merge_of(block)), [opcode, type_id, result := self.module.new_id(), *operands])
        return result

    def value_after(self, name):
        known = [value for above in sorted(self.dominators.get(name, [])) for value in self.values[above]]
        return self.random.choice(known + [self.constant(self.random.getrandbits(32))])

    def bits(self, block, mask):
        state = self.emit(block, LOAD, INT, self.state)
        shifted = self.emit(block, SHIFT, INT, state, self.constant(self.random.randrange(8, 30)))
        return self.emit(block, AND, INT, shifted, self.constant(mask))

    def condition(self, block):
        if self.random.random() < 0.25:
            return self.constant(opcode=self.random.choice([TRUE, FALSE, NULL]), type_id=BOOL)
        return self.emit(block, EQUAL, BOOL, self.bits(block, 1), self.constant(0))

    def stir(self, block):
        addend = self.value_after(label(block))
        if self.random.random() < 0.2:
            addend = self.emit(block, SELECT, INT, self.condition(block), addend, self.value_after(label(block)))
        product = self.emit(block, MULTIPLY, INT, self.emit(block, LOAD, INT, self.state), self.constant(0x9e3779b1))
        self.values[label(block)].append(stirred := self.emit(block, ADD, INT, product, addend))
        block.insert(-1 - bool(merge_of(block)), [STORE, self.state, stirred])

    def finish(self):
        for block in self.blocks:
            if phis(block) or not targets(block) or self.random.random() < 0.6:
                self.stir(block)
            if block[-1][0] == CONDITIONAL:
                block[-1][1] = self.condition(block)
            if block[-1][0] == SWITCH:
                is_constant = self.random.random() < 0.4
                block[-1][1] = self.constant(self.random.randrange(4)) if is_constant else self.bits(block, 3)
        for phi in (phi for block in self.blocks for phi in phis(block)):
            phi[3::2] = map(self.value_after, phi[4::2])
        start = next(at for at, each in enumerate(self.module.instructions) if each[0] == FUNCTION)
        self.module.instructions[start:] = [*self.globals, self.module.instructions[start],
                                            *(each for block in self.blocks for each in block), [FUNCTION_END]]
        return self.module


def animated(random, module):
    """Takes a valid result of random_module, or a valid mutant of one."""
    return Animator(random, module).finish()


OPERATIONS = {
    COPY: lambda x: x, NOT: lambda x: not x, SELECT: lambda condition, x, y: x if condition else y,
    ADD: lambda x, y: (x + y) % 2**32, MULTIPLY: lambda x, y: x * y % 2**32, SHIFT: lambda x, y: x >> y,
    AND: lambda x, y: x & y, EQUAL: lambda x, y: x == y, UNEQUAL: lambda x, y: x != y, CONSTRUCT: lambda *parts: parts,
}


def successor(branch, values):
    if branch[0] == CONDITIONAL:
        return branch[2 if values[branch[1]] else 3]
    if branch[0] == SWITCH:
        return dict(zip(branch[3::2], branch[4::2])).get(values[branch[1]], branch[2])
    return branch[1] if branch[0] == BRANCH else None


class Ending(Exception):
    """The run is over; with the opcode that ends it, if one does."""


class Machine:
    """Runs the first function. Its only variable is the one that the Animator made."""

    def __init__(self, module, state, most=40, patience=1000):
        self.state, self.most, self.patience, self.stored, self.idle = state, most, patience, [], 0
        self.constants = {each[2]: each[3] if each[3:] else each[0] == TRUE for each in module.instructions
                          if each[0] in (UNDEF, TRUE, FALSE, CONSTANT, NULL, SPECIALIZED)}
        self.blocks = {label(block): block for block in blocks_of(module)}
        self.openings = {}  # of each function: its parameters, and then its labels
        for each in module.instructions:
            if each[0] == FUNCTION:
                opening = self.openings[each[2]] = []
            elif each[0] in (PARAMETER, LABEL):
                opening.append(each[-1])

    def execute(self, values, opcode, words):
        if opcode == STORE:
            self.state, self.idle = values[words[1]], 0
            self.stored.append(self.state)
        elif opcode == LOAD:
            values[words[1]] = self.state
        elif opcode == CALL:
            values[words[1]] = self.call(words[2], [values[word] for word in words[3:]], (RETURN, RETURN_VALUE))
        elif opcode == EXTRACT:
            values[words[1]] = values[words[2]][words[3]]
        elif opcode not in (PHI, LOOP_MERGE, SELECTION_MERGE):
            values[words[1]] = OPERATIONS[opcode](*(values[word] for word in words[2:]))

    def call(self, function, arguments, returns):
        values = self.constants | dict(zip(self.openings[function], arguments))
        parent, name = None, self.openings[function][len(arguments)]
        while len(self.stored) < self.most and self.idle < self.patience:
            block, self.idle = self.blocks[name], self.idle + 1
            values.update({phi[2]: values[phi[2 + 2 * phi[4::2].index(parent) + 1]] for phi in phis(block)})
            for opcode, *words in block[1:-1]:
                self.execute(values, opcode, words)
            if block[-1][0] in returns:
                return values.get(block[-1][-1])
            parent, name = name, successor(block[-1], values)
            if name is None:
                raise Ending(f"opcode {block[-1][0]}")
        raise Ending

    def stores(self):
        """The first values that a run stores, and then the opcode that ends it, if one does."""
        try:
            self.call(next(iter(self.openings)), [], ())
        except Ending as ending:
            return (self.stored + list(ending.args))[:self.most]


def behaviour(data):
    module = Module.read(data)
    return [Machine(module, seed * 0x85ebca6b % 2**32).stores() for seed in range(1, 7)]
