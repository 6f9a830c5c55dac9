(** Deciding whether a list of snapshots is a run. Each test mirrors one definition of [Spec.Semantics]. *)

From Coq Require Import Bool List BinPos PeanoNat.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Data.Table Source.Scalars Source.Instances.
Import ListNotations.

Section Step.
  Variables (nodes : table node) (o : oracle) (past : option snapshot) (now : snapshot).

  (** [here] and [last] are the frames of the instance at [p], looked up once for all its clauses. *)
  Definition satisfied (p : path) (here : frame) (last : option frame) (c : clause) : bool :=
    match c with
    | Equation x e => same_value (variable here x) (eval o here e)
    | Free x t => has_type t (variable here x)
    | Memory m t e =>
        match last, first here with
        | Some last, false => same_value (memory here m) (remembered o p (fun _ => last) m e)
        | _, _ => has_type t (memory here m)
        end
    | Call name results callee arguments clock restart =>
        let there := now (name :: p) in
        match get nodes callee with
        | Some nd =>
            eqb (active there) (active here && as_bool (eval o here clock))
            && eqb (reset there) (reset here || active here && as_bool (eval o here restart))
            && pairwise same_value (map (variable there) (map fst (inputs nd))) (map (eval o here) arguments)
            && pairwise same_value (map (variable here) results) (map (variable there) (outputs nd))
        | None => false
        end
    | Assume e => holds o here e
    end.

  Definition stepped (s : site) : bool :=
    let p := path_of s in
    let here := now p in
    eqb (first here) (reset here || pending past p)
    && forallb (satisfied p here (option_map (fun last => last p) past)) (body (node_of s)).
End Step.

Lemma satisfied_iff P o past now p c :
  satisfied (of_pairs P) o now p (now p) (option_map (fun last => last p) past) c = true <-> satisfies P o past now p c.
Proof.
  destruct c as [| | |name results callee| ]; simpl; try easy.
  - apply same_value_iff.
  - destruct past, (first (now p)); try easy. apply same_value_iff.
  - rewrite get_node. destruct (find_node P callee) as [nd|]; [|split; [easy | now intros (nd & Hnone & _)]].
    rewrite !andb_true_iff, !eqb_true_iff, !same_values_iff.
    split; [exists nd; tauto | intros (other & [= <-] & Hlinked); tauto].
Qed.

Lemma stepped_iff P o past now s :
  stepped (of_pairs P) o past now s = true <-> step P o past now (path_of s) (node_of s).
Proof.
  unfold stepped, step. rewrite andb_true_iff, eqb_true_iff, forallb_forall.
  split; intros [Hfirst Hbody]; (split; [exact Hfirst|]); intros c Hc; now apply satisfied_iff, Hbody.
Qed.

Definition is_driven (nd : node) (f : frame) : bool :=
  active f && negb (reset f) && forallb (fun input => has_type (snd input) (variable f (fst input))) (inputs nd).

Lemma is_driven_iff nd f : is_driven nd f = true <-> driven nd f.
Proof.
  unfold is_driven, driven. rewrite !andb_true_iff, negb_true_iff, forallb_forall. split.
  - intros [[Hactive Hreset] Hinputs]. repeat split; try assumption. intros x t. apply (Hinputs (x, t)).
  - intros (Hactive & Hreset & Hinputs). repeat split; try assumption. intros [x t]. apply Hinputs.
Qed.

Definition blank : snapshot := fun _ => Frame (fun _ => Bool false) (fun _ => Bool false) false false false.

Definition history_of (o : oracle) (steps : list snapshot) : history := History (fun n => nth n steps blank) o.

Section Steps.
  Variable test : option snapshot -> snapshot -> bool.

  Fixpoint each_step (past : option snapshot) (steps : list snapshot) : bool :=
    match steps with [] => true | now :: steps => if test past now then each_step (Some now) steps else false end.

  Lemma each_step_iff steps : forall past, each_step past steps = true <->
    forall n, n < length steps ->
    test match n with O => past | S m => Some (nth m steps blank) end (nth n steps blank) = true.
  Proof.
    induction steps as [|now steps IH]; intros past; [easy|]. cbn [each_step].
    rewrite <- andb_lazy_alt, andb_true_iff, IH. split.
    - intros [Hnow Hlater] [|n] Hn; [exact Hnow|]. apply Nat.succ_lt_mono, Hlater in Hn. now destruct n.
    - intros Hall. split; [exact (Hall 0 (Nat.lt_0_succ _))|]. intros n Hn%Nat.succ_lt_mono%Hall. now destruct n.
  Qed.
End Steps.

Definition is_run (nodes : table node) (all : list site) (main : node) (o : oracle) : list snapshot -> bool :=
  each_step (fun past now => is_driven main (now []) && forallb (stepped nodes o past now) all) None.

Theorem is_run_iff P main nd all o steps : find_node P main = Some nd -> sites P main = Some all ->
  is_run (of_pairs P) all nd o steps = true <-> run P main (length steps) (history_of o steps).
Proof.
  intros Hnd Hall. unfold is_run. rewrite each_step_iff. split.
  - intros Hsteps. split.
    + intros p name other Hinstance Hother n [_ Hsites]%Hsteps%andb_prop.
      apply (stepped_iff P _ _ _ (Site p name other)), (proj1 (forallb_forall _ _) Hsites).
      eapply sites_complete; eassumption.
    + exists nd. split; [exact Hnd|]. now intros n [Hdriven%is_driven_iff _]%Hsteps%andb_prop.
  - intros (Hobeys & other & Hother & Hdriven) n Hn. assert (other = nd) as -> by congruence.
    apply andb_true_intro. split; [now apply is_driven_iff, Hdriven|].
    apply forallb_forall. intros s [Hinstance Hnode]%(sites_sound _ _ _ _ Hall).
    apply stepped_iff. exact (Hobeys _ _ _ Hinstance Hnode n Hn).
Qed.
