(** Restating a source expression in NLustre, given what stands for the streams that it reads.

    Constants are folded just as [src/nlustre/fold.rs] folds them. *)

From Coq Require Import Bool List ZArith QArith.
From Lusproof Require Spec.Syntax Spec.Semantics.
From Lusproof Require Import Spec.Values Source.Scalars Source.Expressions Source.Places NLustre.Syntax NLustre.Semantics.
Import ListNotations.

Module Core := Spec.Syntax.
Module Meaning := Spec.Semantics.

Notation "'let?' x := a 'in' b" := (match a with Some x => b | None => None end)
  (at level 200, x name, a at level 100, b at level 200, only parsing).

Fixpoint same (a b : expr) {struct a} : bool :=
  match a, b with
  | Const v, Const w => same_value v w
  | Var x, Var y => Pos.eqb x y
  | Unary op a, Unary op' b => if unary_eq_dec op op' then same a b else false
  | Binary op a1 a2, Binary op' b1 b2 => if binary_eq_dec op op' then same a1 b1 && same a2 b2 else false
  | If a1 a2 a3, If b1 b2 b3 => same a1 b1 && same a2 b2 && same a3 b3
  | Apply f l, Apply g m => Pos.eqb f g && pairwise same l m
  | _, _ => false
  end.

Lemma same_eq a : forall b, same a b = true -> a = b.
Proof.
  induction a using expr_induction; intros []; try discriminate; simpl.
  - now intros ->%same_value_iff.
  - now intros ->%Pos.eqb_eq.
  - destruct unary_eq_dec; [|discriminate]. intros Ha. f_equal; auto.
  - destruct binary_eq_dec; [|discriminate]. intros [Ha Hb]%andb_prop. f_equal; auto.
  - intros [[Hc Ha]%andb_prop Hb]%andb_prop. f_equal; auto.
  - intros [->%Pos.eqb_eq Hall]%andb_prop. f_equal. eapply pairwise_eq; eassumption.
Qed.

Definition is (found : option expr) (e : expr) : bool := match found with Some a => same a e | None => false end.

Lemma is_eq found e : is found e = true -> found = Some e.
Proof. destruct found; [|discriminate]. now intros ->%same_eq. Qed.

(** [ToReal] stays, since printing adds it to the arguments of functions on both sides. *)
Definition fold_unary (op : unary) (a : expr) : expr :=
  match op, a with
  | (Not | Neg | RealNeg | Floor), Const v => Const (apply_unary op v)
  | _, _ => Unary op a
  end.

Definition asks_oracle (op : binary) (divisor : value) : bool :=
  match op with
  | Div | Mod => Z.eqb (as_int divisor) 0
  | RealDiv => Qeq_bool (as_real divisor) 0
  | _ => false
  end.

Definition fold_binary (op : binary) (a b : expr) : expr :=
  match a, b with
  | Const v, Const w => if asks_oracle op w then Binary op a b else Const (apply_binary (fun _ _ => v) op v w)
  | _, _ => Binary op a b
  end.

Definition constant (e : expr) : option bool := match e with Const v => Some (as_bool v) | _ => None end.

(** A branch that a constant rules out need not be there. *)
Definition branch (c : expr) (a b : option expr) : option expr :=
  match constant c with
  | Some taken => if taken then a else b
  | None => let? a := a in let? b := b in Some (If c a b)
  end.

(** A disjunction if [settling] is true, and else a conjunction. *)
Definition connect (settling : bool) (a b : expr) : expr :=
  match constant a, constant b with
  | Some known, _ => if Bool.eqb known settling then a else b
  | _, Some known => if Bool.eqb known settling then b else a
  | None, None => Binary (if settling then Or else And) a b
  end.

Definition guard (active e : expr) : expr :=
  match constant active with Some true => e | _ => Binary Implies active e end.

Section Translation.
  Variable dictionary : part -> option expr.

  (** [later] tells that the instance is past its first step. *)
  Fixpoint translate (later : bool) (e : Core.expr) : option expr :=
    match e with
    | Core.Const v => Some (Const v)
    | Core.Var x => dictionary (Named x)
    | Core.Pre m =>
        if later then dictionary (Held m)
        else let? first := dictionary First in branch first (dictionary (Initial m)) (dictionary (Held m))
    | Core.Arrow a b =>
        if later then translate true b
        else let? first := dictionary First in branch first (translate false a) (translate true b)
    | Core.Unary op a => let? a := translate later a in Some (fold_unary op a)
    | Core.Binary op a b => let? a := translate later a in let? b := translate later b in Some (fold_binary op a b)
    | Core.If c a b => let? c := translate later c in branch c (translate later a) (translate later b)
    | Core.Apply f arguments =>
        option_map (Apply f)
          (fold_right (fun a rest => let? a := translate later a in option_map (cons a) rest) (Some []) arguments)
    end.

  Definition translate_guarded (e : Core.expr) : option expr :=
    let? active := dictionary Active in let? e := translate false e in Some (guard active e).
End Translation.

