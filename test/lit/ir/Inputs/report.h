/* For programs that compare.py runs both natively and in the explorer. */
#ifdef __cplusplus
extern "C" {
#endif

/* Makes a number known to compare.py. */
void report(unsigned long number);

/* Gives back its argument, where the optimiser cannot see it. */
long opaque(long number);

#ifdef __cplusplus
}
#endif
