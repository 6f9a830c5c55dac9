(** Stands in for SMTCoq where it is not installed. It is far too slow for any but the smallest goals. *)

From Coq Require Import Bool ZArith Lia ZifyBool.

Ltac verit :=
  repeat match goal with b : bool |- _ => destruct b end;
  repeat match goal with |- context [ifb ?c ?a ?b] => replace (ifb c a b) with (c && a || negb c && b) by now destruct c, a end;
  lia.
