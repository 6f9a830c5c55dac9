(** Joining lists of facts, and taking one out by its place. *)

From Coq Require Import List.

Section Facts.
  Context {A : Type} {Q : A -> Prop}.

  Lemma joined {l m} : Forall Q l -> Forall Q m -> Forall Q (l ++ m).
  Proof. intros Hl Hm. now apply Forall_app. Qed.

  Lemma pick {l} : Forall Q l -> forall k : nat, match nth_error l k with Some a => Q a | None => True end.
  Proof. induction 1 as [|a l Ha _ IH]; intros [|k]; simpl; auto. apply IH. Qed.
End Facts.
