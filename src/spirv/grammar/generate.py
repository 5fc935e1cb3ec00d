#!/usr/bin/env python3
"""Writes names.h and tables.c, which spirv/grammar.h describes, from Khronos's grammar.

Of the INCLUDE folders that hold SPIRV-Headers, the one with the most instructions is used, and
supplement.json adds what that one lacks. newer.txt numbers the other names that our source uses and
that an older grammar lacks: the rules that mention them compile, but no module can hold them.
"""
import argparse
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Json = dict[str, Any]
CORE = "spirv/unified1/spirv.core.grammar.json"

# The name that imports each extended instruction set, by the middle of its file's name. Of two files
# for one name, the later is used if it exists.
SETS = {
    "glsl.std.450": "GLSL.std.450",
    "opencl.std.100": "OpenCL.std",
    "debuginfo": "DebugInfo",
    "opencl.debuginfo.100": "OpenCL.DebugInfo.100",
    "nonsemantic.shader.debuginfo.100": "NonSemantic.Shader.DebugInfo.",
    "nonsemantic.shader.debuginfo": "NonSemantic.Shader.DebugInfo.",
    "nonsemantic.debugprintf": "NonSemantic.DebugPrintf",
    "nonsemantic.clspvreflection": "NonSemantic.ClspvReflection.",
    "nonsemantic.vkspreflection": "NonSemantic.VkspReflection.",
    "spv-amd-gcn-shader": "SPV_AMD_gcn_shader",
    "spv-amd-shader-ballot": "SPV_AMD_shader_ballot",
    "spv-amd-shader-explicit-vertex-parameter": "SPV_AMD_shader_explicit_vertex_parameter",
    "spv-amd-shader-trinary-minmax": "SPV_AMD_shader_trinary_minmax",
    "tosa.001000.1": "TOSA.001000.1",
    "arm.motion-engine.100": "Arm.MotionEngine.100",
}
PREFIXES = {"glsl.std.450": "GLSLstd450", "opencl.std.100": "OpenCLstd_",
            "nonsemantic.shader.debuginfo.100": "Spv", "nonsemantic.shader.debuginfo": "Spv",
            "nonsemantic.clspvreflection": "Clspv"}
CATEGORIES = {
    "Id": "ID", "ValueEnum": "ENUMERATION", "BitEnum": "MASK", "Composite": "PAIR",
    "LiteralInteger": "INTEGER", "LiteralString": "STRING", "LiteralFloat": "FLOAT",
    "LiteralContextDependentNumber": "NUMBER", "LiteralExtInstInteger": "EXTENDED",
    "LiteralSpecConstantOpInteger": "OPCODE",
}
CLASSES = {"Annotation", "Atomic", "Barrier", "Derivative", "Group", "Image", "Non-Uniform"}
QUANTIFIERS = {"": "ONE", "?": "OPTIONAL", "*": "ANY"}
NO_VERSION = 255


@dataclass
class Entry:
    name: str
    value: int
    operands: list[Json]
    family: str = "OTHER"
    capabilities: list[str] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)
    first_version: int = 0
    last_version: int = NO_VERSION


@dataclass
class Kind:
    name: str
    category: str
    prefix: str | None = None  # of its enumerators in C, if it gets any
    entries: list[Entry] = field(default_factory=list)


def load(path: Path) -> Json:
    grammar: Json = json.loads(path.read_text(encoding="utf-8"))
    return grammar


def name_of(item: Json) -> str:
    return str(item.get("opname", item.get("enumerant")))


def family_of(item: Json) -> str:
    name: str = item.get("opname", "")
    if name.startswith("OpType"):
        return "TYPE"
    if name.startswith(("OpConstant", "OpSpecConstant")):
        return "CONSTANT"
    return str(item["class"]).upper().replace("-", "_") if item.get("class") in CLASSES else "OTHER"


def minor_version(version: str) -> int:
    return NO_VERSION if version == "None" else int(version.split(".")[1])


