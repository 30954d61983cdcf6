# Compiles the C side of one library against one server, links it, and installs it, with PGXS.
# mk/library.mk runs this in build/<server>/<library>/ and sets MODULE_big, c_sources, cxx_objects.

root := ../../..
VPATH := $(root)
.DEFAULT_GOAL := all
include $(root)/mk/common.mk

c_objects := $(c_sources:.c=.o)
OBJS := $(c_objects) $(addprefix $(root)/,$(cxx_objects))

PG_CPPFLAGS := -I$(root)/src -idirafter $(root)/mk/include \
               -DSENZING_TUNE_VERSION='"$(extension_version)"'
PG_CFLAGS := $(c_flags) -MMD -MP $(werror)
SHLIB_LINK := -Wl,--version-script=$(root)/mk/exports.map

ifeq ($(MODULE_big),senzing_tune)
  in_checkout = $(patsubst $(root)/%,%,$(sort $(wildcard $(root)/$(1))))
  EXTENSION := senzing_tune
  install_script := senzing_tune--$(extension_version).sql
  upgrade_scripts := $(notdir $(call in_checkout,src/extension/upgrade/*.sql))
  scripts := $(install_script) $(upgrade_scripts)
  REGRESS := $(basename $(notdir $(call in_checkout,sql/*.sql)))
  REGRESS_OPTS := --inputdir=$(root)
  script_parts := $(call in_checkout,src/extension/*.sql)
endif

# JIT bitcode is of no use to this code, and needs the clang that built the server.
override with_llvm := no
override autodepend :=

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# pg_config describes the compiler that built the server, which may be absent or newer than ours.
ifeq ($(shell command -v $(firstword $(CC))),)
  CC := cc
endif
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
override COMPILER := $(cxx_linker)
override INSTALL := $(root)/tools/install-whole

$(c_objects): compile.flags
$(shlib): link.flags $(root)/mk/exports.map

compile.flags: FORCE
	@mkdir -p $(sort $(dir $(c_objects)))
	$(call remember,$(CC) $(CFLAGS) $(CPPFLAGS))

link.flags: FORCE
	$(call remember,$(COMPILER) $(LDFLAGS) $(OBJS))

ifdef scripts
# PGXS would install the control file first, which then names a version that has no script yet.
# Here each file follows those that it needs: the library, the scripts, the control file.
.PHONY: install-scripts uninstall-scripts
all: $(scripts)
install: install-scripts
uninstall: uninstall-scripts

install-scripts: $(scripts) installdirs install-lib
	$(INSTALL_DATA) $(scripts) '$(DESTDIR)$(datadir)/extension/'

uninstall-scripts:
	rm -f $(foreach script,$(scripts),'$(DESTDIR)$(datadir)/extension/$(script)')

script.parts: FORCE
	$(call remember,$(script_parts))

$(install_script): $(script_parts) script.parts
$(upgrade_scripts): %: src/extension/01_library_version.sql src/extension/upgrade/%
$(scripts):
	awk 'FNR == 1 && NR > 1 { print "" } { print }' $(filter %.sql,$^) > $@
endif

-include $(c_objects:.o=.d)
