; No square is negative.
(declare-const x Real)
(assert (< (* x x) 0.0))
(check-sat)