def entry_of(name: str, value: int, operands: list[Json], synonyms: list[Json]) -> Entry:
    """Whatever enables one of the items that share a value enables them all."""
    def union(key: str) -> list[str]:
        return list(dict.fromkeys(each for item in synonyms for each in item.get(key, [])))

    return Entry(name, value, operands, family_of(synonyms[0]), union("capabilities"),
                 union("extensions"),
                 min(minor_version(item.get("version", "1.0")) for item in synonyms),
                 max(minor_version(item.get("lastVersion", "None")) for item in synonyms))


def entries_of(items: list[Json], scope: str = "") -> list[Entry]:
    """By value, each value's usual name before its aliases. The first item of a name wins."""
    entries: dict[str, tuple[int, list[Json]]] = {}
    synonyms: dict[int, list[Json]] = {}
    # An older grammar lists aliases as items, and a vendor's name before the standard one.
    for item in sorted(items, key=lambda item: name_of(item).endswith(("NV", "GOOGLE"))):
        value = int(str(item.get("opcode", item.get("value"))), 0)
        operands = [{**operand, "scope": scope}
                    for operand in item.get("operands", item.get("parameters", []))]
        if name_of(item) not in entries:
            synonyms.setdefault(value, []).append(item)
        for name in [name_of(item), *item.get("aliases", [])]:
            entries.setdefault(name, (value, operands))
    return sorted((entry_of(name, value, operands, synonyms[value])
                   for name, (value, operands) in entries.items()), key=lambda entry: entry.value)


def operand_kinds(items: list[Json], scope: str) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for item in items:
        name = item["kind"]
        if scope + name in kinds:
            continue
        kind = Kind(name, CATEGORIES.get(name) or CATEGORIES[item["category"]])
        kind.prefix = None if scope or "bases" in item else "Spv" + name
        members = [member for other in items if other["kind"] == name
                   for member in other.get("enumerants", [])]
        kind.entries = entries_of(members, scope)
        if "bases" in item:
            bases = ["LiteralContextDependentNumber", "IdRef"] \
                if name == "PairLiteralIntegerIdRef" else item["bases"]
            kind.entries = [Entry(name, 0, [{"kind": base, "scope": ""} for base in bases])]
        kinds[scope + name] = kind
    return kinds


def rename(items: list[Json], names: dict[str, str]) -> None:
    """Gives items the names that a later grammar prefers. Their own become aliases."""
    for item in items:
        if (old := name_of(item)) in names:
            item["opname" if "opname" in item else "enumerant"] = names[old]
            item["aliases"] = [old, *item.get("aliases", [])]


def read_kinds(include: Path) -> dict[str, Kind]:
    core, more = load(include / CORE), load(Path(__file__).with_name("supplement.json"))
    for items in [core["instructions"], *(kind.get("enumerants", []) for kind in core["operand_kinds"])]:
        rename(items, more["renamed"])
    kinds = {"Op": Kind("opcode", "ENUMERATION", "Spv",
                        entries_of(core["instructions"] + more["instructions"]))}
    kinds |= operand_kinds(core["operand_kinds"] + more["operand_kinds"], "")

    tools = ElementTree.parse(include / "spirv/spir-v.xml").findall("ids[@type='vendor']/id")
    kinds["Generator"] = Kind("generator", "ENUMERATION", None, [
        Entry(" ".join(filter(None, (tool.get("vendor"), tool.get("tool")))),
              int(tool.attrib["value"]), []) for tool in tools])

    for stem, name in SETS.items():
        path = (include / CORE).with_name(f"extinst.{stem}.grammar.json")
        if path.exists():
            grammar, scope = load(path), re.sub(r"\W", "", name)
            kinds[scope] = Kind(name, "SET", PREFIXES.get(stem),
                                entries_of(grammar["instructions"], scope))
            kinds |= operand_kinds(grammar.get("operand_kinds", []), scope)
    return kinds


def enumeration(members: list[str]) -> str:
    return "enum {\n" + "".join(f"    {member},\n" for member in members) + "};\n"


def write_names(kinds: dict[str, Kind]) -> str:
    parts = ["#pragma once\n", enumeration([f"SPIRV_KIND_{key}" for key in [*kinds, "COUNT"]])]
    lines = Path(__file__).with_name("newer.txt").read_text(encoding="utf-8").splitlines()
    numbers = {name: int(number) for name, number in map(str.split, lines)}
    for kind in kinds.values():
        suffix = "Mask" if kind.category == "MASK" else ""
        if kind.prefix:
            numbers |= {kind.prefix + entry.name + suffix: entry.value for entry in kind.entries}
    parts.append(enumeration([f"{name} = {number}" for name, number in numbers.items()]))
    return "\n".join(parts)


