"""The table about Lua."""
from measure import Job
from setting import HERE, Setting


def lua(setting: Setting) -> None:
    """Lua programs"""
    engines = {"lua5.4": "lua5.4", "luajit": "luajit", "weft-lua": str(setting.weft.with_name("weft-lua"))}
    setting.bench.tabulate([Job(script.stem, {name: [program, script] for name, program in engines.items()})
                            for script in sorted(HERE.glob("lua-programs/*.lua")) if setting.wants(script.stem)],
                           ["lua5.4"])
