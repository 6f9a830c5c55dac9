(** Computations that read proof data and define variables as they go. *)

From Coq Require Import List Bool ZArith QArith.
From Lusproof Require Import Data.Digits Data.Table NLustre.Syntax Checker.Linear Checker.Propagation Checker.Circuit.
Import ListNotations.

Variant result (A : Type) : Type := Failed | Read (a : A) (rest : list N) (gates : circuit).
Arguments Failed {A}.
Arguments Read {A}.

Definition reader (A : Type) : Type := list N -> circuit -> result A.

Definition ret {A} (a : A) : reader A := fun data c => Read a data c.
Definition reject {A} : reader A := fun _ _ => Failed.
Definition bind {A B} (m : reader A) (k : A -> reader B) : reader B :=
  fun data c => match m data c with Read a data c => k a data c | Failed => Failed end.

Declare Scope reader_scope.
Notation "'do' x <- m ; k" := (bind m (fun x => k))
  (at level 200, x name, m at level 100, k at level 200) : reader_scope.
Open Scope reader_scope.

Definition each {A B} (f : A -> reader B) : list A -> reader (list B) :=
  fix go l := match l with [] => ret [] | a :: l => do b <- f a; do rest <- go l; ret (b :: rest) end.

Definition define_as (k : positive) (g : gate) : reader unit :=
  fun data c => match define c k g with Some c => Read tt data c | None => Failed end.

Definition gate_of (k : positive) : reader gate :=
  fun data c => match get c k with Some g => Read g data c | None => Failed end.

(** * Decoding, which needs no proof *)

Definition decoder (A : Type) : Type := list N -> option (A * list N).

Definition read {A} (d : decoder A) : reader A :=
  fun data c => match d data with Some (a, data) => Read a data c | None => Failed end.

Definition one {A} (f : N -> A) : decoder A := fun data => match data with n :: data => Some (f n, data) | [] => None end.

Definition both {A B} (d : decoder A) (e : decoder B) : decoder (A * B) := fun data =>
  match d data with
  | Some (a, data) => match e data with Some (b, data) => Some (a, b, data) | None => None end
  | None => None
  end.

Fixpoint repeated {A} (d : decoder A) (fuel : list N) (n : N) (data : list N) : option (list A * list N) :=
  match n, fuel with
  | N0, _ => Some ([], data)
  | _, [] => None
  | _, _ :: fuel =>
      match d data with
      | Some (a, data) => match repeated d fuel (N.pred n) data with Some (l, data) => Some (a :: l, data) | _ => None end
      | None => None
      end
  end.

(** A length, and then that many. *)
Definition several {A} (d : decoder A) : decoder (list A) :=
  fun data => match data with n :: data => repeated d data n data | [] => None end.

Definition a_number : decoder N := one (fun n => n).
Definition a_flag : decoder bool := one N.odd.
Definition a_key : decoder positive := one (fun n => match n with Npos k => k | N0 => xH end).
Definition a_sort : decoder sort := one (fun n => match n with 0 => BoolSort | 1 => IntSort | _ => RealSort end)%N.

(** Twice the variable, plus one if it is negated. *)
Definition a_literal : decoder literal :=
  one (fun n => match n with Npos (xO k) => Literal true k | Npos (xI k) => Literal false k | _ => Literal true xH end).

