(** The rules that bring in a goal's premises: equations, assumptions, bounds, facts and hypotheses.

    The proof data names each one that it needs, with its step, so the others cost nothing. *)

From Coq Require Import List Bool ZArith QArith Qround Lia.
From Lusproof Require Import Data.Table Spec.Values NLustre.Syntax NLustre.Semantics NLustre.Denotation.
From Lusproof Require Import Checker.Linear Checker.Propagation Checker.Circuit Checker.Reader Checker.Gates.
From Lusproof Require Import Checker.Translation.
Import ListNotations.

(** A node, arranged for lookup. *)
Record index : Type := Index { equation_of : table equation; assumption_of : table expr }.

Definition index_of (nd : node) : index :=
  Index (of_pairs (map (fun eq => (defined eq, eq)) (equations nd))) (numbered xH (assumptions nd)).

(** A window of steps, counted from 0 to [last_step]. *)
Record goal : Type := Window {
  model : index;
  fact_of : table expr;
  claim_of : table expr;
  conclusions : list expr;
  from_start : bool;
  last_step : N
}.

Definition goal_of (i : index) (facts claims : list expr) : bool -> N -> goal :=
  Window i (numbered xH facts) (numbered xH claims) claims.

(** For each step, the streams bound so far. *)
Definition frames : Type := table (table binding).

Definition frame (fs : frames) (i : N) : table binding := match get fs (N.succ_pos i) with Some t => t | None => Leaf end.

Definition extended (fs : frames) (i : N) (x : ident) (b : binding) : frames := set fs (N.succ_pos i) (set (frame fs i) x b).

(** A stream of which nothing is known but its sort. *)
Definition arbitrary (x : ident) (i : N) : reader binding :=
  do s <- read a_sort;
  match s with
  | BoolSort => do l <- new_literal (Stream s x i); ret (Flag (just l))
  | _ => do f <- new_term (Stream s x i); ret (Number s f)
  end.

(** A long sum may be given a name, so that it is not copied into every form that uses it. *)
Definition evaluated (named : bool) (bindings : table binding) (s : sort) (e : expr) : reader binding :=
  match s with
  | BoolSort => do j <- formula bindings e; do r <- settled j; ret (Flag r)
  | _ => do f <- number bindings s e; if named then do g <- new_term (Select None f f); ret (Number s g) else ret (Number s f)
  end.

Definition bounds_of (x : ident) (t : type) : expr :=
  let side r limit := match limit with Some z => Binary (Compare r) (Var x) (Const (Int z)) | None => Const (Bool true) end in
  match t with Integers low high => Binary And (side AtLeast low) (side AtMost high) | _ => Const (Bool true) end.

Variant source : Set := Assumed | Bounded | Proved | Supposed.

Section Rules.
  Variables (g : goal) (fs : frames).

  Definition by_equation (named : bool) (x : ident) (i : N) : reader binding :=
    match (i <=? last_step g)%N, get (equation_of (model g)) x with
    | true, Some (EqDef _ s e) => evaluated named (frame fs i) s e
    | true, Some (EqFby _ initial e) =>
        if (i =? 0)%N then if from_start g then evaluated named Leaf (sort_of initial) (Const initial) else reject
        else evaluated named (frame fs (N.pred i)) (sort_of initial) e
    | _, _ => reject
    end.

  Definition given (origin : source) (k : positive) (i : N) : option expr :=
    if (i <=? last_step g)%N then
      match origin with
      | Assumed => get (assumption_of (model g)) k
      | Bounded => match get (equation_of (model g)) k with Some (EqFree x t) => Some (bounds_of x t) | _ => None end
      | Proved => get (fact_of g) k
      | Supposed => if (i <? last_step g)%N then get (claim_of g) k else None
      end
    else None.

  Definition assume (origin : source) : reader (list clause) :=
    do k <- read a_key; do i <- read a_number;
    match given origin k i with Some e => do j <- formula (frame fs i) e; ret (clauses_of j) | None => reject end.

  Fixpoint conjunction (bindings : table binding) (so_far : junction) (es : list expr) : reader junction :=
    match es with
    | [] => ret so_far
    | e :: es => do j <- connective And so_far (formula bindings e); conjunction bindings j es
    end.

  (** The proof is by contradiction: some claim fails at the last step. *)
  Definition deny : reader (list clause) :=
    do j <- conjunction (frame fs (last_step g)) (fixed true) (conclusions g); ret (clauses_of (opposed j)).
