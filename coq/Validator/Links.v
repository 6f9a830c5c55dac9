(** Checking the links that the normalizer leaves behind.

    Each link adds one stream of the source to a dictionary, with the NLustre expression that stands for it. It may
    rely on the links before it. A link to an [EqFby] is a promise, checked once the dictionary is complete: that is
    not circular, since such a stream reads only the step before. *)

From Coq Require Import Bool List BinPos BinInt PeanoNat.
From Lusproof Require Import Spec.Values Data.Table Source.Scalars Source.Places Source.Rules.
From Lusproof Require Import NLustre.Syntax NLustre.Semantics Validator.Translate.
Import ListNotations.

(** Without a stream, the translation of the source's own definition stands for the part. *)
Record link := Link { instance : Core.path; about : part; stream : option ident }.

Definition no_narrower (t source : type) : bool :=
  let agree a b := match a, b with None, _ => true | Some a, Some b => Z.eqb a b | _, None => false end in
  match t, source with
  | Integers low high, Integers low' high' => agree low low' && agree high high'
  | Integers None None, _ | Booleans, _ | Reals, _ => true
  | _, _ => false
  end.

Lemma no_narrower_bounds t source v : no_narrower t source = true -> has_type source v = true -> in_bounds t v = true.
Proof.
  destruct t as [|[low|] [high|]|], source as [|[low'|] [high'|]|], v; try easy; simpl; unfold between;
    rewrite ?andb_true_iff, ?Z.eqb_eq; intuition (subst; easy).
Qed.

Definition unbounded (t : type) : bool := no_narrower t Booleans.

Lemma unbounded_bounds t v : unbounded t = true -> in_bounds t v = true.
Proof. now destruct t as [|[] []|]. Qed.

(** The value that a free stream copies from the source. *)
Definition copied (f : Meaning.frame) (pt : part) : value :=
  match pt with
  | Named x => Meaning.variable f x
  | Initial m => Meaning.memory f m
  | Active => Bool (Meaning.active f)
  | _ => Bool (Meaning.reset f)
  end.

Section Checking.
  Variables (rules : store rule) (streams : table equation).
  (** For each free stream, the link whose part it copies. *)
  Variable origins : table link.

  Definition restate_assertion (D : store expr) (p : Core.path) (a : assertion) : option expr :=
    let? e := translate_guarded (look D (below a ++ p)) (asserted a) in
    match premise a with Some x => let? given := look D p (Named x) in Some (guard given e) | None => Some e end.

  Definition restate (D : store expr) (p : Core.path) (pt : part) : option expr :=
    let? r := look rules p pt in
    match r with
    | Equals _ q e => translate (look D q) false e
    | Binds _ a => restate_assertion D p a
    | Clocked q clock =>
        let? active := look D q Active in let? clock := translate (look D q) false clock in
        Some (connect false active clock)
    | Restarted q restart =>
        let? reset := look D q Reset in let? active := look D q Active in
        let? restart := translate (look D q) false restart in
        Some (connect true reset (connect false active restart))
    | AlwaysActive => Some (Const (Bool true))
    | NeverReset => Some (Const (Bool false))
    | Starts => let? reset := look D p Reset in let? pending := look D p Pending in Some (connect true reset pending)
    | Chosen _ _ | Initially _ _ | Remembers _ _ => None
    end.

  Definition may_copy (p : Core.path) (pt : part) (y : ident) (t : type) : bool :=
    match get origins y with
    | Some l => Pos.eqb (key (instance l)) (key p) && Pos.eqb (code (about l)) (code pt)
    | None => false
    end
    && match look rules p pt, pt with
       | Some (Chosen _ source | Initially _ source), _ => no_narrower t source
       | _, (Named _ | Active | Reset) => unbounded t
       | _, _ => false
       end.

  Definition justify (D : store expr) (l : link) : option expr :=
    match stream l with
    | None => restate D (instance l) (about l)
    | Some y =>
        let? eq := get streams y in
        if match eq with
           | EqDef _ _ e => is (restate D (instance l) (about l)) e
           | EqFree _ t => may_copy (instance l) (about l) y t
           | EqFby _ _ _ => true
           end
        then Some (Var y) else None
    end.

  Fixpoint follow (D : store expr) (links : list link) : option (store expr) :=
    match links with
    | [] => Some D
    | l :: links => let? e := justify D l in follow (put D (instance l) (about l) e) links
    end.

  (** What the stream [y] must delay in order to stand for a part. *)
  Definition delayed (D : store expr) (p : Core.path) (pt : part) (y : ident) (initial : value) : option expr :=
    let? active := look D p Active in
    match pt, look rules p pt with
    | Pending, _ =>
        let? first := look D p First in
        if as_bool initial then Some (connect false first (fold_unary Not active)) else None
    | _, Some (Remembers _ e) => branch active (translate (look D p) false e) (Some (Var y))
    | _, _ => None
    end.

  Definition promise (l : link) : option (ident * value * expr) :=
    let? y := stream l in match get streams y with Some (EqFby _ initial e) => Some (y, initial, e) | _ => None end.

  Definition kept (D : store expr) (l : link) : bool :=
    match promise l with
    | Some (y, initial, e) => is (delayed D (instance l) (about l) y initial) e
    | None => true
    end.

  Definition dictionary (links : list link) : option (store expr) :=
    let? D := follow Leaf links in if forallb (kept D) links then Some D else None.

  (** Soundness, for a source history [S] and an NLustre history [H] whose free streams copy it. *)

  Variables (N : nat) (S : Meaning.history) (H : history).
  Notation frame n p := (Meaning.at_step S n p).

  Hypothesis rules_hold : forall n p pt r, n < N -> look rules p pt = Some r ->
    subject r = pt /\ obeyed (answers H) (Meaning.before S n) (Meaning.at_step S n) (p, r).
  Hypothesis streams_hold : forall n y eq, get streams y = Some eq -> defined eq = y /\ satisfies H n eq.
  Hypothesis copies : forall n y t l, get streams y = Some (EqFree y t) -> get origins y = Some l ->
    in_bounds t (copied (frame n (instance l)) (about l)) = true ->
    at_step H n y = copied (frame n (instance l)) (about l).

  Definition stands (n : nat) (p : Core.path) (pt : part) (e : expr) : Prop :=
    stands_for (Meaning.pending (Meaning.before S n) p) (frame n p) pt (eval (answers H) (at_step H n) e).

  Definition faithful (n : nat) : store expr -> Prop := everywhere (stands n).

  Lemma translate_sound n D p e e' : faithful n D -> translate (look D p) false e = Some e' ->
    eval (answers H) (at_step H n) e' = Meaning.eval (answers H) (frame n p) e.
  Proof. intros HD He. now apply (translate_eval _ _ _ _ _ (HD p) _ _ _ He). Qed.

  Lemma restate_assertion_sound n D p a e : faithful n D -> restate_assertion D p a = Some e ->
    as_bool (eval (answers H) (at_step H n) e) = met (answers H) (fun q => frame n (q ++ p)) a.
  Proof.
    unfold restate_assertion, met. intros HD He. found He. rewrite <- (translate_guarded_eval _ _ _ _ _ (HD _) _ _ Hfound).
    destruct (premise a); found He; injection He as <-; [|reflexivity]. now rewrite guard_eval, (HD _ _ _ Hfound0).
  Qed.

  Lemma restate_sound n D p pt e : n < N -> faithful n D -> restate D p pt = Some e -> stands n p pt e.
  Proof.
    unfold restate, stands. intros Hn HD He. destruct (look rules p pt) as [r|] eqn:Hr; [|discriminate].
    apply (rules_hold n) in Hr as [<- Hr]; [|exact Hn].
    destruct r; try discriminate; simpl in Hr |- *; found He.
    - rewrite Hr. exact (translate_sound _ _ _ _ _ HD He).
    - rewrite <- Hr. exact (restate_assertion_sound _ _ _ _ _ HD He).
    - injection He as <-. now rewrite Hr, connect_eval, (HD _ _ _ Hfound), (translate_sound _ _ _ _ _ HD Hfound0).
    - injection He as <-.
      now rewrite Hr, !connect_eval, (HD _ _ _ Hfound), (HD _ _ _ Hfound0), (translate_sound _ _ _ _ _ HD Hfound1).
    - now injection He as <-.
    - now injection He as <-.
    - injection He as <-. now rewrite Hr, connect_eval, (HD _ _ _ Hfound), (HD _ _ _ Hfound0).
  Qed.

  Lemma may_copy_sound n p pt y t :
    n < N -> get streams y = Some (EqFree y t) -> may_copy p pt y t = true -> stands n p pt (Var y).
  Proof.
    unfold may_copy, stands. intros Hn Hy [Horigin Hbounds]%andb_prop.
    destruct (get origins y) as [l|] eqn:Hl; [|discriminate].
    apply andb_prop in Horigin as [Hp%Pos.eqb_eq%key_injective Hpt%Pos.eqb_eq%code_injective].
    pose proof (copies n _ _ _ Hy Hl) as Hcopy. rewrite Hp, Hpt in Hcopy. simpl.
    assert (Hplain : match pt with Named _ | Active | Reset => unbounded t | _ => false end = true ->
      stands_for (Meaning.pending (Meaning.before S n) p) (frame n p) pt (at_step H n y)).
    { destruct pt; try discriminate; intros Ht; now rewrite Hcopy by now apply unbounded_bounds. }
    destruct (look rules p pt) as [r|] eqn:Hr; [|auto].
    apply (rules_hold n) in Hr as [Hsubject Hr]; [|exact Hn].
    destruct r; auto; rewrite <- Hsubject in *; simpl in *; eauto using no_narrower_bounds.
  Qed.

  Definition promises_hold (n : nat) (links : list link) : Prop :=
    forall l y initial e, In l links -> promise l = Some (y, initial, e) -> stands n (instance l) (about l) (Var y).

  Lemma justify_sound n D l e : n < N -> faithful n D -> promises_hold n [l] ->
    justify D l = Some e -> stands n (instance l) (about l) e.
  Proof.
    intros Hn HD Hpromise. specialize (fun y initial e => Hpromise l y initial e (in_eq _ _)).
    unfold justify, promise in *. destruct (stream l) as [y|]; [|now apply restate_sound].
    destruct (get streams y) as [eq|] eqn:Hy; [|discriminate].
    destruct (streams_hold n _ _ Hy) as [Hx Heq], eq as [x t|x s d|x initial d]; simpl in Hx, Heq; subst x.
    - destruct may_copy eqn:Hcopy; [|discriminate]. intros [= <-]. eauto using may_copy_sound.
    - destruct is eqn:His; [|discriminate]. intros [= <-]. unfold stands. simpl. rewrite Heq.
      exact (restate_sound _ _ _ _ _ Hn HD (is_eq _ _ His)).
    - intros [= <-]. eauto.
  Qed.

  Lemma follow_sound n links : n < N -> promises_hold n links ->
    forall D D', faithful n D -> follow D links = Some D' -> faithful n D'.
  Proof.
    intros Hn. induction links as [|l links IH]; simpl; intros Hpromises D D' HD Hfollow; [now injection Hfollow as <-|].
    found Hfollow. refine (IH _ _ _ _ Hfollow); [intros other y c d Hin; apply Hpromises; now right|].
    apply everywhere_put; [exact HD|]. apply (justify_sound n D); auto.
    intros other y c d [<-|[]]. apply Hpromises. now left.
  Qed.

  Lemma delayed_sound D p pt y initial e : delayed D p pt y initial = Some e ->
    (forall n, satisfies H n (EqFby y initial e)) ->
    forall n, n < N -> (forall m, n = Datatypes.S m -> faithful m D /\ stands m p pt (Var y)) -> stands n p pt (Var y).
  Proof.
    unfold delayed, stands. intros He Hy n Hn Hbefore. simpl. rewrite (Hy n). unfold value_at.
    destruct (look D p Active) as [active|] eqn:Hactive; [|discriminate].
    assert (pt = Pending \/ exists m next, look rules p pt = Some (Remembers m next)
      /\ branch active (translate (look D p) false next) (Some (Var y)) = Some e) as [->|(m & next & Hr & Hbranch)].
    { destruct pt; auto; right; destruct (look rules p _) as [[]|]; try discriminate; eauto. }
    - destruct (look D p First) as [first|] eqn:Hfirst; [|discriminate].
      destruct (as_bool initial) eqn:Hinitial; [|discriminate].
      destruct n as [|n]; [exact Hinitial|]. destruct (Hbefore n eq_refl) as [HD _].
      assert (e = connect false first (fold_unary Not active)) as -> by congruence.
      unfold stands_for. rewrite connect_eval, fold_unary_eval. simpl.
      now rewrite (HD _ _ _ Hfirst), (HD _ _ _ Hactive).
    - apply (rules_hold n) in Hr as [<- Hr]; [|exact Hn]. intros [Hpending Hmemory]%Hr.
      destruct n as [|n]; [discriminate|]. destruct (Hbefore n eq_refl) as [HD Hheld].
      apply (branch_eval (answers H) (at_step H n)) in Hbranch as (taken & Htaken & ->).
      rewrite (Hmemory _ eq_refl). rewrite (HD _ _ _ Hactive) in Htaken. unfold Meaning.remembered. simpl in Hpending.
      destruct (Meaning.active (frame n p)); [exact (translate_sound _ _ _ _ _ HD Htaken)|].
      injection Htaken as <-. apply Hheld. now rewrite andb_true_r in Hpending.
  Qed.

  Theorem dictionary_sound links D : dictionary links = Some D -> forall n, n < N -> faithful n D.
  Proof.
    unfold dictionary. intros HD. found HD. destruct forallb eqn:Hkept; [|discriminate]. injection HD as ->.
    assert (Hfollow : forall n, n < N -> promises_hold n links -> faithful n D).
    { intros n Hn Hpromises. exact (follow_sound n _ Hn Hpromises _ _ (everywhere_leaf _) Hfound). }
    assert (Hstep : forall n, n < N -> (forall m, n = Datatypes.S m -> promises_hold m links) -> promises_hold n links).
    { intros n Hn Hbefore l y initial e Hl Hpromise.
      apply (proj1 (forallb_forall _ _) Hkept) in Hl as Hdelayed. unfold kept in Hdelayed. rewrite Hpromise in Hdelayed.
      apply (delayed_sound _ _ _ _ _ _ (is_eq _ _ Hdelayed)); [|exact Hn|].
      - unfold promise in Hpromise. found Hpromise. destruct e0; try discriminate. injection Hpromise as -> -> ->.
        intros m. now destruct (streams_hold m _ _ Hfound1) as [<- Heq].
      - intros m ->. specialize (Hbefore m eq_refl). split; [|eauto]. apply Hfollow; auto using Nat.lt_succ_l. }
    intros n Hn. apply Hfollow; [exact Hn|].
    induction n as [|n IH]; apply Hstep; try easy. intros m [= <-]. now apply IH, Nat.lt_succ_l.
  Qed.
End Checking.
