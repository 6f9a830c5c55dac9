; Strict bounds with little room between them.
(declare-const x Real)
(declare-const y Real)
(assert (< 0.0 x))
(assert (< x y))
(assert (< y 0.000001))
(check-sat)
