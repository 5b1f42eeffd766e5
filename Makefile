# Each target first installs what it needs and this machine lacks; see scripts/setup.sh.
export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: run build test check-long lint bench setup

run: build
	target/release/nimgrid run periods --max-move 1..28

build: setup
	cargo build --release --locked

test:
	@scripts/setup.sh --tests
	cargo test --workspace --locked

# The references that take minutes and gigabytes.
check-long: setup
	cargo test --release --locked --test cli -- --ignored --test-threads 1 $(ONLY)

lint:
	@scripts/setup.sh --linters
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	scripts/lint-python.sh
	shellcheck scripts/*.sh .ci/run

# `make bench ONLY=periods` runs the groups whose names contain that word.
bench: setup
	cargo bench --locked --bench targets -- $(ONLY)

setup:
	@scripts/setup.sh
