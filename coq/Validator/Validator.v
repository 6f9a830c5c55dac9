(** The validator of normalization, inlining and slicing.

    It accepts an NLustre node only if every run of the source is, seen through a dictionary, a run of that node.
    Equations of the source that the node leaves out need no argument. *)

From Coq Require Import Bool List BinPos BinNat.
From Lusproof Require Import Spec.Values Spec.Claims Data.Table Data.Digits.
From Lusproof Require Import Source.Scalars Source.Instances Source.Places Source.Rules Source.Contracts.
From Lusproof Require Import NLustre.Syntax NLustre.Semantics Validator.Extension Validator.Translate Validator.Links.
Import ListNotations.

(** A property of the source, and what it is to become. *)
Record restatement := Restates { source : assertion; flat : expr }.

(** A main node is driven as [Spec.Semantics.driven] says. Nothing is known of how a callee is. *)
Inductive role := AsMain | AsCallee.

Record translation := Translation {
  of_program : Core.program;
  root : ident;
  root_role : role;
  guarantees : list (ident * assertion); (** They are proved already, and the flat node may assume them. *)
  flat_node : node;
  restatements : list restatement;
  link_data : list rows
}.

(** Three numbers a link: the instance, the part, and the stream or 0. *)
Fixpoint read_links (paths : table Core.path) (data : list N) : list link :=
  match data with
  | i :: c :: y :: data =>
      match place paths i c with
      | Some (p, pt) => Link p pt match y with Npos y => Some y | N0 => None end :: read_links paths data
      | None => []
      end
  | _ => []
  end.

Definition root_rules (t : translation) : list (Core.path * rule) :=
  match root_role t, Meaning.find_node (of_program t) (root t) with
  | AsMain, Some nd => main_rules nd
  | _, _ => []
  end.

Definition all_rules (t : translation) (all : list site) : list (Core.path * rule) :=
  let nodes := of_pairs (of_program t) in
  root_rules t ++ flat_map (fun s => guarantee_rules (guarantees t) s ++ site_rules nodes s) all.

Definition is_assumption (l : link) : bool := match about l with Assumed _ => true | _ => false end.

Definition origins_of (links : list link) : table link :=
  of_pairs (flat_map (fun l => match stream l with Some y => [(y, l)] | None => [] end) links).

Definition streams_of (nd : node) : table equation := of_pairs (map (fun eq => (defined eq, eq)) (equations nd)).

Definition validate (t : translation) : bool :=
  match sites (of_program t) (root t) with
  | None => false
  | Some all =>
      let links := read_links (numbered 1 (map path_of all)) (numbers (link_data t)) in
      match dictionary (shelve (all_rules t all)) (streams_of (flat_node t)) (origins_of links) links with
      | None => false
      | Some D =>
          ordered 1%positive (equations (flat_node t))
          && pairwise (fun e l => is (look D (instance l) (about l)) e)
               (assumptions (flat_node t)) (filter is_assumption links)
          && forallb (fun r => is (restate_assertion D [] (source r)) (flat r)) (restatements t)
      end
  end.

Definition source_run (t : translation) : nat -> Meaning.history -> Prop :=
  match root_role t with
  | AsMain => Meaning.run (of_program t) (root t)
  | AsCallee => Meaning.obeys (of_program t) (root t)
  end.

Definition guarantees_hold (t : translation) : Prop := all_guaranteed (of_program t) (guarantees t).

Lemma all_rules_obeyed t all N S n : guarantees_hold t -> sites (of_program t) (root t) = Some all ->
  source_run t N S -> n < N ->
  Forall (obeyed (Meaning.answers S) (Meaning.before S n) (Meaning.at_step S n)) (all_rules t all).
Proof.
  unfold source_run, all_rules, root_rules. intros Hknown Hall Hrun Hn. apply Forall_app. split.
  - destruct (root_role t); [|constructor]. destruct Hrun as (_ & nd & -> & Hdriven). auto using main_rules_obeyed.
  - assert (Hobeys : Meaning.obeys (of_program t) (root t) N S) by (destruct (root_role t); apply Hrun).
    apply Forall_flat_map, Forall_forall. intros s Hs%(sites_sound _ _ _ _ Hall). apply Forall_app. split.
    + eapply guarantee_rules_obeyed; eassumption.
    + apply site_rules_obeyed. destruct Hs as [Hinstance Hnode]. exact (Hobeys _ _ _ Hinstance Hnode n Hn).
Qed.

Lemma streams_of_in nd y eq : get (streams_of nd) y = Some eq -> defined eq = y /\ In eq (equations nd).
Proof. now intros (other & [= <- <-] & Hin)%of_pairs_in%in_map_iff. Qed.

