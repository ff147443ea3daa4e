/* Objects, and what is known about their bytes.
 *
 * Only known values are held here. A store of one is put off: its bytes are *dirty* until something
 * that we cannot follow may read them, and then they are *flushed*, as residual stores. A store of
 * an unknown goes into the residual code at once. So flushing everything always gives the memory
 * that the original program has, and the stores that nothing reads are never emitted.
 *
 * An object *escapes* when its address may be in an unknown or in real memory. Only then can an
 * unknown pointer or call reach it.
 *
 * States share their pages, and copy one on the first write in each epoch. */
#ifndef LINEWISE_SPECIALIZE_MEMORY_H
#define LINEWISE_SPECIALIZE_MEMORY_H

#include "specialize/code.h"
#include "specialize/report.h"
#include "support/bits.h"

enum {
    PE_PAGE = 64,
    PE_LARGEST_OBJECT = 64 << 20,
    PE_HANDLE = 1 << 20, /* the offset that stands for a stream's descriptor or FILE */
    PE_CHUNK = 64,       /* objects */
};

typedef enum pe_object_kind {
    PE_FOREIGN,   /* we know nothing but its name: a function, a label, a declared variable */
    PE_CONSTANT,  /* a global */
    PE_GLOBAL,    /* one that can be written */
    PE_PARAMETER, /* what a pointer from the caller points at; it may overlap others of its kind */
    PE_LOCAL,
    PE_HEAP,
    PE_VIRTUAL, /* a heap block that never escapes, and so is not allocated */
    PE_STREAM,  /* an open file that is known; see files.c */
} pe_object_kind;

/* Objects of different classes may overlap, but for the first. Each parameter has one of its own.
 */
enum {
    PE_UNALIASED,
    PE_GLOBALS,
};

typedef struct pe_object {
    struct pe_contents *contents; /* in the state that is being run; NULL if it has none yet */
    uint64_t size;
    uint32_t alias_class;
    pe_object_kind kind;
    uint64_t alignment;
    LLVMValueRef origin;  /* the global, the parameter, or the instruction that allocates it */
    LLVMValueRef initial; /* the constant that it holds, or is presumed to hold on entry */
    uint64_t *relied_on;  /* by page, the presumed bytes that have been read */
    bool is_distinct;     /* no other object has an address inside it, and it is not at null */
    bool is_hidden;       /* a global whose address goes nowhere */
    bool is_thread_private;
    bool is_locale;   /* one of its tables */
    bool is_precious; /* worth guards to keep known, as one that holds a key is */
    bool has_slot;    /* a parameter of a sort whose address the residual code finds for itself */
    const char *name; /* of one with a slot */
    const lw_known_file *file;
    bool is_buffered;      /* a stream that is a FILE */
    bool is_literal;       /* a parameter that cannot be written, as a string literal cannot */
    bool is_recursive;     /* a local of a function that has another frame below */
    pe_function *function; /* whose frame it is in */
    struct pe_contents *presumption; /* its contents on entry, if it has an `initial` */
    struct pe_contents *spare;       /* of its last life, which ended in `spare_epoch` */
    uint64_t spare_epoch;
} pe_object;

/* Each mask has a bit for each byte. */
typedef struct pe_page {
    uint64_t known;
    uint64_t address;   /* part of an aligned word that is an offset into its target */
    uint64_t tentative; /* likely to be as we know it, but a read must check */
    uint64_t presumed;  /* known only if the guard on entry checks it */
    uint64_t dirty;
    uint64_t joined; /* stored together with the byte before it */
    uint64_t merged; /* unknown because paths knew it to be different */
    uint64_t epoch;
    uint8_t bytes[PE_PAGE];
    uint32_t targets[PE_PAGE / 8];
} pe_page;

typedef struct pe_contents {
    uint64_t epoch;
    bool has_escaped, is_freed;
    bool may_be_dirty;
    pe_page **pages; /* NULL if nothing is known */
} pe_contents;

