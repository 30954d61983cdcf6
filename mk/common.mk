# Shared by the Makefile and mk/pgxs.mk. `root` is the path to the checkout.

include $(root)/mk/flags.mk

extension_version := $(shell sed -n "s/^default_version *= *'\(.*\)'/\1/p" $(root)/senzing_tune.control)
werror := $(if $(WERROR),-Werror)

quote = '$(subst ','\'',$(1))'

# The recipe of a file that holds some text and changes only with it. Whatever depends on the file
# is rebuilt when a flag changes or a source file goes away.
remember = @mkdir -p $(@D); printf '%s\n' $(call quote,$(1)) | cmp -s - $@ \
           || printf '%s\n' $(call quote,$(1)) > $@

.PHONY: FORCE
.DELETE_ON_ERROR:
