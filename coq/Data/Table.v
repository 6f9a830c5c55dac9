(** Finite maps from positive numbers, as binary tries.

    The standard library has these too, but every certificate would pay for loading its functors. *)

From Coq Require Import List BinPos.
Import ListNotations.

Inductive table (A : Type) : Type :=
  | Leaf
  | Branch (even : table A) (here : option A) (odd : table A).
Arguments Leaf {A}.
Arguments Branch {A}.

Section Table.
  Context {A : Type}.

  Fixpoint get (t : table A) (k : positive) {struct t} : option A :=
    match t with
    | Leaf => None
    | Branch even here odd => match k with xH => here | xO k => get even k | xI k => get odd k end
    end.

  Fixpoint set (t : table A) (k : positive) (a : A) {struct k} : table A :=
    match k, t with
    | xH, Leaf => Branch Leaf (Some a) Leaf
    | xO k, Leaf => Branch (set Leaf k a) None Leaf
    | xI k, Leaf => Branch Leaf None (set Leaf k a)
    | xH, Branch even _ odd => Branch even (Some a) odd
    | xO k, Branch even here odd => Branch (set even k a) here odd
    | xI k, Branch even here odd => Branch even here (set odd k a)
    end.

  Lemma get_set t k a j : get (set t k a) j = if Pos.eqb j k then Some a else get t j.
  Proof. revert t j; induction k; intros [|even here odd] [j|j|]; simpl; try rewrite IHk; reflexivity. Qed.

  (** Every entry of [t] satisfies [P]. *)
  Definition all (P : positive -> A -> Prop) (t : table A) : Prop := forall k a, get t k = Some a -> P k a.

  Lemma all_leaf P : all P Leaf.
  Proof. discriminate. Qed.

  Lemma all_set (P : positive -> A -> Prop) t k a : all P t -> P k a -> all P (set t k a).
  Proof.
    intros Hall Hnew j b. rewrite get_set.
    destruct (Pos.eqb_spec j k) as [->|_]; [intros [= <-]; exact Hnew | apply Hall].
  Qed.

  Fixpoint of_pairs (l : list (positive * A)) : table A :=
    match l with [] => Leaf | (k, a) :: l => set (of_pairs l) k a end.

  Lemma of_pairs_in l : all (fun k a => In (k, a) l) (of_pairs l).
  Proof.
    induction l as [|[k a] l IH]; [apply all_leaf|].
    apply all_set; [intros j b Hget; right; exact (IH j b Hget) | left; reflexivity].
  Qed.

  (** The elements of [l] under the keys [k], [k + 1], and so on. *)
  Fixpoint numbered (k : positive) (l : list A) : table A :=
    match l with [] => Leaf | a :: l => set (numbered (Pos.succ k) l) k a end.

  Lemma numbered_in l : forall k, all (fun _ a => In a l) (numbered k l).
  Proof.
    induction l as [|a l IH]; intros k; [apply all_leaf|].
    apply all_set; [intros j b Hget; right; exact (IH _ j b Hget) | left; reflexivity].
  Qed.
End Table.