typedef LW_VECTOR(pe_value) pe_value_list;

typedef struct pe_chunk {
    pe_contents *contents[PE_CHUNK];
} pe_chunk;

/* The contents of every object but the constants. */
typedef struct pe_snapshot {
    const pe_chunk **chunks; /* any may be NULL */
    size_t count;
    uint64_t allocations;
} pe_snapshot;

/* Where the parts of a type lie in memory. */
typedef struct pe_layout {
    unsigned count;
    struct pe_field {
        uint64_t offset;
        unsigned size, width;
    } fields[];
} pe_layout;

/* The part of a range of bytes that lies in one page. */
typedef struct pe_span {
    uint64_t page, mask;
    uint64_t next, end;
} pe_span;

static inline bool pe_next_span(pe_span *span)
{
    if (span->next >= span->end)
        return false;
    uint64_t start = span->next % PE_PAGE;
    uint64_t length = LW_MIN(PE_PAGE - start, span->end - span->next);
    *span =
        (pe_span){span->next / PE_PAGE, lw_mask(length) << start, span->next + length, span->end};
    return true;
}

#define PE_EACH_SPAN(span, offset, size)                                                           \
    for (pe_span span = {.next = (offset), .end = (offset) + (size)}; pe_next_span(&span);)

static inline uint64_t pe_page_count(const pe_object *object)
{
    return (object->size + PE_PAGE - 1) / PE_PAGE;
}

/* The `size` bytes at `at`, which are in one page and at most 8. Reading past them stays inside the
 * page, since the targets follow. */
static inline uint64_t pe_page_bits(const pe_page *page, unsigned at, unsigned size)
{
    uint64_t word;
    memcpy(&word, (const char *)page + offsetof(pe_page, bytes) + at, sizeof word);
    return word & UINT64_MAX >> (64 - 8 * size);
}

/* Puts a number there, or an address in a whole word. No other address may be cut by it. */
static inline void pe_page_put(pe_page *page, unsigned at, unsigned size, pe_value value)
{
    uint64_t mask = lw_mask(size) << at % PE_PAGE;
    if (size == 8)
        memcpy(page->bytes + at, &value.bits, 8);
    else if (size == 4)
        memcpy(page->bytes + at, &value.bits, 4);
    else
        for (unsigned i = 0; i < size; i++)
            page->bytes[at + i] = (uint8_t)(value.bits >> 8 * i);
    page->known |= mask;
    page->dirty |= mask;
    page->tentative &= ~mask;
    page->presumed &= ~mask;
    page->joined = (page->joined & ~(mask | mask << 1)) | (mask & mask << 1);
    page->address = value.object ? page->address | mask : page->address & ~mask;
    page->targets[at / 8] = value.object;
}

/* object.c */
uint32_t pe_add_object(pe_job *job, pe_object object);
uint32_t pe_global_object(pe_job *job, LLVMValueRef global);

/* The one object for a `site`, an `ordinal` and the model's size. */
uint32_t pe_named_object(pe_job *job, const void *site, uint64_t ordinal, pe_object model);

/* A constant's value. One that we cannot express is an unknown that is built already. */
pe_value pe_constant(pe_job *job, LLVMValueRef constant);

/* What the object's `initial` says, all clean. */
pe_contents *pe_initial_contents(pe_job *job, uint32_t object);

/* NULL for a type whose parts are not whole bytes, or too many. */
const pe_layout *pe_layout_of(pe_job *job, LLVMTypeRef type);

/* pages.c */
extern const pe_page pe_unknown_page, pe_zero_page, pe_presumed_zero_page;

const pe_page *pe_page_at(pe_job *job, uint32_t object, uint64_t page);
pe_contents *pe_own_contents(pe_job *job, uint32_t object);
pe_page *pe_own_page(pe_job *job, uint32_t object, uint64_t page);
void pe_set_contents(pe_job *job, uint32_t object, pe_contents *contents);

