; A real division by a variable.
(declare-const x Real)
(declare-const y Real)
(assert (= (/ x y) 2.5))
(assert (= (+ x y) 7.0))
(check-sat)
