#!/usr/bin/env python3
"""usage: prepare.py FOLDER

Takes Lua from Debian's source package, and leaves it in FOLDER/src with the hooks of hooks/hooks.h.
The download is kept in FOLDER/download, and the system's apt configuration stays as it is."""
import getpass
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

PACKAGE, SUITE, VERSION = "lua5.4", "bookworm", "5.4.4"


class Hook(NamedTuple):
    file: str
    anchor: str
    text: str  # takes the anchor's place; {} stands for the anchor
    times: int = 1


HOOKS = [
    # What the compiler keeps in each state and each function.
    Hook("lobject.h", '#include "lua.h"', '{}\n#include "hooks/hooks.h"'),
    Hook("lobject.h", "} Proto;", "  jit_proto jit;\n{}"),
    Hook("lstate.h", "} global_State;", "  struct jit *jit;\n{}"),
    Hook("lstate.c", "g->ud = ud;", "{} g->jit = NULL;"),
    Hook("lstate.c", "luai_userstateclose(L);", "{} jit_close(L);"),
    Hook("lfunc.c", "f->source = NULL;", "{} jit_proto_init(L, &f->jit);"),
    Hook("lfunc.c", "luaM_free(L, f);", "jit_proto_free(&f->jit); {}"),
    Hook("lua.c", '#include "lualib.h"', '{}\n#include "hooks/hooks.h"'),
    Hook("lua.c", "luaL_openlibs(L);", "jit_open(L); {} jit_learn_library(L);"),

    # Counting, observing, and entering compiled code.
    Hook("lvm.c", "/* main loop of interpreter */", "JIT_ARRIVE(); {}"),
    Hook("lvm.c", "pc -= GETARG_Bx(i);", "{{ {} JIT_TURN(); }}", times=3),
    Hook("lvm.c", "+ e; updatetrap(ci);", "{} if (GETARG_sJ(i) < 0) JIT_TURN();"),
    Hook("lvm.c", "luaG_traceexec(L, pc)", "jit_step(L, pc)"),
    Hook("ldo.c", "(ci = luaD_precall(L, func, nResults))", "!JIT_CALL(L, func, nResults) && {}"),

    # Leaving it: for the debug library, by longjmp, and by a yield that returns (runtime/control.c).
    Hook("ldebug.c", "setobjs2s(L, pos, L->top - 1);", "{} settraps(L->ci);"),
    Hook("ldo.c", "L->errorJmp = lj.previous;", "{} JIT_AFTER_SETJMP(lj.status);"),
    Hook("lstate.h", "l_uint32 nCcalls;", "l_uint32 resumed_at; {}"),
    Hook("lstate.c", "L->errorJmp = NULL;", "{} L->resumed_at = UINT32_MAX;"),
    Hook("ldo.c", "L->nCcalls++;", "{} L->resumed_at = L->nCcalls;"),
    Hook("ldo.c", "while ((ci = L->ci) !=", "while (L->status == LUA_OK && (ci = L->ci) !="),
    Hook("ldo.c", "luaV_finishOp(L);", "jit_join_frames(ci); {}"),
    Hook("ldo.c", "precover(L, status);", "{} if (status == LUA_OK) status = L->status;"),

    # Tables that are made with their keys (templates.c).
    Hook("lvm.c", "luaH_resize(L, t, c, b);", "{} if (trap) jit_observe_table(L, t, pc);"),
    Hook("ltable.c", "mp = mainpositionTV(t, key);", "if (t->flags & JIT_FROM_TEMPLATE) jit_drop_template(L, t); {}"),
    Hook("ltable.c", "isabstkey(n)", "{} || rawtt(n) == JIT_RESERVED"),
    Hook("ltable.c", "setobj2t(L, cast(TValue *, slot), value);", "if (!ttisnil(value) || !isempty(slot)) {}"),

    # These only make Lua's runtime faster.
    Hook("lstrlib.c", "static void reprepstate", '#include "hooks/matching.h"\n{}'),
    Hook("lstrlib.c", "match(&ms, s1, p)", "jit_match(&ms, &s1, p, anchor, NULL)"),
    Hook("lstrlib.c", "match(&gm->ms, src, gm->p)", "jit_match(&gm->ms, &src, gm->p, false, NULL)"),
    Hook("lstrlib.c", "match(&ms, src, p)", "jit_match(&ms, &src, p, anchor, &b)"),
    Hook("lmathlib.c", "static void setseed", '#include "hooks/random.h"\n{}'),
    Hook("ltablib.c", "static int sort (lua_State *L) {", "{} if (jit_sort(L)) return 0;"),
    Hook("lstring.c", "#define MAXSTRTB", '#include "hooks/hashing.h"\n{}'),
    Hook("lstring.c", "luaS_hash(str, l, g->seed)", "jit_hash(str, l, g->seed)"),
    Hook("lstring.c", "l == ts->shrlen", "h == ts->hash && {}"),
    Hook("lmem.c", '#include "lstate.h"', '{}\n#include "hooks/memory.h"'),
    Hook("lmem.c", "(*g->frealloc)(g->ud,", "jit_reallocate(g,", times=4),
    Hook("lobject.c", "lua_integer2str(buff, MAXNUMBER2STR,", "jit_format_integer(buff,"),
    Hook("lauxlib.c", "lua_newstate(l_alloc, NULL)", "jit_new_state(l_alloc)"),
]