/* Gives an object undefined bytes, which we take to be clean zeros. */
void pe_reset_contents(pe_job *job, uint32_t object);

void pe_drop_bytes(pe_page *page, uint64_t mask);
pe_snapshot pe_take_snapshot(pe_job *job);
void pe_restore_snapshot(pe_job *job, const pe_snapshot *snapshot);
pe_contents *pe_contents_in(const pe_snapshot *snapshot, uint32_t object);

/* The next object after `object` whose contents are not the snapshot's, or 0. */
uint32_t pe_next_difference(const pe_job *job, const pe_snapshot *snapshot, uint32_t object);

/* memory.c: known addresses. These fail if the bytes are not inside an object that we follow. */
bool pe_is_inside(const pe_job *job, pe_value address, uint64_t size);

/* Up to 8 bytes. Peeking relies on nothing, so its answer is only a hint. */
bool pe_peek(pe_job *job, pe_value address, unsigned size, pe_value *value);
bool pe_read(pe_job *job, pe_value address, unsigned size, pe_value *value);
bool pe_write(pe_job *job, pe_value address, unsigned size, pe_value value);
bool pe_fill(pe_job *job, pe_value address, uint64_t size, uint8_t byte);

/* What the residual code is likely to have put there, to be checked when it is read. */
bool pe_predict(pe_job *job, pe_value address, unsigned size, pe_value value);

/* Does nothing, and fails, unless all the bytes are known. */
bool pe_copy(pe_job *job, pe_value to, pe_value from, uint64_t size);

/* After the residual code has made such a copy: carries over what was known of the source. */
void pe_copy_knowledge(pe_job *job, pe_value to, pe_value from, uint64_t size);

/* flush.c */
void pe_flush(pe_job *job, pe_value address, uint64_t size);
void pe_flush_object(pe_job *job, uint32_t object);

/* Flushes what is dirty here but not in the state that a jump leads to. */
void pe_flush_for(pe_job *job, const pe_snapshot *target);

/* escape.c: what the residual code does to memory. */
void pe_escape(pe_job *job, pe_value value);
bool pe_has_escaped(const pe_job *job, uint32_t object);

/* Whether an object becomes tentative, and is not forgotten, when it may have been written. */
bool pe_is_worth_checking(const pe_job *job, const pe_object *object);
bool pe_forget(pe_job *job, uint32_t object);

/* Forgets a clean object, or makes it tentative. Returns whether that changed anything. */
bool pe_doubt(pe_job *job, uint32_t object);

/* Before the bytes are overwritten. */
void pe_discard(pe_job *job, pe_value address, uint64_t size);

/* Before an object is written that others may overlap. */
void pe_forget_aliases(pe_job *job, uint32_t object);

#define PE_ANY_SIZE UINT64_MAX

/* Before a residual access through any pointer. A write of a given size is certain to happen. */
void pe_before_read(pe_job *job, pe_value pointer, uint64_t size);
void pe_before_write(pe_job *job, pe_value pointer, uint64_t size);

typedef enum pe_reach {
    PE_BY_POINTER, /* all that has escaped */
    PE_BY_CALL,    /* hidden globals too */
    PE_BY_THREAD,  /* the same, but for what is private to this thread */
} pe_reach;

void pe_flush_shared(pe_job *job, pe_reach reach);
void pe_forget_shared(pe_job *job, pe_reach reach);

/* join.c: weakens the current memory, which is `own`, until it describes `other` too. The
 * addresses that the join has `lost` escape; it adds to them. */
void pe_join_memory(pe_job *job, const pe_snapshot *own, const pe_snapshot *other,
                    pe_value_list *lost);

/* After that, whether `other` knew more than is known now. */
bool pe_is_weaker_than(pe_job *job, const pe_snapshot *other);

#endif
