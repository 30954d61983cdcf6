// Configuration parameters: defining ours, reading and overriding the server's.
#pragma once

#include <stdbool.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ShimUnit { SHIM_UNIT_NONE, SHIM_UNIT_MS, SHIM_UNIT_KB } ShimUnit;

// Without the preload no setting can need a restart. The last kind can also be set for one session,
// role or database.
typedef enum ShimSetBy { SHIM_SET_BY_RELOAD, SHIM_SET_BY_RESTART, SHIM_SET_BY_SUPERUSER } ShimSetBy;

// The strings must outlive the process.
typedef struct ShimSetting {
  const char* name;
  const char* description;
  ShimUnit unit;
  ShimSetBy set_by;
} ShimSetting;

// Each variable holds its default on entry. Only while the library is being loaded.
SHIM_FALLIBLE shim_define_integer(const ShimSetting* setting, int* variable, int min, int max);
SHIM_FALLIBLE shim_define_boolean(const ShimSetting* setting, bool* variable);
// For the tests: pg_settings does not list it.
SHIM_FALLIBLE shim_define_hidden_boolean(const ShimSetting* setting, bool* variable);
SHIM_FALLIBLE shim_define_real(const ShimSetting* setting, double* variable, double min,
                               double max);
// Takes the values 0 for "off", and 1 and 2 for the two words. A boolean's synonyms are 0 and 1.
SHIM_FALLIBLE shim_define_switch(const ShimSetting* setting, int* variable, const char* second_word,
                                 const char* third_word);
// A list of words, empty by default, that is read with shim_read_setting().
SHIM_FALLIBLE shim_define_words(const ShimSetting* setting, char** variable);
// A list of SQL identifiers, empty by default. `assign` gets each new value parsed, or NULL for an
// empty list. That stays valid until the next call, and is for shim_names_include().
SHIM_FALLIBLE shim_define_names(const ShimSetting* setting, char** variable,
                                void (*assign)(const char* text, void* names));
bool shim_names_include(const char* names, const char* name);

// In the parameter's base unit; NULL if this server has no such parameter.
SHIM_FALLIBLE shim_read_setting(const char* name, const char** value);
// As SET does, so that the configured value can still be read as what RESET would give.
SHIM_FALLIBLE shim_set_setting(const char* name, const char* value);
// For this process, over any file, database or role. Ignores a parameter that this server lacks.
SHIM_FALLIBLE shim_override_setting(const char* name, const char* value);

#ifdef __cplusplus
}
#endif
