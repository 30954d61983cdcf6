#include "shim/catching.h"
#include "shim/role.h"

#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "shim/guc.h"
#include "shim/process.h"

#if PG_VERSION_NUM < 160000
#define guc_malloc(level, size) malloc(size)
#endif

static GucContext context_of(const ShimSetting* setting) {
  if (setting->set_by == SHIM_SET_BY_SUPERUSER) return PGC_SUSET;
  return setting->set_by == SHIM_SET_BY_RESTART && shim_role.is_preloaded ? PGC_POSTMASTER
                                                                          : PGC_SIGHUP;
}

static int flags_of(const ShimSetting* setting) {
  static const int units[] = {
      [SHIM_UNIT_NONE] = 0, [SHIM_UNIT_MS] = GUC_UNIT_MS, [SHIM_UNIT_KB] = GUC_UNIT_KB};

  return units[setting->unit];
}

const ShimError* shim_define_integer(const ShimSetting* setting, int* variable, int min, int max) {
  SHIM_CATCHING(DefineCustomIntVariable(setting->name, setting->description, NULL, variable,
                                        *variable, min, max, context_of(setting), flags_of(setting),
                                        NULL, NULL, NULL));
}

const ShimError* shim_define_boolean(const ShimSetting* setting, bool* variable) {
  SHIM_CATCHING(DefineCustomBoolVariable(setting->name, setting->description, NULL, variable,
                                         *variable, context_of(setting), flags_of(setting), NULL,
                                         NULL, NULL));
}

const ShimError* shim_define_hidden_boolean(const ShimSetting* setting, bool* variable) {
  SHIM_CATCHING(DefineCustomBoolVariable(setting->name, setting->description, NULL, variable,
                                         *variable, context_of(setting), GUC_NO_SHOW_ALL, NULL,
                                         NULL, NULL));
}

const ShimError* shim_define_real(const ShimSetting* setting, double* variable, double min,
                                  double max) {
  SHIM_CATCHING(DefineCustomRealVariable(setting->name, setting->description, NULL, variable,
                                         *variable, min, max, context_of(setting),
                                         flags_of(setting), NULL, NULL, NULL));
}

const ShimError* shim_define_switch(const ShimSetting* setting, int* variable,
                                    const char* second_word, const char* third_word) {
  const struct config_enum_entry words[] = {
      {second_word, 1, false}, {third_word, 2, false}, {"off", 0, false}, {"true", 1, true},
      {"false", 0, true},      {"yes", 1, true},       {"no", 0, true},   {"1", 1, true},
      {"0", 0, true},          {"on", 1, true},        {NULL, 0, false}};

  SHIM_CATCHING(DefineCustomEnumVariable(
      setting->name, setting->description, NULL, variable, *variable,
      memcpy(MemoryContextAlloc(TopMemoryContext, sizeof words), words, sizeof words),
      context_of(setting), flags_of(setting), NULL, NULL, NULL));
}

// One after another, each with its terminator, and an empty one at the end.
static char* pack_names(const List* names, size_t capacity) {
  char* packed = guc_malloc(LOG, capacity);
  char* end = packed;
  const ListCell* cell;

  if (packed == NULL) return NULL;
  foreach (cell, names) end = stpcpy(end, lfirst(cell)) + 1;
  *end = '\0';
  return packed;
}

static bool has_empty_name(const List* names) {
  const ListCell* cell;

  foreach (cell, names) {
    if (*(const char*)lfirst(cell) == '\0') return true;
  }
  return false;
}

// The server does not tell a check hook which setting it checks, and only one is a list.
static const char* names_setting;

static bool check_names(char** text, void** packed, GucSource source) {
  char* scratch = pstrdup(*text);
  List* names = NIL;
  bool is_valid = SplitIdentifierString(scratch, ',', &names) && !has_empty_name(names);

  if (!is_valid) {
    GUC_check_errmsg("invalid value for parameter \"%s\": \"%s\"", names_setting,
                     shim_abridge(*text, SHIM_LONGEST_MESSAGE));
    GUC_check_errdetail("List syntax is invalid.");
    GUC_check_errhint("Separate names with commas, and double-quote them as in SQL.");
  } else if (names != NIL) {
    *packed = pack_names(names, strlen(*text) + 2);
    is_valid = *packed != NULL;
  }
  list_free(names);
  pfree(scratch);
  return is_valid;
}

const ShimError* shim_define_names(const ShimSetting* setting, char** variable,
                                   void (*assign)(const char* text, void* names)) {
  names_setting = setting->name;
  SHIM_CATCHING(DefineCustomStringVariable(setting->name, setting->description, NULL, variable, "",
                                           context_of(setting), GUC_LIST_INPUT, check_names, assign,
                                           NULL));
}

const ShimError* shim_define_words(const ShimSetting* setting, char** variable) {
  SHIM_CATCHING(DefineCustomStringVariable(setting->name, setting->description, NULL, variable, "",
                                           context_of(setting), GUC_LIST_INPUT, NULL, NULL, NULL));
}

bool shim_names_include(const char* names, const char* name) {
  for (; names != NULL && *names != '\0'; names += strlen(names) + 1) {
    if (strcmp(names, name) == 0) return true;
  }
  return false;
}

const ShimError* shim_read_setting(const char* name, const char** value) {
  SHIM_CATCHING(*value = GetConfigOption(name, true, false));
}

const ShimError* shim_set_setting(const char* name, const char* value) {
  SHIM_CATCHING(SetConfigOption(name, value, PGC_SUSET, PGC_S_SESSION));
}

const ShimError* shim_override_setting(const char* name, const char* value) {
  SHIM_CATCHING({
    if (GetConfigOption(name, true, false) != NULL)
      SetConfigOption(name, value, PGC_SUSET, PGC_S_OVERRIDE);
  });
}
