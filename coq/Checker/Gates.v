(** Operations on circuits. Each simplifies what it can, and takes the number of any new gate from the proof data. *)

From Coq Require Import List Bool ZArith QArith Qround.
From Lusproof Require Import Data.Digits Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader.
Import ListNotations.

(** A conjunction or its negation, which gets no gate as long as it may grow. Without operands, a constant. *)
Variant junction : Set := Junction (sign : bool) (operands : list literal).

Definition junction_true (v : valuation) (j : junction) : bool :=
  let 'Junction sign operands := j in eqb sign (forallb (lit_true v) operands).

Definition fixed (b : bool) : junction := Junction b [].
Definition just (l : literal) : junction := Junction true [l].
Definition opposed (j : junction) : junction :=
  match j with Junction true [l] => just (negate l) | Junction sign operands => Junction (negb sign) operands end.

Definition as_fixed (j : junction) : option bool := match j with Junction b [] => Some b | _ => None end.

Definition clauses_of (j : junction) : list clause :=
  match j with Junction true operands => map (fun l => [l]) operands | Junction false operands => [map negate operands] end.

Definition new_term (g : gate) : reader form := do k <- read a_key; do _ <- define_as k g; ret (term k).
Definition new_literal (g : gate) : reader literal := do k <- read a_key; do _ <- define_as k g; ret (Literal true k).

Definition literal_of (j : junction) : reader literal :=
  match j with
  | Junction true [l] => ret l
  | Junction sign operands => do l <- new_literal (Conjunction operands); ret (if sign then l else negate l)
  end.

(** A constant or a literal, fit to be used more than once. *)
Definition settled (j : junction) : reader junction :=
  match as_fixed j with Some _ => ret j | None => do l <- literal_of j; ret (just l) end.

Definition conjuncts (j : junction) : reader (list literal) :=
  match j with Junction true operands => ret operands | _ => do l <- literal_of j; ret [l] end.

Definition conjoin (a b : junction) : reader junction :=
  match as_fixed a, as_fixed b with
  | Some x, _ => ret (if x then b else a)
  | _, Some y => ret (if y then a else b)
  | None, None => do xs <- conjuncts a; do ys <- conjuncts b; ret (Junction true (ys ++ xs))
  end.

Definition disjoin (a b : junction) : reader junction := do j <- conjoin (opposed a) (opposed b); ret (opposed j).

Definition choose (c a b : junction) : reader junction :=
  match as_fixed c, as_fixed a, as_fixed b with
  | Some x, _, _ => ret (if x then a else b)
  | _, Some true, _ => disjoin c b
  | _, Some false, _ => conjoin (opposed c) b
  | _, _, Some true => disjoin (opposed c) a
  | _, _, Some false => conjoin c a
  | None, None, None =>
      do x <- literal_of c; do y <- literal_of a; do z <- literal_of b;
      if same_literal y z then ret (just y) else do l <- new_literal (Choice x y z); ret (just l)
  end.

Definition select (c : junction) (f g : form) : reader form :=
  if same_form f g then ret f else do l <- literal_of c; new_term (Select (Some l) f g).

(** The data gives a literal and a factor, which say how the bound is brought to the normal form of its atom. *)
Definition atom (b : bound) : reader junction :=
  match as_constant (side b) with
  | Some q => ret (fixed (belowb (strict b) q))
  | None =>
      do l <- read a_literal; do factor <- read rational;
      let 'Literal sign k := l in
      do _ <- define_as k (Atom (tightened (scaled factor (if sign then b else negation b)))); ret (just l)
  end.

Definition product (f g : form) : reader form :=
  match as_constant f, as_constant g with
  | Some q, _ => ret (times q g)
  | _, Some q => ret (times q f)
  | None, None => new_term (Term Product [f; g])
  end.

Definition floor (f : form) : reader form :=
  match as_constant f with
  | Some q => ret (constant (inject_Z (Qfloor q)))
  | None => if integer_form f then ret f else new_term (Term FloorOf [f])
  end.

Lemma lit_true_negate v l : lit_true v (negate l) = negb (lit_true v l).
Proof. apply is_true_negate. Qed.

Lemma lit_true_bit v sign k b : v k == bit b -> lit_true v (Literal sign k) = eqb sign b.
Proof. now intros <-%truth_bit. Qed.

Lemma fixed_true v b : junction_true v (fixed b) = b.
Proof. now destruct b. Qed.

Lemma just_true v l : junction_true v (just l) = lit_true v l.
Proof. simpl. now destruct (lit_true v l). Qed.

Lemma opposed_true v j : junction_true v (opposed j) = negb (junction_true v j).
Proof.
  destruct j as [[] [|l []]]; cbn [opposed]; rewrite ?just_true, ?lit_true_negate; cbn [junction_true negb];
    try (now destruct (forallb _ _)). now rewrite <- just_true.
Qed.

Global Hint Rewrite lit_true_negate fixed_true just_true opposed_true : junction.

Lemma as_fixed_true v j b : as_fixed j = Some b -> junction_true v j = b.
Proof. destruct j as [sign []]; intros [= <-]. apply fixed_true. Qed.

Lemma some_negated v operands : existsb (lit_true v) (map negate operands) = negb (forallb (lit_true v) operands).
Proof. induction operands as [|l operands IH]; simpl; [|rewrite IH, lit_true_negate, negb_andb]; reflexivity. Qed.

Lemma clauses_of_sound v j : junction_true v j = true -> Forall (satisfied (truth v)) (clauses_of j).
Proof.
  unfold satisfied; fold (lit_true v). destruct j as [[] operands]; cbn [junction_true];
    intros Hall%eqb_prop; symmetry in Hall; simpl.
  - apply Forall_map, Forall_forall. rewrite forallb_forall in Hall. intros l Hl%Hall. simpl. now rewrite Hl.
  - repeat constructor. now rewrite some_negated, Hall.
