(** What a run of a Core Lustre program is.

    Every stream has a value at every step, and every equation holds at every step. Clocks and resets stand on
    calls alone: they decide whether an instance's memories advance, and whether its assumptions bind. *)

From Coq Require Import Bool List BinPos.
From Lusproof Require Import Spec.Values Spec.Syntax.
Import ListNotations.

(** One instance at one step. *)
Record frame := Frame {
  variable : ident -> value;
  memory : ident -> value;
  active : bool;
  reset : bool;
  first : bool (** It has not been active since it began or was last reset, this step apart. *)
}.

(** All instances at one step. *)
Definition snapshot := path -> frame.

Record history := History { at_step : nat -> snapshot; answers : oracle }.

Definition before (H : history) (n : nat) : option snapshot :=
  match n with O => None | S m => Some (at_step H m) end.

Fixpoint eval (o : oracle) (f : frame) (e : expr) : value :=
  match e with
  | Const v => v
  | Var x => variable f x
  | Pre m => memory f m
  | Arrow a b => if first f then eval o f a else eval o f b
  | Unary op a => apply_unary op (eval o f a)
  | Binary op a b => apply_binary o op (eval o f a) (eval o f b)
  | If c a b => if as_bool (eval o f c) then eval o f a else eval o f b
  | Apply g arguments => ask o (Imported g) (map (fun a => as_real (eval o f a)) arguments)
  end.

(** An assumption or a property binds only where its instance is active. *)
Definition holds (o : oracle) (f : frame) (e : expr) : bool := implb (active f) (as_bool (eval o f e)).

Fixpoint find_node (P : program) (name : ident) : option node :=
  match P with
  | [] => None
  | (other, nd) :: rest => if Pos.eqb name other then Some nd else find_node rest name
  end.

(** What one step asks of the instance at [p]. *)
Section Step.
  Variables (P : program) (o : oracle) (past : option snapshot) (now : snapshot) (p : path).

  (** A reset that comes while the instance is inactive waits for its next activation. *)
  Definition pending : bool :=
    match past with
    | None => true
    | Some last => first (last p) && negb (active (last p))
    end.

  (** The value of [e] when the instance was last active. *)
  Definition remembered (last : snapshot) (m : ident) (e : expr) : value :=
    if active (last p) then eval o (last p) e else memory (last p) m.

  Definition satisfies (c : clause) : Prop :=
    let here := now p in
    match c with
    | Equation x e => variable here x = eval o here e
    | Free x t => has_type t (variable here x) = true
    | Memory m t e =>
        match past, first here with
        | Some last, false => memory here m = remembered last m e
        | _, _ => has_type t (memory here m) = true
        end
    | Call name results callee arguments clock restart =>
        let there := now (name :: p) in
        exists nd, find_node P callee = Some nd
          /\ active there = active here && as_bool (eval o here clock)
          /\ reset there = reset here || active here && as_bool (eval o here restart)
          /\ map (variable there) (map fst (inputs nd)) = map (eval o here) arguments
          /\ map (variable here) results = map (variable there) (outputs nd)
    | Assume e => holds o here e = true
    end.

  Definition step (nd : node) : Prop :=
    first (now p) = reset (now p) || pending /\ forall c, In c (body nd) -> satisfies c.
End Step.

(** [instance P root p name]: under the node [root], the path [p] leads to an instance of the node [name]. *)
Inductive instance (P : program) (root : ident) : path -> ident -> Prop :=
| instance_root : instance P root [] root
| instance_call p caller nd name results callee arguments clock restart :
    instance P root p caller ->
    find_node P caller = Some nd ->
    In (Call name results callee arguments clock restart) (body nd) ->
    instance P root (name :: p) callee.

(** On its first [N] steps, [H] obeys the node [root] and all under it. The root's own inputs, clock and resets
    are left open, so this describes every instance of that node, wherever it is called. *)
Definition obeys (P : program) (root : ident) (N : nat) (H : history) : Prop :=
  forall p name nd, instance P root p name -> find_node P name = Some nd ->
  forall n, n < N -> step P (answers H) (before H n) (at_step H n) p nd.

(** The main node is always active and never reset, and its inputs keep to their types. *)
Definition driven (nd : node) (f : frame) : Prop :=
  active f = true /\ reset f = false /\ forall x t, In (x, t) (inputs nd) -> has_type t (variable f x) = true.

Definition run (P : program) (main : ident) (N : nat) (H : history) : Prop :=
  obeys P main N H /\ exists nd, find_node P main = Some nd /\ forall n, n < N -> driven nd (at_step H n []).
