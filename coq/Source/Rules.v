(** The semantics of a program, taken apart into one rule for each stream of each instance. *)

From Coq Require Import Bool List BinPos.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Data.Table Source.Instances Source.Places.
Import ListNotations.

(** What is said of an instance: [asserted] holds in the instance at [below] under it, at each step where its
    variable [premise] is true. So a node can vouch for its own calls, as long as its assumptions have held. *)
Record assertion := Assertion { premise : option ident; below : path; asserted : expr }.

Definition met (o : oracle) (now : snapshot) (a : assertion) : bool :=
  let conclusion := holds o (now (below a)) (asserted a) in
  match premise a with Some x => implb (as_bool (variable (now []) x)) conclusion | None => conclusion end.

Inductive rule :=
| Equals (x : ident) (reader : path) (e : expr)
| Chosen (x : ident) (t : type)
| Initially (m : ident) (t : type)
| Remembers (m : ident) (e : expr)
| Binds (k : positive) (a : assertion)
| Clocked (caller : path) (clock : expr)
| Restarted (caller : path) (restart : expr)
| AlwaysActive
| NeverReset
| Starts.

Definition subject (r : rule) : part :=
  match r with
  | Equals x _ _ | Chosen x _ => Named x
  | Initially m _ => Initial m
  | Remembers m _ => Held m
  | Binds k _ => Assumed k
  | Clocked _ _ | AlwaysActive => Active
  | Restarted _ _ | NeverReset => Reset
  | Starts => First
  end.

Definition obeyed (o : oracle) (past : option snapshot) (now : snapshot) (placed : path * rule) : Prop :=
  let (p, r) := placed in
  match r with
  | Equals x q e => variable (now p) x = eval o (now q) e
  | Chosen x t => has_type t (variable (now p) x) = true
  | Initially m t => first (now p) = true -> has_type t (memory (now p) m) = true
  | Remembers m e =>
      first (now p) = false ->
      pending past p = false /\ forall last, past = Some last -> memory (now p) m = remembered o p last m e
  | Binds _ a => met o (fun q => now (q ++ p)) a = true
  | Clocked q clock => active (now p) = active (now q) && as_bool (eval o (now q) clock)
  | Restarted q restart => reset (now p) = reset (now q) || active (now q) && as_bool (eval o (now q) restart)
  | AlwaysActive => active (now p) = true
  | NeverReset => reset (now p) = false
  | Starts => first (now p) = reset (now p) || pending past p
  end.

Fixpoint equalities (p q : path) (xs : list ident) (es : list expr) : list (path * rule) :=
  match xs, es with
  | x :: xs, e :: es => (p, Equals x q e) :: equalities p q xs es
  | _, _ => []
  end.

(** The rules for [es], under the odd numbers from [2k + 1] or the even ones from [2k]. *)
Fixpoint bindings (parity : positive -> positive) (p : path) (k : positive) (es : list assertion) : list (path * rule) :=
  match es with [] => [] | e :: es => (p, Binds (parity k) e) :: bindings parity p (Pos.succ k) es end.

Definition clause_rules (nodes : table node) (p : path) (c : clause) : list (path * rule) :=
  match c with
  | Equation x e => [(p, Equals x p e)]
  | Free x t => [(p, Chosen x t)]
  | Memory m t e => [(p, Initially m t); (p, Remembers m e)]
  | Call name results callee arguments clock restart =>
      let q := name :: p in
      match get nodes callee with
      | Some nd =>
          (q, Clocked p clock) :: (q, Restarted p restart)
          :: equalities q p (map fst (inputs nd)) arguments ++ equalities p q results (map Var (outputs nd))
      | None => []
      end
  | Assume _ => []
  end.

Definition assumed (nd : node) : list assertion :=
  flat_map (fun c => match c with Assume e => [Assertion None [] e] | _ => [] end) (body nd).

Definition site_rules (nodes : table node) (s : site) : list (path * rule) :=
  (path_of s, Starts) :: bindings xO (path_of s) 1 (assumed (node_of s))
  ++ flat_map (clause_rules nodes (path_of s)) (body (node_of s)).

Definition main_rules (nd : node) : list (path * rule) :=
  ([], AlwaysActive) :: ([], NeverReset) :: map (fun input => ([], Chosen (fst input) (snd input))) (inputs nd).

Definition shelve (rules : list (path * rule)) : store rule :=
  fold_left (fun s placed => put s (fst placed) (subject (snd placed)) (snd placed)) rules Leaf.

Lemma shelve_in rules : everywhere (fun p pt r => subject r = pt /\ In (p, r) rules) (shelve rules).
Proof.
  unfold shelve. rewrite <- fold_left_rev_right.
  assert (Hincl : incl (rev rules) rules) by (intros placed; apply in_rev).
  induction (rev rules) as [|[p r] rest IH]; [apply everywhere_leaf|].
  apply incl_cons_inv in Hincl as [Hin Hincl]. apply everywhere_put; auto.
Qed.

Section Soundness.
  Variables (P : program) (o : oracle) (past : option snapshot) (now : snapshot).
  Let all_obeyed := Forall (obeyed o past now).

  Lemma equalities_obeyed p q xs :
    forall es, map (variable (now p)) xs = map (eval o (now q)) es -> all_obeyed (equalities p q xs es).
  Proof. induction xs as [|x xs IH]; intros [|e es] [=]; constructor; [assumption | now apply IH]. Qed.

  Lemma bindings_obeyed parity p es :
    (forall e, In e es -> met o (fun q => now (q ++ p)) e = true) -> forall k, all_obeyed (bindings parity p k es).
  Proof. induction es as [|e es IH]; intros Hall k; constructor; [|apply IH]; simpl in *; auto. Qed.

  Lemma clause_rules_obeyed p c : first (now p) = reset (now p) || pending past p ->
    satisfies P o past now p c -> all_obeyed (clause_rules (of_pairs P) p c).
  Proof.
    intros Hfirst. destruct c; simpl; intros Hc.
    - now repeat constructor.
    - now repeat constructor.
    - constructor; [|constructor; [|constructor]]; intros Hnow; rewrite Hnow in *.
      + now destruct past.
      + symmetry in Hfirst. apply orb_false_elim in Hfirst as [_ Hpending]. split; [exact Hpending | now intros last ->].
    - destruct Hc as (nd & Hnd & Hactive & Hreset & Hinputs & Houtputs). rewrite get_node, Hnd.
      do 2 (constructor; [assumption|]).
      apply Forall_app; split; apply equalities_obeyed; [|rewrite map_map]; assumption.
    - constructor.
  Qed.

  Lemma site_rules_obeyed s : step P o past now (path_of s) (node_of s) -> all_obeyed (site_rules (of_pairs P) s).
  Proof.
    intros [Hfirst Hbody]. constructor; [exact Hfirst|]. apply Forall_app. split.
    - apply bindings_obeyed. intros e (c & Hc%Hbody & He)%in_flat_map. destruct c; try contradiction.
      now destruct He as [<-|[]].
    - apply Forall_flat_map, Forall_forall. intros c Hc. apply clause_rules_obeyed; auto.
  Qed.

  Lemma main_rules_obeyed nd : driven nd (now []) -> all_obeyed (main_rules nd).
  Proof.
    intros (Hactive & Hreset & Hinputs). do 2 (constructor; [assumption|]).
    apply Forall_map, Forall_forall. intros [x t]. apply Hinputs.
  Qed.
End Soundness.
