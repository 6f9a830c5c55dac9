# Checks lusproof's certificates. Needs only Rocq (Coq 8.16 or later) and GNU make.
#
#   make          checks every certificate and prints its verdicts; fails unless all are valid
#   make proofs   only checks the theorems, counterexamples included
#   make audit    the assessor's re-check, from the sources alone: see audit.sh
#   make clean    removes what Rocq compiled

LIBRARY := $(filter %.v,$(shell cat _CoqProject))
PROOFS := $(sort $(wildcard certs/*/Proof.v certs/*/node_*/Proof.v))

.PHONY: verdicts proofs library audit clean
.DELETE_ON_ERROR:

# One certificate that fails, say for want of SMTCoq, does not keep the others from being checked.
verdicts: library
	@$(MAKE) --no-print-directory --silent --keep-going proofs; status=$$?; sh ./verdicts.sh && exit $$status

proofs: library $(PROOFS:=o)

library: $(LIBRARY:=o)

audit:
	@sh ./audit.sh

clean:
	@find $(LIBRARY:=o) $(wildcard certs) -name '*.vo' -exec rm {} + 2>/dev/null || true

# _CoqProject lists each file after those that it needs.
previous :=
$(foreach file,$(LIBRARY),$(eval $(file)o: $(previous))$(eval previous := $(file)o))

$(LIBRARY:=o): %.vo: %.v
	@echo "ROCQ $<"
	@sh ./rocq.sh compile $<

# Proof.v loads the other three, so that Rocq starts only once.
$(PROOFS:=o): %/Proof.vo: %/Proof.v %/Statement.v %/NLustre.v %/Denotation.v $(previous)
	@echo "ROCQ $<"
	@rocq=$$PWD/rocq.sh && cd $* && rm -f Proof.vo checked.txt && \
	if sh "$$rocq" compile Proof.v; then sh "$$rocq" version | head -n 1 >checked.txt; else \
	! grep -q 'Require.*SMTCoq' Proof.v || echo "  = help: this certificate needs SMTCoq and veriT: see docs/smtcoq.md of lusproof" >&2; \
	exit 1; fi
