(** Follows the data of a certificate's inductive step. The test fills in the two names in capitals. *)

From Coq Require Import List NArith.
From Lusproof Require Import Checker.Replay.
Import ListNotations.
Local Open Scope N_scope.

Definition edited (kind place value : N) (data : list N) : list N :=
  let place := N.to_nat (place mod N.of_nat (length data)) in
  firstn place data ++
  match kind, skipn place data with
  | 0, _ :: rest => rest
  | 1, rest => value :: rest
  | 2, _ :: rest => value :: rest
  | 3, n :: rest => N.lxor n 1 :: rest
  | _, n :: m :: rest => m :: n :: rest
  | _, rest => rest
  end.

(** Each mutant has two edits, or only the first if that one's value is even. *)
Fixpoint verdicts (data edits : list N) : list verdict :=
  match edits with
  | k :: p :: v :: l :: q :: w :: edits =>
      check tables facts_1 claims_1 false 1 (edited k p v (if N.even v then data else edited l q w data)) :: verdicts data edits
  | _ => []
  end.

Definition rejections : list N :=
  flat_map (fun v => match v with Rejected step => [step] | Accepted => [] end)
           (firstn (N.to_nat MUTANTS) (verdicts (numbers [proof_data_2]) (numbers (EDITS nil)))).

(** All are rejected, and not all at the outset. *)
Example none_accepted : (N.of_nat (length rejections), existsb (N.leb 10) rejections) = (MUTANTS, true).
Proof. vm_compute. reflexivity. Qed.
