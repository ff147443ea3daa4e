/* What the files of the module share: the linked program, and the request that is being read. */
#ifndef LINEWISE_SPECIALIZE_SESSION_H
#define LINEWISE_SPECIALIZE_SESSION_H

#include "ir/recorded.h"
#include "ir/source.h"
#include "load/specialize.h"
#include "specialize/specialize.h"
#include "support/map.h"

typedef struct lw_saved_body {
    LLVMValueRef function, copy;
} lw_saved_body;

typedef struct lw_session {
    const lw_ir_buffer *buffers;
    size_t buffer_count;
    const lw_specialization *wanted;
    lw_specialized *result;
    lw_error *error;
    bool has_succeeded;

    LLVMContextRef context;
    LLVMModuleRef module;
    lw_specialize_request request;
    LW_VECTOR(lw_saved_body) bodies;
    lw_map assembly_words; /* their hashes */
    lw_arena arena;
} lw_session;

/* link.c: sets `module` and the request's function. */
bool lw_session_link(lw_session *session);

/* The best match for a name among the module's globals that `is_kind`, or NULL. */
LLVMValueRef lw_find_global(LLVMModuleRef module, const char *name,
                            LLVMValueRef (*is_kind)(LLVMValueRef));

/* "; did you mean ...?", or "". */
const char *lw_suggest_global(lw_session *session, const char *name,
                              LLVMValueRef (*is_kind)(LLVMValueRef));

/* symbols.c: what assembly names counts as used, in any way and at any time. */
void lw_session_pin_for_assembly(lw_session *session);

/* Makes the rest static, so that the optimiser drops what the one configuration does not need. */
void lw_session_keep_only_entry(const lw_session *session);

/* pristine.c: the second takes the session, and undoes all changes to bodies since the first. */
void lw_session_save_bodies(lw_session *session);
void lw_session_restore_bodies(void *context);

/* interpreter.c: unfolds the one that is named, in place of evaluating the function. */
bool lw_session_unfold(lw_session *session);

/* known.c: adds a NAME=VALUE to the request. */
bool lw_session_know(lw_session *session, const char *text);

/* What a value is meant for. */
typedef struct lw_recipient {
    const char *name;
    LLVMTypeRef type;
    LLVMMetadataRef source_type; /* NULL without debug info */
} lw_recipient;

/* value.c: the constant that `text` stands for. A string for a pointer is its `contents`. */
bool lw_parse_value(lw_session *session, const lw_recipient *recipient, const char *text,
                    lw_known *known, lw_error *error);

/* A type without its names and qualifiers. It is zeroed if there is none. */
lw_llvm_type lw_plain_type(LLVMMetadataRef type);

#endif
