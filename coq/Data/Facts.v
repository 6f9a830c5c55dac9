(** Joining lists of facts, and taking some out by their places. *)

From Coq Require Import List BinNat.

Section Facts.
  Context {A : Type} {Q : A -> Prop}.

  Lemma joined {l m} : Forall Q l -> Forall Q m -> Forall Q (l ++ m).
  Proof. intros Hl Hm. now apply Forall_app. Qed.

  Lemma pick {l} : Forall Q l -> forall k : nat, match nth_error l k with Some a => Q a | None => True end.
  Proof. induction 1 as [|a l Ha _ IH]; intros [|k]; simpl; auto. apply IH. Qed.
End Facts.

Definition all_of : list Prop -> Prop := Forall (fun claim : Prop => claim).

(** To [pick] each of many facts from one list would take quadratic time, so they are first taken out in groups. *)
Lemma stretch {A} {Q : A -> Prop} {l} :
  Forall Q l -> forall (start : N) (count : nat), all_of (map Q (firstn count (skipn (N.to_nat start) l))).
Proof.
  intros Hall start count. apply Forall_map. rewrite <- (firstn_skipn (N.to_nat start) l) in Hall.
  apply Forall_app in Hall as [_ Hall]. rewrite <- (firstn_skipn count (skipn _ l)) in Hall.
  now apply Forall_app in Hall.
Qed.
