(** The syntax of NLustre: one flat node, in which clocks and resets are ordinary Boolean streams. *)

From Coq Require List.
From Lusproof Require Import Spec.Values.

Inductive expr :=
| Const (v : value)
| Var (x : ident)
| Unary (op : unary) (a : expr)
| Binary (op : binary) (a b : expr)
| If (c a b : expr)
| Apply (f : ident) (arguments : list expr).

(** The sort on an equation says how the stream is meant to be read. The semantics does not depend on it. *)
Inductive sort := BoolSort | IntSort | RealSort.

Inductive equation :=
| EqFree (x : ident) (t : type)
| EqDef (x : ident) (s : sort) (e : expr)
| EqFby (x : ident) (initial : value) (e : expr).

Record node := Node { equations : list equation; assumptions : list expr }.

Definition defined (eq : equation) : ident := match eq with EqFree x _ | EqDef x _ _ | EqFby x _ _ => x end.

(** The generated induction principle says nothing of the arguments of [Apply]. *)
Section Induction.
  Variable P : expr -> Prop.
  Hypothesis on_const : forall v, P (Const v).
  Hypothesis on_var : forall x, P (Var x).
  Hypothesis on_unary : forall op a, P a -> P (Unary op a).
  Hypothesis on_binary : forall op a b, P a -> P b -> P (Binary op a b).
  Hypothesis on_if : forall c a b, P c -> P a -> P b -> P (If c a b).
  Hypothesis on_apply : forall f arguments, List.Forall P arguments -> P (Apply f arguments).

  Fixpoint expr_induction (e : expr) : P e :=
    match e with
    | Const v => on_const v
    | Var x => on_var x
    | Unary op a => on_unary op a (expr_induction a)
    | Binary op a b => on_binary op a b (expr_induction a) (expr_induction b)
    | If c a b => on_if c a b (expr_induction c) (expr_induction a) (expr_induction b)
    | Apply f arguments =>
        on_apply f arguments
          (list_ind (List.Forall P) (List.Forall_nil P) (fun a _ => List.Forall_cons a (expr_induction a)) arguments)
    end.
End Induction.