End Rules.

Lemma equal_at_reading s x y : equal_at s x y = true -> reading s x == reading s y.
Proof. destruct s; simpl; [now intros ->%eqb_prop | now intros ->%Z.eqb_eq | apply Qeq_bool_eq]. Qed.

Lemma bounds_of_true o env x t : as_bool (eval o env (bounds_of x t)) = in_bounds t (env x).
Proof.
  destruct t as [|[low|] [high|]|]; simpl; unfold between, Z.leb; try reflexivity;
    rewrite ?(Z.compare_antisym (as_int (env x)) low); now repeat destruct (_ ?= _)%Z.
Qed.

(** A history that refutes the goal. *)
Record counterexample (nd : node) (facts claims : list expr) (H : history) (start last : nat) : Prop := {
  obeys_node : forall i, (i <= last)%nat -> denot_node nd H (i + start) = true;
  obeys_facts : forall i, (i <= last)%nat -> all_true H facts (i + start) = true;
  holds_before : forall i, (i < last)%nat -> all_true H claims (i + start) = true;
  fails_last : all_true H claims (last + start) = false
}.

Section Soundness.
  Variables (nd : node) (facts claims : list expr) (H : history) (start : nat) (initial : bool) (last : N).
  Hypothesis Hcounter : counterexample nd facts claims H start (N.to_nat last).
  Hypothesis Hinitial : initial = true -> start = 0%nat.

  Definition window_of : world := World (fun i => at_step H (N.to_nat i + start)) (answers H).
  Local Notation w := window_of.
  Local Notation g := (goal_of (index_of nd) facts claims initial last).

  Definition framed (v : valuation) (fs : frames) : Prop := forall i, bound_to (frame fs i) (streams w i) v.

  Lemma no_frames v : framed v Leaf.
  Proof. intros i. apply all_leaf. Qed.

  Lemma extended_sound v fs i x b : framed v fs -> describes v b (streams w i x) -> framed v (extended fs i x b).
  Proof.
    intros Hfs Hb j. unfold frame, extended. rewrite get_set.
    destruct (Pos.eqb_spec (N.succ_pos j) (N.succ_pos i)) as [Heq|_]; [|apply Hfs].
    apply (f_equal Pos.pred_N) in Heq. rewrite !N.pos_pred_succ in Heq. subst j. apply all_set; [apply Hfs | exact Hb].
  Qed.

  Lemma arbitrary_sound x i : ensures w (arbitrary x i) (fun v b => describes v b (streams w i x)).
  Proof. unfold arbitrary. walk; trivial. intros Hl _. cbn [describes]. rewrite just_true. now apply Hl. Qed.

  Lemma evaluated_sound named bindings env s e : ensures w (evaluated named bindings s e) (fun v b =>
    bound_to bindings env v -> forall x, equal_at s x (eval (answers H) env e) = true -> describes v b x).
  Proof.
    destruct (translation_sound w bindings env e) as [Hformula Hnumber]. unfold evaluated. walk; cbn [describes].
    1: intros -> He Hbound x ->%eqb_prop; auto.
    1, 3: intros Hname; cbn [output selects] in Hname.
    all: intros He Hbound x Hx%equal_at_reading; rewrite ?Hname, Hx; now apply He.
  Qed.

  Lemma equation_holds x eq i : (i <=? last)%N = true -> get (equation_of (index_of nd)) x = Some eq ->
    defined eq = x /\ denot_equ H eq (N.to_nat i + start) = true.
  Proof.
    intros Hi%N.leb_le (other & [= <- ->] & Hin)%of_pairs_in%in_map_iff. split; [reflexivity|].
    destruct (andb_prop _ _ (obeys_node _ _ _ _ _ _ Hcounter (N.to_nat i) ltac:(lia))) as [Hequations _].
    rewrite forallb_forall in Hequations. auto.
  Qed.

  Lemma by_equation_sound fs named x i :
    ensures w (by_equation g fs named x i) (fun v b => framed v fs -> describes v b (streams w i x)).
  Proof.
    unfold by_equation. cbn [goal_of last_step model from_start]. destruct (i <=? last)%N eqn:Hi; [|walk].
    destruct (get _ x) as [eq|] eqn:Hget; [|walk]. destruct (equation_holds x eq i Hi Hget) as [<- Heq].
    destruct eq as [|y s e|y first e]; cbn [denot_equ defined] in *; [walk | |].
    - eapply ensures_weaken; [apply evaluated_sound | intros v b _ Hb Hfs; exact (Hb (Hfs i) _ Heq)].
    - destruct (N.eqb_spec i 0) as [->|Hlater]; [destruct (bool_dec initial true) as [Hyes|Hno]|].
      + rewrite Hyes. eapply ensures_weaken; [apply (evaluated_sound _ _ (streams w 0)) | intros v b _ Hb _].
        apply Hb; [apply all_leaf|]. simpl. now rewrite (Hinitial Hyes) in *.
      + rewrite (not_true_is_false _ Hno). walk.
      + eapply ensures_weaken; [apply evaluated_sound | intros v b _ Hb Hfs; apply (Hb (Hfs _))].
        now replace (N.to_nat i + start)%nat with (S (N.to_nat (N.pred i) + start)) in Heq at 2 by lia.
  Qed.

  Lemma given_true origin k i e : given g origin k i = Some e -> true_at H (N.to_nat i + start) e.
  Proof.
    unfold given. cbn [goal_of last_step model fact_of claim_of]. destruct (i <=? last)%N eqn:Hi; [|discriminate].
    assert (Hle : (N.to_nat i <= N.to_nat last)%nat) by (apply N.leb_le in Hi; lia).
    destruct Hcounter as [Hnode Hfacts Hbefore _]. destruct origin.
    - intros Hin%numbered_in. revert e Hin. apply all_true_spec. now apply (andb_prop _ _ (Hnode _ Hle)).
    - destruct (get _ k) as [[x t| |]|] eqn:Hget; intros [= <-]. unfold true_at, value_at. rewrite bounds_of_true.
      apply (equation_holds _ _ _ Hi Hget).
    - intros Hin%numbered_in. revert e Hin. now apply all_true_spec, Hfacts.
    - destruct (N.ltb_spec i last); [|discriminate]. intros Hin%numbered_in. revert e Hin. apply all_true_spec, Hbefore. lia.
  Qed.

  Lemma assume_sound fs origin : ensures w (assume g fs origin) (fun v cs => framed v fs -> Forall (satisfied (truth v)) cs).
  Proof.
    pose proof (fun i e => proj1 (translation_sound w (frame fs i) (streams w i) e)) as Hformula.
    unfold assume. walk. intros Hj _ _ Hfs. apply clauses_of_sound. rewrite Hj by apply Hfs. eapply given_true; eassumption.
  Qed.

  Lemma conjunction_sound bindings n es : forall so_far, ensures w (conjunction bindings so_far es) (fun v j =>
    bound_to bindings (at_step H n) v -> junction_true v j = junction_true v so_far && all_true H es n).
  Proof.
    induction es as [|e es IH]; intros so_far; cbn [conjunction]; [walk; now rewrite andb_true_r|].
    pose proof (connective_sound w And so_far _ _ _ (proj1 (translation_sound w bindings (at_step H n) e))) as Hand.
    walk. intros Hrest Hfirst Hbound. rewrite (Hrest Hbound), (Hfirst Hbound (Bool _) eq_refl). symmetry. apply andb_assoc.
  Qed.

  Lemma deny_sound fs : ensures w (deny g fs) (fun v cs => framed v fs -> Forall (satisfied (truth v)) cs).
  Proof.
    pose proof (conjunction_sound (frame fs last) (N.to_nat last + start) claims (fixed true)) as Hconjunction.
    unfold deny. cbn [goal_of last_step conclusions]. walk. intros Hj Hfs. apply clauses_of_sound.
    now rewrite opposed_true, (Hj (Hfs last)), (fails_last _ _ _ _ _ _ Hcounter).
  Qed.
End Soundness.
