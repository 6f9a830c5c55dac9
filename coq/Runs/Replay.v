(** Computing a run of the whole program from its free choices.

    Nothing here is proved: [Runs.Accept] checks whatever comes out. *)

From Coq Require Import List ZArith QArith.
From Lusproof Require Import Spec.Values Spec.Syntax Spec.Semantics Data.Table Data.Digits.
From Lusproof Require Import Source.Scalars Source.Instances Source.Places Source.Rules Runs.Fractions Runs.Accept.
Import ListNotations.

(** * The order of the rules within a step *)

Fixpoint reads (p : path) (e : expr) (others : list (path * part)) : list (path * part) :=
  match e with
  | Const _ => others
  | Var x => (p, Named x) :: others
  | Pre m => (p, Held m) :: others
  | Arrow a b => (p, First) :: reads p a (reads p b others)
  | Unary _ a => reads p a others
  | Binary _ a b => reads p a (reads p b others)
  | If c a b => reads p c (reads p a (reads p b others))
  | Apply _ arguments => fold_right (reads p) others arguments
  end.

Definition needs (p : path) (r : rule) : list (path * part) :=
  match r with
  | Equals _ q e => reads q e []
  | Remembers m _ => [(p, First); (p, Initial m)]
  | Clocked q e => reads q e [(q, Active)]
  | Restarted q e => reads q e [(q, Active); (q, Reset)]
  | Starts => [(p, Reset)]
  | _ => []
  end.

(** A depth-first search. It strikes each rule from [waiting], and puts it in front of those that it needs. *)
Fixpoint visit (fuel : nat) (progress : store (option rule) * list (path * rule)) (target : path * part) :=
  let '(waiting, _, (p, pt)) := (progress, target) in
  match fuel, look waiting p pt with
  | S fuel, Some (Some r) =>
      let (waiting, done) := fold_left (visit fuel) (needs p r) (put waiting p pt None, snd progress) in
      (waiting, (p, r) :: done)
  | _, _ => progress
  end.

Definition schedule (rules : list (path * rule)) : list (path * rule) :=
  let waiting := fold_left (fun s '(p, r) => put s p (subject r) (Some r)) rules Leaf in
  rev' (snd (fold_left (visit (length rules)) (map (fun '(p, r) => (p, subject r)) rules) (waiting, []))).

(** * One step *)

(** Instances go by their number here, which is shorter than the key of their path. *)
Definition state := store value.

Definition write {A} (s : store A) (instance part : positive) (a : A) : store A :=
  set s instance (set (shelf s instance) part a).

Definition read (values : table value) (pt : part) : value :=
  match get values (code pt) with Some v => v | None => Bool false end.

Definition frame_of (s : state) (instance : positive) : frame :=
  let values := shelf s instance in
  Frame (fun x => read values (Named x)) (fun m => read values (Held m))
    (as_bool (read values Active)) (as_bool (read values Reset)) (as_bool (read values First)).

Definition of_number (t : type) (q : Q) : value :=
  match t with Booleans => Bool (negb (Qnum q =? 0)%Z) | Integers _ _ => Int (Qnum q) | Reals => Real q end.

Record task := Task { owner : positive; reader : positive; target : positive; to_apply : rule }.

(** A step starts from the state of the one before. Most values stay, and those cost neither time nor room. *)
Definition update (s : state) (instance part : positive) (v : value) : state :=
  match get (shelf s instance) part with
  | Some old => if same_value old v then s else write s instance part v
  | None => write s instance part v
  end.

Definition perform (o : oracle) (chosen : store Q) (past : option state) (now : state) (t : task) : state :=
  let f := frame_of now (reader t) in
  let last := option_map (fun (s : state) (_ : path) => frame_of s (owner t)) in
  update now (owner t) (target t)
    match to_apply t with
    | Equals _ _ e => evaluate o f e
    | Chosen _ ty | Initially _ ty =>
        match get (shelf chosen (owner t)) (target t) with Some q => of_number ty q | None => default ty end
    | Remembers m e =>
        match last past, first f with
        | Some last, false => recalled o (last []) m e
        | _, _ => read (shelf now (owner t)) (Initial m)
        end
    | Clocked _ clock => Bool (active f && truth o f clock)
    | Restarted _ restart => Bool (reset f || active f && truth o f restart)
    | Starts => Bool (reset f || pending (last past) [])
    | AlwaysActive | Binds _ _ => Bool true
    | NeverReset => Bool false
    end.

(** * The data of a run *)

Definition repeat_reading {A} (step : A * list N -> A * list N) (start : A) (data : list N) : A * list N :=
  N.iter (hd 0%N data) step (start, tl data).

Definition read_number (data : list N) : Q * list N := match rational data with Some r => r | None => (0, []) end.

Definition question_code (q : question) : positive :=
  match q with DivByZero => 1 | ModByZero => 2 | RealDivByZero => 3 | Imported f => f + 3 end.

Definition question_key (q : positive) (arguments : list Q) : positive :=
  key (q :: flat_map (fun a => [match Qnum a with Z0 => 1 | Zpos n => n~0 | Zneg n => n~1 end; Qden a]%positive) arguments).

(** A question, whether its answer is real, the arguments from last to first with their count, and the answer. *)
Definition read_answer (progress : table value * list N) : table value * list N :=
  match progress with
  | (answers, Npos q :: real :: data) =>
      let (arguments, data) := repeat_reading (fun '(l, data) => let (a, data) := read_number data in (a :: l, data)) [] data in
      let (answer, data) := read_number data in
      (set answers (question_key q arguments) (if N.odd real then Real answer else Int (Qnum answer)), data)
  | _ => progress
  end.

(** An instance, a part, and the value that it takes from this step on. *)
Definition read_change (progress : store Q * list N) : store Q * list N :=
  match progress with
  | (chosen, instance :: Npos part :: data) =>
      let (q, data) := read_number data in (write chosen (N.succ_pos instance) part q, data)
  | _ => progress
  end.

(** The data is a counted list of answers, then a counted list of steps, each a counted list of changes. *)
Definition replay (tasks : list task) (data : list N) : oracle * list state :=
  let (answers, data) := repeat_reading read_answer Leaf data in
  let o q arguments := match get answers (question_key (question_code q) arguments) with Some v => v | None => Int 0 end in
  let read_step '(chosen, states, data) :=
    let (chosen, data) := repeat_reading read_change chosen data in
    (chosen, fold_left (perform o chosen (hd_error states)) tasks (hd Leaf states) :: states, data) in
  (o, rev' (snd (fst (repeat_reading read_step (Leaf, []) data)))).

(** Given all but the data, it prepares what every run of the program needs. *)
Definition replayer (nodes : table node) (all : list site) (main : node) : list N -> oracle * list snapshot :=
  let numbers := fst (fold_left (fun '(t, i) s => (set t (key (path_of s)) i, Pos.succ i)) all (Leaf, 1%positive)) in
  let number p := match get numbers (key p) with Some i => i | None => 1%positive end in
  let reader p r := match r with Equals _ q _ | Clocked q _ | Restarted q _ => q | _ => p end in
  let rules := main_rules main ++ flat_map (site_rules nodes) all in
  let tasks := map (fun '(p, r) => Task (number p) (number (reader p r)) (code (subject r)) r) (schedule rules) in
  fun data => let (o, states) := replay tasks data in (o, map (fun s p => frame_of s (number p)) states).
