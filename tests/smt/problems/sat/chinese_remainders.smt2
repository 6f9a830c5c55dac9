; The least solution is far from zero.
(declare-const x Int)
(assert (= (mod x 1009) 17))
(assert (= (mod x 1013) 400))
(assert (= (mod x 1019) 1000))
(assert (< 0 x))
(check-sat)
