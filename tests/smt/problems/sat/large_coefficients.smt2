; Solutions are sparse, and the numbers exceed machine words.
(declare-const x Int)
(declare-const y Int)
(assert (= (+ (* 100000000000000000039 x) (* 99999999999999999989 y)) 1))
(check-sat)
