(** Facts about the terms that are not linear. Each is a disjunction of bounds, proved here once for all instances. *)

From Coq Require Import List Bool ZArith QArith Qround Lia Lqa.
From Lusproof Require Import Data.Digits Spec.Values NLustre.Syntax.
From Lusproof Require Import Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
Import ListNotations.
Local Open Scope Q_scope.

Definition at_most (f g : form) : bound := Bound (minus f g) false.
Definition less (f g : form) : bound := Bound (minus f g) true.
Definition signed (negative : bool) (f : form) : form := if negative then opposite f else f.

Definition a_term : reader (positive * operator * list form) :=
  do k <- read a_key; do g <- gate_of k; match g with Term op arguments => ret (k, op, arguments) | _ => reject end.

(** [floor a <= a < floor a + 1]. *)
Definition floor_bounds : reader (list bound) :=
  do t <- a_term; do above <- read a_flag;
  match t with
  | (k, FloorOf, [a]) => ret [if above then less a (plus (term k) (constant 1)) else at_most (term k) a]
  | _ => reject
  end.

(** If [±(a - p)] and [±(b - q)] are positive then so is their product, and likewise if they are not negative. *)
Definition product_sign : reader (list bound) :=
  do t <- a_term; do p <- read rational; do q <- read rational;
  do flip_a <- read a_flag; do flip_b <- read a_flag; do is_strict <- read a_flag;
  match t with
  | (k, Product, [a; b]) =>
      let expanded := plus (minus (minus (term k) (times q a)) (times p b)) (constant (p * q)) in
      ret [ Bound (signed flip_a (minus a (constant p))) (negb is_strict);
            Bound (signed flip_b (minus b (constant q))) (negb is_strict);
            Bound (opposite (signed (xorb flip_a flip_b) expanded)) is_strict ]
  | _ => reject
  end.

Fixpoint differ (xs ys : list form) (otherwise : bound) : list bound :=
  match xs, ys with
  | [], [] => [otherwise]
  | x :: xs, y :: ys => less x y :: less y x :: differ xs ys otherwise
  | _, _ => [Bound (constant 0) false]
  end.

(** Equal arguments give equal results. The factors of a product may be swapped. *)
Definition congruence : reader (list bound) :=
  do left <- a_term; do right <- a_term; do swapped <- read a_flag;
  match left, right with
  | (k, op, xs), (j, other, ys) =>
      if same_operator op other then
        if swapped then
          match op, ys with Product, [a; b] => ret (differ xs [b; a] (at_most (term k) (term j))) | _, _ => reject end
        else ret (differ xs ys (at_most (term k) (term j)))
      else reject
  end.

(** If [a = c + p] and [b = d + q] then [a * b] is at most [c * d + q * c + p * d + p * q]. *)
Definition product_shift : reader (list bound) :=
  do left <- a_term; do right <- a_term; do p <- read rational; do q <- read rational;
  match left, right with
  | (k, Product, [a; b]), (j, Product, [c; d]) =>
      let expanded := plus (plus (plus (term j) (times q c)) (times p d)) (constant (p * q)) in
      ret (differ [a; b] [plus c (constant p); plus d (constant q)] (at_most (term k) expanded))
  | _, _ => reject
  end.

Definition division_fact (fact : N) (a divisor multiple rest : form) : list bound :=
  [ Bound divisor false;
    match fact with
    | 0 => at_most (plus multiple rest) a
    | 1 => at_most a (plus multiple rest)
    | 2 => at_most (constant 0) rest
    | _ => less rest divisor
    end%N ].

