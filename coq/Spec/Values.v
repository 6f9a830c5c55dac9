(** Values, types and operators.

    Integers and rationals are exact. Each operator works on one sort, and reads its operands at that sort.
    Elaboration has checked the types, so no variable is ever read at a sort other than its own. *)

From Coq Require Import List ZArith QArith Qround.
Import ListNotations.
Local Open Scope Z_scope.

(** Nodes, variables, memories, calls and functions are numbered. A statement gives each number its name. *)
Definition ident := positive.
Bind Scope positive_scope with ident.

Inductive value := Bool (b : bool) | Int (z : Z) | Real (q : Q).

Definition as_bool (v : value) : bool := match v with Bool b => b | _ => false end.
Definition as_int (v : value) : Z := match v with Int z => z | _ => 0 end.
Definition as_real (v : value) : Q := match v with Real q => q | _ => 0%Q end.

(** Enumerations, subranges and machine integers are integers between bounds. *)
Inductive type := Booleans | Integers (low high : option Z) | Reals.

Definition between (low high : option Z) (z : Z) : bool :=
  match low with Some l => l <=? z | None => true end && match high with Some h => z <=? h | None => true end.

Definition has_type (t : type) (v : value) : bool :=
  match t, v with
  | Booleans, Bool _ | Reals, Real _ => true
  | Integers low high, Int z => between low high z
  | _, _ => false
  end.

(** What the program leaves open is answered by an oracle: any function, the same at all steps and in all
    instances. It sees its arguments in lowest terms, so that equal numbers get equal answers. *)
Inductive question := DivByZero | ModByZero | RealDivByZero | Imported (f : ident).
Definition oracle := question -> list Q -> value.
Definition ask (o : oracle) (q : question) (arguments : list Q) : value := o q (map Qred arguments).

Inductive unary := Not | Neg | RealNeg | ToReal | Floor.

Definition apply_unary (op : unary) (v : value) : value :=
  match op with
  | Not => Bool (negb (as_bool v))
  | Neg => Int (- as_int v)
  | RealNeg => Real (- as_real v)
  | ToReal => Real (inject_Z (as_int v))
  | Floor => Int (Qfloor (as_real v))
  end.

Inductive relation := Equal | Unequal | Less | AtMost | Greater | AtLeast.

Definition accepts (r : relation) (c : comparison) : bool :=
  match r, c with
  | Equal, Eq | Unequal, (Lt | Gt) | Less, Lt | AtMost, (Lt | Eq) | Greater, Gt | AtLeast, (Gt | Eq) => true
  | _, _ => false
  end.

(** Euclidean division, as in SMT-LIB: the remainder lies in [0 .. |b| - 1]. *)
Definition quotient (a b : Z) : Z := Z.sgn b * (a / Z.abs b).
Definition remainder (a b : Z) : Z := a mod Z.abs b.

Inductive binary :=
| And | Or | Xor | Implies | Iff
| Compare (r : relation) | Add | Sub | Mul | Div | Mod
| RealCompare (r : relation) | RealAdd | RealSub | RealMul | RealDiv.

Definition apply_binary (o : oracle) (op : binary) (v w : value) : value :=
  match op with
  | And => Bool (as_bool v && as_bool w)
  | Or => Bool (as_bool v || as_bool w)
  | Xor => Bool (xorb (as_bool v) (as_bool w))
  | Implies => Bool (implb (as_bool v) (as_bool w))
  | Iff => Bool (Bool.eqb (as_bool v) (as_bool w))
  | Compare r => Bool (accepts r (as_int v ?= as_int w))
  | Add => Int (as_int v + as_int w)
  | Sub => Int (as_int v - as_int w)
  | Mul => Int (as_int v * as_int w)
  | Div =>
      Int (if as_int w =? 0 then as_int (ask o DivByZero [inject_Z (as_int v)]) else quotient (as_int v) (as_int w))
  | Mod =>
      Int (if as_int w =? 0 then as_int (ask o ModByZero [inject_Z (as_int v)]) else remainder (as_int v) (as_int w))
  | RealCompare r => Bool (accepts r (as_real v ?= as_real w)%Q)
  | RealAdd => Real (Qred (as_real v + as_real w))
  | RealSub => Real (Qred (as_real v - as_real w))
  | RealMul => Real (Qred (as_real v * as_real w))
  | RealDiv =>
      Real (if Qeq_bool (as_real w) 0 then as_real (ask o RealDivByZero [as_real v]) else Qred (as_real v / as_real w))
  end.
