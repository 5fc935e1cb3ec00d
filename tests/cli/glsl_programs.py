"""Seeded compute shaders in GLSL whose results are defined to the last bit.

Each of a workgroup's 8 invocations owns 32 words of the buffer. Floats hold small whole numbers, so that neither
rounding nor fusing matters. Barriers stand only where all invocations are together."""

SCALARS = {"uint": "uvec", "int": "ivec", "float": "vec", "double": "dvec", "int64_t": "i64vec", "uint64_t": "u64vec"}
PRELUDE = """#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 2, local_size_y = 2, local_size_z = 2) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
"""


def vector(scalar, length):
    return scalar if length == 1 else f"{SCALARS[scalar]}{length}"


def is_real(scalar):
    return scalar in ("float", "double")


class Program:
    """Calls, loops, switches, early exits, barriers and workgroup memory, on variables of every shape."""

    def __init__(self, random):
        self.random = random
        self.count = 0
        self.places = []  # a pattern with {} for each index, its scalar type, and its length
        self.functions = []

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def shape(self):
        return self.random.choice([*SCALARS, "uint", "int"]), self.random.choice([1, 1, 2, 3, 4])

    def place(self):
        pattern, scalar, length = self.random.choice(self.places)
        if length > 1 and self.random.random() < 0.3:
            pattern, length = f"{pattern}[{{}} % {length}u]", 1
        indices = [self.random.choice(["me", "hash", "(hash >> 9)", "1u", "2u"]) for _ in range(pattern.count("{}"))]
        return pattern.format(*indices), scalar, length

    def converted(self, text, source, scalar, length):
        """Floats are bounded as they are made, and pass to integers as signed numbers."""
        had, count = source
        if is_real(had):
            text = f"{vector('int', count)}({text})"
        if is_real(scalar):
            text = f"(({vector('int', count)}({text}) & 31) - 15)"
        if 1 < count != length:
            text += "." + "".join(self.random.choices("xyzw"[:count], k=length))
        return f"{vector(scalar, length)}({text})"

    def value(self, scalar, length, depth=2):
        choice, kind = self.random.choice, vector(scalar, length)
        if depth == 0 or self.random.random() < 0.1:
            text, *source = self.place() if self.random.random() < 0.8 else (str(choice([0, 1, 7, -1, 2**30])), "int", 1)
            return self.converted(text, source, scalar, length)
        if self.random.random() < 0.2:
            source = self.shape()
            return self.converted(self.value(*source, depth - 1), source, scalar, length)
        forms = ["({a} + {b})", "({a} - {b})", "({a} * {b})", "min({a}, {b})", "max({a}, {b})", "(-{a})", "({c} ? {a} : {b})"]
        if is_real(scalar):
            forms += ["floor({a} / {k}(4))", "abs({a})", "sign({a})", "step({a}, {b})", "{k}(dot({a}, {b}))"]
            if length > 1:
                matrix = f"{kind[:-4]}mat{length}"
                forms += ["(outerProduct({a}, {b}) * {k}(2))", f"({{a}} * transpose({matrix}(3) + {matrix}({{b}}.x)))",
                          "mix({a}, {b}, lessThan({b}, {k}(2)))"]
        else:
            forms += ["({a} ^ {b})", "({a} & {b})", "({a} | {b})", "(~{a})", "({a} << (hash & 31u))", "({a} >> (me * 3u))",
                      "({a} / (({b} & {k}(255)) + {k}(1)))", "(({a} & {k}(65535)) % {k}(7))", "({a} / {k}(10))"]
        if scalar in ("int", "uint"):
            forms += ["{k}(bitCount({a}))", "{k}(findMSB({a}))", "{k}(findLSB({a}))", "bitfieldReverse({a})",
                      "bitfieldExtract({a}, int(me), 11)", "bitfieldInsert({a}, {b}, 5, int(me) + 1)"]
        form = choice(forms)
        text = form.format(k=kind, a=self.value(scalar, length, depth - 1), b=self.value(scalar, length, depth - 1),
                           c=self.condition(0) if "{c}" in form else "")
        return f"clamp({text}, {kind}(-99), {kind}(99))" if is_real(scalar) else text

    def condition(self, depth=1):
        if depth and self.random.random() < 0.3:
            return f"({self.condition(0)} {self.random.choice(['&&', '||', '^^'])} {self.condition(0)})"
        scalar, length = self.shape()
        a, b = self.value(scalar, length, depth), self.value(scalar, length, 0)
        if length == 1:
            return f"({a} {self.random.choice(['<', '<=', '>', '>=', '!='])} {b})"
        return f"{self.random.choice(['any', 'all'])}({self.random.choice(['lessThan', 'greaterThanEqual'])}({a}, {b}))"

    def declaration(self, depth=1):
        name, (scalar, length), form = self.name(), self.shape(), self.random.random()
        kind = vector(scalar, length)
        first, second = self.value(scalar, length, depth), self.value(scalar, length, 0)
        if form < 0.6:
            self.places.append((name, scalar, length))
            return f"{kind} {name} = {first};"
        if form < 0.8:
            self.places.append((name + "[{} % 3u]", scalar, length))
            return f"{kind} {name}[3] = {kind}[]({first}, {second}, {kind}(5));"
        self.places += [(name + ".part", scalar, length), (name + ".turn[{} % 2u]", "float", 2)]
        return f"struct S{name} {{ {kind} part; mat2 turn; }}; S{name} {name} = S{name}({first}, mat2(3));"

    def assignment(self):
        text, scalar, length = self.place()
        return f"{text} = {self.value(scalar, length)};"

    def call(self, together):
        callable_ = [each for each in self.functions if together or not each[2]]
        if not callable_:
            return self.assignment()
        name, shape, _ = self.random.choice(callable_)
        return (f"{{ {vector(*shape)} given = {self.value(*shape, 1)}; uint got = {name}({self.value('uint', 1, 1)}, given);"
                f" hash = hash * 31u + got + {self.converted('given', shape, 'uint', 1)}; }}")

    def loop(self, depth, exits, together):
        counter, is_uniform = self.name(), together and self.random.random() < 0.6
        bound = "gl_WorkGroupID.x % 3u + 1u" if is_uniform else "me % 4u"
        body = self.block(depth, [] if is_uniform else [*exits, "break;", "continue;"], is_uniform)
        return self.random.choice([f"for (uint {counter} = 0u; {counter} < {bound}; {counter}++) {body}",
                                   f"uint {counter} = 0u; do {body} while ({counter}++ < {bound});"])

    def statement(self, depth, exits, together):
        form = self.random.randrange(11 if depth else 7)
        if form == 0:
            return self.declaration()
        if form == 1:
            return self.call(together)
        if form == 2 and exits:
            return f"if ({self.condition()}) {self.random.choice(exits)}"
        if form in (2, 3) and together:
            return f"ring[me] = {self.value('uint', 1, 1)}; barrier(); hash += ring[(me + hash) % 8u]; barrier();"
        if form in (4, 5):
            return self.assignment()
        if form < 7:
            return f"hash = hash * 33u + {self.value('uint', 1)}; data[base + hash % 32u] ^= hash;"
        if form == 7:
            return f"if ({self.condition()}) {self.block(depth - 1, exits)} else {self.block(depth - 1, exits)}"
        if form == 8:
            cases = "".join(f"case {key}u: {self.block(depth - 1, [*exits, 'break;'])} {self.random.choice(['break;', ''])}\n"
                            for key in self.random.sample(range(6), 3))
            return f"switch (hash % 6u) {{ {cases} default: {self.assignment()} }}"
        return self.loop(depth - 1, exits, together)

    def block(self, depth, exits, together=False, most=3):
        """What it declares is folded into the hash at its end."""
        known = len(self.places)
        lines = [self.statement(depth, exits, together) for _ in range(self.random.randint((most + 1) // 2, most))]
        lines += [f"hash = hash * 5u + {self.converted(pattern.format('me'), shape, 'uint', 1)};"
                  for pattern, *shape in self.places[known:]]
        del self.places[known:]
        return "{\n" + "\n".join(lines) + "\n}"

    def function(self):
        name, shape, has_barriers = self.name(), self.shape(), self.random.random() < 0.3
        self.places += [("x", "uint", 1), ("y", *shape)]
        body = self.block(2, [] if has_barriers else ["return x;"], has_barriers)
        del self.places[-2:]
        self.functions.append((name, shape, has_barriers))
        return f"uint {name}(uint x, inout {vector(*shape)} y) {{ {body} return hash ^ x; }}\n"

    def text(self):
        self.places = [("data[base + {} % 32u]", "uint", 1), ("own", "int", 3)]
        functions = "".join(self.function() for _ in range(self.random.randint(0, 2)))
        variables = "\n".join(self.declaration(0) for _ in range(4))
        return f"""{PRELUDE}shared uint ring[8]; uint me, base, hash; ivec3 own = ivec3(1, 2, 3);
            {functions}
            void main() {{
                me = gl_LocalInvocationIndex; base = (gl_WorkGroupID.x * 8u + me) * 32u; hash = data[base];
                {variables}
                {self.block(2, [], self.random.random() < 0.7, most=7)}
                data[base] = hash;
            }}"""


def random_program(random):
    return Program(random).text()


def random_layout(random):
    """One invocation numbers the scalars of a nested struct in the buffer, and then copies it, whole and in parts."""
    structs = []

    def member(depth):
        """A type, its array suffix, and the path to each of its scalars."""
        scalar, length = random.choice(list(SCALARS)), random.randint(1, 4)
        kind, paths = vector(scalar, length), [f"[{i}]" for i in range(length)] if length > 1 else [""]
        leaves = [(path, scalar) for path in paths]
        if depth and random.random() < 0.4:
            kind, leaves = struct(depth - 1)
        elif is_real(scalar) and length > 1 and random.random() < 0.7:
            columns = random.randint(2, 4)
            kind = f"{kind[:-4]}mat{columns}x{length}"
            leaves = [(f"[{i} + zero]{path}", scalar) for i in range(columns) for path in paths]
        if random.random() < 0.7:
            return kind, "", leaves
        return kind, "[2]", [(f"[{i}{random.choice(['', ' + zero'])}]{path}", scalar) for i in range(2) for path, scalar in leaves]

    def struct(depth):
        members = [member(depth) for _ in range(random.randint(1, 3))]
        name = f"S{len(structs)}"
        structs.append(f"struct {name} {{ {''.join(f'{kind} m{i}{suffix}; ' for i, (kind, suffix, _) in enumerate(members))}}};")
        return name, [(f".m{i}{path}", scalar) for i, (_, _, leaves) in enumerate(members) for path, scalar in leaves]

    name, leaves = struct(1)
    rules = f"{random.choice(['std140', 'std430', 'scalar'])}, {random.choice(['row_major', 'column_major'])}"
    return PRELUDE.split("layout(set")[0] + "\n".join([
        *structs, f"layout(set = 0, binding = 0, {rules}) buffer Data {{ uint count; {name} items[]; }};",
        f"shared {name} passed; void main() {{ if (gl_GlobalInvocationID != uvec3(0)) return;",
        "int zero = int(gl_LocalInvocationIndex); count = items.length();",
        *(f"items[0]{path} = {scalar}({number + 1});" for number, (path, scalar) in enumerate(leaves)),
        f"{name} copy = items[zero];", *(f"copy{path} *= {scalar}(3);" for path, scalar in leaves[::2]),
        "passed = copy; items[1 + zero] = passed; }"])
