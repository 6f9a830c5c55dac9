(** The circuit that gives each variable of a proof its meaning.

    A proof defines its own variables, each by a gate over earlier ones. Such definitions always have a solution,
    so whatever follows from them follows from nothing. *)

From Coq Require Import List Bool ZArith QArith Qround.
From Lusproof Require Import Data.Table Spec.Values NLustre.Syntax Checker.Linear Checker.Propagation.
Import ListNotations.
Local Open Scope Q_scope.

Variant operator : Set := FloorOf | Product | Quotient | Remainder | Ratio | Unknown (s : sort) (f : ident).

Variant gate : Set :=
  | Stream (s : sort) (x : ident) (step : N)
  | Conjunction (operands : list literal)
  | Choice (c a b : literal)
  | Atom (b : bound)
  | Select (c : option literal) (f g : form) (** Without a condition, a name for [f]. *)
  | Term (op : operator) (arguments : list form).

Definition circuit : Type := table gate.

(** * Meaning *)

(** The streams in a window of steps, and the oracle. *)
Record world : Type := World { streams : N -> ident -> value; choices : oracle }.

(** Booleans count as 0 and 1, so that one valuation serves all variables. *)
Definition valuation : Type := positive -> Q.
Definition bit (b : bool) : Q := if b then 1 else 0.
Definition truth (v : valuation) (k : positive) : bool := negb (is_zero (v k)).
Definition lit_true (v : valuation) : literal -> bool := is_true (truth v).
Definition selects (v : valuation) (c : option literal) : bool := match c with Some l => lit_true v l | None => true end.

Definition reading (s : sort) (x : value) : Q :=
  match s with BoolSort => bit (as_bool x) | IntSort => inject_Z (as_int x) | RealSort => as_real x end.

Definition operate (o : oracle) (op : operator) (arguments : list Q) : Q :=
  let a := nth 0 arguments 0 in
  let b := nth 1 arguments 0 in
  match op with
  | FloorOf => inject_Z (Qfloor a)
  | Product => a * b
  | Quotient => reading IntSort (apply_binary o Div (Int (Qfloor a)) (Int (Qfloor b)))
  | Remainder => reading IntSort (apply_binary o Mod (Int (Qfloor a)) (Int (Qfloor b)))
  | Ratio => reading RealSort (apply_binary o RealDiv (Real a) (Real b))
  | Unknown s f => reading s (ask o (Imported f) arguments)
  end.

Definition output (w : world) (v : valuation) (g : gate) : Q :=
  match g with
  | Stream s x step => reading s (streams w step x)
  | Conjunction operands => bit (forallb (lit_true v) operands)
  | Choice c a b => bit (if lit_true v c then lit_true v a else lit_true v b)
  | Atom b => bit (belowb (strict b) (measure v (side b)))
  | Select c f g => if selects v c then measure v f else measure v g
  | Term op arguments => operate (choices w) op (map (measure v) arguments)
  end.

Definition solves (w : world) (v : valuation) (c : circuit) : Prop :=
  even_integers v /\ all (fun k g => v k == output w v g) c.

Lemma is_zero_compat a b : a == b -> is_zero a = is_zero b.
Proof. intros Heq. apply eq_true_iff_eq. now rewrite !is_zero_spec, Heq. Qed.

Lemma truth_bit v k b : v k == bit b -> truth v k = b.
Proof. intros Heq. unfold truth. rewrite (is_zero_compat _ _ Heq). now destruct b. Qed.

Lemma operate_compat o op xs ys : Forall2 Qeq xs ys -> operate o op xs == operate o op ys.
Proof.
  intros Hall.
  assert (Hnth : forall i, nth i xs 0 == nth i ys 0) by (induction Hall; intros []; simpl; easy).
  assert (Hred : map Qred xs = map Qred ys) by (clear Hnth; induction Hall; simpl; f_equal; auto using Qred_complete).
  pose proof (Hnth 0%nat) as Ha. pose proof (Hnth 1%nat) as Hb.
  destruct op; unfold operate; rewrite ?(Qfloor_comp _ _ Ha), ?(Qfloor_comp _ _ Hb); try reflexivity.
  - now rewrite Ha, Hb.
  - cbn [apply_binary reading as_real]. unfold ask; cbn [map].
    rewrite (Qred_complete _ _ Ha), (Qeqb_comp _ _ Hb 0 0 (Qeq_refl 0)).
    destruct (Qeq_bool _ 0); [reflexivity | now rewrite !Qred_correct, Ha, Hb].
  - unfold ask. now rewrite Hred.
Qed.

(** * A gate reads only variables that are already defined *)

Definition has (c : circuit) (k : positive) : bool := match get c k with Some _ => true | None => false end.
Definition has_literal (c : circuit) (l : literal) : bool := let 'Literal _ k := l in has c k.

