; Addition modulo 2^64 is associative.
(declare-const x Int)
(declare-const y Int)
(declare-const z Int)
(assert (not (= (mod (+ (mod (+ x y) 18446744073709551616) z) 18446744073709551616)
                (mod (+ x (mod (+ y z) 18446744073709551616)) 18446744073709551616))))
(check-sat)
