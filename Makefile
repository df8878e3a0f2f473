PYTHON ?= python3
BIN := .venv/bin
# uv would otherwise ignore the certificates that a school's proxy needs.
UV := UV_SYSTEM_CERTS=1 $(BIN)/uv
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)

.PHONY: run quick test test-thorough test-vm lint install lock up bench

run: install
	@exec $(BIN)/referee serve $(ARGS)

quick: lint
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 -m quick $(ARGS)

test: lint
	$(BIN)/pytest --numprocesses=3 -m "not thorough" $(ARGS)

# Further combinations of what `test` covers, which would take CI past half an hour.
test-thorough: install
	$(BIN)/pytest --numprocesses=3 -m thorough $(ARGS)

# The sandbox on cgroup v2, and the server under systemd. It says what it needs.
test-vm:
	@bash tests/vm/run.sh $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --exclude windows
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 --follow-imports silent --exclude posix \
		-p referee -p referee_sandbox.backends.windows -p referee_sandbox.running.windows
	$(BIN)/lint-imports

install: .venv/installed
	@sh sandbox/install-bubblewrap.sh
	@# Only the starters need these, so whoever can't install them is asked just once.
	@[ -e .venv/libraries-failed ] || $(BIN)/referee doctor --install || touch .venv/libraries-failed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Referee needs Python 3.11 or later. Name one: make PYTHON=python3.11"; exit 1; }
	@# Debian's Python comes without the pip that a new environment needs.
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh sandbox/install-package.sh python3-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

# Bots see numpy read-only, so its bytecode has to be there already.
.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -r requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps --editable .
	$(BIN)/python -m compileall -q referee sandbox server
	@touch $@

lock: $(BIN)/uv
	$(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
		--no-annotate --group dev pyproject.toml -o requirements.lock $(ARGS)

up: .env
	$(COMPOSE) build
	$(COMPOSE) up --detach $(ARGS)
	@echo "For the link that makes the organiser's account, run: $(COMPOSE) logs site"

.env:
	umask 077; for name in DATABASE BROKER; do \
		echo "REFEREE_$${name}_PASSWORD=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; \
	done >$@

bench: install
	$(BIN)/python -m benchmarks.speed $(ARGS)

# The rest of benchmarks/: make bench-scale runs scale.py, and make soak-kills soak_kills.py.
bench-%: install
	$(BIN)/python -m benchmarks.$* $(ARGS)

soak-%: install
	$(BIN)/python -m benchmarks.soak_$* $(ARGS)
