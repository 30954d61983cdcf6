# Builds the libraries. C++ never sees PostgreSQL's headers, so it is compiled once, in build/cxx.
# C is compiled and linked by PGXS in a folder of its own for each server.

PG_CONFIG ?= pg_config
CXXFLAGS ?= $(release_flags)

all_cxx_flags := $(cxx_flags) $(silenced_warnings) $(werror) -Isrc $(CPPFLAGS) $(CXXFLAGS)
compile = $(CXX) $(all_cxx_flags) -fdebug-prefix-map=$(call quote,$(CURDIR))=.

# The files of a folder share most of their templates, so they are compiled as one unit.
units_of = $(patsubst %,build/cxx/%unit.o,$(sort $(dir $(shell tools/sources $(1)))))
shared_objects := $(call units_of,core) $(call units_of,db)
client_objects := $(call units_of,client)
senzing_tune.cxx_objects := $(shared_objects) $(call units_of,server)
senzing_tune.c_sources := $(shell tools/sources shim)
units := $(senzing_tune.cxx_objects) $(client_objects)

senzing_tune_aging.c_sources := $(wildcard test/module/*.c)
senzing_tune_boundary.c_sources := $(wildcard test/module/boundary/*.c) \
    $(patsubst %,src/shim/%.c,error call query version)
senzing_tune_boundary.cxx_objects := build/cxx/src/core/unit.o $(patsubst %.cpp,build/cxx/%.o, \
    $(wildcard test/module/boundary/*.cpp) src/db/row.cpp $(patsubst %,src/pg/%.cpp,error call query))

precompiled := build/cxx/standard_library.h

build/cxx/%.o: %.cpp $(precompiled).gch
	@mkdir -p $(@D)
	$(compile) -include $(precompiled) -MMD -MP -c $< -o $@

$(units): %.o: %.cpp $(precompiled).gch
	$(compile) $(own_flags) -I. -include $(precompiled) -MMD -MP -c $< -o $@

$(units:.o=.cpp): build/cxx/%/unit.cpp: FORCE
	@mkdir -p $(@D); printf '#include "%s"\n' $(sort $(wildcard $*/*.cpp)) > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(precompiled).gch: mk/standard_library.h build/cxx/compile.flags
	cp $< $(precompiled)
	$(compile) -x c++-header $(precompiled) -o $@

build/cxx/compile.flags: FORCE
	$(call remember,$(CXX) $(all_cxx_flags))

-include $(sort $(units:.o=.d) $(senzing_tune_boundary.cxx_objects:.o=.d))

pg_config := $(if $(findstring /,$(PG_CONFIG)),$(shell realpath -sm $(PG_CONFIG)),$(PG_CONFIG))
pg_config_problem := $(shell tools/check-pg-config $(pg_config))
server_folder = build/pg-$(shell $(pg_config) | cksum | cut -d' ' -f1)

# $(call pgxs,library,goal)
pgxs = mkdir -p $(server_folder)/$(1) && \
       $(MAKE) --no-print-directory -C $(server_folder)/$(1) -f ../../../mk/pgxs.mk $(2) \
           PG_CONFIG=$(pg_config) MODULE_big=$(1) c_sources='$($(1).c_sources)' \
           cxx_objects='$($(1).cxx_objects)' cxx_linker=$(call quote,$(CXX) $(CXXFLAGS))

.PHONY: all usable-server library install uninstall installcheck install-for-tests

# In `make && make install PG_CONFIG=...` the first command must not fail for want of a server.
ifeq ($(origin PG_CONFIG)$(if $(pg_config_problem),-unusable),file-unusable)
all: $(senzing_tune.cxx_objects)
	@echo $(call quote,Built only the part that is the same for every server: $(pg_config_problem).)
	@echo 'To build the rest and install: make install PG_CONFIG=/path/to/pg_config'
else
all: library
endif

# It comes first, so that the wrong server is refused before minutes of compiling.
usable-server:
	$(if $(pg_config_problem),$(error $(pg_config_problem); set PG_CONFIG=/path/to/pg_config))

library: usable-server $(senzing_tune.cxx_objects)
	+@$(call pgxs,senzing_tune,all)

install: library
install uninstall installcheck: usable-server
	+@$(call pgxs,senzing_tune,$@)

# For the harness. The test libraries can wreck a cluster, so they go only into a private copy.
install-for-tests: library $(senzing_tune_boundary.cxx_objects)
	$(if $(DESTDIR),,$(error $@ needs DESTDIR))
	+@$(foreach library,senzing_tune senzing_tune_aging senzing_tune_boundary, \
	    $(call pgxs,$(library),install) &&) true
