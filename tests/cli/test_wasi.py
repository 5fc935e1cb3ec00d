"""WASI as a guest sees it. The guests are in tests/guests: each TEST there is one here, and each SCENE has its host here."""
import fcntl
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

from support import PATIENCE, ROOT, WEFT, CommandTest, compile_guest, needs_real_cpu

SOURCES = sorted(ROOT.glob("tests/guests/*.c"))


class WasiTest(CommandTest):
    def words(self, name, *options):
        return ["run", *options, compile_guest(*SOURCES), name]

    def play(self, name, *options, arguments=(), **streams):
        result = self.weft(*self.words(name, *options), *arguments, **streams)
        self.assertEqual(result.err, "ok\n")
        return result

    def start(self, name, *options, **streams):
        guest = subprocess.Popen([WEFT, *self.words(name, *options)], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                 cwd=self.folder, **streams)
        self.addCleanup(guest.kill)
        return guest

    def pipe(self):
        reader, writer = os.pipe()
        return self.enterContext(open(reader, "rb", 0)), self.enterContext(open(writer, "wb", 0))


class InFolders(WasiTest):
    def all_but_the_box(self):
        return {path: (path.stat().st_mtime_ns, path.stat().st_nlink, path.is_file() and path.read_bytes())
                for path in self.folder.rglob("*") if self.folder / "box" not in (path, *path.parents)}

    def check(self, name, has_links):
        self.write("outside/secret", "hidden")
        self.write("shelf/inner/book", "words")
        (self.folder / "box").mkdir()
        links = {"up": "../outside", "relative": "../outside/secret", "absolute": self.folder / "outside/secret",
                 "dangling": "../outside/new"}
        for link, target in links.items() if has_links else ():
            (self.folder / "box" / link).symlink_to(target)
        before = self.all_but_the_box()
        self.play(name, "--dir", "box::/box", "--dir-ro", "shelf::/shelf")
        self.assertEqual(self.all_but_the_box(), before)

    def test_a_folder_that_is_missing(self):
        self.refuses(*self.words("clocks", "--dir", "nowhere"), status=2, saying="nowhere")

    def test_a_named_pipe_without_a_writer(self):
        os.mkfifo(self.folder / "queue")
        self.play("finds_a_named_pipe_at_its_end", "--dir=.")

    def test_opening_waits_for_a_lease(self):
        self.addCleanup(signal.pthread_sigmask, signal.SIG_SETMASK, signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO]))
        with open(self.folder / self.write("leased", "free")) as leased:
            fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            guest = self.start("reads_a_leased_file", "--dir=.")
            self.assertTrue(signal.sigtimedwait([signal.SIGIO], PATIENCE))
            time.sleep(0.1)
        self.assertEqual(guest.communicate(timeout=PATIENCE), (b"", b"ok\n"))

    def test_every_call_is_made_by_a_guest(self):
        imports = re.findall(rb"\x16wasi_snapshot_preview1(?s:.)(\w+)\0", compile_guest(*SOURCES).read_bytes())
        self.assertEqual(len(set(imports)), 46)


for source in SOURCES:
    for each in re.findall(r"^TEST\((\w+)\)", source.read_text(), re.MULTILINE):
        setattr(InFolders, f"test_{each}", lambda self, name=each, links=source.stem == "sandbox": self.check(name, links))


class Process(WasiTest):
    def test_arguments_come_as_they_are(self):
        arguments = ["--help", "", "two words", "é"]
        self.assertEqual(self.play("arguments", arguments=arguments).out.splitlines(),
                         [str(compile_guest(*SOURCES)), "arguments", *arguments])

    def test_only_the_variables_given_are_there(self):
        self.assertEqual(self.play("variables").out, "")
        self.assertCountEqual(self.play("variables", "--env=A=1", "--env=B=x=y", "--env=A=").out.split(), ["A=", "B=x=y"])

    def test_a_variable_is_passed_on_by_name_if_it_is_set(self):
        result = self.play("variables", "--env=A", "--env=UNSET", env={**os.environ, "A": "x=1", "B": "2"})
        self.assertEqual(result.out, "A=x=1\n")

    def test_the_exit_status(self):
        self.weft(*self.words("exits"), status=42)


