; Being 1 modulo 6 and 2 modulo 4 disagree on parity.
(declare-const x Int)
(assert (= (mod x 6) 1))
(assert (= (mod x 4) 2))
(check-sat)
