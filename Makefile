# Every target installs what it needs, into .tools/ and node_modules/. `make help` lists them.

SHELL := bash
.DELETE_ON_ERROR:

# Files that stand for an installed tool. A program that is already on PATH is not installed.
unless-on-path = $(if $(shell command -v $(1)),,$(2))
VENV := .tools/venv/.installed
PYTHON_SDK := .tools/venv/.sdk-installed
NODE_MODULES := node_modules/.package-lock.json
NODE_SDK := node_modules/pulumi-gcpcerts/package.json
PULUMI := $(call unless-on-path,pulumi,.tools/bin/pulumi .tools/bin/pulumi-language-nodejs)
GCLOUD := $(call unless-on-path,gcloud,.tools/gcloud/bin/gcloud)
CARGO_DENY := $(call unless-on-path,cargo-deny,.tools/bin/cargo-deny)
CARGO_FUZZ := $(call unless-on-path,cargo-fuzz,.tools/bin/cargo-fuzz)

export PATH := $(CURDIR)/.tools/venv/bin:$(PATH):$(CURDIR)/.tools/bin

PYTEST := pytest --numprocesses auto --dist worksteal -m "not dist and not gcloud and not live"
# The tests that replay recordings of the real service are ignored where those are absent.
CARGO_TEST := cargo test --workspace $(if $(wildcard ../shared/recordings),-- --include-ignored)
FUZZ_SECONDS := 60

.PHONY: help demo check test lint test-latest test-gcloud test-dist live soak fuzz bench licences \
	generate dist dist-binaries dist-sdks build release tools

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile

demo: build $(PULUMI) $(PYTHON_SDK) ## Take a certificate through its life against the emulator
	@scripts/demo.sh

# Checks

check: lint build tools ## Run the linters, the Rust tests and a few end-to-end tests
	$(CARGO_TEST)
	pytest --numprocesses auto tests/cli/test_story.py tests/cli/test_upgrade.py

test: lint build tools ## Run the linters, the type checkers and all the tests
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	$(CARGO_TEST)
	$(PYTEST)

