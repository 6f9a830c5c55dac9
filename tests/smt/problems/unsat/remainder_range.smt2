; A remainder is below a positive divisor.
(declare-const x Int)
(declare-const y Int)
(assert (< 0 y))
(assert (<= y (mod x y)))
(check-sat)
