(** The syntax of Core Lustre: the user's nodes, on scalars. *)

From Lusproof Require Import Spec.Values.

Inductive expr :=
| Const (v : value)
| Var (x : ident)
| Pre (m : ident) (** What the node's memory [m] holds. *)
| Arrow (a b : expr)
| Unary (op : unary) (a : expr)
| Binary (op : binary) (a b : expr)
| If (c a b : expr)
| Apply (f : ident) (arguments : list expr). (** An unknown function of reals. *)

Inductive clause :=
| Equation (x : ident) (e : expr)
(** [x] takes any value of its type, as an imported node's output does. *)
| Free (x : ident) (t : type)
(** [Pre m] is Lustre's [pre e]. *)
| Memory (m : ident) (t : type) (e : expr)
(** An instance of the node [callee], known in its caller as [name]. *)
| Call (name : ident) (results : list ident) (callee : ident) (arguments : list expr) (clock restart : expr)
| Assume (e : expr).

Record node := Node { inputs : list (ident * type); outputs : list ident; body : list clause }.

Definition program := list (ident * node).

(** An instance is known by the calls that lead to it, innermost first. The main node's path is empty. *)
Definition path := list ident.
