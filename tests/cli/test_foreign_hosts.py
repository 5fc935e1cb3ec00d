"""Hosts in other languages, and their unwinders."""
import shutil
import unittest

from support import BUILD, ROOT, needs_glibc, needs_real_cpu
from test_installation import AdopterTest

FOREIGN = ROOT / "tests/hosts/foreign"
STATIC = [BUILD / "libweft-wasm.a", BUILD / "libweft.a", "-pthread", "-ldl"]
SHARED = ["-L", BUILD, "-lweft-wasm", "-lweft", f"-Wl,-rpath,{BUILD}"]


class Unwinding(AdopterTest):
    def check(self, name, compiler, *options):
        self.output(compiler, FOREIGN / name, "-o", "host", *options)
        self.assert_prints_what_it_says("./host", (FOREIGN / name).read_text())

    def check_each_linking(self, name, compiler):
        for libraries in STATIC, SHARED, [*STATIC, "-static"], [*STATIC, "-static-libgcc"]:
            with self.subTest(libraries[-1]):
                self.check(name, compiler, "-O1", "-I", ROOT / "include", *libraries)

    @needs_glibc
    def test_an_exception_of_cxx(self):
        self.check_each_linking("exceptions.cc", "c++")

    @needs_glibc
    def test_a_backtrace_in_c(self):
        self.check_each_linking("backtrace.c", "cc")

    @needs_glibc
    @needs_real_cpu
    @unittest.skipUnless(shutil.which("rustc"), "needs rustc")
    def test_a_panic_of_rust(self):
        if tuple(map(int, self.output("rustc", "--version").split()[1].split(".")[:2])) < (1, 71):
            self.skipTest("needs Rust 1.71, for functions of C that unwind")
        self.check("panic.rs", "rustc", "--edition=2021", "-L", BUILD, f"-Clink-arg=-Wl,-rpath,{BUILD}")
