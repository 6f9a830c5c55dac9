(** The checker. It reads a refutation of one goal of k-induction, a step at a time, until the empty clause.

    The data is a list of numbers. Each step starts with its rule, and that rule reads what else it needs. *)

From Coq Require Import List Bool ZArith QArith.
From Lusproof Require Import Data.Digits Data.Table Spec.Values.
From Lusproof Require Import NLustre.Syntax NLustre.Semantics NLustre.Denotation NLustre.Induction.
From Lusproof Require Import Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
From Lusproof Require Import Checker.Translation Checker.Premises Checker.Tseitin Checker.Farkas Checker.Schemas.
Import ListNotations.

(** Below 64 a hint counts back from the last clause. From there on it counts up from the first. *)
Definition a_hint (db : database) : decoder positive :=
  one (fun n => match n with Npos p => if (p <? 64)%positive then next_id db - Pos.succ p else p - 63 | N0 => next_id db - 1 end)%positive.

Definition propagation (db : database) : reader clause :=
  do c <- read (several a_literal); do hints <- read (several (a_hint db));
  if follows db c hints then ret c else reject.

Definition an_operator : reader operator :=
  do code <- read a_number;
  match code with
  | 0 => ret FloorOf | 1 => ret Product | 2 => ret Quotient | 3 => ret Remainder | 4 => ret Ratio
  | _ => do s <- read a_sort; do f <- read a_key; ret (Unknown s f)
  end%N.

(** An atom or a term that no expression mentions, such as a cut. *)
Definition new_atom : reader form := do f <- read a_form; new_term (Atom (Bound f false)).
Definition new_application : reader form :=
  do op <- an_operator; do arguments <- read (several a_form); new_term (Term op arguments).

Variant effect : Set := Learn (cs : list clause) | Bind (x : ident) (i : N) (b : binding).

Definition learning (rule : reader clause) : reader effect := do c <- rule; ret (Learn [c]).
Definition learning_all (rule : reader (list clause)) : reader effect := do cs <- rule; ret (Learn cs).
Definition declaring (rule : reader form) : reader effect := do _ <- rule; ret (Learn []).
Definition binding_by (rule : ident -> N -> reader binding) : reader effect :=
  do x <- read a_key; do i <- read a_number; do b <- rule x i; ret (Bind x i b).

Definition step (g : goal) (fs : frames) (db : database) : reader effect :=
  do rule <- read a_number;
  match rule with
  | 1 => learning (propagation db)
  | 2 => learning (farkas (fun data => Some (1%Q, data)))
  | 3 => learning (farkas rational)
  | 4 => learning selection
  | 5 => learning_all tseitin
  | 6 => learning (instance floor_bounds)
  | 7 => learning (instance product_sign)
  | 8 => learning (instance congruence)
  | 9 => learning (instance division)
  | 10 => declaring new_atom
  | 11 => declaring new_application
  | 12 => binding_by arbitrary
  | 13 => binding_by (by_equation g fs false)
  | 14 => binding_by (by_equation g fs true)
  | 15 => learning_all (assume g fs Assumed)
  | 16 => learning_all (assume g fs Bounded)
  | 17 => learning_all (assume g fs Proved)
  | 18 => learning_all (assume g fs Supposed)
  | 19 => learning_all (deny g fs)
  | 20 => learning (instance product_shift)
  | _ => reject
  end%N.

Variant verdict : Set := Accepted | Rejected (at_step : N).

Definition is_empty (c : clause) : bool := match c with [] => true | _ => false end.

(** Every step reads a number, so the data itself is fuel enough. *)
Fixpoint replay (g : goal) (fuel : list N) (count : N) (fs : frames) (db : database) (data : list N) (c : circuit) : verdict :=
  match fuel, step g fs db data c with
  | _ :: fuel, Read (Bind x i b) data c => replay g fuel (N.succ count) (extended fs i x b) db data c
  | _ :: fuel, Read (Learn cs) data c =>
      if existsb is_empty cs then Accepted else replay g fuel (N.succ count) fs (fold_left learn cs db) data c
  | _, _ => Rejected count
  end.

Definition check (i : index) (facts claims : list expr) (initial : bool) (last : nat) (data : list N) : verdict :=
  replay (goal_of i facts claims initial (N.of_nat last)) data 1 Leaf no_clauses data Leaf.

