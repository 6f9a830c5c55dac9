(** What runs prove: that the assumptions can be met, and that a property is false. *)

From Coq Require Import Bool List BinNat PeanoNat.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Spec.Claims Data.Table Data.Digits.
From Lusproof Require Import Source.Instances Runs.Fractions Runs.Accept Runs.Replay.
Import ListNotations.

Inductive finding :=
| Lasts (steps : N)
| Fails (step : N) (p : path) (e : expr). (** Steps count from 0. *)

(** The free choices of one run, as [Runs.Replay] reads them, and what that run shows. *)
Record trial := Trial { choices : list rows; findings : list finding }.

Definition established (P : program) (main : ident) (f : finding) : Prop :=
  match f with Lasts steps => has_run P main steps | Fails _ p e => falsified P main p e end.

Definition shows (o : oracle) (steps : list snapshot) (f : finding) : bool :=
  match f with
  | Lasts count => N.to_nat count <=? length steps
  | Fails step p e =>
      match nth_error steps (N.to_nat step) with
      | Some now => has_reduced_constants e && negb (implb (active (now p)) (truth o (now p) e))
      | None => false
      end
  end.

Lemma shows_sound P main o steps f :
  run P main (length steps) (history_of o steps) -> shows o steps f = true -> established P main f.
Proof.
  intros Hrun. destruct f as [count|step p e]; simpl.
  - intros Hcount%Nat.leb_le. destruct Hrun as (Hobeys & nd & Hnd & Hdriven). exists (history_of o steps).
    split; [intros p name other Hp Hother n Hn | exists nd; split]; eauto using Nat.lt_le_trans.
  - destruct nth_error as [now|] eqn:Hnow; [|discriminate]. intros [Hplain Hfalse%negb_true_iff]%andb_prop Hvalid.
    assert (Hstep : N.to_nat step < length steps) by (apply nth_error_Some; congruence).
    specialize (Hvalid _ _ Hrun _ Hstep). unfold holds, history_of, reduced_snapshot in Hvalid. simpl in Hvalid.
    rewrite (nth_error_nth _ _ _ Hnow), truth_correct in Hvalid by exact Hplain. congruence.
Qed.

Definition check_trials (P : program) (main : ident) (trials : list trial) : bool :=
  match find_node P main, sites P main with
  | Some nd, Some all =>
      let nodes := of_pairs P in
      let replay := replayer nodes all nd in
      forallb is_plain all && forallb (fun t =>
        let (o, steps) := replay (numbers (choices t)) in
        is_run nodes all nd o steps && forallb (shows o steps) (findings t)) trials
  | _, _ => false
  end.

Theorem check_trials_sound P main trials :
  check_trials P main trials = true -> Forall (established P main) (flat_map findings trials).
Proof.
  unfold check_trials. destruct (find_node P main) as [nd|] eqn:Hnd, (sites P main) as [all|] eqn:Hall; try easy.
  intros [Hplain Htrials]%andb_prop. rewrite forallb_forall in Htrials. apply Forall_flat_map, Forall_forall. intros t Ht%Htrials.
  destruct (replayer _ _ _ _) as [o steps]. apply andb_prop in Ht as [Hrun Hshows].
  apply (is_run_iff _ _ _ _ _ _ Hnd Hall Hplain) in Hrun. rewrite forallb_forall in Hshows.
  apply Forall_forall. eauto using shows_sound.
Qed.
