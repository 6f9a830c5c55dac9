(** The notations of [Spec.Notation], for NLustre. *)

From Lusproof Require Import Spec.Values Spec.Notation NLustre.Syntax.

Coercion Const : value >-> expr.
Coercion Var : ident >-> expr.

Declare Scope flat_scope.
Delimit Scope flat_scope with flat.

Notation "'IF' c 'THEN' a 'ELSE' b" := (If c a b) : flat_scope.
Infix "IMPLIES" := (Binary Implies) : flat_scope.
Infix "OR" := (Binary Or) : flat_scope.
Infix "XOR" := (Binary Xor) : flat_scope.
Infix "AND" := (Binary And) : flat_scope.
Notation "'NOT' a" := (Unary Not a) : flat_scope.
Infix "IFF" := (Binary Iff) : flat_scope.

Infix "=" := (Binary (Compare Equal)) : flat_scope.
Infix "<>" := (Binary (Compare Unequal)) : flat_scope.
Infix "<" := (Binary (Compare Less)) : flat_scope.
Infix "<=" := (Binary (Compare AtMost)) : flat_scope.
Infix ">" := (Binary (Compare Greater)) : flat_scope.
Infix ">=" := (Binary (Compare AtLeast)) : flat_scope.
Infix "+" := (Binary Add) : flat_scope.
Infix "-" := (Binary Sub) : flat_scope.
Infix "*" := (Binary Mul) : flat_scope.
Infix "DIV" := (Binary Div) : flat_scope.
Infix "MOD" := (Binary Mod) : flat_scope.

Infix ".=" := (Binary (RealCompare Equal)) : flat_scope.
Infix ".<>" := (Binary (RealCompare Unequal)) : flat_scope.
Infix ".<" := (Binary (RealCompare Less)) : flat_scope.
Infix ".<=" := (Binary (RealCompare AtMost)) : flat_scope.
Infix ".>" := (Binary (RealCompare Greater)) : flat_scope.
Infix ".>=" := (Binary (RealCompare AtLeast)) : flat_scope.
Infix ".+" := (Binary RealAdd) : flat_scope.
Infix ".-" := (Binary RealSub) : flat_scope.
Infix ".*" := (Binary RealMul) : flat_scope.
Infix "./" := (Binary RealDiv) : flat_scope.
