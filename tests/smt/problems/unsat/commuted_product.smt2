; The order of factors does not matter.
(declare-const x Int)
(declare-const y Int)
(assert (< (* x y) (* y x)))
(check-sat)
