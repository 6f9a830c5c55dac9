(** What is proved of a node once holds of each of its instances. *)

From Coq Require Import List BinPos.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics.
From Lusproof Require Import Source.Instances Source.Rules.
Import ListNotations.

(** [a] is met in the node [name], whatever its inputs, its clock and its resets. *)
Definition guaranteed (P : program) (name : ident) (a : assertion) : Prop :=
  forall N H, obeys P name N H -> forall n, n < N -> met (answers H) (at_step H n) a = true.

Definition all_guaranteed (P : program) : list (ident * assertion) -> Prop :=
  Forall (fun g => guaranteed P (fst g) (snd g)).

(** The history of the instance at [p] and all under it. *)
Definition under (p : path) (H : history) : history := History (fun n q => at_step H n (q ++ p)) (answers H).

Lemma instance_under P root p name q other :
  instance P root p name -> instance P name q other -> instance P root (q ++ p) other.
Proof. intros Hp. induction 1; simpl; eauto using instance_call. Qed.

Lemma obeys_under P root N H p name : obeys P root N H -> instance P root p name -> obeys P name N (under p H).
Proof.
  intros Hobeys Hp q other nd Hq Hnd n Hn.
  destruct (Hobeys _ _ _ (instance_under _ _ _ _ _ _ Hp Hq) Hnd n Hn) as [Hfirst Hbody].
  split; [now destruct n|]. intros c Hc%Hbody. now destruct c, n.
Qed.

Definition guarantee_rules (known : list (ident * assertion)) (s : site) : list (path * rule) :=
  bindings xI (path_of s) 1%positive (map snd (filter (fun g => Pos.eqb (fst g) (name_of s)) known)).

Lemma guarantee_rules_obeyed P root N H known s n :
  all_guaranteed P known -> obeys P root N H -> is_instance P root s -> n < N ->
  Forall (obeyed (answers H) (before H n) (at_step H n)) (guarantee_rules known s).
Proof.
  intros Hknown Hobeys [Hinstance _] Hn. apply bindings_obeyed.
  intros e (g & <- & [Hg Hname%Pos.eqb_eq]%filter_In)%in_map_iff. rewrite <- Hname in Hinstance.
  exact (proj1 (Forall_forall _ _) Hknown g Hg N _ (obeys_under _ _ _ _ _ _ Hobeys Hinstance) n Hn).
Qed.
