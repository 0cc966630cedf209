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

; For a size_t whose largest value is `ones`. `a` is the smaller of the two.
(declare-const a (_ BitVec 64))
(declare-const b (_ BitVec 64))
(define-fun masks ((ones (_ BitVec 64))) Bool
  (=> (bvule a b) (bvule b ones) (or (= a (_ bv0 64)) (= b ones)) (= (bvand a b) (bvand b a) a)))

(assert (not (and (masks #x00000000ffffffff) (masks #xffffffffffffffff)  ; and_masks
                  (= (bvnot a) (bvsub (bvneg (_ bv1 64)) a))             ; not_subtracts
                  (= (bvmul (bvlshr x (_ bv1 64)) (_ bv2 64))
                     (bvsub x (bvurem x (_ bv2 64))))                    ; right_1
                  (hold (_ bv8 64) (_ bv256 64))
                  (hold (_ bv16 64) (_ bv65536 64))
                  (hold (_ bv24 64) (_ bv16777216 64)))))
(check-sat)