lint: $(PYTHON_SDK) $(NODE_SDK) .tools/bin/actionlint ## Run only the linters and the type checkers
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	ruff check
	ruff format --check
	mypy
	npx tsc
	diff <(gofmt -d sdk-gen) /dev/null
	go -C sdk-gen vet
	shellcheck .ci/run scripts/*.sh
	actionlint

test-latest: build tools .tools/latest/bin/pulumi .tools/latest/bin/pulumi-language-nodejs ## Run the end-to-end tests on the newest Pulumi CLI
	PATH="$(CURDIR)/.tools/latest/bin:$$PATH" $(PYTEST)

test-gcloud: build tools $(GCLOUD) ## Drive the emulator with gcloud, and import what it made
	PATH="$$PATH:$(CURDIR)/.tools/gcloud/bin" pytest -m gcloud

test-dist: dist tools ## Follow docs/install.md by each route, outside the checkout
	pytest -m dist

# A PROJECT that happens to be in the environment is not an explicit choice.
ifeq ($(origin PROJECT)$(if $(PROJECT),, empty),command line)
live: build tools ## PROJECT=ID [ENDPOINT=URL]: test against a real project, creating and deleting objects, and write live-report.txt
	GCPCERTS_LIVE_PROJECT="$$PROJECT" $(if $(filter command,$(origin ENDPOINT)),GCPCERTS_LIVE_ENDPOINT="$$ENDPOINT") \
		pytest -m live -s tests/live
else
live:
	$(error make live creates and deletes objects in a Google Cloud project. Name it: make live PROJECT=ID)
endif

soak: ## Run a million random steps against the model of the life cycle
	cargo run --release -p gcpcerts-model -- --steps 1000000

# No sanitizer: the project has no unsafe code, and this way stable Rust is enough.
fuzz: $(CARGO_FUZZ) ## [FUZZ_SECONDS=60]: run each fuzz target for that long
	set -e; targets=$$(cargo fuzz list); for target in $$targets; do \
		cargo fuzz run --sanitizer none "$$target" -- -max_total_time=$(FUZZ_SECONDS); \
	done

bench: release $(PULUMI) $(PYTHON_SDK) ## [ARGS=...]: run the benchmarks on a release build
	python -m bench $(ARGS)

licences: $(CARGO_DENY) ## Check the licences and sources of the Rust dependencies
	cargo deny check licenses sources

# Products

generate: .tools/sdk-gen ## Rewrite schema.json, the SDKs and docs/reference.md
	cargo run --quiet -p pulumi-resource-gcpcerts -- --schema > .tools/schema.json
	mv .tools/schema.json schema.json
	.tools/sdk-gen schema.json .

dist: ## Write the plugin, the emulator, both SDKs and their checksums to dist/
	rm -rf dist
	$(MAKE) dist-binaries dist-sdks
	cd dist && shasum --algorithm 256 * > SHA256SUMS

dist-binaries: release
	scripts/pack-binaries.sh dist

dist-sdks: $(VENV) $(NODE_SDK)
	rm -rf .tools/wheel && cp -R sdk/python .tools/wheel && cp LICENSE .tools/wheel
	python -m build --quiet --wheel --outdir dist .tools/wheel
	npm pack --loglevel warn --pack-destination dist ./$(dir $(NODE_SDK))

# With the test targets, so that `cargo test` finds its dependencies built.
build:
	cargo build --workspace --all-targets

# One at a time, so that neither binary gets the features that only the other needs.
release:
	cargo build --locked --release -p pulumi-resource-gcpcerts
	cargo build --locked --release -p gcpcerts-emulator

# Tools

tools: $(PULUMI) $(PYTHON_SDK) $(NODE_SDK) .tools/sdk-gen ## Install what the tests need

$(VENV): requirements-dev.txt
	python3 -m venv .tools/venv
	pip install --quiet --requirement $<
	touch $@

$(PYTHON_SDK): $(VENV) sdk/python/pyproject.toml
	pip install --quiet --no-deps --config-settings editable_mode=compat --editable sdk/python
	touch $@

$(NODE_MODULES): package-lock.json
	npm ci --ignore-scripts

$(NODE_SDK): $(NODE_MODULES) $(wildcard sdk/nodejs/*.* sdk/nodejs/types/*.* sdk/nodejs/types/*/*.*)
	rm -rf $(@D)
	npx tsc --project sdk/nodejs --outDir $(@D) --sourceMap false --declarationMap false
	cp LICENSE sdk/nodejs/README.md sdk/nodejs/package.json $(@D)

.tools/sdk-gen: $(wildcard sdk-gen/*)
	go -C sdk-gen build -o ../$@

# Copies, not links: Pulumi warns about a language host that is not beside its own executable.
.tools/bin/pulumi:
	scripts/conda-install.sh pulumi .tools/conda --no-deps pulumi-core=3.125.0 pulumi-sdk-python=3.125.0
	mkdir -p $(@D) && cp .tools/conda/bin/pulumi* $(@D) && rm -rf .tools/conda

# Pulumi's Go module has no language hosts, so the Python one comes from the other CLI.
.tools/latest/bin/pulumi: scripts/build-latest-pulumi.sh | $(PULUMI)
	$< $(@D)
	cp "$$(command -v pulumi-language-python)"{,-exec} $(@D)

%/bin/pulumi-language-nodejs: scripts/pulumi-language-nodejs
	mkdir -p $(@D) && cp $< $@

.tools/bin/actionlint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

.tools/bin/cargo-deny:
	scripts/conda-install.sh cargo-deny .tools/cargo-deny cargo-deny=0.19
	mkdir -p $(@D) && ln -sf ../cargo-deny/bin/cargo-deny $@

.tools/bin/cargo-fuzz:
	cargo install --locked --root .tools cargo-fuzz

.tools/gcloud/bin/gcloud:
	scripts/conda-install.sh gcloud .tools/gcloud google-cloud-sdk
