; Bounds on the factors bound the product.
(declare-const x Real)
(declare-const y Real)
(assert (and (<= 0.0 x) (<= x 10.0) (<= 0.0 y) (<= y 7.5)))
(assert (< 75.0 (* x y)))
(check-sat)
