(** How statements write expressions. Each notation is only a spelling of a constructor of [Spec.Syntax].

    An operator with a dot before it is on reals. Variables and constants stand for themselves. *)

From Coq Require List ZArith QArith.
From Coq Require Export BinNums.
From Lusproof Require Import Spec.Values Spec.Syntax.

(** Numbers and lists are written as in the standard library. To import all of that would slow each check by a third. *)
Export List.ListNotations.
Number Notation positive BinPos.Pos.of_num_int BinPos.Pos.to_num_uint : positive_scope.
Number Notation N BinNat.N.of_num_int BinNat.N.to_num_uint : N_scope.
Number Notation Z BinInt.Z.of_num_int BinInt.Z.to_num_int : Z_scope.
Notation "a # b" := (QArith_base.Qmake a b) (at level 55, no associativity) : Q_scope.

(** A long number, in groups of 18 decimal digits. Rocq takes quadratic time to read it in one piece. *)
Definition digit_groups (groups : list Z) : positive :=
  BinInt.Z.to_pos (List.fold_left (fun n group => BinInt.Z.add (BinInt.Z.mul 1000000000000000000 n) group) groups Z0).

Coercion Bool : bool >-> value.
Coercion Int : Z >-> value.
Coercion Const : value >-> expr.
Coercion Var : ident >-> expr.

Notation AnyInteger := (Integers (@None Z) (@None Z)).

Declare Scope lustre_scope.

Notation "x ::= e" := (Equation x e) (at level 100, e at level 200) : lustre_scope.
Notation "'IF' c 'THEN' a 'ELSE' b" := (If c a b) (at level 200) : lustre_scope.
Notation "a -> b" := (Arrow a b) : lustre_scope.
Infix "IMPLIES" := (Binary Implies) (at level 90, right associativity) : lustre_scope.
Infix "OR" := (Binary Or) (at level 84, left associativity) : lustre_scope.
Infix "XOR" := (Binary Xor) (at level 84, left associativity) : lustre_scope.
Infix "AND" := (Binary And) (at level 79, left associativity) : lustre_scope.
Notation "'NOT' a" := (Unary Not a) (at level 75, right associativity) : lustre_scope.
Infix "IFF" := (Binary Iff) (at level 70) : lustre_scope.

Infix "=" := (Binary (Compare Equal)) : lustre_scope.
Infix "<>" := (Binary (Compare Unequal)) : lustre_scope.
Infix "<" := (Binary (Compare Less)) : lustre_scope.
Infix "<=" := (Binary (Compare AtMost)) : lustre_scope.
Infix ">" := (Binary (Compare Greater)) : lustre_scope.
Infix ">=" := (Binary (Compare AtLeast)) : lustre_scope.
Infix "+" := (Binary Add) : lustre_scope.
Infix "-" := (Binary Sub) : lustre_scope.
Infix "*" := (Binary Mul) : lustre_scope.
Infix "DIV" := (Binary Div) (at level 40, left associativity) : lustre_scope.
Infix "MOD" := (Binary Mod) (at level 40, left associativity) : lustre_scope.

Infix ".=" := (Binary (RealCompare Equal)) (at level 70) : lustre_scope.
Infix ".<>" := (Binary (RealCompare Unequal)) (at level 70) : lustre_scope.
Infix ".<" := (Binary (RealCompare Less)) (at level 70) : lustre_scope.
Infix ".<=" := (Binary (RealCompare AtMost)) (at level 70) : lustre_scope.
Infix ".>" := (Binary (RealCompare Greater)) (at level 70) : lustre_scope.
Infix ".>=" := (Binary (RealCompare AtLeast)) (at level 70) : lustre_scope.
Infix ".+" := (Binary RealAdd) (at level 50, left associativity) : lustre_scope.
Infix ".-" := (Binary RealSub) (at level 50, left associativity) : lustre_scope.
Infix ".*" := (Binary RealMul) (at level 40, left associativity) : lustre_scope.
Infix "./" := (Binary RealDiv) (at level 40, left associativity) : lustre_scope.
