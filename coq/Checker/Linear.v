(** Linear forms over numbered terms, and the bounds [form <= 0] and [form < 0].

    Terms with an even number are integers. A form is a trie, so that adding a short form to a long one
    costs no more than the short one. *)

From Coq Require Import List Bool ZArith QArith Qround Lia Lqa.
Local Open Scope Q_scope.

(** * Rationals in lowest terms, with a short way for whole numbers *)

Definition reduce (q : Q) : Q := match Qden q with xH => q | _ => Qred q end.
Definition is_zero (q : Q) : bool := match Qnum q with Z0 => true | _ => false end.
Definition is_whole (q : Q) : bool := match Qden q with xH => true | _ => false end.
Definition same_number (a b : Q) : bool := Z.eqb (Qnum a) (Qnum b) && Pos.eqb (Qden a) (Qden b).
Definition integer (q : Q) : Prop := exists z, q == inject_Z z.

Lemma reduce_eq q : reduce q == q.
Proof. unfold reduce. destruct (Qden q); try apply Qred_correct; reflexivity. Qed.

Lemma is_zero_spec q : is_zero q = true <-> q == 0.
Proof. unfold is_zero, Qeq; simpl. destruct (Qnum q); split; (discriminate || reflexivity). Qed.

Lemma same_number_eq a b : same_number a b = true -> a = b.
Proof.
  destruct a, b; unfold same_number; simpl. rewrite andb_true_iff, Z.eqb_eq, Pos.eqb_eq. now intros [-> ->].
Qed.

Global Instance integer_proper : Morphisms.Proper (Qeq ==> iff) integer.
Proof. intros a b Heq. split; intros [z Hz]; exists z; lra. Qed.

Lemma integer_inject z : integer (inject_Z z).
Proof. now exists z. Qed.

Lemma is_whole_integer q : is_whole q = true -> integer q.
Proof. destruct q as [z []]; try discriminate. now exists z. Qed.

Lemma integer_add a b : integer a -> integer b -> integer (a + b).
Proof. intros [x ->] [y ->]. rewrite <- inject_Z_plus. apply integer_inject. Qed.

Lemma integer_mul a b : integer a -> integer b -> integer (a * b).
Proof. intros [x ->] [y ->]. rewrite <- inject_Z_mult. apply integer_inject. Qed.

(** * Sums of multiples of terms *)

Inductive sum : Set := Empty | Sum (even : sum) (coefficient : Q) (odd : sum).

Fixpoint total (value : positive -> Q) (s : sum) : Q :=
  match s with
  | Empty => 0
  | Sum even c odd => total (fun k => value k~0%positive) even + c * value xH + total (fun k => value k~1%positive) odd
  end.

(** Keeps sums free of empty branches, so that equal sums are equal structurally. *)
Definition pruned (even : sum) (c : Q) (odd : sum) : sum :=
  match even, odd with Empty, Empty => if is_zero c then Empty else Sum even c odd | _, _ => Sum even c odd end.

Fixpoint single (k : positive) : sum :=
  match k with xH => Sum Empty 1 Empty | xO k => Sum (single k) 0 Empty | xI k => Sum Empty 0 (single k) end.

Fixpoint merge (a b : sum) : sum :=
  match a, b with
  | Empty, s | s, Empty => s
  | Sum ae ac ao, Sum be bc bo => pruned (merge ae be) (if is_zero ac then bc else reduce (ac + bc)) (merge ao bo)
  end.

Fixpoint multiply (q : Q) (s : sum) : sum :=
  match s with
  | Empty => Empty
  | Sum even c odd => pruned (multiply q even) (if is_zero c then c else reduce (q * c)) (multiply q odd)
  end.

Fixpoint same_sum (a b : sum) : bool :=
  match a, b with
  | Empty, Empty => true
  | Sum ae ac ao, Sum be bc bo => same_number ac bc && same_sum ae be && same_sum ao bo
  | _, _ => false
  end.

Fixpoint whole_coefficients (s : sum) : bool :=
  match s with Empty => true | Sum even c odd => is_whole c && whole_coefficients even && whole_coefficients odd end.

Lemma total_pruned value even c odd : total value (pruned even c odd) == total value (Sum even c odd).
Proof.
  destruct even, odd; try reflexivity. unfold pruned.
  destruct (is_zero c) eqn:Hzero; [apply is_zero_spec in Hzero; simpl; rewrite Hzero; ring | reflexivity].
