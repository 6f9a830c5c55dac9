(** What a certificate can claim. A property is an expression [e] of the instance at [p] under the node [main].

    Claims speak of finite runs. Were only endless runs to count, a violation just before the assumptions reach a
    dead end would pass as valid. *)

From Coq Require Import BinNat.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics.

Definition valid (P : program) (main : ident) (p : path) (e : expr) : Prop :=
  forall N H, run P main N H -> forall n, n < N -> holds (answers H) (at_step H n p) e = true.

Definition falsified (P : program) (main : ident) (p : path) (e : expr) : Prop := ~ valid P main p e.

(** The assumptions can be met for that many steps. Every claim of validity comes with this one. *)
Definition has_run (P : program) (main : ident) (steps : N) : Prop := exists H, run P main (N.to_nat steps) H.

(** The assumptions admit no first step. *)
Definition vacuous (P : program) (main : ident) : Prop := forall H, ~ run P main 1 H.