Fixpoint has_sum (c : circuit) (s : sum) {struct s} : bool :=
  match s, c with
  | Empty, _ => true
  | Sum even q odd, Branch ce _ co => (is_zero q || has c xH) && has_sum ce even && has_sum co odd
  | Sum _ _ _, Leaf => false
  end.

Definition has_form (c : circuit) (f : form) : bool := has_sum c (terms f).

Definition has_operands (c : circuit) (g : gate) : bool :=
  match g with
  | Stream _ _ _ => true
  | Conjunction operands => forallb (has_literal c) operands
  | Choice x a b => has_literal c x && has_literal c a && has_literal c b
  | Atom b => has_form c (side b)
  | Select x f g => match x with Some l => has_literal c l | None => true end && has_form c f && has_form c g
  | Term _ arguments => forallb (has_form c) arguments
  end.

Definition agree (c : circuit) (v u : valuation) : Prop := forall k, has c k = true -> v k == u k.

Lemma has_literal_agree c v u l : agree c v u -> has_literal c l = true -> lit_true v l = lit_true u l.
Proof. destruct l as [sign k]. intros Hagree Hk%Hagree. simpl. unfold truth. now rewrite (is_zero_compat _ _ Hk). Qed.

Lemma has_form_agree c v u f : agree c v u -> has_form c f = true -> measure v f == measure u f.
Proof.
  intros Hagree Hhas. apply Qplus_inj_r. revert c v u Hagree Hhas. unfold has_form.
  induction (terms f) as [|even IHe q odd IHo]; intros [|ce here co] v u Hagree; try easy.
  cbn [has_sum total]. rewrite !andb_true_iff, orb_true_iff, is_zero_spec. intros [[Hq He] Ho].
  rewrite (IHe ce _ (fun k => u k~0%positive) (fun k => Hagree k~0%positive) He).
  rewrite (IHo co _ (fun k => u k~1%positive) (fun k => Hagree k~1%positive) Ho).
  destruct Hq as [-> | ->%Hagree]; ring.
Qed.

Lemma has_operands_agree w c v u g : agree c v u -> has_operands c g = true -> output w v g == output w u g.
Proof.
  intros Hagree. pose proof (fun l => has_literal_agree c v u l Hagree) as Hlit.
  pose proof (fun f => has_form_agree c v u f Hagree) as Hform.
  destruct g as [s x step|operands|x a b|b|x f g|op arguments]; simpl; rewrite ?andb_true_iff.
  - reflexivity.
  - intros Hhas. enough (forallb (lit_true v) operands = forallb (lit_true u) operands) as -> by reflexivity.
    induction operands; simpl in *; [|apply andb_true_iff in Hhas as []]; f_equal; auto.
  - now intros [[->%Hlit ->%Hlit] ->%Hlit].
  - intros Heq%Hform. erewrite (eq_true_iff_eq (belowb _ _)); [reflexivity|]. now rewrite !belowb_spec, Heq.
  - intros [[Hx Hf] Hg]. destruct x as [l|]; simpl; [rewrite (Hlit l Hx); destruct (lit_true u l)|]; auto.
  - intros Hhas. apply operate_compat.
    induction arguments; simpl in *; [|apply andb_true_iff in Hhas as []]; constructor; auto.
Qed.

(** * Only an integer may have an even number *)

Definition integer_gate (g : gate) : bool :=
  match g with
  | Stream RealSort _ _ | Term (Ratio | Unknown RealSort _) _ => false
  | Select _ f g => integer_form f && integer_form g
  | Term Product arguments => forallb integer_form arguments
  | _ => true
  end.

Lemma integer_gate_sound w v g : even_integers v -> integer_gate g = true -> integer (output w v g).
Proof.
  intros Hv. assert (Hbit : forall b, integer (bit b)) by (intros []; now apply is_whole_integer).
  destruct g as [[] x step| | | |c f g|[| | | | |[] f] arguments]; try discriminate;
    cbn [integer_gate output operate reading]; auto using integer_inject.
  - intros [Hf Hg]%andb_true_iff. destruct (selects v c); now apply integer_form_sound.
  - intros Hall. enough (forall i, integer (nth i (map (measure v) arguments) 0)) by auto using integer_mul.
    induction arguments; intros []; simpl in *; try apply (Hbit false);
      apply andb_true_iff in Hall as []; auto using integer_form_sound.
Qed.

(** * Definitions *)

Fixpoint same_list {A} (same : A -> A -> bool) (a b : list A) : bool :=
  match a, b with [], [] => true | x :: a, y :: b => same x y && same_list same a b | _, _ => false end.

Lemma same_list_eq {A} (same : A -> A -> bool) :
  (forall x y, same x y = true -> x = y) -> forall a b, same_list same a b = true -> a = b.