Qed.

Lemma total_single k : forall value, total value (single k) == value k.
Proof. induction k; intros value; simpl; try rewrite IHk; ring. Qed.

Lemma total_merge a : forall b value, total value (merge a b) == total value a + total value b.
Proof.
  induction a as [|ae IHe ac ao IHo]; intros [|be bc bo] value; try (simpl; ring).
  cbn [merge]. rewrite total_pruned. cbn [total]. rewrite IHe, IHo.
  destruct (is_zero ac) eqn:Hzero; [apply is_zero_spec in Hzero; rewrite Hzero | rewrite reduce_eq]; ring.
Qed.

Lemma total_multiply q s : forall value, total value (multiply q s) == q * total value s.
Proof.
  induction s as [|even IHe c odd IHo]; intros value; [simpl; ring|].
  cbn [multiply]. rewrite total_pruned. cbn [total]. rewrite IHe, IHo.
  destruct (is_zero c) eqn:Hzero; [apply is_zero_spec in Hzero; rewrite Hzero | rewrite reduce_eq]; ring.
Qed.

Lemma same_sum_eq a : forall b, same_sum a b = true -> a = b.
Proof.
  induction a as [|ae IHe ac ao IHo]; intros [|be bc bo]; try easy. simpl. rewrite !andb_true_iff.
  now intros [[<-%same_number_eq <-%IHe] <-%IHo].
Qed.

Lemma total_integer s : forall value,
  (forall k, integer (value k)) -> whole_coefficients s = true -> integer (total value s).
Proof.
  induction s as [|even IHe c odd IHo]; intros value Hvalue; simpl; [now exists 0%Z|].
  rewrite !andb_true_iff. intros [[Hc He] Ho]. auto 6 using integer_add, integer_mul, is_whole_integer.
Qed.

(** * Forms *)

Record form : Set := Form { terms : sum; offset : Q }.

Definition measure (value : positive -> Q) (f : form) : Q := total value (terms f) + offset f.

Definition constant (q : Q) : form := Form Empty q.
Definition term (k : positive) : form := Form (single k) 0.
Definition plus (f g : form) : form := Form (merge (terms f) (terms g)) (reduce (offset f + offset g)).
Definition times (q : Q) (f : form) : form :=
  if same_number q 1 then f else Form (multiply q (terms f)) (reduce (q * offset f)).
