;; Throwing and catching, in both encodings, where tiers, inlining and loop entry meet them.

(module $thrower
  (tag $number (export "number") (param i32))
  (tag $other (export "other") (param i32))
  (func (export "raise") (param i32) (throw $number (local.get 0))))
(register "thrower")

(module
  (import "thrower" "number" (tag $number (param i32)))
  (import "thrower" "number" (tag $alias (param i32)))
  (import "thrower" "other" (tag $other (param i32)))
  (import "thrower" "raise" (func $raise (param i32)))
  (tag $own (param i32))
  (tag $all (param i32 i64 f32 f64 v128 externref i31ref))
  (global $saved (mut exnref) (ref.null exn))

  (func $odd_throws (param i32) (result i32)
    (if (i32.and (local.get 0) (i32.const 1)) (then (throw $number (local.get 0))))
    (i32.const 0))

  ;; Locals that change between the calls of one try are seen by its handler as they were.
  (func (export "locals") (param $n i32) (result i32) (local $sum i32) (local $step i32)
    (loop $again
      (block $caught (result i32)
        (try_table (result i32) (catch $number $caught)
          (local.set $step (i32.const 1))
          (drop (call $odd_throws (local.get $n)))
          (local.set $step (i32.const 10))
          (drop (call $odd_throws (i32.shr_u (local.get $n) (i32.const 1))))
          (local.set $step (i32.const 100))
          (i32.const 0)))
      (drop)
      (local.set $sum (i32.add (local.get $sum) (local.get $step)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum))

  ;; The operand under a try survives what is thrown within it.
  (func (export "operands") (param $n i32) (result i32) (local $sum i32)
    (loop $again
      (local.get $sum)
      try (result i32) (call $odd_throws (local.get $n)) catch $number end
      (local.set $sum (i32.add))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum))

  (func (export "tags") (param i32) (result i32)
    try (result i32) (call $raise (local.get 0)) (i32.const -1)
    catch $other (drop) (i32.const -2)
    catch $own (drop) (i32.const -3)
    catch $alias
    catch_all (i32.const -4)
    end)

  (func $wide (param externref)
    (throw $all (i32.const 1) (i64.const 2) (f32.const 3) (f64.const 4) (v128.const i64x2 5 6)
      (local.get 0) (ref.i31 (i32.const -7))))
  (func (export "values") (param externref) (result i32 i64 f32 f64 v128 externref i32)
    (block $caught (result i32 i64 f32 f64 v128 externref i31ref)
      (try_table (catch $all $caught) (call $wide (local.get 0)))
      (unreachable))
    (i31.get_s))

  ;; Each level counts itself on the way out, and makes another exception meanwhile.
  (global $cleanups (mut i32) (i32.const 0))
  (func $descend (param i32)
    try
      (if (local.get 0) (then (call $descend (i32.sub (local.get 0) (i32.const 1))))
        (else (throw $own (i32.const 1000))))
    catch_all
      try (call $raise (i32.const 5)) catch $number (drop) end
      (global.set $cleanups (i32.add (global.get $cleanups) (i32.const 1)))
      rethrow 0
    end)
  (func (export "cleanups") (param i32) (result i32)
    try (result i32) (call $descend (local.get 0)) (i32.const 0)
    catch $own (i32.add (global.get $cleanups)) end)

  (func (export "delegate") (param i32) (result i32)
    try $outer (result i32)
      try (result i32)
        try (result i32) (call $odd_throws (local.get 0)) delegate $outer
      catch_all (i32.const -1) end
    catch $number end)
  (func (export "delegate_to_caller") (result i32)
    try (result i32)
      try (result i32) (call $odd_throws (i32.const 1)) delegate 1
    catch_all (i32.const -1) end)

  ;; What a clause throws is not for the clauses beside it.
  (func (export "throw_in_clause") (result i32)
    try (result i32)
      try (result i32) (throw $own (i32.const 1))
      catch $own (drop) (call $odd_throws (i32.const 9))
      catch $number (drop) (i32.const -1) end
    catch $number end)

  (func $leaves (result i32)
    (block $never (try_table (catch_all $never) (return_call $odd_throws (i32.const 3))))
    (i32.const -1))
  (func (export "tail_call") (result i32)
    (block $caught (result i32) (try_table (result i32) (catch $number $caught) (call $leaves))))

  (func (export "clause_loops") (param $n i32) (result i32) (local $turns i32)
    (local.get $n)
    (loop $again (param i32)
      (local.set $turns (i32.add (local.get $turns) (i32.const 1)))
      (if (local.tee $n) (then
        (try_table (catch $own $again) (throw $own (i32.sub (local.get $n) (i32.const 1)))))))
    (local.get $turns))

  (func (export "keep") (param i32)
    (global.set $saved
      (block $caught (result exnref)
        (try_table (catch_all_ref $caught) (call $raise (local.get 0)))
        (unreachable))))
  (func (export "throw_kept") (result i32)
    (block $caught (result i32) (try_table (catch $number $caught) (throw_ref (global.get $saved)))
      (unreachable)))

  (func (export "trap") (block $never (try_table (catch_all $never) (unreachable))))
  (func (export "dead_code") (result i32)
    (return (i32.const 7))
    try (result (ref null func)) try (call $raise (i32.const 0)) delegate 0 (ref.null func)
    catch_all (block $b (result i32) (try_table (catch $own $b)) (unreachable))
      (drop) (ref.null func) end
    (drop) (i32.const 8)
    (unreachable)))

(assert_return (invoke "locals" (i32.const 4000)) (i32.const 112000))
(assert_return (invoke "operands" (i32.const 4000)) (i32.const 4000000))
(assert_return (invoke "tags" (i32.const 6)) (i32.const 6))
(assert_return (invoke "values" (ref.extern 8))
  (i32.const 1) (i64.const 2) (f32.const 3) (f64.const 4) (v128.const i64x2 5 6) (ref.extern 8)
  (i32.const -7))
(assert_return (invoke "cleanups" (i32.const 200)) (i32.const 1201))
(assert_return (invoke "delegate" (i32.const 5)) (i32.const 5))
(assert_exception (invoke "delegate_to_caller"))
(assert_return (invoke "throw_in_clause") (i32.const 9))
(assert_return (invoke "tail_call") (i32.const 3))
(assert_return (invoke "clause_loops" (i32.const 3000)) (i32.const 3001))
(assert_trap (invoke "throw_kept") "null reference")
(invoke "keep" (i32.const 77))
(assert_return (invoke "operands" (i32.const 10)) (i32.const 25))
(assert_return (invoke "throw_kept") (i32.const 77))
(assert_trap (invoke "trap") "unreachable")
(assert_return (invoke "dead_code") (i32.const 7))

(assert_unlinkable (module (import "thrower" "number" (tag (param i64)))) "incompatible import type")
(assert_invalid (module (tag (result i32))) "non-empty tag result type")
(assert_invalid (module (func (throw 0))) "unknown tag")
(assert_invalid (module (func try rethrow 0 end)) "invalid rethrow label")
(assert_invalid (module (tag (param i32)) (func (try_table (catch 0 0)))) "type mismatch")
(assert_invalid (module (func (result i32) (try_table (catch_all_ref 0)) (i32.const 0))) "type mismatch")
