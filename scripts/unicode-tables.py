#!/usr/bin/env python3
"""usage: scripts/unicode-tables.py FOLDER > src/js/text/unicode_data.c

Packs what JavaScript needs of Unicode's data into the tables that src/js/text/unicode_data.h describes.
FOLDER holds, at any depth, one version of these files of unicode.org: the character database (UCD.zip),
emoji-sequences.txt, emoji-zwj-sequences.txt and the collation algorithm's allkeys.txt.
"""
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

CODE_POINTS = 0x110000
MAP_BLOCK = 16
WIDTH = 96

# The binary properties that ECMAScript lists for \p, but for Any, ASCII and Assigned.
BINARY_PROPERTIES = """
    AHex Alpha Bidi_C Bidi_M CI Cased CWCF CWCM CWL CWKCF CWT CWU Dash DI Dep Dia Emoji EComp EMod EBase EPres
    ExtPict Ext Gr_Base Gr_Ext Hex IDSB IDST IDC IDS Ideo Join_C LOE Lower Math NChar Pat_Syn Pat_WS QMark Radical
    RI STerm SD Term UIdeo Upper VS WSpace XIDC XIDS""".split()
PROPERTY_FILES = ["PropList", "DerivedCoreProperties", "DerivedNormalizationProps", "DerivedBinaryProperties",
                  "emoji-data"]

# The scripts that collate exactly, and where the signs that do end.
COLLATED_SCRIPTS = ["Latin", "Greek", "Cyrillic", "Inherited"]
END_OF_COLLATED_SIGNS = 0x2300


def hexadecimals(text: str) -> list[int]:
    return [int(word, 16) for word in text.split()]


def span(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first, 16), int(last or first, 16) + 1)


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.characters = {int(row[0], 16): row for row in self.rows("UnicodeData")}
        self.properties = {name: members for file in PROPERTY_FILES for name, members in self.sets(file).items()}
        self.scripts = self.sets("Scripts")
        self.special_casing = {int(row[0], 16): row for row in self.rows("SpecialCasing") if not row[4]}

    def text(self, name: str) -> str:
        return next(self.folder.rglob(f"{name}.txt")).read_text(encoding="utf-8")

    def rows(self, name: str) -> Iterator[list[str]]:
        for line in self.text(name).splitlines():
            if ";" in (data := line.partition("#")[0]) and not data.startswith("@"):
                yield [field.strip() for field in data.split(";")]

    def sets(self, name: str) -> dict[str, set[int]]:
        """The code points that a file lists, by the words of its second column."""
        found: dict[str, set[int]] = defaultdict(set)
        for row in self.rows(name):
            for word in row[1].split():
                found[word].update(span(row[0]))
        return found

    def simple_mapping(self, column: int) -> dict[int, int]:
        return {point: int(row[column], 16) for point, row in self.characters.items() if row[column]}


# ---- Writing ----

def pack(numbers: Iterable[int]) -> str:
    text = ""
    for number in numbers:
        while number >= 32:
            text += chr(ord("0") + number % 32)
            number //= 32
        text += chr(ord("0") + 32 + number)
    return text


def literal(text: str, indent: int = 4) -> str:
    lines = [text[at:at + WIDTH - indent] for at in range(0, len(text), WIDTH - indent)] or [""]
    escaped = (re.sub(r"\\|(?<=\?)\?", r"\\\g<0>", line) for line in lines)
    return ("\n" + " " * indent).join(f'"{line}"' for line in escaped)


def array(declaration: str, items: Iterable[str]) -> None:
    print(f"{declaration} = {{")
    line = ""
    for item in items:
        if len(line) + len(item) >= WIDTH:
            print("    " + line)
            line = ""
        line += item + ","
    print(f"    {line}\n}};")


def edges(members: set[int]) -> list[int]:
    return sorted({point for point in members if point - 1 not in members} |
                  {point + 1 for point in members if point + 1 not in members})


def packed_set(members: set[int]) -> str:
    bounds = edges(members)
    return literal(pack(edge - previous for previous, edge in zip([0, *bounds], bounds)), 5)


def write_set(name: str, members: set[int]) -> None:
    array(f"static const uint32_t {name}[]", map(str, edges(members)))
    print(f"const unicode_set unicode_{name} = {{{name}, COUNT_OF({name})}};\n")