class Pool:
    """Lays sequences end to end, each distinct one once."""

    def __init__(self) -> None:
        self.items: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {}

    def add(self, sequence: list[str]) -> int:
        if tuple(sequence) not in self.starts:
            self.starts[tuple(sequence)] = len(self.items)
            self.items += sequence
        return self.starts[tuple(sequence)]


def write_tables(kinds: dict[str, Kind]) -> str:
    names, forms, lists = Pool(), Pool(), Pool()
    kind_rows: list[str] = []
    entry_rows: list[str] = []
    by_name: list[str] = []

    def text(name: str) -> int:
        return names.add([str(ord(character)) for character in name if character.isascii()] + ["0"])

    def form(operand: Json) -> str:
        scoped = operand["scope"] + operand["kind"]
        key = scoped if scoped in kinds else operand["kind"]
        name = re.split(r"[,\n]", operand.get("name", ""))[0].strip("'. ").replace("~", "")
        return (f"{{SPIRV_KIND_{key}, SPIRV_{QUANTIFIERS[operand.get('quantifier', '')]}, "
                f"{text(name or operand['kind'])}}}")

    for kind in kinds.values():
        first = len(entry_rows)
        kind_rows.append(f"{{{text(kind.name)}, {first}, {len(kind.entries)}, "
                         f"SPIRV_{kind.category}}}")
        order = sorted(range(len(kind.entries)), key=lambda index: kind.entries[index].name)
        by_name += [str(first + index) for index in order]
        for entry in kind.entries:
            given = {operand["kind"] for operand in entry.operands}
            rest = [form(operand) for operand in entry.operands
                    if operand["kind"] not in ("IdResultType", "IdResult")]
            capabilities = [f"SpvCapability{name}" for name in entry.capabilities]
            extensions = [str(text(name)) for name in entry.extensions]
            has_enumerants = any(kinds[each].category in ("ENUMERATION", "MASK")
                                 for each in given if each in kinds)
            entry_rows.append(
                f"{{{entry.value}u, {text(entry.name)}, {forms.add(rest + ['{0, SPIRV_END, 0}'])}, "
                f"{lists.add(capabilities + ['NO_INDEX'])}, {lists.add(extensions + ['NO_INDEX'])}, "
                f"{entry.first_version}, {entry.last_version}, "
                f"SPIRV_FAMILY_{entry.family}, {int('IdResultType' in given)}, "
                f"{int('IdResult' in given)}, {int(has_enumerants)}}}")

    opcodes = {entry.value: index + 1
               for index, entry in reversed(list(enumerate(kinds["Op"].entries)))}
    tables = {
        "char spirv_names[]": names.items,
        "spirv_form spirv_forms[]": forms.items,
        "spirv_entry spirv_entries[]": entry_rows,
        "uint16_t spirv_entries_by_name[]": by_name,
        "spirv_kind spirv_kinds[]": kind_rows,
        "uint32_t spirv_lists[]": lists.items,
        "uint16_t spirv_entries_by_opcode[SPIRV_COMMON_OPCODES]":
            [f"[{opcode}] = {index}" for opcode, index in opcodes.items() if opcode < 512],
    }
    return '#include "spirv/grammar.h"\n' + "".join(
        f"\nconst {name} = {{\n" + ",\n".join(rows) + "\n};\n" for name, rows in tables.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder to write to")
    parser.add_argument("includes", metavar="INCLUDE", type=Path, nargs="*")
    arguments = parser.parse_args()
    found = [include for include in arguments.includes if (include / CORE).exists()]
    if not found:
        sys.exit("Khronos's SPIR-V grammar was not found: install spirv-headers")
    kinds = read_kinds(max(found, key=lambda include: len(load(include / CORE)["instructions"])))
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / "names.h").write_text(write_names(kinds))
    (arguments.output / "tables.c").write_text(write_tables(kinds))


if __name__ == "__main__":
    main()