def download(folder: Path) -> None:
    """Source packages need deb-src lists, which are kept in `folder`. The mirror is the one that apt uses."""
    mirrors = subprocess.run(["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"],
                             check=True, capture_output=True, text=True).stdout.splitlines()
    uris = [line.split()[0] for line in mirrors if line.split()[1:] == [SUITE]]
    if not uris:
        sys.exit(f"prepare.py: apt knows no mirror of Debian 12 ({SUITE}); put the files of its source package "
                 f"{PACKAGE} into {folder}")
    (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
    (folder / "sources.list").write_text(f"deb-src {uris[0]} {SUITE} main\n")
    options = {"Dir::Etc::SourceList": folder / "sources.list", "Dir::Etc::SourceParts": "-", "Dir::Cache": folder,
               "Dir::State::Lists": folder / "lists", "APT::Sandbox::User": getpass.getuser()}
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in options.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--download-only", PACKAGE], check=True, cwd=folder)
    shutil.rmtree(folder / "lists")


def unpack(archives: Path, folder: Path) -> None:
    """Debian's patches mend two faults, and add its folders of modules."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    subprocess.run(["tar", "-xf", archives / f"{PACKAGE}_{VERSION}.orig.tar.gz", "--strip-components=1"],
                   check=True, cwd=folder)
    subprocess.run(["tar", "-xf", max(archives.glob("*.debian.tar.xz"))], check=True, cwd=folder)
    for name in (folder / "debian/patches/series").read_text().split():
        subprocess.run(["patch", "-sp1", "-i", f"debian/patches/{name}"], check=True, cwd=folder)
    multiarch = sysconfig.get_config_var("MULTIARCH")
    (folder / f"src/{PACKAGE}-deb-multiarch.h").write_text(f'#define DEB_HOST_MULTIARCH "{multiarch}"\n')
    shutil.copy(folder / "debian/version-script", folder / "src")


def add_hooks(source: Path) -> None:
    for hook in HOOKS:
        text = (source / hook.file).read_text()
        if text.count(hook.anchor) != hook.times:
            sys.exit(f"prepare.py: {hook.file} does not have '{hook.anchor}' {hook.times} times")
        (source / hook.file).write_text(text.replace(hook.anchor, hook.text.format(hook.anchor)))


def join_files(source: Path) -> None:
    """As one translation unit, Lua's libraries get its API inlined."""
    files = sorted(file.name for file in source.glob("*.c") if file.stem not in ("lua", "luac"))
    includes = "".join(f'#include "{name}"\n' for name in ["hooks/inlined_api.h", *files])
    (source / "whole.c").write_text("#define LUA_CORE\n#define LUA_LIB\n" + includes)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    archives, unpacked, source = folder / "download", folder / "unpacked", folder / "src"
    try:
        if not list(archives.glob("*.debian.tar.xz")) or not list(archives.glob("*.orig.tar.gz")):
            download(archives)
        unpack(archives, unpacked)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"prepare.py: cannot get Debian's source package {PACKAGE} into {archives}: {error}")
    add_hooks(unpacked / "src")
    join_files(unpacked / "src")
    source.mkdir(exist_ok=True)
    for file in (unpacked / "src").iterdir():  # a file that has not changed is not compiled again
        if not (source / file.name).exists() or (source / file.name).read_bytes() != file.read_bytes():
            shutil.copyfile(file, source / file.name)
    shutil.rmtree(unpacked)


if __name__ == "__main__":
    main()
