(** Default values, and tests of equality. *)

From Coq Require Import Bool List ZArith QArith.
From Lusproof Require Import Spec.Values.
Import ListNotations.

(** [false], or the number nearest to zero. *)
Definition default (t : type) : value :=
  let clamp limit bound z := match bound with Some b => limit b z | None => z end in
  match t with
  | Booleans => Bool false
  | Integers low high => Int (clamp Z.max low (clamp Z.min high 0%Z))
  | Reals => Real 0
  end.

Definition same_value (v w : value) : bool :=
  match v, w with
  | Bool a, Bool b => Bool.eqb a b
  | Int a, Int b => Z.eqb a b
  | Real a, Real b => Z.eqb (Qnum a) (Qnum b) && Pos.eqb (Qden a) (Qden b)
  | _, _ => false
  end.

Lemma same_value_iff v w : same_value v w = true <-> v = w.
Proof.
  destruct v as [| |[]], w as [| |[]]; simpl; rewrite ?andb_true_iff, ?eqb_true_iff, ?Z.eqb_eq, ?Pos.eqb_eq;
    intuition congruence.
Qed.

Section Lists.
  Context {A B : Type} (related : A -> B -> bool).

  Fixpoint pairwise (l : list A) (m : list B) : bool :=
    match l, m with
    | [], [] => true
    | a :: l, b :: m => related a b && pairwise l m
    | _, _ => false
    end.
End Lists.

Lemma pairwise_eq {A} (same : A -> A -> bool) l :
  Forall (fun a => forall b, same a b = true -> a = b) l -> forall m, pairwise same l m = true -> l = m.
Proof.
  induction 1 as [|a l Ha _ IH]; intros [|b m]; try easy. intros [Hab Hlm]%andb_prop. f_equal; auto.
Qed.

Definition unary_eq_dec (a b : unary) : {a = b} + {a <> b}.
Proof. decide equality. Defined.

Definition binary_eq_dec (a b : binary) : {a = b} + {a <> b}.
Proof. repeat decide equality. Defined.
