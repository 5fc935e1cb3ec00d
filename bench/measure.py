"""Times whole processes side by side, checks what they print, and lays the figures out as Markdown."""
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

Command = Sequence[str | Path]
PATIENCE = 120  # seconds for one process


@dataclass
class Job:
    """One row: the same work, as a command for each engine."""

    name: str
    commands: dict[str, Command]
    expected: bytes | None = None  # without it, the engines must agree with each other
    stdin: Path = Path(os.devnull)
    has_output: bool = True
    is_real: bool = True  # a program that was written to be measured is shown, but is in no mean
    read_seconds: Callable[[bytes], float] | None = None  # for a program that prints its own figure


@dataclass
class Figure:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        duration = f"{self.seconds * 1000:.1f} ms" if self.seconds < 0.1 else f"{self.seconds:.2f} s"
        return f"{duration}, {self.megabytes:.0f} MB"


class Wrong(Exception):
    """An engine failed, or printed the wrong thing."""


Row = dict[str, Figure | Wrong]


@dataclass
class Bench:
    runs: int
    processor_time: bool
    weft: Path
    other: Path | None  # another build, which gets a column beside each that is named weft
    left_out: list[str]  # columns
    faults: list[str] = field(default_factory=list)

    def commands_of(self, job: Job) -> dict[str, Command]:
        """An engine that is not installed is left out."""
        commands = dict(job.commands)
        if self.other and "weft" in commands:
            commands["other"] = [self.other if word == self.weft else word for word in commands["weft"]]
        return {name: command for name, command in commands.items()
                if name not in self.left_out and shutil.which(command[0])}

    def run_once(self, command: Command, stdin: Path) -> tuple[Figure, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            # Files, not pipes: a Go program makes a pipe non-blocking, and on node then loses output.
            out, err, usage = (Path(folder, name) for name in ("out", "err", "usage"))
            # A child of Python would start with Python's peak memory, so GNU time stands between.
            watch: Command = ["timeout", "--signal=KILL", str(PATIENCE), "time", "-qf", "%M", "-o", usage]
            with open(stdin, "rb") as source, open(out, "wb") as out_file, open(err, "wb") as err_file:
                start = time.perf_counter()
                process = subprocess.Popen([*watch, *command], stdin=source, stdout=out_file, stderr=err_file)
                _, status, used = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
                process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                message = " ".join(err.read_text(errors="replace").split())[:120]
                raise Wrong(f"status {process.returncode} after {seconds:.1f} s {message}")
            if self.processor_time:
                seconds = used.ru_utime + used.ru_stime
            return Figure(seconds, int(usage.read_text()) / 1024), out.read_bytes()

    def compare(self, job: Job, repeats: int = 1) -> Row:
        """The medians of runs that take turns."""
        commands = self.commands_of(job)
        samples: dict[str, list[Figure]] = {name: [] for name in commands}
        wrongs: dict[str, Wrong] = {}
        expected = job.expected
        for name in list(samples) * self.runs * repeats:
            if name in wrongs:
                continue
            try:
                figure, output = self.run_once(commands[name], job.stdin)
                expected = output if expected is None else expected
                if job.has_output and output != expected:
                    raise Wrong("wrong output")
                if job.read_seconds:
                    figure.seconds = job.read_seconds(output)
                samples[name].append(figure)
            except Wrong as wrong:
                wrongs[name] = wrong
                if name != "other":  # an older build may lack a feature
                    self.faults.append(f"{job.name} on {name}: {wrong}")
        return {name: wrongs.get(name) or Figure(median(each.seconds for each in figures),
                                                 median(each.megabytes for each in figures))
                for name, figures in samples.items()}

    def tabulate(self, jobs: Sequence[Job], bases: Sequence[str], repeats: int = 1) -> None:
        """Prints a row for each job, then each engine's time over that of each of the bases."""
        engines = list(dict.fromkeys(name for job in jobs for name in self.commands_of(job)))
        print_heading(engines)
        rows = []
        for job in jobs:
            row = self.compare(job, repeats)
            print_row(job.name if job.is_real else f"({job.name})", (cell(row.get(engine)) for engine in engines))
            if job.is_real:
                rows.append(row)
        for base in [*bases, "other"]:
            if base in engines:
                print_row(f"**over {base}**", (mean_ratio(rows, engine, base) for engine in engines))


def cell(result: Figure | Wrong | None) -> str:
    return "wrong" if isinstance(result, Wrong) else str(result or "")


def mean_ratio(rows: Sequence[Row], engine: str, base: str) -> str:
    """The geometric mean over the rows that both have; none if either went wrong in any."""
    pairs = [(row[engine], row[base]) for row in rows if engine in row and base in row]
    ratios = [a.seconds / b.seconds for a, b in pairs if isinstance(a, Figure) and isinstance(b, Figure)]
    return f"{geometric_mean(ratios):.2f}" if ratios and len(ratios) == len(pairs) else ""


def print_row(name: str, cells: Iterable[str]) -> None:
    print(f"| {name:20} |" + "".join(f" {text:>16} |" for text in cells), flush=True)


def print_heading(columns: Sequence[str]) -> None:
    print_row("", columns)
    print_row("---", ["---:"] * len(columns))
