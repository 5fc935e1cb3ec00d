"""The tables about JavaScript."""
from pathlib import Path

from measure import Command, Job
from setting import HERE, NODE, NODE_SHELL, Setting

NUMERIC_SCRIPTS = ["gl-matrix", "js-sha256", "octane-crypto", "octane-mandreel", "octane-navier-stokes", "octane-zlib"]
OBJECT_SCRIPTS = ["long/octane-box2d", "long/octane-deltablue", "long/octane-earley-boyer", "long/octane-raytrace",
                  "packages/rxjs", "packages/three", "packages/zod"]


def engines(setting: Setting, script: Path) -> dict[str, Command]:
    return {"node": [*NODE, NODE_SHELL, script], "weft": setting.run(script)}


def whole_programs(setting: Setting, folder: Path) -> None:
    setting.bench.tabulate([Job(script.stem, engines(setting, script), script.with_suffix(".out").read_bytes())
                            for script in sorted(folder.glob("*.js")) if setting.wants(script.stem)], ["node"])


def js(setting: Setting) -> None:
    """JavaScript programs"""
    whole_programs(setting, setting.js)


def js_long(setting: Setting) -> None:
    """The same programs on longer jobs"""
    whole_programs(setting, setting.js / "long")


def js_packages(setting: Setting) -> None:
    """Packages from npm as they are published, in today's JavaScript"""
    whole_programs(setting, setting.js / "packages")


def js_idioms(setting: Setting) -> None:
    """Small loops over JavaScript's everyday idioms"""
    whole_programs(setting, HERE / "js-idioms")


def js_passes(setting: Setting) -> None:
    """JavaScript programs that are made of small objects and calls, with one pass turned off"""
    scripts = [setting.js / f"{name}.js" for name in OBJECT_SCRIPTS]
    setting.bench.tabulate([
        Job(script.stem,
            {"all": setting.run(script),
             **{f"no {name}": setting.run("--disable", name, script) for name in ("inline", "scalarize")}},
            script.with_suffix(".out").read_bytes())
        for script in scripts if setting.wants(script.stem)], ["all"])


def specialize(setting: Setting) -> None:
    """Numeric JavaScript programs, with and without type specialization"""
    scripts = [setting.js / f"{name}.js" for name in NUMERIC_SCRIPTS if setting.wants(name)]
    setting.bench.tabulate([
        Job(script.stem, {"all": setting.run(script), "no specialize": setting.run("--disable", "specialize", script)},
            script.with_suffix(".out").read_bytes())
        for script in scripts], ["all"])


def pauses(setting: Setting) -> None:
    """The longest pause, and the peak memory, of a script that makes garbage beside a large heap"""
    setting.bench.tabulate([Job("gc-pauses", engines(setting, HERE / "gc-pauses.js"), has_output=False,
                                read_seconds=lambda output: float(output.split()[0]) / 1000)], [])
