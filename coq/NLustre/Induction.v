(** k-induction on finite runs (Sheeran, Singh and Stålmarck, FMCAD 2000), and strengthening. *)

From Coq Require Import List Bool Arith Lia.
From Lusproof Require Import NLustre.Syntax NLustre.Semantics NLustre.Denotation.
Import ListNotations.

Lemma k_ind (k N : nat) (P : nat -> Prop) :
  (forall n, n < k -> n < N -> (forall m, m < n -> P m) -> P n) ->
  (forall n, k + n < N -> (forall m, m < k -> P (m + n)) -> P (k + n)) ->
  forall n, n < N -> P n.
Proof.
  intros Hbase Hstep n. induction n as [n IH] using lt_wf_ind. intros Hn. destruct (lt_dec n k) as [Hk|Hk].
  - apply Hbase; trivial. intros m Hm. apply IH; lia.
  - replace n with (k + (n - k)) by lia. apply Hstep; [lia|]. intros m Hm. apply IH; lia.
Qed.

Definition always (nd : node) (es : list expr) : Prop := Forall (invariant nd) es.

Section Goals.
  (** [facts] have been proved before, and [claims] are to be proved together. *)
  Variables (nd : node) (facts claims : list expr).

  (** On the steps from [start] to [last + start], the claims hold at the last if they hold at the others. *)
  Definition window (start last : nat) : Prop := forall H,
    (forall i, i <= last -> denot_node nd H (i + start) = true) ->
    (forall i, i <= last -> all_true H facts (i + start) = true) ->
    (forall i, i < last -> all_true H claims (i + start) = true) ->
    all_true H claims (last + start) = true.

  Definition base_case (i : nat) : Prop := window 0 i.
  Definition inductive_step (k : nat) : Prop := forall n, window n k.

  Fixpoint base_cases (k : nat) : Prop := match k with O => True | S i => base_cases i /\ base_case i end.

  Lemma base_cases_below k i : base_cases k -> i < k -> base_case i.
  Proof.
    induction k as [|k IH]; [easy|]. intros [Hbelow Hlast] Hi.
    destruct (Nat.eq_dec i k) as [->|Hother]; [exact Hlast | apply IH; [exact Hbelow | lia]].
  Qed.

  Theorem k_induction k : always nd facts -> base_cases k -> inductive_step k -> always nd claims.
  Proof.
    unfold always. rewrite !Forall_forall. intros Hfacts Hbase Hstep e He N H Hrun n Hn.
    revert e He. apply all_true_spec. revert n Hn.
    assert (Hwindow : forall start last, window start last -> last + start < N ->
      (forall i, i < last -> all_true H claims (i + start) = true) -> all_true H claims (last + start) = true).
    { intros start last Hgoal Hlast. apply Hgoal; intros i Hi; [apply (denot_node_correct _ _ _ Hrun); lia|].
      apply all_true_spec. intros e He. apply (Hfacts e He N H Hrun). lia. }
    apply (k_ind k); [|auto]. intros n Hk Hn Hbefore. rewrite <- (Nat.add_0_r n).
    apply Hwindow; [now apply base_cases_below with k | lia | intros i Hi; apply Hbefore; lia].
  Qed.
End Goals.

Lemma no_facts nd : always nd [].
Proof. constructor. Qed.

Lemma more_facts nd earlier others : always nd earlier -> always nd others -> always nd (earlier ++ others).
Proof. intros Hearlier Hothers. now apply Forall_app. Qed.

(** To prove some properties, it is enough to prove them together with any lemmas. *)
Theorem strengthening nd properties lemmas : always nd (properties ++ lemmas) -> always nd properties.
Proof. now intros [Hproperties _]%Forall_app. Qed.
