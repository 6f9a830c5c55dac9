(** The equations of an ordered NLustre node restrict nothing: any choice of its free streams extends to a history
    that satisfies them all. So a stream that a proof adds needs no counterpart in the source. *)

From Coq Require Import Bool List BinPos.
From Lusproof Require Import Spec.Values Source.Scalars NLustre.Syntax NLustre.Semantics.
Import ListNotations.

Fixpoint reads_below (x : ident) (e : expr) : bool :=
  match e with
  | Const _ => true
  | Var y => Pos.ltb y x
  | Unary _ a => reads_below x a
  | Binary _ a b => reads_below x a && reads_below x b
  | If c a b => reads_below x c && reads_below x a && reads_below x b
  | Apply _ arguments => forallb (reads_below x) arguments
  end.

Lemma eval_below o env env' x e :
  (forall y, (y < x)%positive -> env y = env' y) -> reads_below x e = true -> eval o env e = eval o env' e.
Proof.
  intros Hagree. induction e as [| | | | |f arguments IH] using expr_induction; simpl; rewrite ?andb_true_iff.
  - reflexivity.
  - intros Hbelow%Pos.ltb_lt. auto.
  - intros Ha. f_equal; auto.
  - intros [Ha Hb]. f_equal; auto.
  - intros [[Hc Ha] Hb]. now rewrite IHe1, IHe2, IHe3.
  - rewrite forallb_forall, Forall_forall in *. intros Hall. f_equal. apply map_ext_in. intros a Ha. f_equal. auto.
Qed.

Definition solvable (eq : equation) : bool :=
  match eq with
  | EqFree _ t => in_bounds t (default t)
  | EqDef x _ e => reads_below x e
  | EqFby _ _ _ => true
  end.

(** The streams are numbered in order from [next], and a definition reads only earlier ones. *)
Fixpoint ordered (next : ident) (eqs : list equation) : bool :=
  match eqs with
  | [] => true
  | eq :: eqs => Pos.eqb (defined eq) next && solvable eq && ordered (Pos.succ next) eqs
  end.

Section Step.
  Variables (o : oracle) (wanted : environment) (last : option environment).

  Definition solution (env : environment) (eq : equation) : value :=
    match eq with
    | EqFree x t => if in_bounds t (wanted x) then wanted x else default t
    | EqDef _ _ e => eval o env e
    | EqFby _ initial e => match last with Some last => eval o last e | None => initial end
    end.

  Fixpoint solve (eqs : list equation) (env : environment) : environment :=
    match eqs with
    | [] => env
    | eq :: eqs => solve eqs (fun y => if Pos.eqb y (defined eq) then solution env eq else env y)
    end.

  Lemma solve_spec eqs : forall next env, ordered next eqs = true ->
    (forall y, (y < next)%positive -> solve eqs env y = env y)
    /\ forall eq, In eq eqs -> solvable eq = true /\ solve eqs env (defined eq) = solution (solve eqs env) eq.
  Proof.
    induction eqs as [|eq eqs IH]; intros next env; [easy|]. simpl.
    intros [[<-%Pos.eqb_eq Hsolvable]%andb_prop Hrest]%andb_prop.
    set (env' := fun y => _). destruct (IH _ env' Hrest) as [Hkept Hsolved].
    assert (Hbelow : forall y, (y < defined eq)%positive -> solve eqs env' y = env y).
    { intros y Hy. rewrite Hkept by now apply Pos.lt_lt_succ. unfold env'.
      destruct (Pos.eqb_spec y (defined eq)) as [->|]; [now apply Pos.lt_irrefl in Hy | reflexivity]. }
    split; [exact Hbelow|]. intros other [<-|Hin]; [|auto]. split; [exact Hsolvable|].
    rewrite Hkept by apply Pos.lt_succ_diag_r. unfold env' at 1. rewrite Pos.eqb_refl.
    destruct eq; try reflexivity. symmetry. exact (eval_below _ _ _ _ _ Hbelow Hsolvable).
  Qed.
End Step.

Theorem extension eqs o (wanted : nat -> environment) : ordered 1%positive eqs = true ->
  exists H, answers H = o
    /\ (forall n eq, In eq eqs -> satisfies H n eq)
    /\ forall n x t, In (EqFree x t) eqs -> in_bounds t (wanted n x) = true -> at_step H n x = wanted n x.
Proof.
  intros Hordered.
  pose (steps := fix steps n :=
    solve o (wanted n) match n with O => None | S m => Some (steps m) end eqs (wanted n)).
  assert (Hsolved : forall n eq, In eq eqs -> solvable eq = true /\
    steps n (defined eq) = solution o (wanted n) match n with O => None | S m => Some (steps m) end (steps n) eq).
  { intros [|n]; apply (solve_spec _ _ _ _ _ _ Hordered). }
  clearbody steps. exists (History steps o). split; [reflexivity|]. split.
  - intros n eq [Hsolvable Heq]%(Hsolved n). destruct eq as [x t| |]; simpl in *; rewrite Heq.
    + now destruct (in_bounds t (wanted n x)) eqn:Hfits.
    + reflexivity.
    + now destruct n.
  - intros n x t [_ Heq]%(Hsolved n) Hfits. simpl in *. now rewrite Heq, Hfits.
Qed.
