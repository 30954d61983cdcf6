# The demo, the tests, the linters and the benchmarks: see docs/contributing.md. Only these fetch
# what they need.

.PHONY: demo test test-quick test-hazards test-postgres test-packages sanitize fuzz accept lint \
        bench record-release test-tools

# Debian's Python packages belong to this interpreter, whichever python3 is first on the PATH.
export PYTHON ?= /usr/bin/python3
server_option = $(if $(PG),--pg=$(PG))
run_tests = $(PYTHON) tools/run_tests.py $(server_option)

test-tools:
	@tools/require harness client test

demo:
	@tools/require harness
	@$(PYTHON) tools/demo.py $(server_option)

test: test-tools
	@$(run_tests) $(addprefix --suite=,$(SUITE)) -- $(ARGS)

test-quick: test-tools
	@$(run_tests) --quick

test-hazards: test-tools
	@ALL_HAZARDS=1 $(run_tests) --suite=cluster -- test/cluster/headroom $(ARGS)

test-postgres: test-tools
	@$(PYTHON) tools/regress_postgres.py

test-packages: test-tools
	@tools/require git build-essential debhelper
	@$(PYTHON) -m pytest --durations=0 test/packages $(ARGS)

sanitize: test-tools
	@$(run_tests) --sanitize $(addprefix --suite=,$(SUITE)) -- $(ARGS)

accept: test-tools
	@$(run_tests) --suite=regress --accept -- $(ARGS)

record-release: test-tools
	@PYTHONPATH=tools $(PYTHON) -m compatibility

fuzz:
	@tools/require harness fuzz
	@$(PYTHON) tools/fuzz.py $(addprefix --seconds=,$(SECONDS)) $(ONLY)

lint:
	@tools/require harness client lint
	@$(PYTHON) tools/lint.py $(server_option) $(FILES)

bench:
	@tools/require harness client bench
	@PYTHONPATH=tools $(PYTHON) bench/run.py $(server_option) $(addprefix --scale=,$(SCALE)) $(ONLY)
