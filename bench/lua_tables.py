"""The table about Lua."""
from measure import Job
from setting import HERE, Setting


def lua(setting: Setting) -> None:
    """Lua programs"""
    port = str(setting.weft.with_name("weft-lua"))
    engines = {"lua5.4": ["lua5.4"], "luajit": ["luajit"], "no JIT": ["env", "WEFT_LUA=off", port], "weft-lua": [port]}
    setting.bench.tabulate([Job(script.stem, {name: [*command, script] for name, command in engines.items()})
                            for script in sorted(HERE.glob("lua-programs/*.lua")) if setting.wants(script.stem)],
                           ["lua5.4"])
