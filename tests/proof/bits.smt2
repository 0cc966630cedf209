; The axioms of steps.h, in bit vectors wide enough that nothing wraps. Z3 must find no way to break one.
(set-logic QF_BV)
(declare-const x (_ BitVec 64))
(declare-const y (_ BitVec 64))
(assert (bvule x (_ bv4294967295 64)))
(assert (bvule y (_ bv4294967295 64)))

(define-fun hold ((bits (_ BitVec 64)) (power (_ BitVec 64))) Bool
  (and (=> (bvult y power) (= (bvurem x power) (_ bv0 64))
           (= (bvor x y) (bvor y x) (bvadd x y)))                        ; or_adds
       (= (bvshl x bits) (bvmul x power))                                ; left
       (= (bvmul (bvlshr x bits) power) (bvsub x (bvurem x power)))))    ; right

(assert (not (and (hold (_ bv8 64) (_ bv256 64))
                  (hold (_ bv16 64) (_ bv65536 64))
                  (hold (_ bv24 64) (_ bv16777216 64)))))
(check-sat)
