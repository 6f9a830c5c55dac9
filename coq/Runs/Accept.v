(** Deciding whether a list of snapshots stands for a run. Each test mirrors one definition of [Spec.Semantics]. *)

From Coq Require Import Bool List BinPos PeanoNat.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Data.Table.
From Lusproof Require Import Source.Scalars Source.Instances Runs.Fractions.
Import ListNotations.

Definition recalled (o : oracle) (last : frame) (m : ident) (e : expr) : value :=
  if active last then evaluate o last e else memory last m.

Section Step.
  Variables (nodes : table node) (o : oracle) (past : option snapshot) (now : snapshot).

  (** [here] and [last] are the frames of the instance at [p], looked up once for all its clauses. *)
  Definition satisfied (p : path) (here : frame) (last : option frame) (c : clause) : bool :=
    match c with
    | Equation x e => equivalent (variable here x) (evaluate o here e)
    | Free x t => has_type t (variable here x)
    | Memory m t e =>
        match last, first here with
        | Some last, false => equivalent (memory here m) (recalled o last m e)
        | _, _ => has_type t (memory here m)
        end
    | Call name results callee arguments clock restart =>
        let there := now (name :: p) in
        match get nodes callee with
        | Some nd =>
            eqb (active there) (active here && truth o here clock)
            && eqb (reset there) (reset here || active here && truth o here restart)
            && pairwise equivalent (map (variable there) (map fst (inputs nd))) (map (evaluate o here) arguments)
            && pairwise equivalent (map (variable here) results) (map (variable there) (outputs nd))
        | None => false
        end
    | Assume e => implb (active here) (truth o here e)
    end.

  Definition stepped (s : site) : bool :=
    let p := path_of s in
    let here := now p in
    let last := option_map (fun last => last p) past in
    eqb (first here) (reset here || pending (option_map (fun last _ => last) last) p)
    && forallb (satisfied p here last) (body (node_of s)).
End Step.

Definition reduced_snapshot (now : snapshot) : snapshot := fun p => reduced_frame (now p).

Definition is_plain_clause (c : clause) : bool :=
  match c with
  | Equation _ e | Memory _ _ e | Assume e => has_reduced_constants e
  | Free _ _ => true
  | Call _ _ _ arguments clock restart => forallb has_reduced_constants (clock :: restart :: arguments)
  end.

Definition is_plain (s : site) : bool := forallb is_plain_clause (body (node_of s)).

Lemma equivalent_lists l : forall m, pairwise equivalent l m = true <-> map reduced l = map reduced m.
Proof.
  induction l as [|v l IH]; intros [|w m]; simpl; rewrite ?andb_true_iff, ?equivalent_iff, ?IH; intuition congruence.
Qed.

Lemma satisfied_iff P o past now p c : is_plain_clause c = true ->
  satisfied (of_pairs P) o now p (now p) (option_map (fun last => last p) past) c = true
  <-> satisfies P (reduced_oracle o) (option_map reduced_snapshot past) (reduced_snapshot now) p c.
Proof.
  destruct c as [| | |name results callee arguments| ]; unfold satisfies, holds, reduced_snapshot; simpl; intros Hplain.
  - rewrite evaluate_correct by exact Hplain. apply equivalent_iff.
  - now rewrite reduced_type.
  - destruct past as [last|], (first (now p)); simpl; rewrite ?reduced_type; try easy.
    unfold remembered, recalled. rewrite evaluate_correct by exact Hplain. simpl.
    destruct (active (last p)); apply equivalent_iff.
  - apply andb_prop in Hplain as [Hclock [Hrestart Harguments]%andb_prop].
    rewrite get_node. destruct (find_node P callee) as [nd|]; [|split; [easy | now intros (nd & Hnone & _)]].
    rewrite !truth_correct by assumption. rewrite forallb_forall in Harguments.
    rewrite (map_ext_in _ _ arguments (fun e He => evaluate_correct o (now p) e (Harguments e He))).
    rewrite !andb_true_iff, !eqb_true_iff, !equivalent_lists, !(map_map _ reduced).
    split; [exists nd; tauto | intros (other & [= <-] & Hlinked); tauto].
  - now rewrite truth_correct.
Qed.

Lemma stepped_iff P o past now s : is_plain s = true ->
  stepped (of_pairs P) o past now s = true
  <-> step P (reduced_oracle o) (option_map reduced_snapshot past) (reduced_snapshot now) (path_of s) (node_of s).
Proof.
  unfold is_plain, stepped, step. rewrite andb_true_iff, eqb_true_iff, !forallb_forall. intros Hplain.
  split; intros [Hfirst Hbody]; (split; [now destruct past|]); intros c Hc;
    now apply (satisfied_iff _ _ _ _ _ _ (Hplain c Hc)), Hbody.
Qed.

Definition is_driven (nd : node) (f : frame) : bool :=
  active f && negb (reset f) && forallb (fun input => has_type (snd input) (variable f (fst input))) (inputs nd).

Lemma is_driven_iff nd f : is_driven nd f = true <-> driven nd (reduced_frame f).
Proof.
  unfold is_driven, driven. rewrite !andb_true_iff, negb_true_iff, forallb_forall. simpl. split.
  - intros [[Hactive Hreset] Hinputs]. repeat split; try assumption. intros x t. rewrite reduced_type. apply (Hinputs (x, t)).
  - intros (Hactive & Hreset & Hinputs). repeat split; try assumption. intros [x t]. rewrite <- reduced_type. apply Hinputs.
Qed.

Definition blank : snapshot := fun _ => Frame (fun _ => Bool false) (fun _ => Bool false) false false false.

Definition history_of (o : oracle) (steps : list snapshot) : history :=
  History (fun n => reduced_snapshot (nth n steps blank)) (reduced_oracle o).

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

Theorem is_run_iff P main nd all o steps :
  find_node P main = Some nd -> sites P main = Some all -> forallb is_plain all = true ->
  is_run (of_pairs P) all nd o steps = true <-> run P main (length steps) (history_of o steps).
Proof.
  intros Hnd Hall Hplain. unfold is_run. rewrite forallb_forall in Hplain. rewrite each_step_iff. split.
  - intros Hsteps. split.
    + intros p name other Hinstance Hother n [_ Hsites]%Hsteps%andb_prop.
      pose proof (sites_complete _ _ _ _ _ Hall Hinstance _ Hother) as Hs. rewrite forallb_forall in Hsites.
      apply Hsites in Hs as Hstepped. apply stepped_iff in Hstepped; [now destruct n | auto].
    + exists nd. split; [exact Hnd|]. now intros n [Hdriven%is_driven_iff _]%Hsteps%andb_prop.
  - intros (Hobeys & other & Hother & Hdriven) n Hn. assert (other = nd) as -> by congruence.
    apply andb_true_intro. split; [now apply is_driven_iff, Hdriven|].
    apply forallb_forall. intros s Hs. apply stepped_iff; [auto|].
    destruct (sites_sound _ _ _ _ Hall Hs) as [Hinstance Hnode], n; exact (Hobeys _ _ _ Hinstance Hnode _ Hn).
Qed.
