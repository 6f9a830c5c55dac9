(** The rules that add up bounds: Farkas combinations, and the substitution of a branch for an [if]. *)

From Coq Require Import List Bool QArith Lqa.
From Lusproof Require Import Data.Digits Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
Import ListNotations.
Local Open Scope Q_scope.

(** One of these literals is true, or else the bound holds. *)
Definition partial : Set := clause * bound.

Definition partial_true (v : valuation) (p : partial) : Prop := existsb (lit_true v) (fst p) = false -> within v (snd p).

Definition added (a b : bound) : bound := Bound (plus (side a) (side b)) (strict a || strict b).

Fixpoint summed (parts : list partial) : partial :=
  match parts with
  | [] => ([], Bound (constant 0) false)
  | (c, b) :: parts => let (others, total) := summed parts in (c ++ others, added b total)
  end.

(** What an atom says if the literal [l] is false, read as an integer bound where it is one. *)
Definition premise (part : literal * Q) : reader partial :=
  let '(Literal sign k as l, weight) := part in
  do g <- gate_of k;
  match g with
  | Atom b => ret ([l], scaled weight (if sign then tightened (negation b) else b))
  | _ => reject
  end.

(** Where its condition has that sign, an [if] equals its branch. The weight may have either sign. *)
Definition branch (part : literal * Q) : reader partial :=
  let '(Literal sign k, weight) := part in
  let equal f := Bound (times weight (minus (term k) f)) false in
  do g <- gate_of k;
  match g with
  | Select (Some c) f g => ret (if sign then ([negate c], equal f) else ([c], equal g))
  | Select None f _ => ret ([], equal f)
  | _ => reject
  end.

(** A clause whose negated literals, each with a positive weight, sum to a false bound between constants. *)
Definition farkas (a_weight : decoder Q) : reader clause :=
  do parts <- read (several (both a_literal a_weight));
  do premises <- each premise parts;
  let (c, total) := summed premises in
  match as_constant (side total) with
  | Some q => if belowb (strict total) q then reject else ret c
  | None => reject
  end.

(** The same with branches among the premises, and with the sum itself as one more literal. *)
Definition substitution : reader clause :=
  do atoms <- read (several (both a_literal rational)); do premises <- each premise atoms;
  do path <- read (several (both a_literal rational)); do branches <- each branch path;
  let (c, total) := summed (premises ++ branches) in
  do j <- atom total;
  match as_fixed j with
  | Some false => ret c
  | _ => do l <- literal_of j; ret (l :: c)
  end.

Lemma summed_sound v parts : Forall (partial_true v) parts -> partial_true v (summed parts).
Proof.
  unfold partial_true, within. induction 1 as [|[c b] parts Hpart _ IH]; [easy|].
  cbn [summed]. destruct (summed parts) as [others total]. cbn [fst snd added side strict] in *.
  rewrite existsb_app, orb_false_iff, measure_plus. intros [Hb%Hpart Htotal%IH].
  destruct (strict b), (strict total); simpl in *; lra.
Qed.

Section Soundness.
  Variable w : world.

  Lemma premise_sound part : ensures w (premise part) partial_true.
  Proof.
    destruct part as [[sign k] weight]. unfold premise. walk. intros Hk. unfold partial_true. cbn [fst snd existsb].
    rewrite (lit_true_bit _ _ _ _ Hk), within_scaled, orb_false_r.
    destruct sign; rewrite ?within_tightened, ?within_negation by exact Hintegers;
      unfold within; rewrite <- belowb_spec; now destruct (belowb _ _).
  Qed.

  Lemma branch_sound part : ensures w (branch part) partial_true.
  Proof.
    destruct part as [[sign k] weight]. unfold branch. walk; [destruct sign|];
      unfold partial_true, within; cbn [fst snd existsb output selects side strict below];
      rewrite measure_times, measure_minus, measure_term, ?lit_true_negate;
      try destruct (lit_true v l); try discriminate; intros -> _; lra.
  Qed.

  Lemma parts_sound (f : literal * Q -> reader partial) parts :
    (forall part, ensures w (f part) partial_true) -> ensures w (each f parts) (fun v => Forall (partial_true v)).
  Proof.
    intros Hf. eapply ensures_weaken; [apply each_sound, Forall_forall; intros part _; apply Hf|].
    intros v results _. induction 1; now constructor.
  Qed.
  Local Hint Resolve parts_sound premise_sound branch_sound : reader.

  Lemma farkas_sound a_weight : ensures w (farkas a_weight) (fun v => satisfied (truth v)).
  Proof.
    unfold farkas. walk. intros Hsum%summed_sound _. apply not_false_is_true.
    match goal with H : summed _ = _ |- _ => rewrite H in Hsum end. intros Hwithin%Hsum.
    unfold within in Hwithin. rewrite as_constant_sound, <- belowb_spec in Hwithin by eassumption. simpl in *. congruence.
  Qed.

  Lemma substitution_sound : ensures w substitution (fun v => satisfied (truth v)).
  Proof.
    unfold substitution. do 4 (eapply ensures_bind; [solve [eauto 3 with reader nocore] | intro]).
    destruct (summed _) as [c total] eqn:Hsummed.
    apply ensures_weaken with (fun v r => partial_true v (c, total) -> satisfied (truth v) r).
    - unfold partial_true, satisfied. walk; fold (lit_true v); cbn [fst snd existsb];
        destruct (existsb _ c); rewrite ?orb_true_r, ?orb_false_r; trivial.
      2: intros <-; erewrite as_fixed_true by eassumption; auto.
      all: intros -> ->; auto.
    - intros v r _ Hr Hbranches _ Hpremises _. apply Hr. rewrite <- Hsummed. now apply summed_sound, Forall_app.
  Qed.
End Soundness.
