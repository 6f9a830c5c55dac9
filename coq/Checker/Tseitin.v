(** The rules that give the clauses of a Boolean gate, and of a numeric [if]. *)

From Coq Require Import List Bool BinNat QArith Lqa.
From Lusproof Require Import Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
Import ListNotations.

Definition gate_clauses (out : literal) (g : gate) : list clause :=
  match g with
  | Conjunction operands => (out :: map negate operands) :: map (fun l => [negate out; l]) operands
  | Choice c a b =>
      [ [negate out; negate c; a]; [negate out; c; b]; [negate out; a; b];
        [out; negate c; negate a]; [out; c; negate b]; [out; negate a; negate b] ]
  | _ => []
  end.

(** Each gap says how many to pass over before the next one to keep. *)
Fixpoint picked (candidates : list clause) (gaps : list N) : list clause :=
  match candidates, gaps with
  | c :: candidates, N0 :: gaps => c :: picked candidates gaps
  | _ :: candidates, gap :: gaps => picked candidates (N.pred gap :: gaps)
  | _, _ => []
  end.

Definition tseitin : reader (list clause) :=
  do k <- read a_key; do g <- gate_of k; do gaps <- read (several a_number);
  ret (picked (gate_clauses (Literal true k) g) gaps).

Lemma gate_clauses_sound w v k g : v k == output w v g -> Forall (satisfied (truth v)) (gate_clauses (Literal true k) g).
Proof.
  unfold satisfied; fold (lit_true v).
  destruct g as [|operands|c a b| | |]; try (now constructor); intros Hout%(lit_true_bit v true).
  all: revert Hout; generalize (Literal true k); intros out Hout; cbn [gate_clauses].
  - constructor; [cbn [existsb]; rewrite some_negated, Hout; now destruct (forallb _ _)|].
    apply Forall_map, Forall_forall. intros l Hl. cbn [existsb]. rewrite lit_true_negate, Hout.
    destruct (forallb _ _) eqn:Hall; [|reflexivity]. rewrite forallb_forall in Hall. now rewrite (Hall l Hl).
  - repeat constructor; cbn [existsb]; rewrite ?lit_true_negate, Hout;
      now destruct (lit_true v c), (lit_true v a), (lit_true v b).
Qed.

Lemma picked_sound (P : clause -> Prop) candidates : Forall P candidates -> forall gaps, Forall P (picked candidates gaps).
Proof. induction 1; intros [|[] gaps]; simpl; auto. Qed.

Lemma tseitin_sound w : ensures w tseitin (fun v => Forall (satisfied (truth v))).
Proof. unfold tseitin. walk. intros _ Hgate _. now apply picked_sound, (gate_clauses_sound w). Qed.

(** * Numeric [if]s *)

Fixpoint some_term (s : sum) : positive :=
  match s with
  | Sum Empty _ Empty | Empty => xH
  | Sum Empty _ odd => xI (some_term odd)
  | Sum even _ _ => xO (some_term even)
  end.

Definition turn (first : bool) (f : form) : reader (clause * form) :=
  let k := some_term (terms f) in
  do g <- gate_of k;
  match same_form f (term k), g with
  | true, Select (Some c) a b => ret (if first then ([negate c], a) else ([c], b))
  | true, Select None a _ => ret ([], a)
  | _, _ => reject
  end.

(** Walks down nested [if]s, a bit for each: 1 for the first branch. Gives literals, and what [f] equals if none is true. *)
Fixpoint branch (path : positive) (f : form) : reader (clause * form) :=
  match path with
  | xH => ret ([], f)
  | xO rest | xI rest =>
      do here <- turn (N.odd (Npos path)) f; do there <- branch rest (snd here); ret (fst here ++ fst there, snd there)
  end.

(** An [if] is at most the branch that its conditions take or, by the path's lowest bit, at least that. *)
Definition selection : reader clause :=
  do k <- read a_key; do path <- read a_key; do way <- branch (Pos.div2 path) (term k);
  do j <- atom (Bound (if N.odd (Npos path) then minus (term k) (snd way) else minus (snd way) (term k)) false);
  do l <- literal_of j; ret (l :: fst way).

Section Soundness.
  Variable w : world.

  Definition leads_to (f : form) (v : valuation) (way : clause * form) : Prop :=
    existsb (lit_true v) (fst way) = false -> measure v f == measure v (snd way).

  Lemma turn_sound first f : ensures w (turn first f) (leads_to f).
  Proof.
    unfold turn, leads_to. generalize (some_term (terms f)). intros k.
    destruct (same_form f (term k)) eqn:Hsame; [apply same_form_eq in Hsame as ->|]; walk; [destruct first|];
      cbn [fst snd existsb output selects]; rewrite measure_term, ?lit_true_negate; now try destruct (lit_true v l).
  Qed.
  Local Hint Resolve turn_sound : reader.

  Lemma branch_sound path : forall f, ensures w (branch path f) (leads_to f).
  Proof.
    induction path; intros f; cbn [branch]; walk; unfold leads_to; cbn [fst snd]; try reflexivity;
      rewrite existsb_app, orb_false_iff; now intros Hthere Hhere [->%Hhere ->%Hthere].
  Qed.
  Local Hint Resolve branch_sound : reader.

  Lemma selection_sound : ensures w selection (fun v => satisfied (truth v)).
  Proof.
    unfold selection, satisfied. walk. fold (lit_true v). cbn [existsb]. unfold leads_to. intros -> Hbound Hway _ _.
    destruct (existsb _ _); [apply orb_true_r|]. rewrite orb_false_r. apply Hbound. specialize (Hway eq_refl).
    unfold within; cbn [side strict below]. destruct (N.odd _); rewrite measure_minus; lra.
  Qed.
End Soundness.
