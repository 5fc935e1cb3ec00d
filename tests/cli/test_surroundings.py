"""The command where /proc is not mounted, on the oldest kernel that it supports, and with large pages."""
import os
import subprocess
import unittest

from support import BUILD, IS_EMULATED, PATIENCE, ROOT, WEFT, CommandTest, compile_guest, for_target, needs_plain_build, needs_real_cpu

GUESTS = sorted(ROOT.glob("tests/guests/*.c"))
HIDE_PROC = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]

# Refuses what Linux 5.6 lacks.
OLD_KERNEL = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
int utimensat(int folder, const char *path, const struct timespec times[2], int flags)
{
    return flags & AT_EMPTY_PATH ? (errno = EINVAL, -1) : syscall(SYS_utimensat, folder, path, times, flags);
}
ssize_t pwritev2(int file, const struct iovec *buffers, int count, off_t offset, int flags)
{
    return errno = EOPNOTSUPP, -1;
}
"""


def preloading(library):
    return {**os.environ, **({"QEMU_SET_ENV": f"LD_PRELOAD={library}"} if IS_EMULATED else {"LD_PRELOAD": str(library)})}


@needs_plain_build
@needs_real_cpu
@unittest.skipIf(subprocess.run([*HIDE_PROC, "true"], capture_output=True).returncode, "this user cannot make a mount namespace")
class WithoutProc(CommandTest):
    def hidden(self, *arguments, status=0, stdin=subprocess.DEVNULL):
        result = subprocess.run([*HIDE_PROC, WEFT, *map(str, arguments)], cwd=self.folder, stdin=stdin, capture_output=True,
                                text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_a_script_is_compiled(self):
        script = self.write("a.js", "var sum = 0; for (var i = 0; i < 1e6; i++) sum += i; print(sum)")
        self.assertEqual(self.hidden("run", "--tier=optimized", script).stdout, "499999500000\n")

    def test_a_guest_makes_hard_links(self):
        result = self.hidden("run", "--dir=.", compile_guest(*GUESTS), "times_and_hard_links_follow_a_chain_of_links")
        self.assertEqual(result.stderr, "ok\n")

    def test_a_hunt_starts_weft_again(self):
        result = self.hidden("fuzz", ROOT / "tests/tools/subject.weft", "--seed=1", "--count=2", "--compare", "-o", "out", 27)
        self.assertEqual(result.stderr, "none of 2 variants shows the fault\n")

    def test_the_file_on_standard_input_is_spared(self):
        with open(self.folder / self.write("a.js", "print(1)")) as script:
            self.assertIn("would destroy", self.hidden("explain", "--kind=js", "-o", "a.js", "-", stdin=script, status=2).stderr)


@needs_plain_build
class OnAnOldKernel(CommandTest):
    def play(self, name, **streams):
        subprocess.run(for_target("cc", "-shared", "-fPIC", self.write("old.c", OLD_KERNEL), "-o", "old.so"),
                       cwd=self.folder, check=True)
        result = self.weft("run", "--dir=.", compile_guest(*GUESTS), name, env=preloading("./old.so"), **streams)
        self.assertEqual(result.err, "ok\n")
        return result

    def test_a_guest_sets_the_times_of_files(self):
        self.play("times_and_hard_links_follow_a_chain_of_links")

    def test_large_writes_pass_unchanged(self):
        data = bytes(range(251)) * 4000
        self.assertEqual(self.play("copies_input", stdin=data).stdout, data)


@needs_plain_build
class WithLargePages(CommandTest):
    SUITES = ["heap-collector_test", "wasm-memory_test", "wasm-saving_test", "speculation-tiering_test", "compute-kernel_test",
              "generated-distances_test"]
    CHURN = """const kept = [];
        for (let i = 0; i < 3e5; i++) kept[i % 5e4] = i % 5e3 ? { text: "n" + i } : new Float64Array(i + 1).fill(1);
        print(kept[49999].text, kept[45000].reduce((sum, each) => sum + each))"""

    def check(self, size):
        library = self.folder / "large_pages.so"
        subprocess.run(for_target("cc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-DPAGE_SIZE={size}", "-o", library,
                                  ROOT / "tests/hosts/foreign/large_pages.c"), check=True)
        env = preloading(library)
        for suite in self.SUITES:
            result = subprocess.run(for_target(BUILD / "tests" / suite), env=env, capture_output=True, text=True, timeout=PATIENCE)
            self.assertEqual(result.returncode, 0, suite + result.stdout + result.stderr)
        self.assertEqual(self.weft("run", self.write("a.js", self.CHURN), env=env).out, "n299999 295001\n")
        for _ in "compiled", "from the cache":
            self.assertEqual(self.weft("run", compile_guest(*GUESTS), "copies_input", stdin="text", env=env).out, "text")

    def test_of_16_kib(self):
        self.check(16 << 10)

    def test_of_64_kib(self):
        self.check(64 << 10)
