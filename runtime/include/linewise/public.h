/* Tells `linewise leaks` that a value is public from here on, though it comes from a secret.
 *
 *     int valid = tags_are_equal(expected, given);
 *     LINEWISE_PUBLIC(valid);
 *     if (!valid)
 *         return -1;
 *
 * The mark is one `nop`, and needs neither the plugin nor the runtime. */
#ifndef LINEWISE_PUBLIC_H
#define LINEWISE_PUBLIC_H

#ifdef __x86_64__
#define LINEWISE_PUBLIC_BYTES(address, size)                                                       \
    __asm__ __volatile__("{nopl 0x4c575055(%0,%1)|nop dword ptr [%0+%1+0x4c575055]}"               \
                         :                                                                         \
                         : "r"(address), "r"((unsigned long)(size))                                \
                         : "memory")
#else
#define LINEWISE_PUBLIC_BYTES(address, size) ((void)(address), (void)(size))
#endif

/* For a variable, a field or an array. */
#define LINEWISE_PUBLIC(object) LINEWISE_PUBLIC_BYTES(&(object), sizeof(object))

#endif
