"""What tests of the command share. WEFT names the binary, and WEFT_CORPUS the public test sets."""
import functools
import os
import platform
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEFT = Path(os.environ.get("WEFT", ROOT / "build/weft")).resolve()
BUILD = Path(os.environ.get("WEFT_BUILD", WEFT.parent))
EMULATOR = shlex.split(os.environ.get("WEFT_EMULATOR", ""))
ARM_LIBRARIES = ROOT / ".tools-aarch64/debian/usr/lib/aarch64-linux-gnu"
CORPUS = Path(os.environ.get("WEFT_CORPUS", ROOT / "../shared/corpus")).resolve()
TIERS = ["quick", "optimized"]
MODES = [*(["--tier", tier] for tier in (*TIERS, "auto")), ["--stress"]]
PATIENCE = 600 if EMULATOR else 120  # seconds, after which a command counts as hung


def needs_corpus(part):
    """Skips a test or a class, saying why, if that folder of the corpus is absent."""
    return unittest.skipUnless((CORPUS / part).is_dir(), f"no {part} in WEFT_CORPUS ({CORPUS})")


IS_SANITIZED = b"__asan_init" in WEFT.read_bytes()
IS_MUSL = b"/ld-musl-" in WEFT.read_bytes()[:4096]
IS_EMULATED = bool(EMULATOR)
IS_ARM = IS_EMULATED or platform.machine() == "aarch64"
needs_plain_build = unittest.skipIf(IS_SANITIZED, "not for a build with sanitizers")
needs_real_cpu = unittest.skipIf(IS_EMULATED, "not under an emulator")
needs_glibc = unittest.skipIf(IS_MUSL, "Debian has no C++ or Rust for musl")


def compiler(name):
    """What stands for `cc` or `c++` in this build, with the places of the libraries that it borrows."""
    if IS_EMULATED:
        return ["aarch64-linux-gnu-" + {"cc": "gcc", "c++": "g++"}[name], f"-L{ARM_LIBRARIES}", f"-Wl,-rpath-link,{ARM_LIBRARIES}"]
    if IS_MUSL and name == "cc":
        return ["musl-gcc", f"-L{BUILD}/borrowed/lib", f"-Wl,-rpath,{BUILD}/borrowed/lib,--allow-shlib-undefined"]
    return [name]


def for_target(program, *arguments, folder=Path()):
    """The command that does this for the build's CPU and libc: a compiler is replaced, and a program emulated."""
    if program in ("cc", "c++"):
        return [*compiler(program), *arguments]
    is_foreign = IS_EMULATED and "/" in str(program) and (folder / program).read_bytes().startswith(b"\x7fELF")
    return [*[*EMULATOR, "-E", f"LD_LIBRARY_PATH={ARM_LIBRARIES}"] * is_foreign, program, *arguments]


@functools.cache
def scratch_folder():
    return tempfile.TemporaryDirectory(prefix="weft-test-")


@functools.cache
def compile_guest(*sources):
    """Builds C files for WASI, once in each suite, and returns the module's path."""
    module = Path(scratch_folder().name, sources[0].stem + ".wasm")
    subprocess.run(["clang", "--target=wasm32-wasi", "-O1", *sources, "-o", module], check=True)
    return module


class CommandTest(unittest.TestCase):
    """Each test runs weft in a new, empty `self.folder`."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="weft-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        cache = tempfile.TemporaryDirectory(prefix="weft-test-")
        self.addCleanup(cache.cleanup)
        os.environ["XDG_CACHE_HOME"] = cache.name

    def write(self, name, content):
        """Makes a file from text or bytes, and returns its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def weft(self, *arguments, status=0, stdin=b"", **options):
        """Runs weft and checks its status, unless that is None.

        The result has `out` and `err` as text, beside the bytes of `stdout` and `stderr`.
        """
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        if isinstance(stdin, (str, bytes)):
            options["input"] = stdin.encode() if isinstance(stdin, str) else stdin
        else:
            options["stdin"] = stdin
        result = subprocess.run([WEFT, *map(str, arguments)], timeout=PATIENCE, **options)
        result.out = (result.stdout or b"").decode(errors="replace")
        result.err = (result.stderr or b"").decode(errors="replace")
        self.assertNotRegex(result.err, r"ERROR: \w+Sanitizer|\.[ch]:\d+:\d+: runtime error")
        if status is not None:
            self.assertEqual(result.returncode, status, result.err)
        return result

    def refuses(self, *arguments, status, saying, **options):
        """Checks that weft ends with that status and has those words on standard error."""
        result = self.weft(*arguments, status=status, **options)
        self.assertIn(saying, result.err)
        return result

    def wat(self, text, name="module.wasm"):
        """Assembles WebAssembly text, with names, and returns the module's name."""
        self.weft("asm", self.write("source.wat", text), "-o", name)
        return name
