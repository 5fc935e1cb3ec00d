;; Programs whose hot path changes. Each export takes the number of steps to make in mode 0, and
;; then the number in mode 1. The path of mode 1 needs inlining, both direct and guarded.
(module
  (type $step (func (param i32) (result i32)))
  (table funcref (elem $fold $turn))
  (global $which (mut i32) (i32.const 0))

  (func $fold (type $step) (i32.xor (local.get 0) (i32.const 0x5bd1e995)))
  (func $turn (type $step) (i32.rotl (local.get 0) (i32.const 9)))
  (func $plus (type $step) (i32.add (local.get 0) (i32.const 77)))

  (func $step (param $mode i32) (param $x i32) (result i32)
    (if (result i32) (local.get $mode)
      (then (call $plus (call_indirect (type $step)
        (call $plus (call_indirect (type $step) (local.get $x) (global.get $which)))
        (i32.xor (global.get $which) (i32.const 1)))))
      (else (i32.add (local.get $x) (i32.const 3)))))

  (func $steps (param $mode i32) (param $count i32) (param $x i32) (result i32)
    (loop
      (if (local.get $count)
        (then
          (local.set $x (call $step (local.get $mode) (local.get $x)))
          (local.set $count (i32.sub (local.get $count) (i32.const 1)))
          (br 1))))
    (local.get $x))

  (func $batches (param $mode i32) (param $count i32) (param $x i32) (result i32)
    (loop
      (if (i32.gt_s (local.get $count) (i32.const 0))
        (then
          (local.set $x (call $steps (local.get $mode) (i32.const 1000) (local.get $x)))
          (local.set $count (i32.sub (local.get $count) (i32.const 1000)))
          (br 1))))
    (local.get $x))

  ;; Short calls in both modes.
  (func (export "calls") (param $before i32) (param $after i32) (result i32)
    (call $batches (i32.const 1) (local.get $after)
      (call $batches (i32.const 0) (local.get $before) (i32.const 1))))

  ;; Short calls, and then one long one that starts in optimized code.
  (func (export "long-call") (param $before i32) (param $after i32) (result i32)
    (call $steps (i32.const 1) (local.get $after)
      (call $batches (i32.const 0) (local.get $before) (i32.const 1))))

  ;; One frame and one loop.
  (func (export "one-loop") (param $before i32) (param $after i32) (result i32)
    (local $i i32) (local $x i32)
    (loop
      (local.set $x (call $step (i32.ge_u (local.get $i) (local.get $before)) (local.get $x)))
      (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1)))
                         (i32.add (local.get $before) (local.get $after)))))
    (local.get $x))

  ;; One frame, with a loop for each mode.
  (func (export "two-loops") (param $before i32) (param $after i32) (result i32) (local $x i32)
    (loop
      (local.set $x (call $plus (local.get $x)))
      (br_if 0 (i32.gt_s (local.tee $before (i32.sub (local.get $before) (i32.const 1))) (i32.const 0))))
    (loop
      (local.set $x (call $plus (call_indirect (type $step)
        (call $plus (call_indirect (type $step) (local.get $x) (global.get $which)))
        (i32.xor (global.get $which) (i32.const 1)))))
      (br_if 0 (local.tee $after (i32.sub (local.get $after) (i32.const 1)))))
    (local.get $x)))
