; Nested applications at equal arguments.
(declare-fun f (Int) Int)
(declare-const x Int)
(assert (= (f x) x))
(assert (not (= (f (f (f x))) x)))
(check-sat)
