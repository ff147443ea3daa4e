/* Marks for Linewise's partial evaluator. The plugin and `linewise specialize` define them without
 * this header; it is for source that must also build without those. */
#ifndef LINEWISE_SPECIALIZE_H
#define LINEWISE_SPECIALIZE_H

#ifdef __clang__
#define LINEWISE_MARK_(text) __attribute__((annotate("linewise-" text)))
#else
#define LINEWISE_MARK_(text)
#endif

#ifndef LINEWISE_SPECIALIZE
/* On a function: its calls are specialised for their constant arguments. */
#define LINEWISE_SPECIALIZE LINEWISE_MARK_("specialize")
#endif

#ifndef LINEWISE_OPAQUE
/* On a function: its calls are not followed. */
#define LINEWISE_OPAQUE LINEWISE_MARK_("opaque")

/* On a function: a promise that it writes nothing that specialised code reads. */
#define LINEWISE_PURE LINEWISE_MARK_("pure")

/* On a function: its loops are worth peeling for up to this many trips, a decimal number. */
#define LINEWISE_BOUND(trips) LINEWISE_MARK_("bound=" #trips)

/* On a global: a promise that no other thread or signal handler writes it. */
#define LINEWISE_PRIVATE LINEWISE_MARK_("private")
#endif

#endif
