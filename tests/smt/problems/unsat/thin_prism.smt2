; An unbounded prism whose cross-section holds no integer point.
(declare-const x Int)
(declare-const y Int)
(declare-const z Int)
(assert (<= 1 (- (* 3 (- x z)) (- y z))))
(assert (<= (+ (* 3 (- x z)) (- y z)) 2))
(assert (<= 0 (- y z)))
(check-sat)