Lemma pairwise_in {A B} (related : A -> B -> bool) l :
  forall m a, pairwise related l m = true -> In a l -> exists b, In b m /\ related a b = true.
Proof.
  induction l as [|head l IH]; intros [|b m] a; try easy. intros [Hhead Hrest]%andb_prop [<-|Hin]; simpl; [eauto|].
  destruct (IH _ _ Hrest Hin) as (c & Hc & Hrelated). eauto.
Qed.

Theorem validate_sound t : validate t = true -> guarantees_hold t -> forall N S, source_run t N S ->
  exists H, run (flat_node t) N H /\ forall r n, In r (restatements t) -> n < N ->
    as_bool (value_at H n (flat r)) = met (Meaning.answers S) (Meaning.at_step S n) (source r).
Proof.
  unfold validate. destruct sites as [all|] eqn:Hall; [|discriminate]. set (links := read_links _ _).
  destruct dictionary as [D|] eqn:HD; [|discriminate].
  intros [[Hordered Hassumed]%andb_prop Hrestated]%andb_prop Hknown N S Hrun.
  pose (wanted n y := match get (origins_of links) y with
    | Some l => copied (Meaning.at_step S n (instance l)) (about l) | None => Bool false end).
  destruct (extension _ (Meaning.answers S) wanted Hordered) as (H & Horacle & Hequations & Hcopies).
  assert (Hfaithful : forall n, n < N -> faithful S H n D).
  { refine (dictionary_sound _ _ _ N S H _ _ _ _ _ HD).
    - intros n p pt r Hn [Hsubject Hr]%shelve_in. split; [exact Hsubject|]. rewrite Horacle.
      exact (proj1 (Forall_forall _ _) (all_rules_obeyed _ _ _ _ _ Hknown Hall Hrun Hn) _ Hr).
    - intros n y eq [Hy Hin]%streams_of_in. auto.
    - intros n y ty l [_ Hin]%streams_of_in Hl. specialize (Hcopies n _ _ Hin). unfold wanted in Hcopies.
      now rewrite Hl in Hcopies. }
  exists H. split.
  - intros n Hn. split; [auto|]. intros e He.
    destruct (pairwise_in _ _ _ _ Hassumed He) as (l & [_ Hl]%filter_In & Hstands%is_eq%(Hfaithful n Hn)).
    unfold is_assumption in Hl. now destruct (about l).
  - intros r n Hr%(proj1 (forallb_forall _ _) Hrestated)%is_eq Hn. rewrite <- Horacle.
    unfold value_at. rewrite (restate_assertion_sound _ _ _ _ _ _ _ (Hfaithful n Hn) Hr). unfold met. now rewrite !app_nil_r.
Qed.

(** What certificates use. They name a restatement by its place in the list. *)
Section Conclusions.
  Variable t : translation.
  Hypothesis validated : validate t = true.
  Hypothesis known : guarantees_hold t.

  (** For a main node this is [valid], and for a callee it is [guaranteed]. *)
  Definition proved (r : restatement) : Prop :=
    forall N S, source_run t N S -> forall n, n < N ->
    met (Meaning.answers S) (Meaning.at_step S n) (source r) = true.

  Theorem transfer : Forall (invariant (flat_node t)) (map flat (restatements t)) -> Forall proved (restatements t).
  Proof.
    rewrite Forall_map, !Forall_forall. intros Hinvariant r Hr N S Hrun n Hn.
    destruct (validate_sound t validated known N S Hrun) as (H & HH & Hsame).
    rewrite <- Hsame by assumption. exact (Hinvariant r Hr N H HH n Hn).
  Qed.

  Theorem no_first_step : Forall (invariant (flat_node t)) [Const (Bool false)] -> forall S, ~ source_run t 1 S.
  Proof.
    intros Hfalse%Forall_inv S Hrun. destruct (validate_sound t validated known 1 S Hrun) as (H & HH & _).
    discriminate (Hfalse 1 H HH 0 (le_n 1)).
  Qed.

  (** What a later translation may assume. *)
  Definition guarantees_after : list (ident * assertion) :=
    guarantees t
    ++ match root_role t with AsCallee => map (fun r => (root t, source r)) (restatements t) | AsMain => [] end.

  Theorem compose : Forall proved (restatements t) -> all_guaranteed (of_program t) guarantees_after.
  Proof.
    intros Hproved. apply Forall_app. split; [exact known|]. unfold proved, source_run in Hproved.
    destruct (root_role t); [constructor | now apply Forall_map].
  Qed.
End Conclusions.