Qed.

(** Closes a goal that is Boolean algebra over junctions and literals. *)
Ltac boolean v :=
  repeat match goal with H : as_fixed _ = Some _ |- _ => apply (as_fixed_true v) in H; revert H end;
  autorewrite with junction;
  repeat match goal with
         | |- context [junction_true v ?j] => destruct (junction_true v j)
         | |- context [lit_true v ?l] => destruct (lit_true v l)
         end;
  simpl; congruence.

Section Soundness.
  Variable w : world.

  Lemma new_term_sound g : ensures w (new_term g) (fun v f => measure v f == output w v g).
  Proof. unfold new_term. walk. now rewrite measure_term. Qed.

  Lemma new_literal_sound g : ensures w (new_literal g) (fun v l => forall b, output w v g = bit b -> lit_true v l = b).
  Proof. unfold new_literal. walk. intros Hk _ b Hb. rewrite Hb in Hk. rewrite (lit_true_bit _ _ _ _ Hk). now destruct b. Qed.
  Local Hint Resolve new_term_sound new_literal_sound : reader.

  Lemma literal_of_sound j : ensures w (literal_of j) (fun v l => lit_true v l = junction_true v j).
  Proof.
    unfold literal_of. walk; try (symmetry; apply just_true);
      intros Hl; rewrite ?lit_true_negate, (Hl _ eq_refl); cbn [junction_true]; now destruct (forallb _ _).
  Qed.
  Local Hint Resolve literal_of_sound : reader.

  Lemma settled_sound j : ensures w (settled j) (fun v r => junction_true v r = junction_true v j).
  Proof. unfold settled. walk; boolean v. Qed.

  Lemma conjuncts_sound j : ensures w (conjuncts j) (fun v ls => forallb (lit_true v) ls = junction_true v j).
  Proof. unfold conjuncts. walk; [simpl; now destruct (forallb _ _) | intros <-; apply andb_true_r]. Qed.
  Local Hint Resolve conjuncts_sound : reader.

  Lemma conjoin_sound a b : ensures w (conjoin a b) (fun v r => junction_true v r = junction_true v a && junction_true v b).
  Proof.
    unfold conjoin. walk; [destruct b0; boolean v .. |].
    intros <- <-. simpl. rewrite forallb_app, andb_comm. now destruct (_ && _).
  Qed.
  Local Hint Resolve conjoin_sound : reader.

  Lemma disjoin_sound a b : ensures w (disjoin a b) (fun v r => junction_true v r = junction_true v a || junction_true v b).
  Proof. unfold disjoin. walk. boolean v. Qed.
  Local Hint Resolve disjoin_sound : reader.

  Lemma choose_sound c a b : ensures w (choose c a b)
    (fun v r => junction_true v r = if junction_true v c then junction_true v a else junction_true v b).
  Proof.
    unfold choose. walk; try solve [boolean v].
    - destruct b0; boolean v.
    - match goal with H : same_literal _ _ = true |- _ => apply same_literal_eq in H as -> end. boolean v.
    - intros Hl. rewrite just_true, (Hl _ eq_refl). boolean v.
  Qed.

  Lemma select_sound c f g :
    ensures w (select c f g) (fun v r => measure v r == if junction_true v c then measure v f else measure v g).
  Proof.
    unfold select. destruct (same_form f g) eqn:Hsame; walk; [|now intros Hr <-].
    apply same_form_eq in Hsame as ->. now destruct (junction_true v c).
  Qed.

  Lemma atom_sound b : ensures w (atom b) (fun v r => junction_true v r = true <-> within v b).
  Proof.
    unfold atom. destruct (as_constant (side b)) as [q|] eqn:Hconstant; walk.
    - unfold within. rewrite fixed_true, (as_constant_sound v _ _ Hconstant). apply belowb_spec.
    - intros Hk _ _. rewrite just_true, (lit_true_bit _ _ _ _ Hk).
      match goal with |- context [belowb (strict ?t) ?q] => assert (Hatom : belowb (strict t) q = true <-> within v t) end;
        [apply belowb_spec|].
      rewrite within_tightened, within_scaled in Hatom by exact Hintegers.
      pose proof (belowb_spec (strict b) (measure v (side b))) as Hdecided. fold (within v b) in Hdecided.
      destruct positive_sign; rewrite ?within_negation in Hatom;
        destruct (belowb (strict (tightened _)) _), (belowb (strict b) _); simpl; intuition congruence.
  Qed.

  Lemma product_sound f g : ensures w (product f g) (fun v r => measure v r == measure v f * measure v g).
  Proof.
    unfold product. destruct (as_constant f) eqn:Hf; [|destruct (as_constant g) eqn:Hg]; walk; [| |trivial].
    - now rewrite measure_times, (as_constant_sound v _ _ Hf).
    - rewrite measure_times, (as_constant_sound v _ _ Hg). ring.
  Qed.

  Lemma floor_sound f : ensures w (floor f) (fun v r => measure v r == inject_Z (Qfloor (measure v f))).
  Proof.
    unfold floor. destruct (as_constant f) eqn:Hf; [|destruct (integer_form f) eqn:Hinteger]; walk; [| |trivial].
    - now rewrite measure_constant, (Qfloor_comp _ _ (as_constant_sound v _ _ Hf)).
    - destruct (integer_form_sound v f Hintegers Hinteger) as [z Hz]. now rewrite (Qfloor_comp _ _ Hz), Qfloor_Z.
  Qed.
End Soundness.

Global Hint Resolve new_term_sound new_literal_sound literal_of_sound settled_sound conjoin_sound disjoin_sound
  choose_sound select_sound atom_sound product_sound floor_sound : reader.
