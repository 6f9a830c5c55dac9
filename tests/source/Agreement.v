(** Turns the values that the interpreter computed into a history, and decides whether [Spec] calls that a run. *)

From Coq Require Import List ZArith QArith Qround.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Data.Table Source.Instances Source.Places Runs.Accept.

(** The interpreter is given the same one. *)
Definition test_oracle : oracle := fun q arguments =>
  let answer := Qred (fold_right Qplus (7 # 2) arguments) in
  match q with RealDivByZero | Imported 2 => Real answer | _ => Int (Qfloor answer) end.

Definition lookup (l : list (ident * value)) (x : ident) : value :=
  match get (of_pairs l) x with Some v => v | None => Bool false end.

(** The memories come in the order of the node's clauses. *)
Definition Row (variables : list (ident * value)) (memories : list value) (active reset first : bool) (s : site) :=
  let names := flat_map (fun c => match c with Memory m _ _ => m :: nil | _ => nil end) (body (node_of s)) in
  (key (path_of s), Frame (lookup variables) (lookup (combine names memories)) active reset first).

Definition snapshots (all : list site) (steps : list (list (site -> positive * frame))) : list snapshot :=
  map (fun rows => let frames := of_pairs (map (fun '(row, s) => row s) (combine rows all)) in
                   fun p => match get frames (key p) with Some f => f | None => blank p end) steps.

Definition is_a_run P main steps : Prop :=
  exists all, sites P main = Some all /\ run P main (length steps) (history_of test_oracle (snapshots all steps)).

Definition decide P main steps : option bool :=
  match find_node P main, sites P main with
  | Some nd, Some all =>
      if forallb is_plain all then Some (is_run (of_pairs P) all nd test_oracle (snapshots all steps)) else None
  | _, _ => None
  end.

Lemma decide_correct P main steps answer : decide P main steps = Some answer -> answer = true <-> is_a_run P main steps.
Proof.
  unfold decide, is_a_run. destruct (find_node P main) eqn:Hnd, (sites P main) as [all|] eqn:Hall; try discriminate.
  destruct forallb eqn:Hplain; [|discriminate].
  intros [= <-]. rewrite (is_run_iff _ _ _ _ _ _ Hnd Hall Hplain). unfold snapshots at 1. rewrite map_length.
  split; [eauto | now intros (other & [= <-] & Hrun)].
Qed.

Ltac accepted := apply (decide_correct _ _ _ true); [vm_compute|]; reflexivity.
Ltac refused := intros Hrun; apply (decide_correct _ _ _ false) in Hrun; [discriminate Hrun | vm_compute; reflexivity].
