/* A concrete sieve of Eratosthenes below 500,000: stores and branches all over a large table. */
#define LIMIT 500000
static volatile unsigned char composite[LIMIT];

unsigned sieve(void)
{
    unsigned primes = 0;
    for (unsigned i = 0; i < LIMIT; i++)
        composite[i] = 0;
    for (unsigned i = 2; i < LIMIT; i++) {
        if (composite[i])
            continue;
        primes++;
        for (unsigned multiple = 2 * i; multiple < LIMIT; multiple += i)
            composite[multiple] = 1;
    }
    return primes;
}
