"""--max-memory is one cap on the memories, tables and objects of all modules and threads."""
from support import MODES, CommandTest
from test_wasi_threads import DONE, SPAWN, WAIT, program

BYTES = "(type $bytes (array i8)) (global $kept (mut anyref) (ref.null any))"
SHARED = '(import "env" "memory" (memory 1 2000 shared))'


def keep(size):
    return f"(global.set $kept (array.new $bytes (i32.const 1) (i32.const {size})))"


DROP = "(global.set $kept (ref.null any))"


class Cap(CommandTest):
    def invoke(self, fields, body, *options, status=0):
        name = self.write("a.wat", f'{fields} (func (export "f") (result i32) {body})')
        return self.weft("run", "--max-memory=4M", *options, "--invoke=f", name, status=status)

    def run_threads(self, main, thread, fields, status=0):
        name = self.write("a.wat", program(main, thread)[:-1] + fields + ")")
        return self.weft("run", "--max-memory=8M", name, status=status)

    def test_the_objects_of_all_threads_count_together(self):
        main = SPAWN * 3 + "(call $join (i32.const 3))"
        self.run_threads(main, keep(2_500_000) + DONE + WAIT, BYTES)
        self.assertIn("out of memory", self.run_threads(main, keep(3_500_000) + DONE + WAIT, BYTES, status=134).err)

    def test_the_memories_and_tables_of_all_threads_count_together(self):
        for own in "(memory 50)", "(table 150000 funcref)":
            self.run_threads(SPAWN + "(call $join (i32.const 1))", DONE + WAIT, own)
            self.assertIn("the limit is", self.run_threads(SPAWN * 2 + WAIT, WAIT, own, status=1).err)

    def test_a_thread_that_ends_gives_its_part_back(self):
        grow = "(loop (br_if 0 (i32.lt_s (memory.grow (i32.const 127)) (i32.const 0))))"
        thread = keep(2_000_000) + "(drop (table.grow (ref.null func) (i32.const 200000))) (drop (memory.grow 1 (i32.const 9)))"
        self.run_threads(SPAWN + "(call $join (i32.const 1))" + grow, thread + DONE, BYTES + "(table 0 funcref) (memory 0)")

    def test_a_shared_memory_and_objects_count_together(self):
        grow = "(memory.grow (i32.const 63))"
        for memory in SHARED, "(memory 1 2000 shared)":
            self.assertIn("out of memory", self.invoke(memory + BYTES, grow + keep(3_500_000), status=134).err)
            self.assertEqual(self.invoke(memory + BYTES, keep(3_500_000) + grow).out, "-1\n")
            self.assertEqual(self.invoke(memory + BYTES, keep(3_500_000) + DROP + grow).out, "1\n")

    def test_preloaded_modules_count(self):
        library = "--preload=b=" + str(self.write("b.wat", "(memory 40)"))
        self.assertEqual(self.invoke("(memory 1)", "(memory.grow (i32.const 23))", library).out, "1\n")
        self.assertEqual(self.invoke("(memory 1)", "(memory.grow (i32.const 24))", library).out, "-1\n")

    def test_tables_count_past_their_allowance(self):
        for pages, count, answer in (64, 131072, "0\n"), (64, 131073, "-1\n"), (0, 262144, "0\n"), (0, 10**7, "-1\n"):
            grow = f"(table.grow (ref.null any) (i32.const {count}))"
            self.assertEqual(self.invoke(f"(memory {pages}) (table 0 anyref)", grow).out, answer)
        self.assertIn("a table starts with", self.invoke("(table 100000 funcref)" * 3, "(i32.const 0)", status=1).err)

    def test_a_table_takes_the_room_of_garbage_and_keeps_its_new_element(self):
        body = f"""{keep(3_500_000)} {DROP}
          (drop (table.grow (array.new $bytes (i32.const 7) (i32.const 8)) (i32.const 200000)))
          (global.set $kept (array.new $bytes (i32.const 9) (i32.const 8)))
          (array.get_u $bytes (table.get (i32.const 199999)) (i32.const 0))"""
        for mode in MODES:
            self.assertEqual(self.invoke(BYTES + "(table 0 (ref null $bytes))", body, *mode).out, "7\n")
