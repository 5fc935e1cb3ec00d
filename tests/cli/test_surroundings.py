"""The command where /proc is not mounted, and on a kernel as old as the oldest that it supports."""
import os
import subprocess
import unittest

from support import PATIENCE, ROOT, WEFT, CommandTest, compile_guest, needs_plain_build

GUESTS = sorted(ROOT.glob("tests/guests/*.c"))
HIDE_PROC = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]

# Refuses what Linux 5.6 lacks.
OLD_KERNEL = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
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


@needs_plain_build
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
        subprocess.run(["cc", "-shared", "-fPIC", self.write("old.c", OLD_KERNEL), "-o", "old.so"], cwd=self.folder, check=True)
        result = self.weft("run", "--dir=.", compile_guest(*GUESTS), name, env={**os.environ, "LD_PRELOAD": "./old.so"}, **streams)
        self.assertEqual(result.err, "ok\n")
        return result

    def test_a_guest_sets_the_times_of_files(self):
        self.play("times_and_hard_links_follow_a_chain_of_links")

    def test_large_writes_pass_unchanged(self):
        data = bytes(range(251)) * 4000
        self.assertEqual(self.play("copies_input", stdin=data).stdout, data)
