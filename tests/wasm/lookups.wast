;; Class tests stand in for a lookup only for the tables that are sure to lead to the target.
(module $shapes
  (type $method (func (param i32) (result i32)))
  (type $methods (array anyref))
  (type $changing (array (mut anyref)))
  (type $sized (struct (field i32) (field (ref null $method))))
  (type $other (struct (field (ref null $method))))
  (type $table (sub (struct (field (ref null $methods)) (field (ref $changing)))))
  (func $add1 (type $method) (i32.add (local.get 0) (i32.const 1)))
  (func $add2 (type $method) (i32.add (local.get 0) (i32.const 2)))
  (func $add3 (type $method) (i32.add (local.get 0) (i32.const 3)))
  (global $shared (ref $sized) (struct.new $sized (i32.const 0) (ref.func $add3)))

  ;; 0 and 1 both lead to $add1. 2 holds it too, but in other places. 3 has it in a struct of the
  ;; wrong type, 4 beside a null method, and 5 in an array that is too short. 6 leads to $add3.
  (global $t0 (ref $table) (struct.new $table
    (array.new_fixed $methods 2 (ref.i31 (i32.add (i32.const 1) (i32.const 2)))
                                (struct.new $sized (i32.const 7) (ref.func $add1)))
    (array.new_fixed $changing 1 (struct.new $other (ref.func $add2)))))
  (global $t1 (ref $table) (struct.new $table
    (array.new_fixed $methods 3 (ref.null none) (struct.new $sized (i32.const 8) (ref.func $add1)) (ref.null none))
    (array.new $changing (ref.null none) (i32.const 2))))
  (global $t2 (ref $table) (struct.new $table
    (array.new_fixed $methods 2 (struct.new $sized (i32.const 0) (ref.func $add1))
                                (struct.new $sized (i32.const 0) (ref.func $add2)))
    (array.new_default $changing (i32.const 1))))
  (global $t3 (ref $table) (struct.new $table
    (array.new_fixed $methods 2 (ref.null none) (struct.new $other (ref.func $add1)))
    (array.new_fixed $changing 0)))
  (global $t4 (ref $table) (struct.new $table
    (array.new_fixed $methods 2 (struct.new $other (ref.func $add2)) (struct.new_default $sized))
    (array.new_fixed $changing 0)))
  (global $t5 (ref $table) (struct.new $table
    (array.new_fixed $methods 1 (struct.new $sized (i32.const 0) (ref.func $add2)))
    (array.new_fixed $changing 0)))
  (global $t6 (ref $table) (struct.new $table
    (array.new_fixed $methods 2 (ref.null none) (global.get $shared))
    (array.new_fixed $changing 0)))
  (table $tables (export "tables") 9 (ref null $table))
  (elem (table $tables) (i32.const 0) (ref null $table) (global.get $t0) (global.get $t1) (global.get $t2)
    (global.get $t3) (global.get $t4) (global.get $t5) (global.get $t6))

  (func (export "twice") (param $count i32) (param $which i32) (result i32)
    (local $x i32) (local $table (ref null $table))
    (local.set $table (table.get $tables (local.get $which)))
    (loop
      (local.set $x (call_ref $method (local.get $x) (struct.get $sized 1 (ref.cast (ref $sized)
        (array.get $methods (struct.get $table 0 (local.get $table)) (i32.const 1))))))
      (local.set $x (call_ref $method (local.get $x) (struct.get $sized 1 (ref.cast (ref $sized)
        (array.get $methods (struct.get $table 0 (local.get $table)) (i32.const 1))))))
      (br_if 0 (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $x))

  (func (export "mutable") (param $count i32) (result i32) (local $x i32)
    (loop
      (local.set $x (call_ref $method (local.get $x) (struct.get $other 0 (ref.cast (ref $other)
        (array.get $changing (struct.get $table 1 (global.get $t0)) (i32.const 0))))))
      (br_if 0 (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (local.get $x))
  (func (export "change")
    (array.set $changing (struct.get $table 1 (global.get $t0)) (i32.const 0) (struct.new $other (ref.func $add3)))))
(register "shapes")

(assert_return (invoke "twice" (i32.const 1000000) (i32.const 0)) (i32.const 2000000))
(assert_return (invoke "twice" (i32.const 3) (i32.const 1)) (i32.const 6))
(assert_return (invoke "twice" (i32.const 3) (i32.const 2)) (i32.const 12))
(assert_trap (invoke "twice" (i32.const 3) (i32.const 3)) "cast")
(assert_trap (invoke "twice" (i32.const 3) (i32.const 4)) "null")
(assert_trap (invoke "twice" (i32.const 3) (i32.const 5)) "out of bounds array access")
(assert_return (invoke "twice" (i32.const 3) (i32.const 6)) (i32.const 18))
(assert_trap (invoke "twice" (i32.const 3) (i32.const 7)) "null")
(assert_return (invoke "twice" (i32.const 1000000) (i32.const 2)) (i32.const 4000000))
(assert_trap (invoke "twice" (i32.const 3) (i32.const 4)) "null")
(assert_trap (invoke "twice" (i32.const 3) (i32.const 5)) "out of bounds array access")
(assert_return (invoke "twice" (i32.const 3) (i32.const 0)) (i32.const 6))

(assert_return (invoke "mutable" (i32.const 1000000)) (i32.const 2000000))
(invoke "change")
(assert_return (invoke "mutable" (i32.const 5)) (i32.const 15))

;; A table that another module has made.
(module
  (type $method (func (param i32) (result i32)))
  (type $methods (array anyref))
  (type $changing (array (mut anyref)))
  (type $sized (struct (field i32) (field (ref null $method))))
  (type $table (sub (struct (field (ref null $methods)) (field (ref $changing)))))
  (import "shapes" "tables" (table $tables 9 (ref null $table)))
  (func $add9 (type $method) (i32.add (local.get 0) (i32.const 9)))
  (elem (table $tables) (i32.const 8) (ref null $table) (item (struct.new $table
    (array.new_fixed $methods 2 (ref.null none) (struct.new $sized (i32.const 0) (ref.func $add9)))
    (array.new_fixed $changing 0)))))
(assert_return (invoke $shapes "twice" (i32.const 1000000) (i32.const 8)) (i32.const 18000000))
(assert_return (invoke $shapes "twice" (i32.const 3) (i32.const 1)) (i32.const 6))
