; The square of the next number.
(declare-const n Int)
(declare-const m Int)
(assert (= m (+ n 1)))
(assert (not (= (* m m) (+ (* n n) (* 2 n) 1))))
(check-sat)
