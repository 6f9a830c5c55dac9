(** The boolean denotation of NLustre: the constraint that an equation puts on a history at one step. *)

From Coq Require Import List Bool ZArith QArith.
From Lusproof Require Import Spec.Values NLustre.Syntax NLustre.Semantics.

Definition sort_of (v : value) : sort := match v with Bool _ => BoolSort | Int _ => IntSort | Real _ => RealSort end.

Definition equal_at (s : sort) (v w : value) : bool :=
  match s with
  | BoolSort => eqb (as_bool v) (as_bool w)
  | IntSort => Z.eqb (as_int v) (as_int w)
  | RealSort => Qeq_bool (as_real v) (as_real w)
  end.

Definition denot_equ (H : history) (eq : equation) (n : nat) : bool :=
  match eq with
  | EqFree x t => in_bounds t (at_step H n x)
  | EqDef x s e => equal_at s (at_step H n x) (value_at H n e)
  | EqFby x initial e => equal_at (sort_of initial) (at_step H n x) match n with O => initial | S m => value_at H m e end
  end.

Definition all_true (H : history) (es : list expr) (n : nat) : bool := forallb (fun e => as_bool (value_at H n e)) es.

Definition denot_node (nd : node) (H : history) (n : nat) : bool :=
  forallb (fun eq => denot_equ H eq n) (equations nd) && all_true H (assumptions nd) n.

Lemma equal_at_refl s v : equal_at s v v = true.
Proof. destruct s; [apply eqb_reflx | apply Z.eqb_refl | apply Qeq_bool_refl]. Qed.

Lemma denot_equ_correct H eq n : satisfies H n eq -> denot_equ H eq n = true.
Proof. destruct eq; simpl; [trivial | intros ->; apply equal_at_refl ..]. Qed.

Lemma all_true_spec H es n : all_true H es n = true <-> forall e, In e es -> true_at H n e.
Proof. apply forallb_forall. Qed.

Theorem denot_node_correct nd N H : run nd N H -> forall n, (n < N)%nat -> denot_node nd H n = true.
Proof.
  intros Hrun n [Hequations Hassumptions]%Hrun. apply andb_true_iff. split; [|now apply all_true_spec].
  apply forallb_forall. auto using denot_equ_correct.
Qed.