(** What it takes for the value [v] to stand for a part of the instance with frame [f]. *)
Definition stands_for (pending : bool) (f : Meaning.frame) (pt : part) (v : value) : Prop :=
  match pt with
  | Named x => v = Meaning.variable f x
  | Initial m => Meaning.first f = true -> v = Meaning.memory f m
  | Held m => Meaning.first f = false -> v = Meaning.memory f m
  | Assumed _ => as_bool v = true
  | Active => as_bool v = Meaning.active f
  | Reset => as_bool v = Meaning.reset f
  | Pending => as_bool v = pending
  | First => as_bool v = Meaning.first f
  end.

(** Splits on each optional value that the hypothesis [H] needs. *)
Ltac found H :=
  repeat match type of H with
  | match ?a with Some _ => _ | None => _ end = _ => let E := fresh "Hfound" in destruct a eqn:E; [|discriminate H]
  end.

Section Soundness.
  Variables (o : oracle) (env : environment).
  Notation value_of := (eval o env).
  Notation truth e := (as_bool (eval o env e)).

  Lemma fold_unary_eval op a : value_of (fold_unary op a) = apply_unary op (value_of a).
  Proof. now destruct op, a. Qed.

  Lemma fold_binary_eval op a b : value_of (fold_binary op a b) = apply_binary o op (value_of a) (value_of b).
  Proof.
    destruct a as [v| | | | |]; try reflexivity. destruct b as [w| | | | |]; try reflexivity.
    unfold fold_binary. destruct (asks_oracle op w) eqn:Hasks; [reflexivity|].
    destruct op; try reflexivity; cbn [eval apply_binary]; unfold asks_oracle in Hasks; now rewrite Hasks.
  Qed.

  Lemma constant_eval e : match constant e with Some known => truth e = known | None => True end.
  Proof. now destruct e. Qed.

  Lemma branch_eval c a b e : branch c a b = Some e ->
    exists taken, (if truth c then a else b) = Some taken /\ value_of e = value_of taken.
  Proof.
    unfold branch. generalize (constant_eval c). destruct (constant c); [intros -> H; eauto|].
    intros _ H. found H. injection H as <-. simpl. destruct (truth c); eauto.
  Qed.

  Lemma connect_eval settling a b : truth (connect settling a b) = (if settling then orb else andb) (truth a) (truth b).
  Proof.
    unfold connect. generalize (constant_eval a) (constant_eval b).
    destruct (constant a) as [[]|], (constant b) as [[]|], settling; simpl; intros Ha Hb;
      destruct (truth a), (truth b); easy.
  Qed.

  Lemma guard_eval active e : truth (guard active e) = implb (truth active) (truth e).
  Proof. unfold guard. generalize (constant_eval active). destruct (constant active) as [[]|]; [intros ->|..]; easy. Qed.

  Variables (pending : bool) (f : Meaning.frame) (dictionary : part -> option expr).
  Hypothesis faithful : forall pt e, dictionary pt = Some e -> stands_for pending f pt (value_of e).

  Lemma translate_eval e : forall later e', translate dictionary later e = Some e' ->
    (later = true -> Meaning.first f = false) -> value_of e' = Meaning.eval o f e.
  Proof.
    induction e as [v|x|m|a b IHa IHb|op a IHa|op a b IHa IHb|c a b IHc IHa IHb|g arguments IH] using core_induction;
      intros later e' H Hlater; simpl in H |- *.
    - now injection H as <-.
    - exact (faithful _ _ H).
    - destruct later; [apply (faithful _ _ H); auto|]. found H.
      apply branch_eval in H as (taken & H & ->). rewrite (faithful _ _ Hfound) in H.
      destruct (Meaning.first f) eqn:Hfirst; exact (faithful _ _ H Hfirst).
    - destruct later; [rewrite Hlater by reflexivity; eauto|]. found H.
      apply branch_eval in H as (taken & H & ->). rewrite (faithful _ _ Hfound) in H.
      destruct (Meaning.first f); eauto.
    - found H. injection H as <-. now rewrite fold_unary_eval, (IHa _ _ Hfound).
    - found H. injection H as <-. now rewrite fold_binary_eval, (IHa _ _ Hfound), (IHb _ _ Hfound0).
    - found H. apply branch_eval in H as (taken & H & ->). rewrite (IHc _ _ Hfound Hlater) in H.
      destruct (as_bool _); eauto.
    - destruct (fold_right _ _ _) as [translated|] eqn:Hall; [|discriminate]. injection H as <-. simpl. f_equal.
      revert translated Hall. induction IH as [|a rest IHa _ IH]; simpl; intros translated H; [now injection H as <-|].
      found H. destruct (fold_right _ _ _); [|discriminate]. injection H as <-. simpl.
      now rewrite (IHa _ _ Hfound), IH.
  Qed.

  Lemma translate_guarded_eval e e' : translate_guarded dictionary e = Some e' -> truth e' = Meaning.holds o f e.
  Proof.
    unfold translate_guarded. intros H. found H. injection H as <-.
    now rewrite guard_eval, (faithful _ _ Hfound), (translate_eval _ _ _ Hfound0).
  Qed.
End Soundness.
