(module $sample
  (rec
    (type $node (;0;) (sub (struct (field $next (ref null $node)) (field (mut i8)))))
    (type (;1;) (sub final $node (struct (field (ref null $node)) (field (mut i8)) (field f64)))))
  (type $bytes (;2;) (array (mut i16)))
  (type (;3;) (func (param i32)))
  (type (;4;) (func (param (ref $node) i64 i64) (result i32)))
  (type (;5;) (func (result i32)))
  (type (;6;) (func))
  (import "env" "log" (func $log (;0;) (type 3) (param $what i32)))
  (import "env" "memory" (memory (;0;) 1 2 shared))
  (table $calls (;0;) 2 (ref func) (ref.func $log))
  (memory $"wide one" (;1;) i64 1 1)
  (tag $fault (;0;) (type 3) (param i32))
  (global $g (;0;) (mut f32) (f32.const 0.1))
  (@custom "note" (after global) "hi")
  (export "é\0a" (func $work))
  (start 2)
  (elem (;0;) declare func $work)
  (elem (;1;) (table $calls) (offset (i32.const 1)) (ref func) (item (ref.func $work)))
  (func $work (;1;) (type 4) (param $n (ref $node)) (param i64 i64) (result i32)
    (local $v v128) (local f32 f32)
    block (result i32)
      try_table (catch $fault 0)
        local.get $n
        struct.get $node $next
        drop
        block (result anyref)
          ref.null none
          br_on_cast_fail 0 anyref (ref i31)
        end
        drop
        local.get $n
        ref.test (ref null $bytes)
        drop
      end
      try
        i32.const -1
        throw $fault
      catch $fault
        drop
      catch_all
        try
          rethrow 1
        delegate 0
      end
      local.get 1
      v128.const i32x4 0x3f800000 0x80000000 0x7f800000 0x7fc00000
      v128.load8_lane $"wide one" offset=4294967296 3
      local.set $v
      i64.const 0
      i32.const 0
      i32.const 0
      memory.init $"wide one" 0
      f64.const -nan:0x1
      f64.const 1e21
      i32.const 0
      i32.load16_u align=1
      select (result f64)
      drop
      i32.const 0
      i32.const 1
      i32.atomic.rmw8.xchg_u
      if (result i32)
        i32.const 0
        call_indirect (type 5) (result i32)
      else
        i32.const 0
        i32.const 0
        br_table 0 1
      end
    end)
  (func (@name "work") (;2;) (type 6))
  (data (;0;) (memory $"wide one") (offset (i64.const 0)) "a\00\"\c3\a9"))
