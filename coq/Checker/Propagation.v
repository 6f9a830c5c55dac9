(** Clauses, and the rule that derives one by unit propagation along given hints. *)

From Coq Require Import List Bool BinPos.
From Lusproof Require Import Data.Table.
Import ListNotations.

Variant literal : Set := Literal (positive_sign : bool) (variable : positive).
Definition clause : Set := list literal.

Definition negate (l : literal) : literal := let 'Literal sign v := l in Literal (negb sign) v.
Definition same_literal (a b : literal) : bool :=
  let 'Literal s v := a in let 'Literal t w := b in eqb s t && Pos.eqb v w.

Lemma same_literal_eq a b : same_literal a b = true -> a = b.
Proof. destruct a, b; simpl. rewrite andb_true_iff, eqb_true_iff, Pos.eqb_eq. now intros [-> ->]. Qed.

(** The variables known to be true, and those known to be false. It only grows, even where it contradicts itself,
    so a literal that a proof has made false stays so. *)
Variant assignment : Type := Assignment (trues falses : table unit).

Definition assign (a : assignment) (l : literal) : assignment :=
  match a, l with
  | Assignment trues falses, Literal true v => Assignment (set trues v tt) falses
  | Assignment trues falses, Literal false v => Assignment trues (set falses v tt)
  end.

Definition is_false (a : assignment) (l : literal) : bool :=
  let 'Assignment trues falses := a in
  let 'Literal sign v := l in if get (if sign then falses else trues) v then true else false.

(** Each hint must leave one literal that is not false, which becomes true, until one leaves none. *)
Fixpoint propagate (clauses : table clause) (a : assignment) (hints : list positive) : bool :=
  match hints with
  | [] => false
  | hint :: hints =>
      match option_map (filter (fun l => negb (is_false a l))) (get clauses hint) with
      | Some [] => true
      | Some (l :: others) => if forallb (same_literal l) others then propagate clauses (assign a l) hints else false
      | None => false
      end
  end.

(** What has been derived. Clauses of one literal are also kept as an assignment, and need no hint. *)
Record database : Type := Database { clauses : table clause; next_id : positive; units : assignment }.

Definition no_clauses : database := Database Leaf xH (Assignment Leaf Leaf).

Definition learn (db : database) (c : clause) : database :=
  Database (set (clauses db) (next_id db) c) (Pos.succ (next_id db))
           (match c with [l] => assign (units db) l | _ => units db end).

(** Assumes each literal of [c] false, and looks for a conflict. *)
Fixpoint conflicts (clauses : table clause) (a : assignment) (c : clause) (hints : list positive) : bool :=
  match c with
  | [] => propagate clauses a hints
  | l :: c => if is_false a (negate l) then true else conflicts clauses (assign a (negate l)) c hints
  end.

Definition follows (db : database) : clause -> list positive -> bool := conflicts (clauses db) (units db).

Section Soundness.
  Variable truth : positive -> bool.

  Definition is_true (l : literal) : bool := let 'Literal sign v := l in eqb sign (truth v).
  Definition satisfied (c : clause) : Prop := existsb is_true c = true.
  Definition agrees (a : assignment) : Prop := forall l, is_true l = true -> is_false a l = false.
  Definition sound (db : database) : Prop := all (fun _ => satisfied) (clauses db) /\ agrees (units db).

  Lemma is_true_negate l : is_true (negate l) = negb (is_true l).
  Proof. destruct l as [[] v]; simpl; now destruct (truth v). Qed.

  Lemma assign_agrees a l : agrees a -> is_true l = true -> agrees (assign a l).
  Proof.
    destruct a as [trues falses], l as [sign v]. intros Ha Hv%eqb_prop [other w] Hw. specialize (Ha _ Hw).
    apply eqb_prop in Hw. destruct sign, other; simpl in *; rewrite ?get_set; trivial;
      destruct (Pos.eqb_spec w v); congruence.
  Qed.

  Lemma propagate_sound cs hints : all (fun _ => satisfied) cs -> forall a, agrees a -> propagate cs a hints = false.
  Proof.
    intros Hcs. induction hints as [|hint hints IH]; intros a Ha; simpl; [reflexivity|].
    destruct (get cs hint) as [c|] eqn:Hget; simpl; [|reflexivity].
    apply Hcs, existsb_exists in Hget as (witness & Hin & Htrue).
    assert (Hopen : In witness (filter (fun l => negb (is_false a l)) c))
      by (apply filter_In; now rewrite Ha).
    destruct (filter _ c) as [|l others]; [contradiction|].
    destruct (forallb _ others) eqn:Hsame; [|reflexivity]. rewrite forallb_forall in Hsame.
    apply IH, assign_agrees; [exact Ha|]. now destruct Hopen as [-> | ->%Hsame%same_literal_eq].
  Qed.

  Lemma follows_sound db c hints : sound db -> follows db c hints = true -> satisfied c.
  Proof.
    intros [Hclauses Hunits]. unfold follows, satisfied. revert Hunits. generalize (units db).
    induction c as [|l c IH]; intros a Ha; simpl; [now rewrite propagate_sound|].
    destruct (is_true l) eqn:Hl; [reflexivity|].
    assert (Hnegated : is_true (negate l) = true) by now rewrite is_true_negate, Hl.
    rewrite Ha by assumption. now apply IH, assign_agrees.
  Qed.

  Lemma no_clauses_sound : sound no_clauses.
  Proof. split; [apply all_leaf | now intros [[] v]]. Qed.

  Lemma learn_sound db c : sound db -> satisfied c -> sound (learn db c).
  Proof.
    intros [Hclauses Hunits] Hc. split; [now apply all_set|]. destruct c as [|l []]; try exact Hunits.
    apply assign_agrees; [exact Hunits | now rewrite <- Hc; simpl; rewrite orb_false_r].
  Qed.
End Soundness.