class Streams(WasiTest):
    def test_bytes_pass_unchanged(self):
        data = bytes(range(256)) * 2000
        self.assertEqual(self.play("copies_input", stdin=data).stdout, data)

    def test_a_slow_input_that_the_host_made_non_blocking(self):
        reader, writer = self.pipe()
        os.set_blocking(reader.fileno(), False)
        guest = self.start("copies_input", stdin=reader)
        for word in b"one", b"two":
            writer.write(word)
            self.assertEqual(guest.stdout.read(3), word)
        writer.close()
        self.assertEqual(guest.communicate(timeout=PATIENCE), (b"", b"ok\n"))

    def test_a_guest_that_does_not_block_leaves_the_host_as_it_was(self):
        reader, writer = self.pipe()
        guest = self.start("does_not_block", stdin=reader)
        self.assertEqual(guest.stdout.read(1), b"?")
        self.assertTrue(os.get_blocking(reader.fileno()))
        writer.write(b"late")
        writer.close()
        self.assertEqual(guest.communicate(timeout=PATIENCE), (b"", b"ok\n"))

    def test_a_closed_output_is_the_guests_error(self):
        reader, writer = self.pipe()
        reader.close()
        self.play("finds_output_closed", stdout=writer)

    def test_a_guest_that_keeps_writing_to_a_closed_output_is_ended(self):
        reader, writer = self.pipe()
        reader.close()
        self.assertEqual(self.weft(*self.words("ignores_errors"), stdout=writer, status=141).err, "")

    def test_standard_error_loses_nothing_though_the_guest_makes_it_non_blocking(self):
        guest = self.start("complains_at_length")
        self.assertEqual(guest.stdout.read(1), b"?")
        time.sleep(0.1)
        self.assertEqual(guest.communicate(timeout=PATIENCE)[1], bytes(4 << 16) + b"ok\n")

    @needs_real_cpu
    def test_a_large_write_is_one_system_call(self):
        os.mkfifo(self.folder / "queue")
        named = self.enterContext(open(self.folder / "queue", "r+b", 0))
        ends = [self.enterContext(end) for end in socket.socketpair()]
        for name, output in {"pipe": self.pipe()[1], "named pipe": named, "socket": ends[0], "null": subprocess.DEVNULL}.items():
            with self.subTest(name), subprocess.Popen([WEFT, *self.words("writes_much", "--threads=1", "--no-cache")], stdout=output,
                                                      stdin=subprocess.PIPE, stderr=subprocess.PIPE) as guest:
                self.assertEqual(guest.stderr.read(1), b"?")
                calls = re.search(r"syscw: (\d+)", Path(f"/proc/{guest.pid}/io").read_text())
                guest.communicate(timeout=PATIENCE)
                self.assertLess(int(calls[1]), 8)

    def test_the_timeout_ends_a_sleep_a_read_and_a_write(self):
        for name in "sleeps", "copies_input", "floods_output":
            with self.subTest(name):
                self.weft(*self.words(name, "--timeout=0.2"), stdin=self.pipe()[0], stdout=self.pipe()[1], status=124)

    def test_a_listening_socket(self):
        with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as client:
            listener.bind(str(self.folder / "socket"))
            listener.listen()
            guest = self.start("serves", "--dir=.", stdin=listener)
            client.settimeout(PATIENCE)
            client.connect(str(self.folder / "socket"))
            client.sendall(b"ping")
            self.assertEqual(client.makefile("rb").read(), b"pingping")
            self.assertEqual(guest.communicate(timeout=PATIENCE), (b"", b"ok\n"))