(** If [±b > 0] then [a = b * (a div b) + a mod b] and [0 <= a mod b < ±b]. A ratio leaves no remainder. *)
Definition division : reader (list bound) :=
  do result <- a_term; do multiple <- a_term; do flip <- read a_flag; do fact <- read a_number;
  match result, multiple with
  | (k, op, [a; b]), (m, Product, factors) =>
      if same_list same_form factors [b; term k] then
        match op with
        | Ratio => ret (division_fact fact a (signed flip b) (term m) (constant 0))
        | Quotient =>
            do rest <- a_term;
            match rest with
            | (r, Remainder, operands) =>
                if same_list same_form operands [a; b] && integer_form a && integer_form b
                then ret (division_fact fact a (signed flip b) (term m) (term r)) else reject
            | _ => reject
            end
        | _ => reject
        end
      else reject
  | _, _ => reject
  end.

Fixpoint any_of (bounds : list bound) : reader clause :=
  match bounds with
  | [] => ret []
  | b :: bounds =>
      do j <- atom b;
      match as_fixed j with
      | Some false => any_of bounds
      | _ => do l <- literal_of j; do c <- any_of bounds; ret (l :: c)
      end
  end.

Definition instance (schema : reader (list bound)) : reader clause := do bounds <- schema; any_of bounds.

Fixpoint some_within (v : valuation) (bounds : list bound) : Prop :=
  match bounds with [] => False | b :: bounds => within v b \/ some_within v bounds end.

Ltac measured :=
  cbn [some_within]; unfold within, at_most, less, signed; cbn [side strict below negb xorb]; autorewrite with measure.

Lemma differ_sound v last xs : forall ys,
  (Forall2 Qeq (map (measure v) xs) (map (measure v) ys) -> within v last) -> some_within v (differ xs ys last).
Proof.
  induction xs as [|x xs IH]; intros [|y ys] Hequal; cbn [differ]; try (measured; lra).
  - left. apply Hequal. constructor.
  - destruct (Qeq_dec (measure v x) (measure v y)) as [Heq|Hdifferent]; [|measured; lra].
    do 2 right. apply IH. intros Hrest. apply Hequal. now constructor.
Qed.

Lemma division_fact_sound v fact a b flip multiple rest :
  (~ measure v b == 0 -> measure v a == measure v multiple + measure v rest /\ 0 <= measure v rest /\
                         (measure v rest < measure v b \/ measure v rest < - measure v b)) ->
  some_within v (division_fact fact a (signed flip b) multiple rest).
Proof.
  intros Hfacts. unfold division_fact. destruct (Qeq_dec (measure v b) 0) as [Hzero|(Hsum & Hlow & Hhigh)%Hfacts].
  - left. destruct flip; measured; lra.
  - clear Hfacts. destruct fact as [|[|[]|]], flip; measured; lra.
Qed.

Lemma euclid o a b : integer a -> integer b -> ~ b == 0 ->
  let r := operate o Remainder [a; b] in a == b * operate o Quotient [a; b] + r /\ 0 <= r /\ (r < b \/ r < - b).
Proof.
  intros [x Hx] [y Hy] Hnonzero. cbn [operate nth apply_binary reading as_int].
  rewrite (Qfloor_comp _ _ Hx), (Qfloor_comp _ _ Hy), !Qfloor_Z.
  destruct (Z.eqb_spec y 0) as [->|Hy0]; [contradiction|]. rewrite Hx, Hy. change 0 with (inject_Z 0).
  rewrite <- inject_Z_mult, <- inject_Z_plus, <- inject_Z_opp, inject_Z_injective, <- Zle_Qle, <- !Zlt_Qlt.
  unfold quotient, remainder. rewrite Z.mul_assoc, Z.sgn_abs.
  pose proof (Z.mod_pos_bound x (Z.abs y)). split; [apply Z.div_mod|]; lia.
Qed.

