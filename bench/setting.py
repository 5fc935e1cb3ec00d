"""What every table is given: the builds to time, the folders of programs, and the peers' commands."""
import csv
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from measure import Bench, Command, Figure, Job, Row, cell

HERE = Path(__file__).resolve().parent
NODE = ["node", "--no-warnings"]
RUN_WASI = HERE / "run-wasi.mjs"
NODE_SHELL = HERE / "js-programs/lib/node-shell.js"
SYNTHETIC = {"dispatch"}


@dataclass
class Workload:
    module: Path
    options: list[str]  # for weft and for run-wasi.mjs, before the module


@dataclass
class Setting:
    bench: Bench
    weft: Path
    wasm: Path  # as wasm-programs.sh left it
    wasm3: Path  # as wasm3-programs.sh left it
    js: Path  # as js-programs.sh left it
    scratch: Path
    only: list[str]

    def wants(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.only)

    def run(self, *arguments: str | Path) -> Command:
        return [self.weft, "run", "--no-cache", *arguments]

    def compile(self, tier: str, threads: int, module: Path) -> Command:
        return [self.weft, "compile", "--no-cache", "--tier", tier, "--threads", str(threads), module]

    def rows(self, table: Path) -> list[dict[str, str]]:
        with open(table) as file:
            return [row for row in csv.DictReader(file, delimiter="\t") if self.wants(row["name"])]

    def workloads(self, table: Path, commands: Callable[[Workload], dict[str, Command]]) -> list[Job]:
        folder = table.parent
        return [Job(row["name"].removesuffix("-long"),
                    {name: [*command, *row["args"].split()]
                     for name, command in commands(Workload(folder / row["module"], row.get("options", "").split())).items()},
                    (folder / "expected" / row["name"]).read_bytes(), folder / row["stdin"],
                    is_real=row["name"] not in SYNTHETIC)
                for row in self.rows(table)]

    def modules(self, commands: Callable[[Path], dict[str, Command]]) -> list[Job]:
        return [Job(row["name"], commands(self.wasm / row["module"]), has_output=False, is_real=row["name"] not in SYNTHETIC)
                for row in self.rows(self.wasm / "workloads.tsv")]


def growth(small_row: Row, large_row: Row) -> list[str]:
    cells = []
    for small, large in zip(small_row.values(), large_row.values()):
        cells += [cell(large), f"{large.seconds / small.seconds:.1f}, {large.megabytes / small.megabytes:.1f}"
                  if isinstance(small, Figure) and isinstance(large, Figure) else ""]
    return cells
