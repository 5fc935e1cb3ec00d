"""The tables that span the languages."""
import re
import subprocess
from pathlib import Path

from measure import Command, Job, print_heading, print_row
from setting import HERE, NODE, NODE_SHELL, RUN_WASI, Setting
from wasm_tables import engines


def startup(setting: Setting) -> None:
    """Start-up; `cached` comes after `weft compile`"""
    hello, esbuild = setting.wasm / "wasm/hello.wasm", setting.wasm / "wasm/esbuild.wasm"
    empty = setting.scratch / "empty.js"
    empty.write_text("")
    for module in hello, esbuild:
        subprocess.run([setting.weft, "compile", module], check=True)
    setting.bench.tabulate([
        Job("hello world", {**engines(setting, hello), "cached": [setting.weft, "run", hello]}),
        Job("esbuild --version", {"node": [*NODE, RUN_WASI, esbuild, "--version"],
                                  "weft": setting.run(esbuild, "--version"),
                                  "cached": [setting.weft, "run", esbuild, "--version"]}),
        Job("empty script", {"node": [*NODE, empty], "weft": setting.run(empty)}),
    ], [], repeats=3)


def script_cliff(setting: Setting, source: Path) -> Job:
    def script(is_control: bool) -> Path:
        path = setting.scratch / f"{source.stem}-{is_control}.js"
        path.write_text(f"var CONTROL = {str(is_control).lower()};\n{source.read_text()}")
        return path

    return Job(source.stem, {"node": [*NODE, NODE_SHELL, script(False)], "control": setting.run(script(True)),
                             "weft": setting.run(script(False))})


def cliffs(setting: Setting) -> None:
    """Work that is easy to make slow, beside a control that lacks the hard part"""
    dispatch, fill, flood = (setting.wasm / f"wasm/{name}.wasm" for name in ("dispatch", "empty-fill", "flood"))
    for build in filter(None, [setting.weft, setting.bench.other]):
        subprocess.run([build, "compile", dispatch], check=True)
    piped = ["bash", "-o", "pipefail", "-c", '"$@" | cat >/dev/null', "bash"]
    jobs = [
        *(script_cliff(setting, source) for source in sorted(HERE.glob("cliffs/*.js"))),
        Job("cached dispatch", {"control": setting.run(dispatch, "20000"), "weft": [setting.weft, "run", dispatch, "20000"]}),
        Job("empty-fill", {"node": [*NODE, RUN_WASI, fill], "control": setting.run(fill, "touched"), "weft": setting.run(fill)}),
        Job("large writes", {"node": [*piped, *NODE, RUN_WASI, flood], "control": [*piped, setting.wasm / "native/flood"],
                             "weft": [*piped, *setting.run(flood)]}),
    ]
    setting.bench.tabulate([job for job in jobs if setting.wants(job.name)], ["control"])


def calls(setting: Setting) -> None:
    """Calls from C into compiled code, in processor time; the least of many rounds"""
    host = setting.scratch / "calls"
    libraries = [setting.weft.with_name(name) for name in ("libweft-wasm.a", "libweft.a")]
    build: Command = ["cc", "-O2", "-I", HERE.parent / "include", HERE / "calls/host.c", *libraries, "-o", host]
    subprocess.run(build, check=True)
    print_heading(["weft"])
    for line in subprocess.check_output([host], text=True).splitlines():
        measure, figure = line.split("\t")
        print_row(measure, [figure])


def size(setting: Setting) -> None:
    """Size on disk, stripped; the command's counts every library that it links but libc and libm"""
    def stripped(file: Path) -> int:
        command: Command = ["strip", file, "-o", setting.scratch / "stripped"]
        subprocess.run(command, check=True)
        return (setting.scratch / "stripped").stat().st_size

    linked = re.findall(r"=> (\S+)", subprocess.check_output(["ldd", setting.weft], text=True))
    others = [Path(path) for path in linked if not re.search(r"/lib[cm]\.so", path)]
    print_heading(["size"])
    for library in sorted(setting.weft.parent.glob("libweft*.so")):
        print_row(library.name, [f"{stripped(library) / 1000:,.0f} kB"])
    print_row("weft", [f"{sum(map(stripped, [setting.weft, *others])) / 1000:,.0f} kB"])
