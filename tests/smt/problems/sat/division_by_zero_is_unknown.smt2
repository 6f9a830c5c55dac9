; The three operators are unrelated at zero.
(declare-const x Int)
(assert (= (div x 0) 5))
(assert (= (mod x 0) (- 3)))
(assert (= (/ (to_real x) 0.0) 0.5))
(check-sat)