def write_map(name: str, entries: Mapping[int, Sequence[int]]) -> None:
    text, blocks, previous = "", [], 0
    latest: list[int] = []
    for index, (point, values) in enumerate(sorted(entries.items())):
        if index % MAP_BLOCK == 0:
            blocks.append(f"{{{point},{len(text)}}}")
            previous, latest = point, []
        latest += [0] * (len(values) - len(latest))
        changes = [value - old for value, old in zip(values, latest)]
        text += pack([point - previous, len(values), *(2 * c if c >= 0 else -2 * c - 1 for c in changes)])
        previous, latest[:len(values)] = point, values
    array(f"static const unicode_block {name}[]", blocks)
    print(f"const unicode_map unicode_{name} = {{{name}, COUNT_OF({name}),\n    {literal(text)}}};\n")


def write_runs(name: str, mapping: Mapping[int, int]) -> None:
    runs: list[list[int]] = []  # first, last, step, delta
    for point, image in sorted(mapping.items()):
        delta = image - point
        first, last, step, run_delta = runs[-1] if runs else (0, 0, 0, 0)
        if delta == 0:
            continue
        if delta == run_delta and (point - last == step or (first == last and point - last == 2)):
            runs[-1] = [first, point, point - last, delta]
        elif point == last + 1 and run_delta == 1 and delta == (1 if (point - first) % 2 == 0 else -1) and (
                step == 0 or first == last):
            runs[-1] = [first, point, 0, 1]
        else:
            runs.append([point, point, 1, delta])
    array(f"static const case_run {name}[]",
          (f"{{{first},{last - first + 1},{step},{delta}}}" for first, last, step, delta in runs))
    print(f"const case_table unicode_{name} = {{{name}, COUNT_OF({name})}};\n")


def write_catalogue(name: str, rows: Iterable[tuple[Sequence[str], str]]) -> None:
    print(f"const unicode_property unicode_{name}[] = {{")
    for names, data in rows:
        print(f'    {{"{" ".join(dict.fromkeys(names))}",\n     {data}}},')
    print("    {0},\n};\n")


# ---- The tables ----

def orbits(canonical: Mapping[int, int]) -> dict[int, int]:
    """Leads from each code point to the next of those that have the same canonical one, in a circle."""
    classes: dict[int, list[int]] = defaultdict(list)
    for point in sorted({*canonical, *canonical.values()}):
        classes[canonical.get(point, point)].append(point)
    return {point: members[(at + 1) % len(members)] for members in classes.values() for at, point in enumerate(members)}


def write_case(data: Database) -> None:
    upper = data.simple_mapping(12)
    full_upper = {point: hexadecimals(row[3]) for point, row in data.special_casing.items()}
    long_upper = {point: image for point, image in full_upper.items() if len(image) > 1}
    # Leaving out the simple mapping where the full one differs lets a search end at the first hit.
    upper = {point: image for point, image in upper.items() if point not in long_upper}
    write_runs("upper", upper)
    write_runs("lower", data.simple_mapping(13))
    write_map("long_upper", long_upper)
    write_runs("upper_orbits", orbits({point: image for point, image in upper.items()
                                       if point <= 0xffff and (point < 128 or image >= 128)}))
    write_runs("folding_orbits", orbits({int(row[0], 16): int(row[2], 16)
                                         for row in data.rows("CaseFolding") if row[1] in "CS"}))


def write_normalization(data: Database) -> None:
    classes = {point: int(row[3]) for point, row in data.characters.items() if row[3] != "0"}
    array("static const uint32_t combining_classes[]",
          (str(point << 8 | classes.get(point, 0)) for point in range(CODE_POINTS)
           if classes.get(point, 0) != classes.get(point - 1, 0)))
    print("const unicode_set unicode_combining_classes = {combining_classes, COUNT_OF(combining_classes)};\n")
    parts = {point: row[5] for point, row in data.characters.items() if row[5]}
    canonical = {point: hexadecimals(text) for point, text in parts.items() if ">" not in text}
    write_map("canonical_parts", canonical)
    write_map("compatible_parts", {point: hexadecimals(text.partition(">")[2])
                                   for point, text in parts.items() if ">" in text})
    composites: dict[int, list[int]] = defaultdict(list)
    for point, pair in canonical.items():
        if point not in data.properties["Full_Composition_Exclusion"]:
            composites[pair[0]] += [pair[1], point]
    write_map("composites", composites)