Definition a_form : decoder form := fun data =>
  match both (several (both a_key rational)) rational data with
  | Some (parts, c, data) => Some (fold_left (fun f '(k, q) => plus (times q (term k)) f) parts (constant c), data)
  | None => None
  end.

(** * Reasoning about readers *)

Section Logic.
  Variable w : world.

  (** If [m] succeeds, it keeps the circuit solvable, and its result meets [P] under every solution. *)
  Definition ensures {A} (m : reader A) (P : valuation -> A -> Prop) : Prop :=
    forall data c a rest d, m data c = Read a rest d ->
    (solvable w c -> solvable w d) /\ forall v, solves w v d -> solves w v c /\ P v a.

  Lemma ensures_ret {A} (a : A) (P : valuation -> A -> Prop) : (forall v, even_integers v -> P v a) -> ensures (ret a) P.
  Proof. intros HP data c b rest d [= <- _ <-]. split; [trivial|]. intros v Hv. split; [|apply HP]; apply Hv. Qed.

  Lemma ensures_reject {A} (P : valuation -> A -> Prop) : ensures reject P.
  Proof. discriminate. Qed.

  Lemma ensures_bind {A B} (m : reader A) (k : A -> reader B) P (R : valuation -> B -> Prop) :
    ensures m P -> (forall a, ensures (k a) (fun v b => P v a -> R v b)) -> ensures (bind m k) R.
  Proof.
    intros Hm Hk data c b rest d. unfold bind. destruct (m data c) as [|a data' c'] eqn:Hrun; [discriminate|].
    intros [Hsolvable Hsolves]%Hk. apply Hm in Hrun as [Hsolvable' Hsolves']. split; [auto|].
    intros v [[Hv HP]%Hsolves' HR]%Hsolves. auto.
  Qed.

  Lemma ensures_weaken {A} (m : reader A) (P R : valuation -> A -> Prop) :
    ensures m P -> (forall v a, even_integers v -> P v a -> R v a) -> ensures m R.
  Proof.
    intros Hm HR data c a rest d [Hsolvable Hsolves]%Hm. split; [exact Hsolvable|].
    intros v [Hv HP]%Hsolves. split; [exact Hv | apply HR; [apply Hv | exact HP]].
  Qed.

  Lemma read_sound {A} (d : decoder A) : ensures (read d) (fun _ _ => True).
  Proof. intros data c a rest e. unfold read. destruct (d data) as [[]|]; intros [= _ _ <-]. auto. Qed.

  Lemma define_as_sound k g : ensures (define_as k g) (fun v _ => v k == output w v g).
  Proof.
    intros data c a rest d. unfold define_as. destruct (define c k g) eqn:Hdefine; intros [= _ _ <-].
    eauto using define_solvable, define_solves.
  Qed.

  Lemma gate_of_sound k : ensures (gate_of k) (fun v g => v k == output w v g).
  Proof.
    intros data c g rest d. unfold gate_of. destruct (get c k) eqn:Hget; intros [= <- _ <-].
    split; [trivial|]. intros v Hv. split; now apply Hv.
  Qed.

  Lemma each_sound {A B} (f : A -> reader B) (P : A -> valuation -> B -> Prop) l :
    Forall (fun a => ensures (f a) (P a)) l -> ensures (each f l) (fun v => Forall2 (fun a => P a v) l).
  Proof.
    induction 1 as [|a l Ha _ IH]; simpl; [now apply ensures_ret|].
    eapply ensures_bind; [exact Ha | intros b]. eapply ensures_bind; [exact IH | intros rest].
    apply ensures_ret. now constructor.
  Qed.
End Logic.

Create HintDb reader discriminated.
Global Hint Resolve read_sound define_as_sound gate_of_sound : reader.

(** Walks through a reader, and leaves for each way to succeed what its result must meet under a valuation [v]. *)
Ltac walk :=
  lazymatch goal with
  | |- ensures _ (ret _) _ => apply ensures_ret; intros v Hintegers
  | |- ensures _ reject _ => apply ensures_reject
  | |- ensures _ (bind _ _) _ => eapply ensures_bind; [solve [eauto 3 with reader nocore] | intro; walk]
  | |- ensures _ (match ?x with _ => _ end) _ => (tryif is_var x then destruct x else destruct x eqn:?); walk
  | |- ensures _ _ _ => eapply ensures_weaken; [solve [eauto 3 with reader nocore] | intros v result Hintegers]
  end; cbv beta.
