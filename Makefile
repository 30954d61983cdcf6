# make && make install PG_CONFIG=...   build and install the extension
# make client, make install-client     build and install the command senzing-tune
# make demo                            watch the guard cure a starved cluster
# make test                            run every suite
# make test-quick                      run the tests for daily work, in about two minutes
# make bench                           measure the guard and the tuning
# make deb, make dist                  build a Debian package or the source archive
# docs/contributing.md has the other targets and the options.

root := .
.DEFAULT_GOAL := all

include mk/common.mk
include mk/library.mk
include mk/client.mk
include mk/package.mk
include mk/hardening.mk

# Debian's Python packages belong to this interpreter, whichever python3 is first on the PATH.
export PYTHON ?= /usr/bin/python3
server_option = $(if $(PG),--pg=$(PG))

.PHONY: bench demo test test-quick test-hazards test-postgres accept lint clean

demo:
	@tools/require harness
	@$(PYTHON) tools/demo.py $(server_option)

test:
	@tools/require harness test
	@$(PYTHON) tools/run_tests.py $(server_option) $(addprefix --suite=,$(SUITE)) -- $(ARGS)

test-quick:
	@tools/require harness test
	@$(PYTHON) tools/run_tests.py $(server_option) --quick

test-hazards:
	@tools/require harness test
	@ALL_HAZARDS=1 $(PYTHON) tools/run_tests.py $(server_option) --suite=cluster -- \
		test/cluster/headroom $(ARGS)

test-postgres:
	@tools/require harness
	@$(PYTHON) tools/regress_postgres.py

bench:
	@tools/require harness bench
	@PYTHONPATH=tools $(PYTHON) bench/run.py $(server_option) $(addprefix --scale=,$(SCALE)) $(ONLY)

accept:
	@tools/require harness
	@$(PYTHON) tools/run_tests.py $(server_option) --suite=regress --accept -- $(ARGS)

lint:
	@tools/require harness client lint
	@$(PYTHON) tools/lint.py $(server_option) $(FILES)

clean:
	rm -rf build
