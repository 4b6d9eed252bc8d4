PYTHON ?= python3
BIN = .venv/bin
SCRIPTS = $(sort $(wildcard [0-9][0-9]_*.py))

.PHONY: demo test quick smoke lint platforms bench figures fingerprints curves page

demo: .venv/.installed
	$(BIN)/python 00_what_is_tuning.py
	@echo "To paste the commands above, first run: source $(BIN)/activate"

test: .venv/.dev
	$(BIN)/python -m pytest -n 2

quick: .venv/.dev
	$(BIN)/python -m pytest -n 2 -m "not slow"

smoke: .venv/.installed
	for lesson in $(SCRIPTS); do echo $$lesson; $(BIN)/python $$lesson --quick --no-show --out out/smoke > /dev/null || exit; done

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

platforms: .venv/.dev
	bash .ci/platforms

bench: .venv/.bench
	$(BIN)/python -u -m benchmarks

# The stacked engines trust these too, so they are kept only if the engines still match the code.
STORED = lecture08/engine/fingerprints.json
fingerprints: .venv/.dev
	cp $(STORED) .venv/fingerprints.json
	$(BIN)/python -m lecture08.engine.fingerprints
	$(BIN)/python -m pytest -q tests/engine/test_engines.py || { cp .venv/fingerprints.json $(STORED); exit 1; }

page: .venv/.installed
	$(BIN)/python -m lecture08 handout

curves: .venv/.installed
	$(BIN)/python -m benchmarks.curves

FIGURES = 00_fits 01_points 02_samples 03_sweep 04_theory 05_dashboard 06_budget 07_steps 08_scores 09_top 10_rates 11_curves
figures: .venv/.dev
	for lesson in $(SCRIPTS); do $(BIN)/python $$lesson --no-show > /dev/null || exit; done
	mkdir -p docs/figures
	cp $(FIGURES:%=out/%.png) docs/figures
	$(BIN)/python -m lecture08 handout
	$(BIN)/python -m lecture08 handout --lang zh
	$(BIN)/python -m benchmarks.picture out/handout-en.html docs/figures/page.png
	$(BIN)/python -m benchmarks.picture out/handout-zh.html docs/figures/page-zh.png

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.txt
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.installed
	$(BIN)/python -m pip install -q -e ".[$*]"
	touch $@