Proof. intros Hsame. induction a; intros [|y b]; try easy. intros []%andb_true_iff. f_equal; auto. Qed.

Definition same_sort (s t : sort) : bool :=
  match s, t with BoolSort, BoolSort | IntSort, IntSort | RealSort, RealSort => true | _, _ => false end.

Lemma same_sort_eq s t : same_sort s t = true -> s = t.
Proof. now destruct s, t. Qed.

Definition same_operator (a b : operator) : bool :=
  match a, b with
  | FloorOf, FloorOf | Product, Product | Quotient, Quotient | Remainder, Remainder | Ratio, Ratio => true
  | Unknown s f, Unknown t g => same_sort s t && Pos.eqb f g
  | _, _ => false
  end.

Lemma same_operator_eq a b : same_operator a b = true -> a = b.
Proof. destruct a, b; try easy. now intros [->%same_sort_eq ->%Pos.eqb_eq]%andb_true_iff. Qed.

Definition same_gate (g h : gate) : bool :=
  match g, h with
  | Conjunction a, Conjunction b => same_list same_literal a b
  | Choice c a b, Choice d x y => same_literal c d && same_literal a x && same_literal b y
  | Atom (Bound f s), Atom (Bound g t) => eqb s t && same_form f g
  | Select (Some c) a b, Select (Some d) x y => same_literal c d && same_form a x && same_form b y
  | Select None a b, Select None x y => same_form a x && same_form b y
  | Term op a, Term other b => same_operator op other && same_list same_form a b
  | _, _ => false
  end.

Lemma same_gate_eq g h : same_gate g h = true -> g = h.
Proof.
  destruct g as [| | |[]|[]|], h as [| | |[]|[]|]; try discriminate; simpl; rewrite ?andb_true_iff;
    intuition (repeat f_equal; eauto using same_list_eq, same_literal_eq, same_form_eq, same_operator_eq, eqb_prop).
Qed.

(** Makes [k] stand for [g]. A variable may be defined again in the same way: that is how equal gates are shared. *)
Definition define (c : circuit) (k : positive) (g : gate) : option circuit :=
  match get c k with
  | Some h => if same_gate g h then Some c else None
  | None => if has_operands c g && match k with xO _ => integer_gate g | _ => true end then Some (set c k g) else None
  end.

Definition solvable (w : world) (c : circuit) : Prop :=
  (exists v, solves w v c) /\ all (fun _ g => forall v u, agree c v u -> output w v g == output w u g) c.

Lemma empty_solvable w : solvable w Leaf.
Proof. split; [exists (fun _ => 0); split; [now exists 0%Z|] |]; apply all_leaf. Qed.

Lemma define_solves w v c k g d : define c k g = Some d -> solves w v d -> solves w v c /\ v k == output w v g.
Proof.
  unfold define. destruct (get c k) as [h|] eqn:Hget.
  - destruct (same_gate g h) eqn:Hsame; intros [= <-] Hv. apply same_gate_eq in Hsame as ->. split; now apply Hv.
  - destruct (_ && _); intros [= <-] [Hintegers Hall]. repeat split; [exact Hintegers | intros j h Hj |];
      apply Hall; rewrite get_set; [destruct (Pos.eqb_spec j k); congruence | now rewrite Pos.eqb_refl].
Qed.

Lemma define_solvable w c k g d : define c k g = Some d -> solvable w c -> solvable w d.
Proof.
  unfold define. destruct (get c k) as [h|] eqn:Hfresh; [destruct (same_gate g h); now intros [= <-]|].
  destruct (_ && _) eqn:Hcheck; intros [= <-] [(v & Hintegers & Hv) Hlocal].
  apply andb_true_iff in Hcheck as [Hoperands Hparity]. split.
  - set (u j := if Pos.eqb j k then output w v g else v j).
    assert (Hagree : agree c v u).
    { intros j. unfold has, u. destruct (Pos.eqb_spec j k) as [->|_]; [now rewrite Hfresh | reflexivity]. }
    exists u. split.
    + intros j. unfold u. destruct (Pos.eqb_spec j~0 k) as [<-|_]; [now apply integer_gate_sound | apply Hintegers].
    + intros j h. rewrite get_set. unfold u at 1. destruct (Pos.eqb j k).
      * intros [= <-]. now apply has_operands_agree with c.
      * intros Hj. rewrite (Hv j h Hj). now apply (Hlocal j h Hj).
  - assert (Hless : forall a b, agree (set c k g) a b -> agree c a b).
    { intros a b Hagree j Hj. apply Hagree. unfold has. rewrite get_set. now destruct (Pos.eqb j k). }
    apply all_set; [intros j h Hj|]; eauto using has_operands_agree.
Qed.
