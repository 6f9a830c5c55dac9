(** From an expression at one step to a literal or a linear form of the circuit.

    A stream must have been bound before. Constants decide branches here, so what they rule out costs nothing. *)

From Coq Require Import List Bool ZArith QArith Qround Lia Lqa.
From Lusproof Require Import Data.Table Spec.Values NLustre.Syntax NLustre.Semantics.
From Lusproof Require Import Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
Import ListNotations.
Local Open Scope Q_scope.

Variant binding : Set := Flag (j : junction) | Number (s : sort) (f : form).

Definition describes (v : valuation) (b : binding) (x : value) : Prop :=
  match b with Flag j => junction_true v j = as_bool x | Number s f => measure v f == reading s x end.

Definition relate (r : relation) (f g : form) : reader junction :=
  let d := minus f g in
  let equal (_ : unit) := do a <- atom (Bound d false); do b <- atom (Bound d true); conjoin a (opposed b) in
  match r with
  | AtMost => atom (Bound d false)
  | Less => atom (Bound d true)
  | Greater => do j <- atom (Bound d false); ret (opposed j)
  | AtLeast => do j <- atom (Bound d true); ret (opposed j)
  | Equal => equal tt
  | Unequal => do j <- equal tt; ret (opposed j)
  end.

Definition divide (want_quotient : bool) (f g : form) : reader form :=
  let d := match as_constant g with Some q => Qfloor q | None => 0%Z end in
  if (d =? 0)%Z then new_term (Term (if want_quotient then Quotient else Remainder) [f; g])
  else
    do q <- floor (times (/ inject_Z (Z.abs d)) f);
    ret (if want_quotient then times (inject_Z (Z.sgn d)) q else minus f (times (inject_Z (Z.abs d)) q)).

Definition ratio (f g : form) : reader form :=
  let d := match as_constant g with Some q => q | None => 0 end in
  if is_zero d then new_term (Term Ratio [f; g]) else ret (times (/ d) f).

Definition arithmetic (s : sort) (op : binary) (f g : form) : reader form :=
  match s, op with
  | IntSort, Add | RealSort, RealAdd => ret (plus f g)
  | IntSort, Sub | RealSort, RealSub => ret (minus f g)
  | IntSort, Mul | RealSort, RealMul => product f g
  | IntSort, Div => divide true f g
  | IntSort, Mod => divide false f g
  | RealSort, RealDiv => ratio f g
  | _, _ => reject
  end.

Definition connective (op : binary) (a : junction) (second : reader junction) : reader junction :=
  match op, as_fixed a with
  | And, Some false | Or, Some true => ret a
  | Implies, Some false => ret (fixed true)
  | And, _ => do b <- second; conjoin a b
  | Or, _ => do b <- second; disjoin a b
  | Implies, _ => do b <- second; disjoin (opposed a) b
  | Iff, _ => do j <- second; do b <- settled j; choose a b (opposed b)
  | Xor, _ => do j <- second; do b <- settled j; choose a (opposed b) b
  | _, _ => reject
  end.

Section Translation.
  Variable bindings : table binding.

  Fixpoint formula (e : expr) : reader junction :=
    match e with
    | Const x => ret (fixed (as_bool x))
    | Var x => match get bindings x with Some (Flag j) => ret j | _ => reject end
    | Unary Not a => do j <- formula a; ret (opposed j)
    | Binary (Compare r) a b => do f <- number IntSort a; do g <- number IntSort b; relate r f g
    | Binary (RealCompare r) a b => do f <- number RealSort a; do g <- number RealSort b; relate r f g
    | Binary op a b => do j <- formula a; connective op j (formula b)
    | If c a b =>
        do j <- formula c;
        match as_fixed j with
        | Some true => formula a
        | Some false => formula b
        | None => do x <- formula a; do y <- formula b; choose j x y
        end
    | _ => reject
    end
  with number (s : sort) (e : expr) : reader form :=
    match e with
    | Const x => ret (constant (reduce (reading s x)))
    | Var x => match get bindings x with Some (Number t f) => if same_sort s t then ret f else reject | _ => reject end
    | Unary op a =>
        match s, op with
        | IntSort, Neg | RealSort, RealNeg => do f <- number s a; ret (opposite f)
        | RealSort, ToReal => number IntSort a
        | IntSort, Floor => do f <- number RealSort a; floor f
        | _, _ => reject
        end
    | Binary op a b => do f <- number s a; do g <- number s b; arithmetic s op f g
    | If c a b =>
        do j <- formula c;
        match as_fixed j with
        | Some true => number s a
        | Some false => number s b
        | None => do f <- number s a; do g <- number s b; select j f g
        end
    | Apply f arguments => do forms <- each (number RealSort) arguments; new_term (Term (Unknown s f) forms)
    end.