Section Soundness.
  Variable w : world.

  Lemma a_term_sound :
    ensures w a_term (fun v t => v (fst (fst t)) == operate (choices w) (snd (fst t)) (map (measure v) (snd t))).
  Proof. unfold a_term. now walk. Qed.
  Local Hint Resolve a_term_sound : reader.

  Lemma floor_bounds_sound : ensures w floor_bounds some_within.
  Proof.
    unfold floor_bounds. walk. cbn [fst snd operate map nth]. intros _ Hk.
    pose proof (Qfloor_le (measure v f)) as Hbelow. pose proof (Qlt_floor (measure v f)) as Habove.
    rewrite inject_Z_plus in Habove. change (inject_Z 1) with 1 in Habove. destruct a0; measured; lra.
  Qed.

  Lemma product_sign_sound : ensures w product_sign some_within.
  Proof.
    assert (Hsign : forall s x y z, z == x * y -> below (negb s) x \/ below (negb s) y \/ below s (- z) \/ False).
    { intros s x y z Hz. destruct s; simpl.
      - destruct (Qlt_le_dec 0 x), (Qlt_le_dec 0 y); auto. do 2 right; left; nra.
      - destruct (Qlt_le_dec x 0), (Qlt_le_dec y 0); auto. do 2 right; left; nra. }
    unfold product_sign. walk. cbn [fst snd operate map nth]. intros _ _ _ _ _ Hk.
    cbn [some_within]; unfold within; cbn [side strict]. rewrite measure_opposite. apply Hsign.
    destruct a2, a3; measured; rewrite Hk; ring.
  Qed.

  Lemma congruence_sound : ensures w congruence some_within.
  Proof.
    unfold congruence. walk; cbn [fst snd]; intros _ Hright Hleft;
      match goal with H : same_operator _ _ = true |- _ => apply same_operator_eq in H as <- end;
      apply differ_sound; intros Hequal; rewrite (operate_compat _ _ _ _ Hequal) in Hleft; measured.
    - simpl in Hleft, Hright. lra.
    - lra.
  Qed.

  Lemma product_shift_sound : ensures w product_shift some_within.
  Proof.
    unfold product_shift. walk. cbn [fst snd]. intros _ _ Hright Hleft. apply differ_sound. intros Hequal.
    rewrite (operate_compat _ _ _ _ Hequal) in Hleft. cbn [operate map nth] in Hleft, Hright.
    measured. autorewrite with measure in Hleft. lra.
  Qed.

  Lemma division_sound : ensures w division some_within.
  Proof.
    unfold division. walk; cbn [fst snd];
      repeat match goal with
             | H : _ && _ = true |- _ => apply andb_true_iff in H as []
             | H : same_list _ _ _ = true |- _ => apply (same_list_eq _ same_form_eq) in H as ->
             end; cbn [map].
    - intros Hrest _ _ Hmultiple Hresult. apply division_fact_sound. cbn [operate nth] in Hmultiple.
      autorewrite with measure in *. rewrite Hmultiple, Hrest, Hresult. apply euclid; now apply integer_form_sound.
    - cbn [operate nth apply_binary reading as_real]. intros _ _ Hmultiple Hresult. apply division_fact_sound.
      intros Hnonzero. destruct (Qeq_bool _ 0) eqn:Hzero; [now apply Qeq_bool_eq in Hzero|].
      autorewrite with measure in *. rewrite Hmultiple, Hresult, Qred_correct, Qmult_div_r by exact Hnonzero. lra.
  Qed.

  Lemma any_of_sound bounds : ensures w (any_of bounds) (fun v c => some_within v bounds -> satisfied (truth v) c).
  Proof.
    unfold satisfied. induction bounds as [|b bounds IH]; cbn [any_of some_within]; [now walk|].
    walk; cbn [existsb]; fold (lit_true v); rewrite ?orb_true_iff.
    2: erewrite as_fixed_true by eassumption; intuition discriminate.
    all: intros Hc ->; tauto.
  Qed.
  Local Hint Resolve any_of_sound : reader.

  Lemma instance_sound schema : ensures w schema some_within -> ensures w (instance schema) (fun v => satisfied (truth v)).
  Proof. intros Hschema. unfold instance. walk. auto. Qed.
End Soundness.
