"""Seeded SPIR-V modules: valid ones with tangled structure, and mutants of any module's control flow.

A module is its header and a list of instructions; an instruction is its opcode and its other words.
"""
from array import array

(UNDEF, MEMORY_MODEL, ENTRY_POINT, EXECUTION_MODE, CAPABILITY, TYPE_VOID, TYPE_BOOL, TYPE_INT, TYPE_FUNCTION,
 FUNCTION, FUNCTION_END, COPY) = 1, 14, 15, 16, 17, 19, 20, 21, 33, 54, 56, 83
PHI, LOOP_MERGE, SELECTION_MERGE, LABEL, BRANCH, CONDITIONAL, SWITCH = range(245, 252)
RETURN, UNREACHABLE = 253, 255


class Module:
    def __init__(self, header, instructions):
        self.header, self.instructions = list(header), instructions

    @classmethod
    def read(cls, data):
        words, instructions, at = array("I", data), [], 5
        while at < len(words):
            instructions.append([words[at] & 0xffff, *words[at + 1:at + (words[at] >> 16)]])
            at += words[at] >> 16
        return cls(words[:5], instructions)

    def __bytes__(self):
        words = array("I", self.header)
        for opcode, *operands in self.instructions:
            words.extend([(len(operands) + 1) << 16 | opcode, *operands])
        return words.tobytes()

    def continues_at_entry(self):
        """Whether the entry block of a function is the continue target of a loop."""
        marks = [each for each in self.instructions if each[0] in (FUNCTION, LABEL)]
        entries = {second[1] for first, second in zip(marks, marks[1:]) if first[0] == FUNCTION}
        return any(each[0] == LOOP_MERGE and each[2] in entries for each in self.instructions)

    def new_id(self):
        self.header[3] += 1
        return self.header[3] - 1


# A block is a list of instructions, from its label to its terminator.

def label(block):
    return block[0][1]


def merge_of(block):
    return block[-2] if block[-2][0] in (LOOP_MERGE, SELECTION_MERGE) else None


def target_places(branch):
    return {BRANCH: [1], CONDITIONAL: [2, 3], SWITCH: list(range(2, len(branch), 2))}.get(branch[0], [])


def targets(block):
    return [block[-1][place] for place in target_places(block[-1])]


def phis(block):
    return [each for each in block if each[0] == PHI]


def sort_blocks(blocks):
    """Puts dominators first, by a reverse postorder of the branches. Unreachable blocks come last."""
    waiting, order = {label(block): block for block in blocks}, []

    def visit(name):
        if block := waiting.pop(name, None):
            for target in reversed(targets(block)):
                visit(target)
            order.insert(0, block)

    visit(label(blocks[0]))
    blocks[:] = order + list(waiting.values())


def mend_phis(blocks, filler):
    """Gives each phi one pair for each predecessor. `filler` gives a value of a type."""
    for block in blocks:
        for phi in phis(block):
            values = dict(zip(phi[4::2], phi[3::2]))
            phi[3:] = [word for parent in blocks if label(block) in targets(parent)
                       for word in (values.get(label(parent)) or filler(phi[1]), label(parent))]