End Translation.

Lemma compare_inject a b : (inject_Z a ?= inject_Z b) = (a ?= b)%Z.
Proof. unfold Qcompare; simpl. now rewrite !Z.mul_1_r. Qed.

Section Soundness.
  Variable w : world.

  Lemma relate_sound r f g :
    ensures w (relate r f g) (fun v j => junction_true v j = accepts r (measure v f ?= measure v g)).
  Proof.
    assert (Hatom : forall s, ensures w (atom (Bound (minus f g) s))
      (fun v j => junction_true v j = accepts (if s then Less else AtMost) (measure v f ?= measure v g))).
    { intros s. walk. unfold within; cbn [side strict]. rewrite measure_minus. intros Hj. apply eq_true_iff_eq.
      rewrite Hj. destruct s, (Qcompare_spec (measure v f) (measure v g)); simpl; split; (easy || lra). }
    unfold relate. destruct r; [|eapply ensures_bind with (P := fun v j =>
      junction_true v j = accepts Equal (measure v f ?= measure v g)); [|intros j] | ..];
      walk; destruct (_ ?= _); boolean v.
  Qed.

  Lemma divide_sound want f g : ensures w (divide want f g) (fun v r => forall a b,
    measure v f == inject_Z a -> measure v g == inject_Z b ->
    measure v r == reading IntSort (apply_binary (choices w) (if want then Div else Mod) (Int a) (Int b))).
  Proof.
    unfold divide. destruct (Z.eqb_spec match as_constant g with Some q => Qfloor q | None => 0%Z end 0) as [_|Hd]; walk.
    - intros Hr a b Ha Hb. rewrite Hr. destruct want; cbn [output operate map nth];
        now rewrite (Qfloor_comp _ _ Ha), (Qfloor_comp _ _ Hb), !Qfloor_Z.
    - destruct (as_constant g) as [q|] eqn:Hconstant; [|easy]. intros Hfloor x y Hx Hy.
      rewrite (as_constant_sound _ _ _ Hconstant) in Hy. rewrite (Qfloor_comp _ _ Hy), Qfloor_Z in *.
      rewrite measure_times, Hx, Qmult_comm, <- (Zdiv_Qdiv x (Z.abs y) : _ = Qfloor (_ * _)) in Hfloor.
      destruct want; cbn [apply_binary reading as_int]; rewrite (proj2 (Z.eqb_neq y 0) Hd); autorewrite with measure.
      + unfold quotient. now rewrite inject_Z_mult, Hfloor.
      + unfold remainder. rewrite Z.mod_eq by lia. unfold Z.sub.
        now rewrite inject_Z_plus, inject_Z_opp, inject_Z_mult, Hfloor, Hx.
  Qed.

  Lemma ratio_sound f g : ensures w (ratio f g) (fun v r => measure v r == output w v (Term Ratio [f; g])).
  Proof.
    unfold ratio. destruct (is_zero _) eqn:Hzero; walk; [trivial|].
    destruct (as_constant g) as [q|] eqn:Hconstant; [|discriminate]. apply (as_constant_sound v) in Hconstant.
    cbn [output operate map nth apply_binary reading as_real]. destruct (Qeq_bool _ 0) eqn:Hequal.
    - apply Qeq_bool_eq in Hequal. rewrite Hconstant, <- is_zero_spec in Hequal. congruence.
    - rewrite measure_times, Qred_correct, Hconstant. apply Qmult_comm.
  Qed.
  Local Hint Resolve relate_sound divide_sound ratio_sound : reader.

  Lemma arithmetic_sound s op f g : ensures w (arithmetic s op f g) (fun v r => forall x y,
    measure v f == reading s x -> measure v g == reading s y -> measure v r == reading s (apply_binary (choices w) op x y)).
  Proof.
    unfold arithmetic. walk.
    all: try (intros Hr x y; exact (Hr (as_int x) (as_int y))).
    all: (intros Hr x y Hx Hy; rewrite Hr) || intros x y Hx Hy.
    all: try (apply (operate_compat _ Ratio _ [as_real x; as_real y]); now repeat constructor).
    all: autorewrite with measure; rewrite Hx, Hy; cbn [apply_binary reading as_int as_real];
      unfold Z.sub; now rewrite ?Qred_correct, ?inject_Z_plus, ?inject_Z_mult, ?inject_Z_opp.
  Qed.

  Lemma connective_sound op a second (P : valuation -> Prop) y :
    ensures w second (fun v b => P v -> junction_true v b = as_bool y) ->
    ensures w (connective op a second) (fun v r => P v -> forall x,
      junction_true v a = as_bool x -> junction_true v r = as_bool (apply_binary (choices w) op x y)).
  Proof.
    intros Hsecond. unfold connective. walk; cbn [apply_binary as_bool]; intros;
      repeat match goal with H : P _ -> _ |- _ => specialize (H ltac:(assumption)) end;
      repeat match goal with H : junction_true _ _ = _ |- _ => revert H end; destruct (as_bool x), (as_bool y); boolean v.
  Qed.

  Variables (bindings : table binding) (env : environment).

  Definition bound_to (v : valuation) : Prop := all (fun x b => describes v b (env x)) bindings.

  Local Notation meaning := (eval (choices w) env).
  Local Hint Resolve arithmetic_sound connective_sound : reader.

  Lemma translation_sound e :
    ensures w (formula bindings e) (fun v j => bound_to v -> junction_true v j = as_bool (meaning e)) /\
    forall s, ensures w (number bindings s e) (fun v f => bound_to v -> measure v f == reading s (meaning e)).
  Proof.
    induction e as [x|x|op a [Fa Na]|op a b [Fa Na] [Fb Nb]|c a b [Fc _] [Fa Na] [Fb Nb]|f arguments IH]
      using expr_induction; (split; [|intros s]); cbn [formula number eval].
    - walk. intros _. apply fixed_true.
    - walk. intros _. now rewrite measure_constant, reduce_eq.
    - walk. intros Hbound. now apply (Hbound x (Flag j)).
    - walk. intros Hbound. rewrite (same_sort_eq s s0) by assumption. now apply (Hbound x (Number s0 f)).
    - walk. intros Ha Hbound. now rewrite opposed_true, Ha.
    - walk; cbn [apply_unary reading as_int as_real]; auto.
      + intros Ha Hbound. now rewrite measure_opposite, Ha, inject_Z_opp.
      + intros -> Ha Hbound. now rewrite (Qfloor_comp _ _ (Ha Hbound)).
      + intros Ha Hbound. now rewrite measure_opposite, Ha.
    - walk; auto; intros -> Hb Ha Hbound; rewrite (Ha Hbound), (Hb Hbound); [simpl; now rewrite compare_inject | reflexivity].
    - walk. auto.
    - walk; [intros Hr Hc Hbound; erewrite <- Hc, (as_fixed_true v a0) by eassumption; auto .. |].
      intros -> Hb Ha Hc Hbound. rewrite Hc by exact Hbound. destruct (as_bool (meaning c)); auto.
    - walk; [intros Hr Hc Hbound; erewrite <- Hc, (as_fixed_true v a0) by eassumption; auto .. |].
      intros -> Hb Ha Hc Hbound. rewrite Hc by exact Hbound. destruct (as_bool (meaning c)); auto.
    - walk.
    - eapply ensures_bind; [apply each_sound; eapply Forall_impl; [|exact IH]; intros a [_ Na]; apply Na | intros forms].
      walk. intros -> Hforms Hbound. apply (operate_compat _ (Unknown s f)). clear IH.
      induction Hforms; constructor; auto.
  Qed.
End Soundness.
