# make example            builds lusproof and certifies examples/obs.lus
# make test               runs the tests
# make soak               checks 10,000 generated programs, or those of SEEDS=FROM..TO
# make peers              compares generated programs with Kind 2 and JKind, which must be on the PATH
# make limits             certifies programs of the largest sizes, and prints what each costs
# make fuzz               fuzzes the parser, elaboration and the CSV reader for 30 minutes, or DURATION=SECONDS
# make mutants            has Rocq check 5,000 mutated certificates of false claims
# make lint               checks formatting, lints and types
# make bench CORPUS=DIR   measures lusproof, and the peers on the PATH; OPTIONS=--help lists the options
# make freeze             records this release's library, its snapshots, and a folder that later releases must accept
#
# Each installs the Debian packages that it needs, if they are missing. PROFILE=dev builds sooner.
# With LUSPROOF=PATH, example and bench use that binary and build none.

TARGET := $(or $(CARGO_TARGET_DIR),target)
PROFILE := release
LUSPROOF := $(TARGET)/$(PROFILE:dev=debug)/lusproof
BUILD := $(if $(filter file,$(origin LUSPROOF)),build)
TOOLS := $(TARGET)/python/bin

.PHONY: example build test test-tools soak mutants peers limits fuzz lint bench freeze

example: $(BUILD)
	@sh scripts/install.sh coqc
	"$(LUSPROOF)" gen examples/obs.lus -k 2
	$(MAKE) -C coq

build:
	@sh scripts/install.sh cc
	cargo build --profile $(PROFILE) --locked

test: test-tools
	cargo test --locked --no-fail-fast

test-tools:
	@sh scripts/install.sh cc coqc z3 cvc5 chromium python3

soak:
	@sh scripts/install.sh cc coqc z3
	SEEDS=$(or $(SEEDS),0..10000) cargo test --release --locked --test generated -- --nocapture

peers:
	@sh scripts/install.sh cc z3
	cargo test --profile $(PROFILE) --locked --test peers -- --ignored --nocapture

limits:
	@sh scripts/install.sh cc coqc
	cargo test --profile $(PROFILE) --locked --test robustness limits -- --include-ignored --nocapture --test-threads 1

fuzz:
	@sh scripts/install.sh cc g++
	cargo install --quiet --locked cargo-fuzz
	sh .fuzz/run.sh $(or $(DURATION),1800)

mutants:
	@sh scripts/install.sh cc coqc
	MUTANTS=5000 cargo test --locked --test checker mutation -- --nocapture

lint: $(TOOLS)/mypy
	@sh scripts/install.sh cc shellcheck
	shellcheck .ci/run coq/*.sh scripts/*.sh
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps
	$(TOOLS)/ruff check .
	$(TOOLS)/ruff format --check scripts
	$(TOOLS)/mypy --strict --cache-dir $(TARGET)/mypy scripts

$(TOOLS)/mypy:
	@sh scripts/install.sh python3 venv
	python3 -m venv $(TARGET)/python
	$(TOOLS)/pip install --quiet ruff==0.17.8 mypy==2.5.0

bench: $(BUILD)
	@sh scripts/install.sh coqc python3
	@python3 scripts/bench.py "$(or $(CORPUS),examples)" --lusproof "$(LUSPROOF)" --out "$(TARGET)/bench" $(OPTIONS)

freeze:
	@sh scripts/install.sh cc coqc
	cargo build --locked --test cli
	sh scripts/freeze.sh "$(TARGET)/debug/lusproof"
	INSTA_UPDATE=always cargo test --locked --test cli -- snapshots:: every_release
