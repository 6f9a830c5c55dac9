; An exact model needs one factor fixed.
(declare-const x Int)
(declare-const y Int)
(assert (< 1 x))
(assert (< 1 y))
(assert (= (* x y) 391))
(check-sat)
