(** Going through a source expression. *)

From Coq Require Import Bool List.
From Lusproof Require Import Spec.Values Spec.Syntax.

(** The generated induction principle says nothing of the arguments of [Apply]. *)
Lemma core_induction (Q : expr -> Prop) :
  (forall v, Q (Const v)) -> (forall x, Q (Var x)) -> (forall m, Q (Pre m)) ->
  (forall a b, Q a -> Q b -> Q (Arrow a b)) -> (forall op a, Q a -> Q (Unary op a)) ->
  (forall op a b, Q a -> Q b -> Q (Binary op a b)) -> (forall c a b, Q c -> Q a -> Q b -> Q (If c a b)) ->
  (forall f arguments, Forall Q arguments -> Q (Apply f arguments)) -> forall e, Q e.
Proof.
  intros Hconst Hvar Hpre Harrow Hunary Hbinary Hif Happly. fix IH 1.
  intros [| | | | | | |f arguments];
    [apply Hconst | apply Hvar | apply Hpre | apply Harrow | apply Hunary | apply Hbinary | apply Hif | apply Happly];
    try apply IH.
  induction arguments; constructor; [apply IH | assumption].
Qed.

Fixpoint all_constants (test : value -> bool) (e : expr) : bool :=
  match e with
  | Const v => test v
  | Var _ | Pre _ => true
  | Unary _ a => all_constants test a
  | Arrow a b | Binary _ a b => all_constants test a && all_constants test b
  | If c a b => all_constants test c && all_constants test a && all_constants test b
  | Apply _ arguments => forallb (all_constants test) arguments
  end.
