(** The stream semantics of NLustre, on finite prefixes. *)

From Coq Require Import List.
From Lusproof Require Import Spec.Values NLustre.Syntax.

(** The value of each stream at one step. *)
Definition environment := ident -> value.

Record history := History { at_step : nat -> environment; answers : oracle }.

Fixpoint eval (o : oracle) (env : environment) (e : expr) : value :=
  match e with
  | Const v => v
  | Var x => env x
  | Unary op a => apply_unary op (eval o env a)
  | Binary op a b => apply_binary o op (eval o env a) (eval o env b)
  | If c a b => if as_bool (eval o env c) then eval o env a else eval o env b
  | Apply f arguments => ask o (Imported f) (map (fun a => as_real (eval o env a)) arguments)
  end.

Definition value_at (H : history) (n : nat) (e : expr) : value := eval (answers H) (at_step H n) e.

Definition true_at (H : history) (n : nat) (e : expr) : Prop := as_bool (value_at H n e) = true.

Definition in_bounds (t : type) (v : value) : bool :=
  match t with Integers low high => between low high (as_int v) | _ => true end.

Definition satisfies (H : history) (n : nat) (eq : equation) : Prop :=
  match eq with
  | EqFree x t => in_bounds t (at_step H n x) = true
  | EqDef x _ e => at_step H n x = value_at H n e
  | EqFby x initial e => at_step H n x = match n with O => initial | S m => value_at H m e end
  end.

Definition run (nd : node) (N : nat) (H : history) : Prop :=
  forall n, n < N ->
  (forall eq, In eq (equations nd) -> satisfies H n eq) /\ (forall e, In e (assumptions nd) -> true_at H n e).

Definition invariant (nd : node) (e : expr) : Prop := forall N H, run nd N H -> forall n, n < N -> true_at H n e.