Section Soundness.
  Variables (nd : node) (facts claims : list expr) (H : history) (start : nat) (initial : bool) (last : N).
  Hypothesis Hcounter : counterexample nd facts claims H start (N.to_nat last).
  Hypothesis Hinitial : initial = true -> start = 0%nat.

  Local Notation w := (window_of H start).
  Local Notation g := (goal_of (index_of nd) facts claims initial last).

  Lemma propagation_sound db : ensures w (propagation db) (fun v c => sound (truth v) db -> satisfied (truth v) c).
  Proof. unfold propagation. walk. eauto using follows_sound. Qed.

  Lemma new_atom_sound : ensures w new_atom (fun _ _ => True).
  Proof. unfold new_atom. now walk. Qed.

  Lemma new_application_sound : ensures w new_application (fun _ _ => True).
  Proof.
    assert (Hoperator : ensures w an_operator (fun _ _ => True)) by (unfold an_operator; now walk).
    unfold new_application. now walk.
  Qed.

  Definition justified (v : valuation) (e : effect) : Prop :=
    match e with Learn cs => Forall (satisfied (truth v)) cs | Bind x i b => describes v b (streams w i x) end.

  Local Hint Resolve propagation_sound farkas_sound selection_sound tseitin_sound instance_sound floor_bounds_sound
    product_sign_sound product_shift_sound congruence_sound division_sound new_atom_sound new_application_sound arbitrary_sound
    by_equation_sound assume_sound deny_sound : reader.

  Lemma step_sound fs db : ensures w (step g fs db) (fun v e => framed H start v fs -> sound (truth v) db -> justified v e).
  Proof. unfold step, learning, learning_all, declaring, binding_by. walk; cbn [justified]; auto. Qed.

  Lemma replay_sound fuel : forall count fs db data c,
    solvable w c -> (forall v, solves w v c -> framed H start v fs /\ sound (truth v) db) ->
    replay g fuel count fs db data c <> Accepted.
  Proof.
    induction fuel as [|n fuel IH]; intros count fs db data c Hsolvable Hknown; [discriminate|].
    cbn [replay]. destruct (step g fs db data c) as [|e rest d] eqn:Hstep; [discriminate|].
    apply step_sound in Hstep as [Hstill Hstep]. specialize (Hstill Hsolvable).
    assert (Hafter : forall v, solves w v d -> framed H start v fs /\ sound (truth v) db /\ justified v e).
    { intros v [[Hfs Hdb]%Hknown He]%Hstep. auto. }
    destruct e as [cs|x i b]; [destruct (existsb is_empty cs) eqn:Hempty|].
    - apply existsb_exists in Hempty as ([] & Hin & Hempty); [|discriminate].
      destruct Hstill as [(v & (_ & _ & Hcs)%Hafter) _]. now apply (proj1 (Forall_forall _ _) Hcs) in Hin.
    - apply IH; [exact Hstill|]. intros v (Hfs & Hdb & Hcs)%Hafter. split; [exact Hfs|].
      clear - Hdb Hcs. revert db Hdb. induction Hcs; simpl; auto using learn_sound.
    - apply IH; [exact Hstill|]. intros v (Hfs & Hdb & Hb)%Hafter. auto using extended_sound.
  Qed.
End Soundness.

Theorem check_sound nd facts claims initial start last data :
  (initial = true -> start = 0%nat) -> check (index_of nd) facts claims initial last data = Accepted ->
  window nd facts claims start last.
Proof.
  intros Hinitial Hcheck H Hnode Hfacts Hbefore. apply not_false_is_true. intros Hfails. revert Hcheck.
  apply replay_sound with H start; [now rewrite Nnat.Nat2N.id | exact Hinitial | apply empty_solvable|].
  auto using no_frames, no_clauses_sound.
Qed.

(** * What certificates use *)

Lemma base_case_checked nd i facts claims n chunks :
  i = index_of nd -> check i facts claims true n (numbers chunks) = Accepted -> base_case nd facts claims n.
Proof. intros ->. now apply check_sound. Qed.

Lemma inductive_step_checked nd i facts claims k chunks :
  i = index_of nd -> check i facts claims false k (numbers chunks) = Accepted -> inductive_step nd facts claims k.
Proof. intros -> Hcheck n. revert Hcheck. now apply check_sound. Qed.

(** Closes a goal by one run of the checker. Only if that fails does a second run look for the step at fault. *)
Ltac refute i chunks :=
  let claim := lazymatch goal with |- ?claim => claim end in
  lazymatch claim with
  | base_case ?nd ?facts ?claims ?n => refine (base_case_checked nd i facts claims n chunks (eq_refl i) _)
  | inductive_step ?nd ?facts ?claims ?k => refine (inductive_step_checked nd i facts claims k chunks (eq_refl i) _)
  end;
  tryif abstract (vm_cast_no_check (eq_refl Accepted)) then idtac
  else
    lazymatch goal with
    | |- ?run = _ =>
        lazymatch eval vm_compute in run with
        | Rejected ?n => fail 0 "the proof of" claim "is rejected at its step" n
        end
    end.
