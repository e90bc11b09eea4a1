PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check
# For `make bench`: which parts to run, the public levels, and a YASS binary if you have one.
BENCH ?=
BOXOBAN ?= ../shared/boxoban
MICROBAN ?= ../shared/microban/microban.txt
LARGE_BOARDS ?= ../shared/large-boards.jsonl
YASS ?=

.PHONY: run install test quick lint browser bench bench-tiny docs lock

run: install
	$(BIN)/sokoban run $(ARGS)

install: .venv/.installed

# The tests free and ask for large arrays all the time, and fresh pages are slow.
test quick: export GLIBC_TUNABLES := glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000:glibc.malloc.arena_max=1
test: .venv/.dev browser
	$(BIN)/python -m compileall -q src  # once, and not in each of the hundreds of commands
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

# While working: the tests of the lower layers.
QUICK := common rules game levels replay stats server
quick: .venv/.dev
	$(BIN)/pytest -n auto $(addprefix tests/,$(QUICK)) $(ARGS)

lint: .venv/.dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

browser: .venv/.dev
	tools/install_browser.sh $(BIN)/playwright

bench: .venv-bench/.installed browser
	.venv-bench/bin/python -m compileall -q src  # as pip does for users
	.venv-bench/bin/python -W ignore::SyntaxWarning -m bench $(BENCH) --boxoban "$(BOXOBAN)" --microban "$(MICROBAN)" --large-boards "$(LARGE_BOARDS)" $(if $(YASS),--yass "$(YASS)")

# Every part at a tiny size and without the peers, so that none breaks unseen.
bench-tiny: .venv/.dev browser
	BENCH_TINY=1 $(BIN)/python -m bench $(BENCH)

docs: install
	$(BIN)/python tools/make_commands.py > docs/commands.md.new
	mv docs/commands.md.new docs/commands.md
	$(BIN)/python tools/make_manifest.py > coworld_manifest_template.json.new
	mv coworld_manifest_template.json.new coworld_manifest_template.json

lock: .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.txt

.venv/.installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 16) else "Python 3.11 to 3.15 is needed. Name one, as in: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --constraint requirements.txt --editable .
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python $(INSTALL) --requirement requirements.txt
	@touch $@

# The peers pin their own dependencies, so they get an environment of their own.
.venv-bench/.installed: .venv/.dev
	$(PYTHON) -m venv .venv-bench
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-bench --group peers --editable .
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent
