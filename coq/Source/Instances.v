(** All the instances under a node, callers first. [core::Instances] lists them in the same order. *)

From Coq Require Import List BinPos.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Data.Table.
Import ListNotations.

Record site := Site { path_of : path; name_of : ident; node_of : node }.

Lemma get_node P name : get (of_pairs P) name = find_node P name.
Proof. induction P as [|[other nd] P IH]; simpl; [|rewrite get_set, IH]; reflexivity. Qed.

Section Unfolding.
  Variable nodes : table node.

  Definition site_at (p : path) (name : ident) : list site :=
    match get nodes name with Some nd => [Site p name nd] | None => [] end.

  Definition callees (s : site) : list site :=
    flat_map (fun c => match c with Call name _ callee _ _ _ => site_at (name :: path_of s) callee | _ => [] end)
      (body (node_of s)).

  (** [None] if the calls go deeper than [depth]. *)
  Fixpoint descend (depth : nat) (level : list site) : option (list site) :=
    match level, depth with
    | [], _ => Some []
    | _, O => None
    | _, S depth => option_map (app level) (descend depth (flat_map callees level))
    end.

  Lemma descend_spec depth : forall level all, descend depth level = Some all ->
    incl level all /\ (forall s, In s all -> incl (callees s) all)
    /\ forall Q : site -> Prop, (forall s t, Q s -> In t (callees s) -> Q t) ->
       (forall s, In s level -> Q s) -> forall s, In s all -> Q s.
  Proof.
    induction depth as [|depth IH]; intros [|head tail] all Hall; try discriminate.
    1, 2: injection Hall as <-; repeat split; easy.
    cbn [descend] in Hall. set (level := head :: tail) in *.
    destruct (descend depth _) as [below|] eqn:Hbelow; [|discriminate].
    assert (all = level ++ below) as -> by (injection Hall; auto).
    destruct (IH _ _ Hbelow) as (Hnext & Hclosed & Hleast). repeat split.
    - apply incl_appl, incl_refl.
    - intros s [Hs|Hs]%in_app_or; apply incl_appr; [|auto].
      intros t Ht. apply Hnext, in_flat_map. eauto.
    - intros Q Hstep Hlevel s [Hs|Hs]%in_app_or; [auto|].
      apply (Hleast Q Hstep); [|exact Hs]. intros t (u & Hu & Ht)%in_flat_map. eauto.
  Qed.
End Unfolding.

Definition sites (P : program) (root : ident) : option (list site) :=
  let nodes := of_pairs P in descend nodes (length P) (site_at nodes [] root).

Definition is_instance (P : program) (root : ident) (s : site) : Prop :=
  instance P root (path_of s) (name_of s) /\ find_node P (name_of s) = Some (node_of s).

Lemma in_site_at P p name s :
  In s (site_at (of_pairs P) p name) <-> path_of s = p /\ name_of s = name /\ find_node P name = Some (node_of s).
Proof.
  unfold site_at. rewrite get_node. destruct s as [q other nd], (find_node P name); simpl; intuition congruence.
Qed.

Lemma sites_sound P root all s : sites P root = Some all -> In s all -> is_instance P root s.
Proof.
  intros (_ & _ & Hleast)%descend_spec. apply Hleast; unfold is_instance.
  - intros caller t [Hinstance Hnode] ([] & Hc & Ht)%in_flat_map; try contradiction.
    apply in_site_at in Ht as (-> & -> & Ht). eauto using instance_call.
  - intros t (-> & -> & Ht)%in_site_at. auto using instance_root.
Qed.

Lemma sites_complete P root all p name : sites P root = Some all -> instance P root p name ->
  forall nd, find_node P name = Some nd -> In (Site p name nd) all.
Proof.
  intros (Hroot & Hclosed & _)%descend_spec.
  induction 1 as [|p caller above name results callee arguments clock restart _ IH Habove Hcall]; intros nd Hnd.
  - apply Hroot, in_site_at. auto.
  - apply (Hclosed _ (IH _ Habove)), in_flat_map. eexists. split; [exact Hcall|]. apply in_site_at. auto.
Qed.