Definition opposite (f : form) : form := times (-1 # 1) f.
Definition minus (f g : form) : form := plus f (opposite g).
Definition as_constant (f : form) : option Q := match terms f with Empty => Some (offset f) | _ => None end.
Definition same_form (f g : form) : bool := same_number (offset f) (offset g) && same_sum (terms f) (terms g).

Section Measure.
  Variable value : positive -> Q.

  Lemma measure_constant q : measure value (constant q) == q.
  Proof. unfold measure; simpl; ring. Qed.

  Lemma measure_term k : measure value (term k) == value k.
  Proof. unfold measure; simpl. rewrite total_single; ring. Qed.

  Lemma measure_plus f g : measure value (plus f g) == measure value f + measure value g.
  Proof. unfold measure; simpl. rewrite total_merge, reduce_eq; ring. Qed.

  Lemma measure_times q f : measure value (times q f) == q * measure value f.
  Proof.
    unfold times. destruct (same_number q 1) eqn:Hone; [apply same_number_eq in Hone as ->; ring|].
    unfold measure; simpl. rewrite total_multiply, reduce_eq; ring.
  Qed.

  Lemma measure_opposite f : measure value (opposite f) == - measure value f.
  Proof. unfold opposite. rewrite measure_times; ring. Qed.

  Lemma measure_minus f g : measure value (minus f g) == measure value f - measure value g.
  Proof. unfold minus. rewrite measure_plus, measure_opposite; ring. Qed.

  Lemma as_constant_sound f q : as_constant f = Some q -> measure value f == q.
  Proof. destruct f as [[] c]; intros [= <-]. apply measure_constant. Qed.
End Measure.

Global Hint Rewrite measure_constant measure_term measure_plus measure_times measure_opposite measure_minus : measure.

Lemma same_form_eq f g : same_form f g = true -> f = g.
Proof.
  destruct f, g; unfold same_form; simpl. rewrite andb_true_iff. now intros [->%same_number_eq ->%same_sum_eq].
Qed.

(** * Integers *)

Definition even_integers (value : positive -> Q) : Prop := forall k, integer (value k~0%positive).

Definition integer_sum (s : sum) : bool :=
  match s with Empty => true | Sum even c Empty => is_zero c && whole_coefficients even | _ => false end.

Definition integer_form (f : form) : bool := is_whole (offset f) && integer_sum (terms f).

Lemma integer_sum_sound value s : even_integers value -> integer_sum s = true -> integer (total value s).
Proof.
  intros Hvalue. destruct s as [|even c []]; try discriminate; simpl; [now exists 0%Z|].
  rewrite andb_true_iff, is_zero_spec. intros [-> Hwhole].
  rewrite Qmult_0_l, !Qplus_0_r. now apply total_integer.
Qed.

Lemma integer_form_sound value f : even_integers value -> integer_form f = true -> integer (measure value f).
Proof.
  intros Hvalue [Hoffset Hterms]%andb_true_iff. apply integer_add; auto using integer_sum_sound, is_whole_integer.
Qed.

(** * Bounds *)

Record bound : Set := Bound { side : form; strict : bool }.

Definition below (is_strict : bool) (q : Q) : Prop := if is_strict then q < 0 else q <= 0.
Definition within (value : positive -> Q) (b : bound) : Prop := below (strict b) (measure value (side b)).

Definition belowb (is_strict : bool) (q : Q) : bool :=
  match Qnum q with Z0 => negb is_strict | Zpos _ => false | Zneg _ => true end.

Global Instance below_proper s : Morphisms.Proper (Qeq ==> iff) (below s).
Proof. intros a b Heq. destruct s; simpl; now rewrite Heq. Qed.

Lemma belowb_spec s q : belowb s q = true <-> below s q.
Proof. unfold belowb, below, Qlt, Qle; simpl. destruct s, (Qnum q); simpl; split; (lia || easy). Qed.

Definition negation (b : bound) : bound := Bound (opposite (side b)) (negb (strict b)).

Lemma within_negation value b : within value (negation b) <-> ~ within value b.
Proof. unfold within; simpl. rewrite measure_opposite. destruct (strict b); simpl; lra. Qed.

Definition scaled (q : Q) (b : bound) : bound := if belowb false q then b else Bound (times q (side b)) (strict b).

Lemma within_scaled value q b : within value (scaled q b) <-> within value b.
Proof.
  unfold scaled. destruct (belowb false q) eqn:Hsign; [reflexivity|].
  rewrite <- not_true_iff_false, belowb_spec in Hsign. unfold within; simpl in *. rewrite measure_times.
  destruct (strict b); simpl; split; nra.
Qed.

(** The integer reading of a bound: [t + c < 0] is [t + floor c + 1 <= 0], and [t + c <= 0] is
    [t + ceiling c <= 0]. This is all that branching and cuts need. *)
Definition tightened (b : bound) : bound :=
  let 'Bound (Form s c) is_strict := b in
  if integer_sum s then Bound (Form s (inject_Z (if is_strict then Qfloor c + 1 else Qceiling c))) false else b.

Lemma floor_spec z q : (z <= Qfloor q)%Z <-> inject_Z z <= q.
Proof.
  split; intros Hle.
  - rewrite Zle_Qle in Hle. pose proof (Qfloor_le q). lra.
  - rewrite <- (Qfloor_Z z). now apply Qfloor_resp_le.
Qed.

Lemma within_tightened value b : even_integers value -> (within value (tightened b) <-> within value b).
Proof.
  intros Hvalue. destruct b as [[s c] is_strict]; simpl. destruct (integer_sum s) eqn:Hinteger; [|reflexivity].
  destruct (integer_sum_sound value s Hvalue Hinteger) as [z Hz].
  unfold within, measure; cbn [strict side terms offset]. rewrite Hz, <- inject_Z_plus.
  unfold below at 1. change 0 with (inject_Z 0). rewrite <- Zle_Qle. destruct is_strict; simpl.
  - transitivity (~ (- z <= Qfloor c)%Z); [lia | rewrite floor_spec, inject_Z_opp; lra].
  - transitivity (z <= Qfloor (- c))%Z; [unfold Qceiling; lia | rewrite floor_spec; lra].
Qed.