class Generator:
    MAIN, VOID, SIGNATURE, BOOL, INT, CONDITION, NUMBER = range(1, 8)

    def __init__(self, random):
        self.random = random
        self.module = Module([0x07230203, 0x00010300, 0, 8, 0], [])
        self.blocks = []

    def start(self, name):
        self.blocks.append([[LABEL, name]])
        if len(self.blocks) > 1 and self.random.random() < 0.2:
            self.emit(PHI, self.INT, self.module.new_id())

    def emit(self, *instruction):
        self.blocks[-1].append(list(instruction))

    def region(self, first, after, exits, depth, may_return):
        """Statements from the block `first` on, which end in `after` or one of `exits`."""
        self.start(first)
        for _ in range(self.random.randint(0, 2) if depth else 0):
            self.random.choice([self.selection, self.switch, self.loop, self.leave])(exits, depth - 1, may_return)
        luck = self.random.random()
        if luck < 0.12 and may_return:
            self.emit(self.random.choice([RETURN, UNREACHABLE]))
        else:
            self.emit(BRANCH, self.random.choice(list(exits.values())) if luck < 0.3 and exits else after)

    def leave(self, exits, depth, may_return):
        rest = self.module.new_id()
        if exits:
            self.emit(CONDITIONAL, self.CONDITION, *self.random.sample([rest, self.random.choice(list(exits.values()))], 2))
        else:
            self.emit(BRANCH, rest)
        self.start(rest)

    def selection(self, exits, depth, may_return):
        merge = self.module.new_id()
        arms = self.random.sample([self.module.new_id(), self.module.new_id(), merge], 2)
        self.emit(SELECTION_MERGE, merge, 0)
        self.emit(CONDITIONAL, self.CONDITION, *arms)
        for arm in arms:
            if arm != merge:
                self.region(arm, merge, exits, depth, may_return)
        self.start(merge)

    def switch(self, exits, depth, may_return):
        merge, *cases = (self.module.new_id() for _ in range(self.random.randint(2, 5)))
        default = self.random.choice([merge, *cases])
        listed = [case for case in cases for _ in range(self.random.randint(case != default, 2))]
        self.emit(SELECTION_MERGE, merge, 0)
        self.emit(SWITCH, self.NUMBER, default, *(word for pair in enumerate(listed) for word in pair))
        for case, following in zip(cases, cases[1:] + [merge]):
            self.region(case, self.random.choice([merge, following]), {**exits, "switch": merge}, depth, may_return)
        self.start(merge)

    def loop(self, exits, depth, may_return):
        header, body, target, latch, merge = (self.module.new_id() for _ in range(5))
        self.emit(BRANCH, header)
        self.start(header)
        is_one_block = self.random.random() < 0.15
        self.emit(LOOP_MERGE, merge, header if is_one_block else target, 0)
        if not is_one_block:
            self.emit(*self.random.choice([[BRANCH, body], [CONDITIONAL, self.CONDITION, body, merge]]))
            self.region(body, target, {"break": merge, "continue": target}, depth, may_return)
            if self.random.random() < 0.3:
                self.region(target, latch, {}, depth, False)
                target = latch
            self.start(target)
        self.emit(*self.random.choice([[BRANCH, header], [CONDITIONAL, self.CONDITION, header, merge]]))
        self.start(merge)

    def finish(self, depth):
        last = self.module.new_id()
        self.start(self.module.new_id())
        self.random.choice([self.selection, self.switch, self.loop])({}, depth, True)
        self.emit(BRANCH, last)
        self.start(last)
        self.emit(RETURN)
        mend_phis(self.blocks, lambda _: self.NUMBER)
        self.module.instructions = [
            [CAPABILITY, 1], [MEMORY_MODEL, 0, 1], [ENTRY_POINT, 5, self.MAIN, int.from_bytes(b"main", "little"), 0],
            [EXECUTION_MODE, self.MAIN, 17, 1, 1, 1], [TYPE_VOID, self.VOID], [TYPE_FUNCTION, self.SIGNATURE, self.VOID],
            [TYPE_BOOL, self.BOOL], [TYPE_INT, self.INT, 32, 0], [UNDEF, self.BOOL, self.CONDITION],
            [UNDEF, self.INT, self.NUMBER], [FUNCTION, self.VOID, self.MAIN, 0, self.SIGNATURE],
            *(each for block in self.blocks for each in block), [FUNCTION_END]]
        return self.module


def random_module(random, depth=2):
    """A valid shader of nested selections, switches and loops, with every kind of exit."""
    return Generator(random).finish(depth)


