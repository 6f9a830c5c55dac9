(** The rule that adds up bounds: Farkas combinations. *)

From Coq Require Import List Bool QArith Lqa.
From Lusproof Require Import Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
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

(** A clause whose negated literals, each with a positive weight, sum to a false bound between constants. *)
Definition farkas (a_weight : decoder Q) : reader clause :=
  do parts <- read (several (both a_literal a_weight));
  do premises <- each premise parts;
  let (c, total) := summed premises in
  match as_constant (side total) with
  | Some q => if belowb (strict total) q then reject else ret c
  | None => reject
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

  Lemma premises_sound parts : ensures w (each premise parts) (fun v => Forall (partial_true v)).
  Proof.
    eapply ensures_weaken; [apply each_sound, Forall_forall; intros part _; apply premise_sound|].
    intros v results _. induction 1; now constructor.
  Qed.
  Local Hint Resolve premises_sound : reader.

  Lemma farkas_sound a_weight : ensures w (farkas a_weight) (fun v => satisfied (truth v)).
  Proof.
    unfold farkas. walk. intros Hsum%summed_sound _. apply not_false_is_true.
    match goal with H : summed _ = _ |- _ => rewrite H in Hsum end. intros Hwithin%Hsum.
    unfold within in Hwithin. rewrite as_constant_sound, <- belowb_spec in Hwithin by eassumption. simpl in *. congruence.
  Qed.
End Soundness.
