; Equal dividends give equal results.
(declare-const x Int)
(declare-const y Int)
(declare-const z Int)
(assert (= z 0))
(assert (= x y))
(assert (< (div x z) (div y 0)))
(check-sat)
