# make && make install PG_CONFIG=...   build and install the extension
# make client, make install-client     build and install the command senzing-tune
# make deb, make dist                  build a Debian package or the source archive
# These fetch nothing. The demo, the tests and the benchmarks are in mk/develop.mk.

root := .
.DEFAULT_GOAL := all

include mk/common.mk
include mk/library.mk
include mk/client.mk
include mk/develop.mk

.PHONY: dist deb clean

dist:
	@tools/make-dist $(extension_version)

deb:
	@tools/make-deb $(extension_version) $(PG)

clean:
	rm -rf build
