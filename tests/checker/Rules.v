(** For each rule of the checker, proofs that must pass and proofs that must fail. *)

From Coq Require Import List ZArith QArith.
From Lusproof Require Import Spec.Values NLustre.Syntax Checker.Premises Checker.Replay.
Import ListNotations.
Local Open Scope N_scope.

(** * A node, and steps in readable form *)

Definition a := 1%positive.
Definition b := 2%positive.
Definition x := 3%positive.
Definition y := 4%positive.
Definition r := 5%positive.
Definition both := 6%positive.
Definition pick := 7%positive.
Definition count := 8%positive.
Definition either := 9%positive.
Definition nested := 10%positive.
Definition int z := Const (Int z).

Definition example := Node
  [ EqFree a Booleans; EqFree b Booleans; EqFree x (Integers (Some 0%Z) None); EqFree y (Integers None None);
    EqFree r Reals; EqDef both BoolSort (Binary And (Var a) (Var b)); EqDef pick IntSort (If (Var a) (Var x) (Var y));
    EqFby count (Int 0) (Binary Add (Var x) (int 1)); EqDef either BoolSort (Binary Xor (Var a) (Var b));
    EqDef nested IntSort (If (Var b) (int 0) (Var pick)) ]
  [ Var a ].

Definition size {A} (l : list A) := N.of_nat (length l).
Definition yes k := 2 * k.
Definition no k := 2 * k + 1.
Definition whole (z : Z) := 4 * Z.abs_N z + if (z <? 0)%Z then 1 else 0.
Definition one := whole 1.
Definition weighted (parts : list (N * Z)) := size parts :: flat_map (fun '(k, z) => [k; whole z]) parts.
Definition form parts c := weighted parts ++ [whole c].
Definition term k := form [(k, 1%Z)] 0.

Definition propagate (c hints : list N) := 1 :: size c :: c ++ size hints :: map (N.add 63) hints.
Definition unit_farkas (c : list N) := 2 :: size c :: c.
Definition farkas parts := 3 :: weighted parts.
Definition bits := fold_right (fun (b : bool) later => 2 * later + if b then 1 else 0) 1.
Definition selection k at_most turns conclusion := [4; k; bits (at_most :: turns); conclusion; one].
Definition tseitin k (gaps : list N) := 5 :: k :: size gaps :: gaps.
Definition atom k parts c := 10 :: form parts c ++ [k].
Definition apply k (op : list N) arguments := 11 :: op ++ size arguments :: concat arguments ++ [k].
Definition arbitrary v sort k := [12; Npos v; 0; sort; k].
Definition equation v step (gates : list N) := 13 :: Npos v :: step :: gates.

(** The variables 1 and 3 are [a] and [b], 2 and 4 are [x] and [y], and 5 is [r], all at step 0. *)
Definition inputs := [arbitrary a 0 1; arbitrary b 0 3; arbitrary x 1 2; arbitrary y 1 4; arbitrary r 2 5].

Definition verdict initial steps := check (index_of example) [Var b] [Var both] initial 1 (concat (inputs ++ steps) ++ [0]).

(** No table below reaches the empty clause, so a proof that passes stops at the 0 after its last step. *)
Definition stops_at initial steps n := match verdict initial steps with Rejected m => m =? 5 + n | Accepted => false end.
Definition passes steps := stops_at false steps (size steps + 1).
Definition fails steps := stops_at false steps (size steps).

Definition table prefix good bad :=
  (map (fun steps => passes (prefix ++ steps)) good, map (fun steps => fails (prefix ++ steps)) bad)
  = (map (fun _ => true) good, map (fun _ => true) bad).

Ltac run := vm_compute; reflexivity.

(** * The tables *)

Example definitions : table []
  [ [atom 7 [(2, 1%Z)] 0; atom 7 [(2, 1%Z)] 0];
    [apply 6 [1] [term 2; term 4]];
    [apply 7 [1] [term 2; term 5]] ]
  [ [atom 7 [(2, 1%Z)] 0; atom 7 [(2, 1%Z)] 1] (* two meanings *);
    [atom 7 [(7, 1%Z)] 0] (* its own operand *);
    [atom 7 [(8, 1%Z)] 0] (* an undefined operand *);
    [arbitrary y 1 2] (* two streams as one *);
    [arbitrary r 2 6] (* a real as an integer *);
    [apply 6 [1] [term 2; term 5]];
    [apply 6 [4] [term 2; term 4]] ].
Proof. run. Qed.

(** Clauses 1 to 3 define 7 as [b and a]. *)
Example propagation : table [equation both 0 [7]; tseitin 7 [0; 0; 0]]
  [ [propagate [no 7; yes 3] [2]];
    [propagate [no 1; no 3; yes 7] [1]];
    [propagate [yes 1; no 1] []];
    [[15; 1; 0]; propagate [no 3; yes 7] [1]] (* a unit needs no hint *) ]
  [ [propagate [no 7; yes 3] []];
    [propagate [no 7; yes 3] [3]] (* no conflict *);
    [propagate [no 7; yes 3] [4]] (* no such clause *);
    [propagate [no 3; yes 7] [1; 3]] (* 1 leaves "not a", which 3 does not refute *);
    [propagate [yes 7] [1; 2]] (* two open literals *);
    [propagate [] [1; 2; 3]] ].
Proof. run. Qed.

(** 7 is [a xor b], as one [Choice]. *)
Example gates : table [equation either 0 [7]]
  [ [tseitin 7 [0]; propagate [no 7; no 1; no 3] [1]];
    [tseitin 7 [4]; propagate [yes 7; yes 1; no 3] [1]] ]
  [ [tseitin 9 [0]];
    [tseitin 7 [0]; propagate [no 7; no 1; yes 3] [1]];
    [tseitin 1 [0]; propagate [yes 1] [1]] (* a stream has no clauses *) ].
Proof. run. Qed.

(** 7: x <= 0, 9: x >= 1, 11: 2x >= 3, 13: r <= 0, 15: r >= 1, 17: r >= 0. *)
Example combinations : table
  [ atom 7 [(2, 1%Z)] 0; atom 9 [(2, (-1)%Z)] 1; atom 11 [(2, (-2)%Z)] 3;
    atom 13 [(5, 1%Z)] 0; atom 15 [(5, (-1)%Z)] 1; atom 17 [(5, (-1)%Z)] 0 ]
  [ [unit_farkas [no 7; no 9]];
    [farkas [(no 7, 2%Z); (no 11, 1%Z)]];
    [unit_farkas [yes 7; yes 9]] (* no integer lies between 0 and 1 *);
    [unit_farkas [yes 13; yes 17]] (* strict bounds *) ]
  [ [farkas [(no 7, 3%Z); (no 11, 1%Z)]] (* a wrong coefficient *);
    [farkas [(no 7, (-1)%Z); (yes 9, 1%Z)]] (* a negative one *);
    [unit_farkas [yes 13; yes 15]] (* a real may lie between 0 and 1 *);
    [unit_farkas [no 13; no 17]] (* r = 0 *);
    [unit_farkas [no 7; no 1]] (* not an atom *);
    [unit_farkas []] ].
Proof. run. Qed.

(** 6 is [if a then x else y], and 8 is [if b then 0 else 6]. 7 is [6 <= x], and 9 is [8 <= y]. *)
Example selections : table
  [ equation pick 0 [6]; equation nested 0 [8]; atom 7 [(2, (-1)%Z); (6, 1%Z)] 0; atom 9 [(4, (-1)%Z); (8, 1%Z)] 0 ]
  [ [selection 6 true [true] (yes 7); propagate [no 1; yes 7] [1]];
    [selection 6 false [true] (yes 11); propagate [no 1; yes 11] [1]];
    [selection 8 true [false; false] (yes 9); propagate [yes 3; yes 1; yes 9] [1]] ]
  [ [selection 6 true [false] (yes 7)] (* the other branch *);
    [selection 6 false [true] (yes 7)] (* the other side *);
    [selection 6 true [true] (no 7)];
    [selection 2 true [true] (yes 11)] (* not an [if] *);
    [selection 8 true [true; true] (yes 11)] (* the path goes on below a constant *);
    [selection 8 true [false; true] (yes 9)];
    [selection 6 true [true] (yes 7); propagate [yes 7] [1]] (* a condition is lost *);
    [selection 8 true [false; false] (yes 9); propagate [yes 3; yes 9] [1]] ].
Proof. run. Qed.

(** 6 is [floor r], 7 is [6 <= r], and 9 is [6 + 1 <= r]. *)
Example floors : table [apply 6 [0] [term 5]; atom 7 [(5, (-1)%Z); (6, 1%Z)] 0; atom 9 [(5, (-1)%Z); (6, 1%Z)] 1]
  [ [[6; 6; 0; yes 7; one]]; [[6; 6; 1; no 9; one]] ]
  [ [[6; 6; 0; yes 9; one]]; [[6; 6; 1; no 7; one]]; [[6; 2; 0; yes 11; one]] ].
Proof. run. Qed.

(** 6 is [x * y], and 7, 9 and 11 say that [x], [y] and 6 are at most 0. *)
Example products : table [apply 6 [1] [term 2; term 4]; atom 7 [(2, 1%Z)] 0; atom 9 [(4, 1%Z)] 0; atom 11 [(6, 1%Z)] 0]
  [ [[7; 6; 0; 0; 0; 0; 1; yes 7; one; yes 9; one; no 11; one]];
    [[7; 6; 0; 0; 1; 0; 0; no 7; one; yes 13; one; yes 11; one]] ]
  [ [[7; 6; 0; 0; 0; 0; 1; yes 7; one; yes 9; one; yes 11; one]];
    [[7; 6; 0; 0; 0; 0; 0; yes 7; one; yes 9; one; no 11; one]] (* a zero factor *);
    [apply 8 [2] [term 2; term 4]; [7; 8; 0; 0; 0; 0; 1; yes 7; one; yes 9; one; no 13; one]] ].
Proof. run. Qed.

Definition f k name argument := apply k [5; 1; name] [term argument].

Example congruences : table [f 6 1 2; f 8 1 4; f 10 2 4; apply 12 [1] [term 2; term 4]; apply 14 [1] [term 4; term 2]]
  [ [[8; 6; 8; 0; yes 7; one; yes 9; one; yes 11; one]; propagate [yes 7; yes 9; yes 11] [1]];
    [[8; 12; 14; 1; yes 7; one]; propagate [yes 7] [1]] ]
  [ [[8; 6; 10; 0; yes 7; one; yes 9; one; yes 11; one]] (* two functions *);
    [[8; 6; 8; 0; yes 7; one; yes 9; one; yes 11; one]; propagate [yes 11] [1]];
    [apply 16 [2] [term 2; term 4]; apply 18 [2] [term 4; term 2]; [8; 16; 18; 1; yes 7; one]] ].
Proof. run. Qed.

(** 6 is [x * y] and 8 is [y * x]. If [x = y + 1] and [y = x - 1] then 6 is at most [8 - y + x - 1]. *)
Definition shift other p q := [20; 6; other; whole p; whole q; yes 9; one; yes 11; one; yes 13; one; yes 15; one; yes 7; one].

Example shifts : table
  [ apply 6 [1] [term 2; term 4]; apply 8 [1] [term 4; term 2]; apply 10 [2] [term 4; term 2];
    atom 7 [(2, (-1)%Z); (4, 1%Z); (6, 1%Z); (8, (-1)%Z)] 1 ]
  [ [shift 8 1 (-1); propagate [yes 9; yes 11; yes 13; yes 15; yes 7] [1]] ]
  [ [shift 8 1 (-1); propagate [yes 7] [1]]; [shift 8 (-1) 1]; [shift 10 1 (-1)] (* a quotient *) ].
Proof. run. Qed.

(** 6 is [x div y], 8 is [y * 6], 10 is [x mod y], and 12 is [x * 6]. *)
Example divisions : table
  [apply 6 [2] [term 2; term 4]; apply 8 [1] [term 4; term 6]; apply 10 [3] [term 2; term 4]; apply 12 [1] [term 2; term 6]]
  [ [[9; 6; 8; 0; 2; 10; yes 7; one; yes 9; one]; propagate [yes 7; yes 9] [1]] ]
  [ [[9; 6; 8; 0; 2; 10; yes 7; one; yes 9; one]; propagate [yes 9] [1]] (* the divisor may be 0 *);
    [[9; 6; 12; 0; 0; 10; yes 7; one; yes 9; one]];
    [[9; 6; 8; 0; 0; 6; yes 7; one; yes 9; one]] ].
Proof. run. Qed.

Example premises : table []
  [ [equation count 1 []];
    [[16; 3; 0; yes 7; one]; propagate [no 7] [1]];
    [[17; 1; 0]; propagate [yes 3] [1]];
    [equation both 0 [7]; [18; 1; 0]; propagate [yes 7] [1]];
    [[12; 6; 1; 0; 7]; [19]; propagate [no 7] [1]] ]
  [ [equation count 0 []] (* the inductive step starts anywhere *);
    [[12; 3; 1; 1; 6]; equation count 2 []] (* beyond the window *);
    [equation a 0 []] (* a free stream *);
    [equation both 1 [7]] (* its operands are not bound at that step *);
    [[12; 1; 2; 0; 7]; [15; 1; 2]];
    [[15; 2; 0]];
    [[12; 6; 1; 0; 7]; [18; 1; 1]] (* the conclusion as a hypothesis *);
    [equation both 0 [7]; [19]];
    [arbitrary x 2 7; [16; 3; 0; yes 9; one]] (* bound at another sort *) ].
Proof. run. Qed.

Example initial_value : stops_at true [equation count 0 []] 2 = true.
Proof. run. Qed.

Example whole_refutation :
  verdict false [[12; 1; 1; 0; 7]; [12; 2; 1; 0; 9]; equation both 1 [11]; [15; 1; 1]; [17; 1; 1]; [19];
                 tseitin 11 [0]; propagate [] [4]] = Accepted.
Proof. run. Qed.

(** The fact [b] is a unit, and then so is its negation. Either may be the conflict. *)
Example contradictory_units :
  map (fun conflict => check (index_of example) [Var b] [Var b] false 0 (arbitrary b 0 1 ++ [17; 1; 0; 19] ++ propagate [] [conflict]))
      [1; 2] = [Accepted; Accepted].
Proof. run. Qed.
