(** The goals of k-induction as boolean formulas over [Z], in the shape that SMTCoq's [verit] accepts.

    It takes no unary minus, no integer [if] and no division. The last two are left here as they are, for a certificate
    to replace each by a variable, which a premise [Named] then describes. Nothing here needs SMTCoq itself. *)

From Coq Require Import List Bool ZArith Lia.
From Lusproof Require Import Data.Table Spec.Values Checker.Premises.
From Lusproof Require Import NLustre.Syntax NLustre.Semantics NLustre.Denotation NLustre.Induction.
Import ListNotations.
Local Open Scope Z_scope.

Definition related (r : relation) (a b : Z) : bool :=
  match r with
  | Equal => a =? b | Unequal => negb (a =? b)
  | Less => a <? b | AtMost => a <=? b | Greater => b <? a | AtLeast => b <=? a
  end.

Section Step.
  Variables (H : history) (n : nat).

  Definition bool_at (x : ident) : bool := as_bool (at_step H n x).
  Definition int_at (x : ident) : Z := as_int (at_step H n x).
  Definition named (e : expr) : Z := as_int (value_at H n e).

  Fixpoint int_of (e : expr) : Z :=
    match e with
    | Const v => as_int v
    | Var x => int_at x
    | Unary Neg a => 0 - int_of a
    | Binary Add a b => int_of a + int_of b
    | Binary Sub a b => int_of a - int_of b
    | Binary Mul a b => int_of a * int_of b
    | Binary Mod a b => if int_of b =? 0 then named e else int_of a - int_of b * named (Binary Div a b)
    | _ => named e
    end.

  Fixpoint bool_of (e : expr) : bool :=
    match e with
    | Var x => bool_at x
    | Unary Not a => negb (bool_of a)
    | Binary And a b => bool_of a && bool_of b
    | Binary Or a b => bool_of a || bool_of b
    | Binary Xor a b => xorb (bool_of a) (bool_of b)
    | Binary Implies a b => implb (bool_of a) (bool_of b)
    | Binary Iff a b => eqb (bool_of a) (bool_of b)
    | Binary (Compare r) a b => related r (int_of a) (int_of b)
    | If c a b => ifb (bool_of c) (bool_of a) (bool_of b)
    | _ => as_bool (value_at H n e)
    end.

  (** That [z] is the value of [e]. *)
  Fixpoint equals (z : Z) (e : expr) : bool :=
    match e with
    | If c a b => ifb (bool_of c) (equals z a) (equals z b)
    | Binary Div a b =>
        if int_of b =? 0 then true else (int_of b * z <=? int_of a) && (int_of a <? int_of b * z + Z.abs (int_of b))
    | _ => z =? int_of e
    end.

  Lemma euclid a b : b <> 0 -> remainder a b = a - b * quotient a b /\ 0 <= remainder a b < Z.abs b.
  Proof.
    intros Hb. unfold remainder, quotient. rewrite Z.mul_assoc, Z.sgn_abs.
    split; [apply Z.mod_eq | apply Z.mod_pos_bound]; lia.
  Qed.

  Lemma int_of_correct e : int_of e = named e.
  Proof.
    induction e as [| |[] a IHa|[] a IHa b IHb| |]; try reflexivity; cbn [int_of]; rewrite ?IHa, ?IHb; try reflexivity.
    destruct (named b =? 0) eqn:Hzero; [reflexivity|]. unfold named, value_at in *. simpl. rewrite Hzero.
    symmetry. now apply euclid, Z.eqb_neq.
  Qed.

  Lemma bool_of_correct e : bool_of e = as_bool (value_at H n e).
  Proof.
    induction e as [| |[] a IHa|[] a IHa b IHb|c IHc a IHa b IHb|]; try reflexivity; cbn [bool_of];
      rewrite ?IHa, ?IHb, ?IHc, ?int_of_correct; try reflexivity; unfold named, value_at; simpl.
    - destruct r; simpl; rewrite ?Z.eqb_compare, <- ?Z.gtb_ltb, <- ?Z.geb_leb at 1;
        unfold Z.gtb, Z.geb; rewrite ?(Z.compare_antisym (as_int (eval _ _ a)) (as_int (eval _ _ b))); now destruct (_ ?= _).
    - now destruct (as_bool (eval _ _ c)).
  Qed.

  Lemma equals_correct e : equals (named e) e = true.
  Proof.
    induction e as [| | |[] a _ b _|c _ a IHa b IHb|]; cbn [equals]; rewrite ?int_of_correct; try apply Z.eqb_refl.
    - destruct (named b =? 0) eqn:Hzero; [reflexivity|]. unfold named, value_at in *. simpl. rewrite Hzero.
      apply Z.eqb_neq, (euclid (as_int (eval (answers H) (at_step H n) a))) in Hzero.
      rewrite andb_true_iff, Z.leb_le, Z.ltb_lt. lia.
    - rewrite bool_of_correct. unfold named, value_at. simpl. now destruct (as_bool _).
  Qed.

  Definition defines (s : sort) (v : value) (e : expr) : bool :=
    match s with BoolSort => eqb (as_bool v) (bool_of e) | IntSort => equals (as_int v) e | RealSort => true end.

  Lemma defines_correct s v e : equal_at s v (value_at H n e) = true -> defines s v e = true.
  Proof. destruct s; simpl; [now rewrite bool_of_correct | intros ->%Z.eqb_eq; apply equals_correct | reflexivity]. Qed.