class Mutator:
    """Changes one function of a module. Each method whose name starts with `change` is a mutation."""

    def __init__(self, random, module):
        self.random, self.module = random, Module(module.header, [list(each) for each in module.instructions])
        instructions = self.module.instructions
        start = random.choice([at for at, each in enumerate(instructions) if each[0] == LABEL])
        while instructions[start][0] != FUNCTION:
            start -= 1
        start = next(at for at in range(start, len(instructions)) if instructions[at][0] == LABEL)
        end = instructions.index([FUNCTION_END], start)
        self.before, self.after, self.blocks = instructions[:start], instructions[end:], []
        for each in instructions[start:end]:
            if each[0] == LABEL:
                self.blocks.append([])
            self.blocks[-1].append(each)

    def declare(self, *instruction):
        self.before.insert(next(at for at, each in enumerate(self.before) if each[0] == FUNCTION), list(instruction))

    def undefined(self, type_id):
        self.declare(UNDEF, type_id, result := self.module.new_id())
        return result

    def condition(self):
        known = [each[1] for each in self.before if each[0] == TYPE_BOOL]
        if not known:
            known.append(self.module.new_id())
            self.declare(TYPE_BOOL, known[0])
        return self.undefined(known[0])

    def near(self, block):
        """A label, more likely one close by."""
        at = self.blocks.index(block)
        return label(self.random.choice(self.random.choice([self.blocks, self.blocks[max(at - 3, 0):at + 6]])))

    def pick(self, wanted):
        return self.random.choice([block for block in self.blocks if wanted(block)] or [None])

    def change_target(self):
        if block := self.pick(targets):
            block[-1][self.random.choice(target_places(block[-1]))] = self.near(block)

    def change_order_of_targets(self):
        if block := self.pick(lambda block: len(targets(block)) > 1):
            first, second = self.random.sample(target_places(block[-1]), 2)
            block[-1][first], block[-1][second] = block[-1][second], block[-1][first]

    def change_terminator(self):
        block = self.pick(bool)
        kept = (targets(block) or [self.near(block)])[0]
        block[-1] = self.random.choice([[UNREACHABLE], [BRANCH, kept], [BRANCH, self.near(block)]])
        if merge_of(block) and (block[-2][0] == SELECTION_MERGE or not targets(block)):
            del block[-2]

    def change_to_conditional(self):
        if block := self.pick(lambda block: block[-1][0] == BRANCH):
            block[-1] = [CONDITIONAL, self.condition(), *self.random.sample([block[-1][1], self.near(block)], 2)]
            if not merge_of(block) and self.random.random() < 0.3:
                block.insert(-1, [SELECTION_MERGE, self.random.choice(targets(block)), 0])

    def change_merge(self):
        if block := self.pick(merge_of):
            block[-2][self.random.randint(1, 1 + (block[-2][0] == LOOP_MERGE))] = self.near(block)

    def change_to_no_header(self):
        if block := self.pick(merge_of):
            del block[-2]

    def change_to_header(self):
        if block := self.pick(lambda block: targets(block) and not merge_of(block)):
            is_loop = block[-1][0] == BRANCH or self.random.random() < 0.3
            merge = self.random.choice([self.near(block), self.add_block(block)])
            block.insert(-1, [LOOP_MERGE, merge, self.near(block), 0] if is_loop else [SELECTION_MERGE, merge, 0])

    def add_block(self, near):
        ending = self.random.choice([[UNREACHABLE], [BRANCH, self.near(near)]])
        self.blocks.append([[LABEL, self.module.new_id()], ending])
        return label(self.blocks[-1])

    def change_by_adding_block(self):
        block = self.pick(bool)
        added = self.add_block(block)
        if merge_of(block) and self.random.random() < 0.5:
            block[-2][1] = added
        elif targets(block):
            block[-1][self.random.choice(target_places(block[-1]))] = added

    def change_place_of_block(self):
        block = self.blocks.pop(self.random.randrange(len(self.blocks)))
        self.blocks.insert(self.random.randint(min(1, len(self.blocks)), len(self.blocks)), block)

    def change_phi(self):
        if not (block := self.pick(lambda block: any(phi[3:] for phi in phis(block)))):
            return
        phi = self.random.choice([phi for phi in phis(block) if phi[3:]])
        at = self.random.randrange(3, len(phi), 2)
        alike = [each[2] for other in self.blocks for each in other if each[0] == PHI and each[1] == phi[1]]
        pair = phi[at:at + 2]
        phi[at:at + 2] = self.random.choice([[], pair * 2, [pair[0], self.near(block)],
                                             [self.random.choice(alike), pair[1]]])

    def change_by_using_phi(self):
        if home := self.pick(phis):
            phi, block = self.random.choice(phis(home)), self.pick(bool)
            place = self.random.choice([1, len(block) - 1 - bool(merge_of(block))])
            block.insert(place, [COPY, phi[1], self.module.new_id(), phi[2]])

    def finish(self):
        changes = [getattr(self, name) for name in dir(self) if name.startswith("change")]
        chosen = self.random.choices(changes, k=self.random.choice([1, 1, 2, 2, 3, 5]))
        for change in chosen:
            change()
        # Mending lets the deeper rules decide.
        if self.change_phi not in chosen and self.random.random() < 0.9:
            mend_phis(self.blocks, self.undefined)
        if self.change_place_of_block not in chosen and self.random.random() < 0.7:
            sort_blocks(self.blocks)
        self.module.instructions = self.before + [each for block in self.blocks for each in block] + self.after
        return self.module


def mutant(random, module):
    """A copy of the module, which must have a block, with other branches, merges, phis or block order."""
    return Mutator(random, module).finish()
