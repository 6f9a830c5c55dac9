(** Names for the streams of a source program, and finite maps from them. *)

From Coq Require Import List BinPos BinNat.
From Lusproof Require Import Spec.Values Spec.Syntax Data.Table.
Import ListNotations.
Local Open Scope positive_scope.

(** One stream of an instance. A [pre] counts as two: what it gives at the first step, and what it gives later. *)
Inductive part :=
| Named (x : ident)
| Initial (m : ident)
| Held (m : ident)
| Assumed (k : positive)
| Active | Reset | Pending | First.

Definition code (pt : part) : positive :=
  match pt with
  | Named x => x~0
  | Initial m => m~0~0~1
  | Held m => m~1~0~1
  | Assumed k => k~0~1~1
  | Active => 1
  | Reset => 3
  | Pending => 5
  | First => 7
  end.

Definition decode (c : positive) : part :=
  match c with
  | x~0 => Named x
  | m~0~0~1 => Initial m
  | m~1~0~1 => Held m
  | k~0~1~1 => Assumed k
  | 1 => Active
  | 3 => Reset
  | 5 => Pending
  | _ => First
  end.

Lemma code_injective a b : code a = code b -> a = b.
Proof. intros H%(f_equal decode). destruct a, b; exact H. Qed.

(** Each bit of [x] is announced by a 1, and a 0 ends it. *)
Fixpoint prefix (x rest : positive) : positive :=
  match x with 1 => rest~0 | x~0 => (prefix x rest)~0~1 | x~1 => (prefix x rest)~1~1 end.

Definition key (p : path) : positive := fold_right prefix 1 p.

Lemma prefix_injective x : forall y a b, prefix x a = prefix y b -> x = y /\ a = b.
Proof. induction x as [x IH|x IH|]; intros [y|y|] a b [= H]; try destruct (IH _ _ _ H); split; congruence. Qed.

Lemma key_injective p : forall q, key p = key q -> p = q.
Proof.
  induction p as [|x p IH]; intros [|y q] H; [reflexivity | now destruct y | now destruct x |].
  apply prefix_injective in H as [-> H]. f_equal. exact (IH _ H).
Qed.

Definition store (A : Type) := table (table A).

Section Store.
  Context {A : Type}.

  Definition shelf (s : store A) (k : positive) : table A := match get s k with Some t => t | None => Leaf end.

  (** Given only [s] and [p], it finds the instance once for many parts. *)
  Definition look (s : store A) (p : path) : part -> option A :=
    let t := shelf s (key p) in fun pt => get t (code pt).

  Definition put (s : store A) (p : path) (pt : part) (a : A) : store A :=
    let k := key p in set s k (set (shelf s k) (code pt) a).

  Definition everywhere (Q : path -> part -> A -> Prop) (s : store A) : Prop :=
    forall p pt a, look s p pt = Some a -> Q p pt a.

  Lemma everywhere_leaf Q : everywhere Q Leaf.
  Proof. discriminate. Qed.

  Lemma everywhere_put (Q : path -> part -> A -> Prop) s p pt a :
    everywhere Q s -> Q p pt a -> everywhere Q (put s p pt a).
  Proof.
    intros Hold Hnew q other b. unfold look, put, shelf at 1. rewrite get_set.
    destruct (Pos.eqb_spec (key q) (key p)) as [->%key_injective|_]; [rewrite get_set | apply Hold].
    destruct (Pos.eqb_spec (code other) (code pt)) as [->%code_injective|_]; [congruence | apply Hold].
  Qed.
End Store.

(** Reads a place from two numbers: an instance, counted from 0, and the code of a part. *)
Definition place (paths : table path) (instance c : N) : option (path * part) :=
  match get paths (N.succ_pos instance), c with
  | Some p, Npos c => Some (p, decode c)
  | _, _ => None
  end.
