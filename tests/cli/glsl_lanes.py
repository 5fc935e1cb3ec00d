"""Seeded compute shaders that strain running in lanes, and whose results are defined to the last bit.

Their values are the same in all invocations, or rise in steps from one to the next, or differ freely. Loops and calls are
left by all or by some, from any depth. Each invocation owns some words of the buffer, laid out in several ways."""

GROUPS = 3
WORDS = 36  # for each invocation
SIZES = [(8, 1), (16, 1), (24, 1), (4, 4), (2, 12), (32, 2), (5, 1), (3, 7)]
REDUCTIONS = ["Add", "Mul", "Min", "Max", "And", "Or", "Xor"]


class Program:
    def __init__(self, random, has_subgroups, has_narrow_types):
        self.random, self.choice = random, random.choice
        self.has_subgroups, self.has_narrow_types = has_subgroups, has_narrow_types
        self.size = self.choice(SIZES)
        self.count = self.size[0] * self.size[1]
        self.names = 0
        self.counters = []  # of the loops around
        self.functions = []

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def uniform(self):
        return self.choice(["gl_WorkGroupID.x", "(gl_WorkGroupID.x * 8u + 16u)", "gl_NumWorkGroups.x",
                            f"{self.choice([0, 1, 2, 3, 8, 24, 0xfffffffd])}u"])

    def stepped(self, depth=2):
        if depth == 0:
            return self.choice(["me", "id", "gl_LocalInvocationID.x", "gl_LocalInvocationID.y"])
        inner, number = self.stepped(depth - 1), self.choice([1, 2, 3, 4, 7, 8, 16, 24])
        return self.choice([f"({inner} {self.choice('+-*/%&|^')} {number}u)", f"({inner} >> {number % 4}u)",
                            f"({inner} + {self.uniform()})", f"({self.uniform()} - {inner})",
                            f"({inner} - {self.stepped(0)})", f"uint(int({inner}) >> {number % 4})", inner])

    def place(self):
        """A word that is this invocation's own."""
        total = GROUPS * self.count
        index = self.choice([self.uniform(), self.stepped(), "hash", "a", *self.counters])
        return self.choice([f"data[{index} % 4u * {total}u + id]", f"data[{5 * total - 1}u - id]",
                            f"data[{5 * total}u + id * 3u + {index} % 3u]", f"quads[{2 * total}u + id][{index} % 4u]",
                            f"own[{index} % 5u]", f"few[{self.choice(['1u', *self.counters])} % 3u]",
                            f"pair[{index} % 2u]", f"mine[me * 2u + {index} % 2u]"])

    def value(self, depth=2):
        if depth == 0:
            return self.choice([self.uniform(), self.stepped(), self.place(), "a", "b", "hash", *self.counters,
                                f"data[{32 * GROUPS * self.count}u + {self.stepped()} % {4 * self.count}u]"])
        x, y = self.value(depth - 1), self.value(0)
        return self.choice([f"({x} {self.choice('+-*&|^')} {y})", f"({x} {self.choice('/%')} ({y} | 1u))", f"min({x}, {y})",
                            f"uint(int({x}) / (int({y} & 0xffu) * 2 - 255))", f"({x} << ({y} & 31u))", x, x,
                            f"uint({self.choice(['findMSB', 'findLSB', 'bitCount'])}({x}))",
                            f"({self.condition(0)} ? {x} : {y})" if depth > 1 else x,
                            f"uint((uint64_t({x}) * uint64_t({y}) + wide) >> 20)",
                            f"uint(float({x} & 255u) * float({y} & 15u) + 0.5)"])

    def condition(self, depth=1):
        if depth and self.random.random() < 0.25:
            return f"({self.condition(0)} {self.choice(['&&', '||'])} !{self.condition(0)})"
        return self.choice([f"({self.uniform()} % 2u == 0u)", f"({self.stepped()} < {self.choice([1, 3, 8, 16])}u)",
                            f"({self.value(0)} % 3u == 1u)", "(hash % 7u < 2u)", "(int(a) < int(b))", "flag",
                            *(f"({each} >= 1u)" for each in self.counters)])

    def whole(self):
        """Moves several neighbouring scalars at once."""
        total, slot = GROUPS * self.count, self.choice(["0u", "hash % 2u", "gl_WorkGroupID.x % 2u"])
        forms = [f"quads[{3 * total}u + id * 2u + {slot}] += uvec4(a, b, hash, me).wzyx;",
                 f"{{ uvec4 q = quads[{3 * total}u + id * 2u + {slot}]; a += q.x ^ q.z; b -= q.y * q.w; }}",
                 f"wide += wides[{10 * total}u + id * 2u + {slot}]; wides[{10 * total}u + id * 2u] = wide;",
                 f"atomicAdd(data[{24 * total}u + {self.choice(['0u', 'hash % 5u', 'me'])}], a);",
                 f"atomicMax(data[{25 * total}u + hash % 3u], b);"]
        if self.has_narrow_types:
            forms += [f"bytes[{104 * total}u + {self.choice(['id', f'{total}u + id * 3u + hash % 3u'])}] += uint8_t(a);",
                      f"b += uint(shorts[{54 * total}u + {self.choice(['id', f'{total}u + (id ^ 0u)'])}]++);",
                      f"shortQuads[{14 * total}u + id] = shortQuads[{14 * total}u + id].yzwx + u16vec4(hash);"]
        return self.choice(forms)

    def meeting(self, together):
        x, reduction = self.value(1), self.choice(REDUCTIONS)
        forms = [f"subgroup{self.choice(['', 'Inclusive', 'Exclusive'])}{reduction}({x})", f"subgroupBroadcastFirst({x})",
                 f"subgroupBallot({self.condition()}).x", "uint(subgroupElect())", f"uint(subgroupAllEqual({x}))",
                 f"uint(subgroup{self.choice(['Any', 'All'])}({self.condition()}))", f"uint(subgroupAdd(float({x} & 63u)))"]
        if together and self.count % 8 == 0:
            forms += [f"subgroupShuffle({x}, hash & 7u)", f"subgroupShuffleXor({x}, 3u)", f"subgroupQuadSwapDiagonal({x})",
                      f"subgroupClustered{reduction}({x}, 4u)", f"uint(subgroupShuffleXor(wide, 5u) >> 7)"]
        return f"hash = hash * 9u + {self.choice(forms)};"

    def loop(self, depth, exits, together):
        counter, is_together = self.name(), together and self.random.random() < 0.5
        start = "0u" if is_together else self.choice(["0u", "0u", "me % 4u", "me"])
        bound = self.choice(["gl_WorkGroupID.x + 1u", "3u", "2u"] + ([] if is_together else ["hash % 4u", "me % 3u", "16u"]))
        step = 8 if start == "me" or bound == "16u" else 1
        self.counters.append(counter)
        body = self.block(depth, [] if is_together else [*exits, "break;", "continue;"], is_together)
        self.counters.pop()
        loop = self.choice([f"{self.choice(['', '[[unroll]]'])} for (; {counter} < {bound}; {counter} += {step}u) {body}",
                            f"do {body} while (({counter} += {step}u) < {bound});"])
        return f"{{ uint {counter} = {start}; {loop} {self.choice(['', f'b += {counter};'])} }}"

    def statement(self, depth, exits, together):
        form = self.random.randrange(13 if depth else 8)
        if form == 0 and exits:
            return f"if ({self.condition()}) {{ a ^= {self.value(0)}; {self.choice(exits)} }}"
        if form in (0, 1) and together:
            return (f"ring[me] = {self.value(1)}; barrier();"
                    f"hash += ring[{self.choice([self.stepped(), self.uniform(), 'hash'])} % {self.count}u]; barrier();")
        if form == 2 and self.has_subgroups:
            return self.meeting(together)
        if form == 3:
            return self.whole()
        callable_ = [name for name, has_barriers in self.functions if together or not has_barriers]
        if form == 4 and callable_:
            return f"b = {self.choice(callable_)}({self.value(1)}, a);"
        if form < 6:
            return self.choice([f"{self.place()} = {self.value()};", f"flag = {self.condition()};"])
        if form < 8:
            return f"{self.choice('ab')} = {self.value(self.choice([0, 2]))}; hash = hash * 33u + a;"
        if form < 10:
            otherwise = self.choice(["", f"else {self.block(depth - 1, exits)}"])
            return f"if ({self.condition()}) {self.block(depth - 1, exits)} {otherwise}"
        if form == 10:  # whether those that fall through meet the others is left open
            cases = "".join(f"case {key}u: {self.block(depth - 1, [*exits, 'break;'])}"
                            f"{self.choice(['break;', 'break;' * self.has_subgroups])}\n"
                            for key in self.random.sample(range(4), 2))
            return f"switch ({self.value(0)} % 4u) {{ {cases} default: b++; }}"
        return self.loop(depth - 1, exits, together)

    def block(self, depth, exits, together=False, most=3):
        count = self.random.randint((most + 1) // 2, most)
        return "{\n" + "\n".join(self.statement(depth, exits, together) for _ in range(count)) + "\n}"

    def function(self):
        name, has_barriers = self.name(), self.random.random() < 0.3
        body = self.block(2, [] if has_barriers else ["return a;", "return 7u;"], has_barriers)
        self.functions.append((name, has_barriers))
        return f"uint {name}(uint a, inout uint b) {{ {body} return a + b; }}\n"

    def text(self):
        extensions = ["GL_ARB_gpu_shader_int64", "GL_EXT_control_flow_attributes"]
        views = ["uint data", "uvec4 quads", "uint64_t wides"]
        if self.has_subgroups:
            extensions += [f"GL_KHR_shader_subgroup_{each}" for each in "arithmetic ballot vote shuffle clustered quad".split()]
            extensions.append("GL_EXT_shader_subgroup_extended_types_int64")
        if self.has_narrow_types:
            extensions.append("GL_EXT_shader_explicit_arithmetic_types")
            views += ["uint8_t bytes", "uint16_t shorts", "u16vec4 shortQuads"]
        functions = "".join(self.function() for _ in range(self.random.randint(0, 2)))
        together = self.random.random() < 0.6
        return "\n".join([
            "#version 450", *(f"#extension {each} : require" for each in extensions),
            f"layout(local_size_x = {self.size[0]}, local_size_y = {self.size[1]}) in;",
            *(f"layout(binding = 0) buffer View{i} {{ {view}[]; }};" for i, view in enumerate(views)),
            f"shared uint ring[{self.count}], mine[{2 * self.count}];",
            "uint me, id, hash, own[5], few[3]; uvec2 pair; uint64_t wide; bool flag;", functions,
            f"void main() {{ me = gl_LocalInvocationIndex; id = gl_WorkGroupID.x * {self.count}u + me; hash = data[id];",
            "own = uint[](1u, me, 3u, hash, 5u); few = uint[](4u, id, 2u); pair = uvec2(6u);",
            "wide = 7ul; flag = me > 2u;",
            f"mine[me * 2u] = 8u; mine[me * 2u + 1u] = 9u; uint a = {self.uniform()}, b = {self.stepped()};",
            self.block(3, [] if together else ["{ data[id] = ~hash; return; }"], together, most=8),
            "data[id] = hash + a * 3u + b * 5u + own[hash % 5u] + pair.x + few[0] * few[1] - few[2]",
            "+ mine[me * 2u] + uint(flag) + uint(wide); }"])


def random_lanes_program(random, has_subgroups=False, has_narrow_types=False):
    """Gives the text, and the size of the buffer for GROUPS workgroups."""
    program = Program(random, has_subgroups, has_narrow_types)
    return program.text(), 4 * WORDS * GROUPS * program.count
