/* The mark for a function whose calls --mode=record records. The flags of that mode read this
 * header, so that the mark survives preprocessing without the plugin. */
#ifndef LINEWISE_ENTRY
#ifdef __clang__
#define LINEWISE_ENTRY __attribute__((annotate("linewise.entry")))
#else
#define LINEWISE_ENTRY
#endif
#endif