def write_collation(data: Database) -> None:
    wanted = {point for script in COLLATED_SCRIPTS for point in data.scripts[script]}
    wanted |= {point for point in data.scripts["Common"] if point < END_OF_COLLATED_SIGNS}
    wanted |= data.properties["Default_Ignorable_Code_Point"] & set(range(0x10000))
    wanted -= {point for point, row in data.characters.items() if row[5] and ">" not in row[5]}
    keys = {tuple(hexadecimals(row[0])): [int(p, 16) << 14 | int(s, 16) << 5 | int(t, 16)
                                          for p, s, t in re.findall(r"(\w+)\.(\w+)\.(\w+)", row[1])]
            for row in data.rows("allkeys")}
    keys = {text: elements for text, elements in keys.items() if wanted.issuperset(text)}
    array("const uint32_t unicode_ascii_elements[128]", (str(keys[(point,)][0]) for point in range(128)))
    write_map("collation_elements", {text[0]: key for text, key in keys.items() if len(text) == 1 and text[0] >= 128})
    write_map("contractions", {text[0]: [text[1], *key] for text, key in keys.items() if len(text) == 2})


def write_properties(data: Database) -> None:
    everything = set(range(CODE_POINTS))
    aliases = list(data.rows("PropertyValueAliases"))
    categories = data.sets("DerivedGeneralCategory")
    groups = {"LC": ["Lu", "Ll", "Lt"], **{name[0]: [n for n in categories if n[0] == name[0]] for name in categories}}
    write_catalogue("categories", ((row[1:], packed_set({point for name in groups.get(row[1], [row[1]])
                                                         for point in categories[name]}))
                                   for row in aliases if row[0] == "gc"))

    binary = [(row, data.properties[row[1]]) for row in data.rows("PropertyAliases") if row[0] in BINARY_PROPERTIES]
    binary += [(["Any"], everything), (["ASCII"], set(range(128))), (["Assigned"], everything - categories["Cn"])]
    write_catalogue("binary_properties", ((names, packed_set(members)) for names, members in binary))

    scripts = {**data.scripts, "Unknown": everything.difference(*data.scripts.values())}
    names = [row[1:] for row in aliases if row[0] == "sc" and row[2] in scripts]
    write_catalogue("scripts", ((row, packed_set(scripts[row[1]])) for row in names))
    extensions = data.sets("ScriptExtensions")
    listed = set[int]().union(*extensions.values())
    extended = ((row, scripts[row[1]] - listed | extensions[row[0]]) for row in names)
    write_catalogue("script_extensions", ((row, packed_set(members)) for row, members in extended
                                          if members != scripts[row[1]]))


def packed_strings(strings: Iterable[list[int]]) -> str:
    numbers: list[int] = []
    previous: list[int] = []
    for string in sorted(strings):
        shared = next((at for at, (a, b) in enumerate(zip(string, previous)) if a != b), len(previous))
        numbers += [shared, len(string), *string[shared:]]
        previous = string
    return literal(pack(numbers), 5)


def write_emoji(data: Database) -> None:
    strings: dict[str, list[list[int]]] = defaultdict(list)
    for row in [*data.rows("emoji-sequences"), *data.rows("emoji-zwj-sequences")]:
        strings[row[1]] += [hexadecimals(row[0])] if " " in row[0] else [[point] for point in span(row[0])]
    write_catalogue("emoji_properties", (([name, "RGI_Emoji"], packed_strings(members))
                                         for name, members in strings.items()))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = Database(Path(sys.argv[1]))
    version = re.findall(r"-([\d.]+)\.txt", data.text("Scripts"))[0]
    print(f"/* Made by scripts/unicode-tables.py from the data of Unicode {version}, which is copyright Unicode,\n"
          " * Inc., under the Unicode License v3. */\n"
          '#include "js/text/unicode_data.h"\n\n/* clang-format off */')
    for name in ["ID_Start", "ID_Continue", "Cased", "Case_Ignorable"]:
        write_set(name.lower(), data.properties[name])
    for write in write_case, write_normalization, write_collation, write_properties, write_emoji:
        write(data)
    print("/* clang-format on */")


if __name__ == "__main__":
    main()
