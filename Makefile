# Each target first installs what it needs and this machine lacks; see scripts/setup.sh.
export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: run build test check-long simulate lint bench setup

run: build
	target/release/nimgrid run periods --max-move 1..28

build: setup
	cargo build --release --locked

test: setup
	cargo test --workspace --locked

# The references that take minutes and gigabytes.
check-long: setup
	cargo test --release --locked --test cli -- --ignored --test-threads 1 $(ONLY)

# The scheduler under random faults: `make simulate SEEDS=1..1000000`.
simulate: setup
	cargo test --release --locked -p nimgrid-coordinator simulation

lint:
	@scripts/setup.sh --linters
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck scripts/*.sh .ci/run
	$$(command -v pyflakes3 || echo pyflakes) benches/yardsticks/*.py

# `make bench ONLY=periods` runs the groups whose names contain that word.
bench:
	@scripts/setup.sh --bench
	cargo bench --locked --bench targets -- $(ONLY)

setup:
	@scripts/setup.sh
