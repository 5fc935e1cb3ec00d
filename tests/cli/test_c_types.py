"""Random prototypes with small structs, against what the C compiler does with them.

C calls a compiled function through a typed pointer. That changes each field and calls C in turn, and changes the
result on its way back. WEFT_SEEDS=FIRST-LAST chooses the prototypes.
"""
import os
import random

from support import BUILD, ROOT
from test_installation import AdopterTest

FIRST, LAST = map(int, os.environ.get("WEFT_SEEDS", "1-120").split("-"))
SCALARS = {"BOOL": ("_Bool", 1), "INT8": ("int8_t", 1), "UINT8": ("uint8_t", 1), "INT16": ("int16_t", 2),
           "UINT16": ("uint16_t", 2), "INT32": ("int32_t", 4), "INT64": ("int64_t", 8), "FLOAT": ("float", 4),
           "DOUBLE": ("double", 8)}


def draw_fields(source):
    kinds = source.choice([list(SCALARS), list(SCALARS), ["FLOAT"], ["DOUBLE"], ["FLOAT", "DOUBLE"], ["INT64", "INT32"]])
    fields, end = [], 0
    for kind in source.choices(kinds, k=source.randint(1, 4)):
        size = SCALARS[kind][1]
        end += -end % size + size
        if end > 16:
            break
        fields.append(kind)
    return fields


def draw_number(source, kind):
    """A value, and what the relay makes of it."""
    if kind == "BOOL":
        return source.choice([(0, 1), (1, 0)])
    bits = 20 if kind in ("FLOAT", "DOUBLE") else 8 * SCALARS[kind][1]
    number = source.randrange(1, 1 << bits - 1) * source.choice([1, 1 if kind[0] == "U" else -1])
    return number, -number if kind in ("FLOAT", "DOUBLE") else number ^ 1


def case(seed):
    """The first type is that of the result."""
    source = random.Random(seed)
    types = [draw_fields(source) for _ in range(source.randint(2, 14))]
    names = [f"type{seed}_{i}" for i in range(len(types))]
    numbers = [[draw_number(source, kind) for kind in fields] for fields in types]
    given = [f"({name}){{{', '.join(str(old) for old, _ in pairs)}}}" for name, pairs in zip(names, numbers)]
    checks = [" && ".join(f"x{i}.f{k} == {new}" for k, (_, new) in enumerate(pairs)) for i, pairs in enumerate(numbers)]
    described = [f"{{(weft_c_scalar[]){{{', '.join('WEFT_C_' + kind for kind in fields)}}}, {len(fields)}}}" for fields in types]
    structs = "".join(f"typedef struct {{ {' '.join(f'{SCALARS[kind][0]} f{k};' for k, kind in enumerate(fields))} }} {name};\n"
                      for name, fields in zip(names, types))
    return f"""{structs}
        static {names[0]} callee{seed}({', '.join(f'{name} x{i}' for i, name in enumerate(names) if i)}) {{
            expect({' && '.join(checks[1:])}, {seed});
            return {given[0]};
        }}
        static void case{seed}(void) {{
            weft_c_prototype prototype = {{{described[0]}, (weft_c_type[]){{{', '.join(described[1:])}}}, {len(types) - 1}}};
            {names[0]} x0 = ((__typeof__(&callee{seed}))relay_to((uintptr_t)callee{seed}, &prototype))({', '.join(given[1:])});
            expect({checks[0]}, {seed});
        }}
        """


class Structs(AdopterTest):
    def test_they_pass_both_ways_in_each_tier(self):
        seeds = range(FIRST, LAST + 1)
        self.write("cases.c", '#include "relay.h"\n' + "".join(map(case, seeds)) +
                   f"void run_cases(void) {{ {' '.join(f'case{seed}();' for seed in seeds)} }}")
        folder = ROOT / "tests/hosts/foreign"
        self.output("cc", "cases.c", folder / "relay.c", "-I", folder, "-I", ROOT / "include", BUILD / "libweft.a",
                    "-pthread", "-ldl", "-o", "host")
        self.assertEqual(self.output("./host"), f"{2 * 2 * len(seeds)} hold\n")
