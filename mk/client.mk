# Builds the command senzing-tune, from the library's own core and db objects.

LIBPQ_CFLAGS ?= $(shell pkg-config --cflags libpq)
LIBPQ_LIBS ?= $(shell pkg-config --libs libpq)
BINDIR ?= $(shell $(PG_CONFIG) --bindir)

client := build/senzing-tune

.PHONY: client client-libraries install-client uninstall-client

client: client-libraries $(client)

client-libraries:
	@tools/require --check client

$(client_objects): own_flags = $(LIBPQ_CFLAGS) -DSENZING_TUNE_VERSION='"$(extension_version)"'
$(client_objects): senzing_tune.control | client-libraries

$(client): $(client_objects) $(shared_objects) build/client.objects
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -pthread $(filter %.o,$^) $(LIBPQ_LIBS) -o $@

build/client.objects: FORCE
	$(call remember,$(client_objects) $(shared_objects))

install-client: client
	$(if $(BINDIR),,$(error $(PG_CONFIG) gives no folder; set PG_CONFIG or BINDIR))
	umask 022 && mkdir -p $(call quote,$(DESTDIR)$(BINDIR))
	tools/install-whole $(client) $(call quote,$(DESTDIR)$(BINDIR)/senzing-tune)

uninstall-client:
	rm -f $(call quote,$(DESTDIR)$(BINDIR)/senzing-tune)