End Step.

Variant premise : Type :=
  | Defined (x : ident) (i : N)
  | Given (origin : source) (k : positive) (i : N)
  | Named (e : expr) (i : N).

Definition meaning (g : goal) (H : history) (start : nat) (p : premise) : bool :=
  let time i := (N.to_nat i + start)%nat in
  match p with
  | Defined x i =>
      match (i <=? last_step g)%N, get (equation_of (model g)) x with
      | true, Some (EqDef _ s e) => defines H (time i) s (at_step H (time i) x) e
      | true, Some (EqFby _ first e) =>
          match time i with
          | O => defines H O (sort_of first) (at_step H O x) (Const first)
          | S m => defines H m (sort_of first) (at_step H (S m) x) e
          end
      | _, _ => true
      end
  | Given origin k i => match given g origin k i with Some e => bool_of H (time i) e | None => true end
  | Named e i => equals H (time i) (named H (time i) e) e
  end.

Definition all_of (l : list bool) : bool := match l with [] => true | b :: l => fold_left andb l b end.

Lemma all_of_true l : all_of l = true <-> Forall (eq true) l.
Proof.
  destruct l as [|b l]; [easy|]. simpl. revert b. induction l as [|c l IH]; intros b; simpl; rewrite ?IH, !Forall_cons_iff.
  - intuition.
  - destruct b, c; intuition.
Qed.

Definition formula (g : goal) (H : history) (start : nat) (premises : list premise) : bool :=
  implb (all_of (map (meaning g H start) premises))
        (all_of (map (bool_of H (N.to_nat (last_step g) + start)) (conclusions g))).

Lemma meaning_true nd facts claims H start last p : counterexample nd facts claims H start (N.to_nat last) ->
  meaning (goal_of (index_of nd) facts claims false last) H start p = true.
Proof.
  intros Hcounter. destruct p as [x i|origin k i|e i]; cbn [meaning]; [| |apply equals_correct].
  - destruct (_ <=? _)%N eqn:Hi; [|reflexivity]. destruct (get _ x) as [eq|] eqn:Hget; [|reflexivity].
    destruct (equation_holds _ _ _ _ _ false _ Hcounter ltac:(easy) x eq i Hi Hget) as [<- Heq].
    destruct eq; [reflexivity | | destruct (_ + _)%nat]; now apply defines_correct.
  - destruct (given _ _ _ _) eqn:Hgiven; [|reflexivity]. rewrite bool_of_correct. now apply given_true with (3 := Hgiven).
Qed.

Theorem by_formula premises nd facts claims start last :
  (forall H, formula (goal_of (index_of nd) facts claims false (N.of_nat last)) H start premises = true) ->
  window nd facts claims start last.
Proof.
  intros Hformula H Hnode Hfacts Hbefore. apply not_false_is_true. intros Hfails.
  specialize (Hformula H). unfold formula in Hformula. rewrite implb_true_iff, !all_of_true, !Forall_map, !Forall_forall in Hformula.
  enough (all_true H claims (last + start) = true) by congruence. apply forallb_forall. intros e He.
  rewrite <- bool_of_correct, <- (Nnat.Nat2N.id last). symmetry. apply Hformula; [|exact He].
  intros p _. symmetry. apply meaning_true. now rewrite Nnat.Nat2N.id.
Qed.
