(** Evaluation on fractions that need not be in lowest terms.

    A filter's state gains digits at each step, and to reduce it takes time quadratic in those. So runs are computed
    without that, and the history that they stand for is the reduced one, which Rocq never has to compute. *)

From Coq Require Import Bool List ZArith QArith Qround.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Source.Scalars Source.Expressions.

(** * Arithmetic that takes linear time if one operand is short, or if the denominators share most factors *)

Definition sum (a b : Q) : Q :=
  let '(_, (only_a, only_b)) := Pos.ggcd (Qden a) (Qden b) in
  (Zpos only_b * Qnum a + Zpos only_a * Qnum b) # only_a * Qden b.

Lemma sum_correct a b : sum a b == a + b.
Proof.
  unfold sum. generalize (Pos.ggcd_correct_divisors (Qden a) (Qden b)). destruct Pos.ggcd as (common & only_a & only_b).
  intros [Ha Hb]. unfold Qeq, Qplus. cbn [Qnum Qden]. rewrite Ha, Hb, !Pos2Z.inj_mul. ring.
Qed.

Definition product (a b : Q) : Q := Qred (Qnum a # Qden b) * Qred (Qnum b # Qden a).

Lemma product_correct a b : product a b == a * b.
Proof. unfold product. rewrite !Qred_correct. unfold Qeq, Qmult. cbn [Qnum Qden]. now rewrite Pos.mul_comm. Qed.

Definition tidy (q : Q) : Q := if (Z.abs (Qnum q) <? 0x10000000000000000)%Z then Qred q else q.

Lemma tidy_correct q : tidy q == q.
Proof. unfold tidy. destruct Z.ltb; [apply Qred_correct | reflexivity]. Qed.

Definition compute (o : oracle) (op : binary) (v w : value) : value :=
  match op with
  | RealCompare r => Bool (accepts r (sum (as_real v) (- as_real w) ?= 0))
  | RealAdd => Real (tidy (sum (as_real v) (as_real w)))
  | RealSub => Real (tidy (sum (as_real v) (- as_real w)))
  | RealMul => Real (product (as_real v) (as_real w))
  | RealDiv => if Qeq_bool (as_real w) 0 then apply_binary o op v w else Real (product (as_real v) (/ as_real w))
  | _ => apply_binary o op v w
  end.

Fixpoint evaluate (o : oracle) (f : frame) (e : expr) : value :=
  match e with
  | Const v => v
  | Var x => variable f x
  | Pre m => memory f m
  | Arrow a b => if first f then evaluate o f a else evaluate o f b
  | Unary op a => apply_unary op (evaluate o f a)
  | Binary op a b => compute o op (evaluate o f a) (evaluate o f b)
  | If c a b => if as_bool (evaluate o f c) then evaluate o f a else evaluate o f b
  | Apply g arguments => ask o (Imported g) (map (fun a => as_real (evaluate o f a)) arguments)
  end.

(** * What such values stand for *)

Definition reduced (v : value) : value := match v with Real q => Real (Qred q) | _ => v end.

Definition reduced_oracle (o : oracle) : oracle := fun q arguments => reduced (o q arguments).

Definition reduced_frame (f : frame) : frame :=
  Frame (fun x => reduced (variable f x)) (fun m => reduced (memory f m)) (active f) (reset f) (first f).

Lemma reduced_bool v : as_bool (reduced v) = as_bool v.
Proof. now destruct v. Qed.

Lemma reduced_int v : as_int (reduced v) = as_int v.
Proof. now destruct v. Qed.

Lemma reduced_real v : as_real (reduced v) = Qred (as_real v).
Proof. now destruct v. Qed.

Lemma reduced_type t v : has_type t (reduced v) = has_type t v.
Proof. now destruct v. Qed.

Lemma reduced_twice q : Qred (Qred q) = Qred q.
Proof. apply Qred_complete, Qred_correct. Qed.

Definition equivalent (v w : value) : bool :=
  if same_value v w then true else match v, w with Real a, Real b => Qeq_bool a b | _, _ => false end.

Lemma equivalent_iff v w : equivalent v w = true <-> reduced v = reduced w.
Proof.
  unfold equivalent. destruct (same_value v w) eqn:Hsame; [now apply same_value_iff in Hsame as ->|].
  rewrite <- not_true_iff_false, same_value_iff in Hsame. destruct v, w; try easy.
  rewrite Qeq_bool_iff, <- Qred_eq_iff. unfold reduced. split; congruence.
Qed.

Lemma unary_reduced op v : apply_unary op (reduced v) = reduced (apply_unary op v).
Proof.
  destruct op; unfold apply_unary; rewrite ?reduced_bool, ?reduced_int, ?reduced_real; try reflexivity.
  - now rewrite <- Qred_opp.
  - now destruct (as_int v) as [|[]|[]].
  - now rewrite Qred_correct.
Qed.

Lemma compare_difference a b : (a - b ?= 0) = (a ?= b).
Proof.
  unfold Qcompare, Qminus, Qplus, Qopp. cbn [Qnum Qden]. rewrite Z.compare_sub, (Z.compare_sub (Qnum a * _)). f_equal. ring.
Qed.

Lemma compute_reduced o op v w :
  apply_binary (reduced_oracle o) op (reduced v) (reduced w) = reduced (compute o op v w).
Proof.
  destruct op; unfold compute, apply_binary, ask, reduced_oracle; cbn [map];
    rewrite ?reduced_bool, ?reduced_int, ?reduced_real, ?reduced_twice; try reflexivity.
  1: now rewrite !Qred_correct, sum_correct, <- compare_difference.
  4: rewrite (Qeqb_comp _ _ (Qred_correct _) 0 0 (Qeq_refl 0)); destruct Qeq_bool; [reflexivity|].
  all: apply (f_equal Real), Qred_complete; now rewrite !Qred_correct, ?tidy_correct, ?sum_correct, ?product_correct.
Qed.

(** Statements write their constants in lowest terms. *)
Definition has_reduced_constants : expr -> bool := all_constants (fun v => same_value v (reduced v)).

Theorem evaluate_correct o f e :
  has_reduced_constants e = true -> eval (reduced_oracle o) (reduced_frame f) e = reduced (evaluate o f e).
Proof.
  unfold has_reduced_constants.
  induction e as [v|x|m|a b IHa IHb|op a IHa|op a b IHa IHb|c a b IHc IHa IHb|g arguments IH] using core_induction;
    cbn [all_constants eval evaluate]; rewrite ?andb_true_iff; try reflexivity.
  - apply same_value_iff.
  - intros [->%IHa ->%IHb]. cbn [first reduced_frame]. now destruct (first f).
  - intros ->%IHa. apply unary_reduced.
  - intros [->%IHa ->%IHb]. apply compute_reduced.
  - intros [[->%IHc ->%IHa] ->%IHb]. rewrite reduced_bool. now destruct as_bool.
  - rewrite forallb_forall, Forall_forall in *. intros Hall. unfold ask, reduced_oracle at 1. do 2 f_equal.
    rewrite !map_map. apply map_ext_in. intros a Ha. now rewrite IH, reduced_real, reduced_twice by auto.
Qed.

Definition truth (o : oracle) (f : frame) (e : expr) : bool := as_bool (evaluate o f e).

Lemma truth_correct o f e :
  has_reduced_constants e = true -> as_bool (eval (reduced_oracle o) (reduced_frame f) e) = truth o f e.
Proof. intros He. now rewrite evaluate_correct, reduced_bool. Qed.
