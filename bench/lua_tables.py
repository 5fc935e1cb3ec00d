"""The tables about Lua."""
from measure import Job
from setting import HERE, Setting


def compare(setting: Setting, folder: str, peers: list[str]) -> None:
    port = str(setting.weft.with_name("weft-lua"))
    engines = {**{peer: [peer] for peer in peers}, "no JIT": ["env", "WEFT_LUA=off", port], "weft-lua": [port]}
    setting.bench.tabulate([Job(script.stem, {name: [*command, script] for name, command in engines.items()})
                            for script in sorted(HERE.glob(f"{folder}/*.lua")) if setting.wants(script.stem)],
                           ["lua5.4"])


def lua(setting: Setting) -> None:
    """Lua programs"""
    compare(setting, "lua-programs", ["lua5.4", "luajit"])


def lua_awkward(setting: Setting) -> None:
    """Lua programs that give a JIT little to gain"""
    compare(setting, "lua-awkward", ["lua5.4"])
