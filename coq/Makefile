# Checks lusproof's certificates. Needs only Rocq (Coq 8.16 or later) and GNU make.
#
#   make          checks every certificate and prints its verdicts; fails unless all are valid
#   make proofs   only checks the theorems, counterexamples included
#   make audit    the assessor's re-check, from the sources alone: see audit.sh
#   make clean    removes what Rocq compiled
#
# It uses every core, unless -j says otherwise.

LIBRARY := $(filter %.v,$(shell cat _CoqProject))
PROOFS := $(sort $(wildcard certs/*/Proof.v certs/*/node_*/Proof.v))
VERSION := .rocq-version
BUILD = --no-print-directory --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

.PHONY: verdicts proofs library each-proof audit clean always
.DELETE_ON_ERROR:

# One certificate that fails, say for want of SMTCoq, does not keep the others from being checked.
verdicts: library
	@$(MAKE) $(BUILD) --keep-going each-proof; status=$$?; sh ./verdicts.sh && exit $$status

proofs: library
	@$(MAKE) $(BUILD) --keep-going each-proof
	@sh ./verdicts.sh --whole

# What another version of Rocq compiled is compiled again.
library:
	@now=$$(sh ./rocq.sh version) && { [ "$$now" = "$$(cat $(VERSION) 2>/dev/null)" ] || rm -f $(VERSION); }
	@$(MAKE) $(BUILD) $(LIBRARY:=o) || { \
		echo "  = help: this needs Coq 8.16 or later with its standard library (Debian: libcoq-stdlib)" >&2; exit 1; }

each-proof: $(PROOFS:=o)

audit:
	@sh ./audit.sh

clean:
	@rm -f $(VERSION) $(foreach file,$(LIBRARY) $(PROOFS),$(file)o $(file)ok $(file)os)

$(VERSION):
	@sh ./rocq.sh version >$@

# _CoqProject lists each file after those that it needs, so a file waits for the earlier ones that it names.
$(foreach rule,$(shell awk -F '[^A-Za-z]+' ' \
	FNR == 1 { n = split(FILENAME, path); files[path[n - 1]] = files[path[n - 1]] " " FILENAME } \
	{ for (i = 1; i <= NF; i++) if ($$i in files) for (n = split(files[$$i], named, " "); n; n--) \
		if (named[n] != FILENAME) print FILENAME "o:" named[n] "o" }' $(LIBRARY)),$(eval $(rule)))

$(LIBRARY:=o): %.vo: %.v $(VERSION)
	@echo "ROCQ $<"
	@sh ./rocq.sh compile $<

# certify.sh knows whether there is anything to do.
$(PROOFS:=o): $(LIBRARY:=o) always
	@sh ./certify.sh $(@D)
