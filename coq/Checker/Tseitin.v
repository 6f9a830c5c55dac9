(** The rule that gives the clauses of a Boolean gate. *)

From Coq Require Import List Bool BinNat QArith.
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
