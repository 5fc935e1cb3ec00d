"""weft as an adopter gets it: installed, from a package and through FetchContent; and the code in its manual."""
import functools
import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from support import BUILD, IS_EMULATED, IS_MUSL, PATIENCE, ROOT, CommandTest, for_target, needs_plain_build, needs_real_cpu, scratch_folder

LIBRARIES = ["weft", "weft-wasm", "weft-spirv", "weft-js", "weft-inspect"]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
HELLO = """(module
    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
    (memory (export "memory") 1)
    (data (i32.const 0) "\\08\\00\\00\\00\\06\\00\\00\\00hello\\n")
    (func (export "_start") (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))))"""


def listings(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def is_program(listing):
    return "#include" in listing and "int main(" in listing


@functools.cache
def installed():
    """A prefix that has been moved since weft was installed in it."""
    prefix = Path(scratch_folder().name, "first")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
    return prefix.rename(prefix.with_name("moved"))


@needs_plain_build
class AdopterTest(CommandTest):
    def output(self, *command, stdin=b"", **variables):
        result = subprocess.run(for_target(*command, folder=self.folder), cwd=self.folder, input=stdin, capture_output=True,
                                timeout=5 * PATIENCE, env={**os.environ, **variables})
        self.assertEqual(result.returncode, 0, (result.stdout + result.stderr).decode())
        return result.stdout.decode()

    def flags(self, prefix, *words):
        return self.output("pkg-config", *words, PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig").split()

    def assert_prints_what_it_says(self, program, source):
        """A program that reads its standard input finds HELLO there."""
        expected = re.findall(r"// prints (.*)", source)
        self.assertTrue(expected, "the program has no comment of the form `// prints TEXT`")
        lines = self.output(program, stdin=(self.folder / self.wat(HELLO)).read_bytes()).splitlines()
        self.assertEqual([line for line in lines if line in expected], expected, lines)

    def build_and_run(self, prefix, source, *options):
        needed = [f"weft-{name}" for name in re.findall(r"<weft/(wasm|spirv|js|inspect)\.h>", source)] or ["weft"]
        self.output("cc", "-std=c11", "-Wall", "-Werror", "-I", ROOT / "examples/embedding", self.write("host.c", source),
                    "-o", "host", *(f"-{option}" for option in options),
                    *self.flags(prefix, "--cflags", "--libs", *(f"--{option}" for option in options), *needed))
        self.assert_prints_what_it_says("./host", source)

    def assert_serves(self, prefix):
        self.assertEqual(self.output(prefix / "bin/weft", "run", self.wat(HELLO)), "hello\n")
        self.build_and_run(prefix, (ROOT / "examples/embedding/wasm.c").read_text())
        for name in "LICENSE", "NOTICES":
            self.assertIn((ROOT / name).read_text(), (prefix / "share/doc/weft/copyright").read_text())

    def build_with_cmake(self, listing, source, *options, **variables):
        project = f"cmake_minimum_required(VERSION 3.25)\nproject(host C)\nadd_executable(host host.c)\n{listing}"
        self.write("CMakeLists.txt", project + f"target_include_directories(host PRIVATE {ROOT}/examples/embedding)\n")
        self.write("host.c", source)
        self.output("cmake", "-S", ".", "-B", "build", "-G", "Ninja", *options, **{"CC": shlex.join(for_target("cc")), **variables})
        self.output("cmake", "--build", "build", "--parallel", "2", **variables)
        self.assert_prints_what_it_says("build/host", source)


class Installed(AdopterTest):
    def test_the_command_and_an_embedder_run(self):
        self.assert_serves(installed())

    def test_each_example_with_shared_and_static_libraries(self):
        for example in sorted(ROOT.glob("examples/embedding/*.c")):
            loads_a_library = IS_MUSL and example.stem == "inspect"  # which a static program cannot do there
            for options in [[]] if loads_a_library else [[], ["static"]]:
                with self.subTest(example.name, options=options):
                    self.build_and_run(installed(), example.read_text(), *options)

    def test_the_cmake_package(self):
        listing = listings(ROOT / "docs/installation.md", "cmake")[0]
        for target in "weft::weft-wasm", "weft::weft-wasm-shared":
            self.build_with_cmake(listing.replace("weft::weft-wasm", target),
                                  (ROOT / "examples/embedding/wasm.c").read_text(), f"-DCMAKE_PREFIX_PATH={installed()}")

    def test_each_header_stands_alone_in_c_and_cxx(self):
        headers = sorted(installed().glob("include/weft/*.h"))
        self.assertEqual([each.name for each in headers], sorted(os.listdir(ROOT / "include/weft")))
        sources = [self.write(f"{header.stem}.c", f"#include <weft/{header.name}>\n") for header in headers]
        for compiler in ["cc", "-std=c11"], ["c++", "-std=c++11", "-xc++"]:
            self.output(*compiler, "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", "-fsyntax-only",
                        *self.flags(installed(), "--cflags", "weft"), *sources)

    def test_the_exported_symbols_are_those_on_the_list(self):
        listed = (ROOT / "tests/exports.txt").read_text().splitlines()
        for suffix, table in ("so", "--dynamic"), ("a", "--extern-only"):
            found = [f"{library} {symbol}" for library in LIBRARIES
                     for symbol in self.output("nm", table, "--defined-only", "--just-symbols",
                                               installed() / f"lib/lib{library}.{suffix}").split()
                     if not (IS_MUSL and symbol in ("_init", "_fini"))]
            self.assertCountEqual(found, listed)

    def test_sonames_and_that_the_core_needs_only_libc(self):
        for library in LIBRARIES:
            self.assertIn(f"soname: [lib{library}.so.0]", self.output("readelf", "-d", installed() / f"lib/lib{library}.so"))
        needed = re.findall(r"Shared library: \[(.*)\]", self.output("readelf", "-d", installed() / "lib/libweft.so"))
        self.assertEqual([name for name in needed if not name.startswith(("libc.so", "ld-linux-"))], [])

    def test_every_archive_that_is_linked_has_its_notice(self):
        works = {"crypto": "OpenSSL", "tommath": "LibTomMath"}
        targets = ["weft-command", *(f"{library}-shared" for library in LIBRARIES)]
        commands = self.output("ninja", "-C", BUILD, "-t", "commands", *targets).splitlines()
        links = [line for line in commands if "--gc-sections" in line]
        foreign = set(re.findall(r"(?:-l:|/)lib(?!weft)(\w+)\.a\b", " ".join(links)))
        self.assertIn("crypto", foreign)
        for name in foreign:
            self.assertIn(works.get(name, f"the notice of {name}"), (ROOT / "NOTICES").read_text().splitlines())

    @unittest.skipIf(IS_MUSL, "musl's dlopen refuses weft's thread-local storage")
    def test_a_thread_ends_after_closing_a_plugin_that_has_run_code(self):
        plugin = self.write("plugin.c", listings(ROOT / "README.md", "c")[0].replace("int main(", "int work("))
        host = """#include <dlfcn.h>
                  #include <pthread.h>
                  void *use(void *path) {
                      void *plugin = dlopen(path, RTLD_NOW);
                      ((int (*)(void))dlsym(plugin, "work"))();
                      dlclose(plugin);
                      return 0;
                  }
                  int main(void) { pthread_t t; return pthread_create(&t, 0, use, "./plugin.so") || pthread_join(t, 0); }"""
        self.output("cc", self.write("host.c", host), "-o", "host")
        shared = self.flags(installed(), "--cflags", "--libs", "weft")
        static = [flag.replace("-lweft", "-l:libweft.a")
                  for flag in self.flags(installed(), "--cflags", "--libs", "--static", "weft")]
        for flags in shared, static:
            self.output("cc", "-shared", "-fPIC", plugin, "-o", "plugin.so", *flags)
            self.assertEqual(self.output("./host"), "144\n")

    def test_the_man_page_has_every_option(self):
        page = (installed() / "share/man/man1/weft.1").read_text().replace("\\-", "-")
        for command in re.findall(r"^  ([a-z]+) ", self.weft("--help").out, re.MULTILINE):
            self.assertIn(f"weft {command} ", page)
            for option in re.findall(r"--[a-z-]+", self.weft(command, "--help").out):
                self.assertIn(option, page)

    @needs_real_cpu
    def test_bash_completion(self):
        script = f"""source {installed()}/share/bash-completion/completions/weft
                     COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                     _weft "$1" "${{@: -1}}" "${{@: -2:1}}"; echo "${{COMPREPLY[*]}}" """
        for line, choices in {"r": "run reduce", "run --ti": "--timeout --tier", "run --tier q": "quick",
                              "run --disable thr": "thread"}.items():
            self.assertEqual(self.output("bash", "-c", script, "bash", installed() / "bin/weft", *line.split()).split(),
                             choices.split())


class Packages(AdopterTest):
    def pack(self, generator, pattern):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", ".")
        return next(self.folder.glob(pattern))

    def test_the_debian_package(self):
        self.output("dpkg-deb", "--extract", self.pack("DEB", "*.deb"), "unpacked")
        self.assert_serves(self.folder / "unpacked/usr")

    def test_the_archive(self):
        self.output("tar", "--extract", "--file", self.pack("TGZ", "*.tar.gz"), "--one-top-level=unpacked",
                    "--strip-components=1")
        self.assert_serves(self.folder / "unpacked")


@unittest.skipIf(IS_EMULATED or IS_MUSL, "this build is not what the system's compiler makes")
@unittest.skipUnless((ROOT / ".git").exists(), "the sources are not in a git repository")
class Fetched(AdopterTest):
    def test_it_builds_the_core_alone_and_installs_nothing(self):
        commit = self.output("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        listing = listings(ROOT / "docs/installation.md", "cmake")[1].replace("GIT_TAG main", f"GIT_TAG {commit}")
        (self.folder / "bin").mkdir()
        for tool in "cmake ninja git git-upload-pack cc as ld ar ranlib objcopy objdump basename sed uname".split():
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))
        # So there is no Python, and no library is found.
        self.build_with_cmake(listing, listings(ROOT / "README.md", "c")[0], f"-DWEFT_URL={ROOT.as_uri()}",
                              "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF", PATH=str(self.folder / "bin"))
        layers = {path.parts[0] for folder in self.folder.glob("build/_deps/weft-build/CMakeFiles/*/src")
                  for path in (each.relative_to(folder) for each in folder.rglob("*.o"))}
        self.assertEqual(layers, {"os", "base", "graph", "ir", "opt", "codegen", "runtime", "heap"})
        self.output("cmake", "--install", "build", "--prefix", "prefix")
        self.assertFalse((self.folder / "prefix").exists())


class Manual(AdopterTest):
    def test_its_links_lead_to_installed_files(self):
        pages = list(installed().glob("share/doc/*/docs/*.md"))
        self.assertTrue(pages)
        for page in pages:
            for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_each_whole_program_runs(self):
        for page in PAGES:
            for program in filter(is_program, listings(page, "c")):
                with self.subTest(page.name):
                    self.build_and_run(installed(), program)

    def test_all_other_c_is_quoted_from_files_that_are_compiled(self):
        """A line of `...` stands for what is left out."""
        sources = " ".join(" ".join(path.read_text().split()) for folder in ("examples", "include", "src", "tests")
                           for path in (ROOT / folder).rglob("*.[ch]"))
        for page in PAGES:
            for listing in listings(page, "c"):
                for part in [] if is_program(listing) else re.split(r"^ *\.\.\.$", listing, flags=re.MULTILINE):
                    with self.subTest(page.name):
                        self.assertTrue(" ".join(part.split()) in sources, part)
