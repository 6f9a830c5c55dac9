; The real must be eliminated before the parity shows.
(declare-const x Int)
(declare-const y Int)
(declare-const r Real)
(assert (= r (to_real (* 2 x))))
(assert (= (+ r 1.0) (to_real (* 2 y))))
(check-sat)
