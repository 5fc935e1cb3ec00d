;; A small plugin: a page of memory, a table, some data, and a call in each direction.
(module
  (import "host" "add" (func $host_add (param i32 i32) (result i32)))
  (memory (export "memory") 1)
  (table funcref (elem $add))
  (data (i32.const 16) "\01\00\00\00")
  (func $add (export "add") (param i32 i32) (result i32)
    (i32.mul (i32.add (local.get 0) (local.get 1)) (i32.load (i32.const 16))))
  (func (export "call_host") (param $count i32) (param $sum i32) (result i32)
    (loop $again
      (local.set $sum (call $host_add (local.get $sum) (i32.const 1)))
      (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $sum)))
