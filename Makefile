# Local runs never look for AWS.
export AWS_EC2_METADATA_DISABLED := true
export SAM_CLI_TELEMETRY := 0

TARGET := $(or $(CARGO_TARGET_DIR),target)
MATINEE := $(TARGET)/debug/matinee
# Always the whole workspace, so that every build shares one set of compiled dependencies.
ALL := --workspace --locked
PEER := tests/benches/peer
BENCHES := feed cost assemble search import picks cdn
PACKAGE := matinee-$(shell uname -s | tr A-Z a-z)-$(shell uname -m)

.PHONY: run test simulate fuzz lint check-format bench dist generate build web tools

# Runs the whole system. Pass flags as in: make run ARGS="--empty --port 8080"
run: build
	@$(MAKE) --no-print-directory web || echo "Going on without the web pages."
	@exec $(MATINEE) dev $(ARGS)

# Each test has a stack of its own. `--tests` spares linking the benchmarks, which `make lint` checks.
test: tools web
	@infra/setup.sh botocore chromium
	cargo test $(ALL) --tests --no-fail-fast -- --test-threads 4
	cargo test $(ALL) --doc
	MATINEE_PROGRAM=$(abspath $(MATINEE)) npm --prefix web test

simulate: tools
	cargo test $(ALL) --tests _over_ -- --ignored --nocapture --test-threads 1

fuzz: build
	@infra/setup.sh schemathesis
	cargo test $(ALL) --tests many_mutations -- --ignored --nocapture
	PATH="$(CURDIR)/.tools/bin:$$PATH" tests/fuzz/api.sh $(MATINEE)

check-format:
	@infra/setup.sh rustfmt
	cargo fmt --all --check

# `--all-targets` would check every binary a second time, as a benchmark.
lint: check-format tools web/node_modules
	@infra/setup.sh clippy cfn-lint
	cargo clippy $(ALL) --lib --bins --tests --examples -- --deny warnings
	PATH=".tools/bin:$$PATH" cfn-lint template.yaml
	npm --prefix web run typecheck
	npm --prefix web run lint
	cd $(PEER) && $(CURDIR)/web/node_modules/.bin/eslint --config $(CURDIR)/web/eslint.config.js index.js

# Runs them all, and fails if any figure has become worse than it may be. For some: make bench BENCHES="feed cost"
bench: tools $(PEER)/node_modules
	npm --prefix $(PEER) run build
	cargo build $(ALL) --release --bin matinee --bin feed-read --bin queue-build --bin search --examples
	@missed=0; for bench in $(BENCHES); do $(TARGET)/release/examples/$$bench-bench || missed=1; done; exit $$missed

# `matinee` finds the pages beside itself.
dist: tools web
	cargo build $(ALL) --release --bin matinee
	rm -rf $(TARGET)/dist && mkdir -p $(TARGET)/dist/$(PACKAGE)
	cp -R $(TARGET)/release/matinee README.md LICENSE docs $(TARGET)/dist/$(PACKAGE)
	cp -R web/dist $(TARGET)/dist/$(PACKAGE)/web
	tar -czf $(TARGET)/dist/$(PACKAGE).tar.gz -C $(TARGET)/dist $(PACKAGE)
	@echo "The package is $(TARGET)/dist/$(PACKAGE).tar.gz"

# Rewrites the files that are derived from the functions' declarations.
generate: build
	$(MATINEE) generate template > template.yaml
	$(MATINEE) generate openapi > docs/openapi.json

build: tools
	cargo build $(ALL) --bin matinee

web: web/node_modules
	npm --prefix web run --silent build

%/node_modules: %/package-lock.json
	@infra/setup.sh node
	npm --prefix $* ci --no-audit --no-fund
	@touch $@

tools:
	@infra/setup.sh cc redis ffmpeg
