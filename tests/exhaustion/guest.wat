;; Prints "ok" through a table, a grown memory and a loop, and exits with 7.
(module
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory (export "memory") 1)
  (table 1 funcref)
  (global $status (mut i32) (i32.const 0))
  (elem (i32.const 0) $print)
  (data (i32.const 0) "\08\00\00\00\02\00\00\00")
  (data $text "ok")
  (func $print
    (memory.init $text (i32.const 8) (i32.const 0) (i32.const 2))
    (loop $again
      (br_if $again (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))))
  (func (export "_start")
    (drop (memory.grow (i32.const 1)))
    (drop (table.grow 0 (ref.func $print) (i32.const 100)))
    (call_indirect (i32.const 0))
    (global.set $status (i32.const 7))
    (call $exit (global.get $status))))
