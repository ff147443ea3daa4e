/* OpenSSL's modular exponentiations with a secret exponent of WORDS words, as cases for oracle.c.
 */
#include <openssl/crypto.h>
#include <string.h>

#include "case.h"
#include "crypto/bn/bn_local.h"

#ifndef WORDS
#define WORDS 8
#endif

enum {
    HEAP_SIZE = 1 << 16,
    LINE = 64,
};

extern unsigned OPENSSL_ia32cap_P[4];

/* OpenSSL's allocator, for one call. */
static _Alignas(LINE) uint8_t heap[HEAP_SIZE];
static size_t used;

void *CRYPTO_malloc(size_t size, const char *file, int line)
{
    void *block = heap + used;
    used += (size + LINE - 1) / LINE * LINE;
    return used <= HEAP_SIZE ? block : NULL;
}

void *CRYPTO_zalloc(size_t size, const char *file, int line)
{
    void *block = CRYPTO_malloc(size, file, line);
    if (block)
        OPENSSL_cleanse(block, size);
    return block;
}

void CRYPTO_free(void *block, const char *file, int line)
{
}

void CRYPTO_clear_free(void *block, size_t size, const char *file, int line)
{
}

void *CRYPTO_secure_zalloc(size_t, const char *, int) __attribute__((alias("CRYPTO_zalloc")));
void CRYPTO_secure_clear_free(void *, size_t, const char *, int)
    __attribute__((alias("CRYPTO_clear_free")));

typedef int exponentiation(BIGNUM *result, const BIGNUM *base, const BIGNUM *exponent,
                           const BIGNUM *modulus, BN_CTX *context, BN_MONT_CTX *montgomery);

static BIGNUM number(BN_ULONG *words, int count, int flags)
{
    return (BIGNUM){.d = words, .top = count, .dmax = WORDS, .flags = BN_FLG_STATIC_DATA | flags};
}

/* The base is any number that is a word shorter than the modulus. */
static void power(exponentiation *method, int flags, uint8_t *out, const uint8_t *in,
                  const uint8_t *secret)
{
    BN_ULONG base_words[WORDS], exponent_words[WORDS], modulus_words[WORDS];
    for (unsigned i = 0; i < WORDS; i++)
        modulus_words[i] = 0x8f3b1c5d27e4a961 * (2 * i + 1) | (BN_ULONG)1 << 63;
    memcpy(base_words, in, sizeof base_words);
    memcpy(exponent_words, secret, sizeof exponent_words);
    base_words[WORDS - 2] |= 1;
    BIGNUM base = number(base_words, WORDS - 1, 0), exponent = number(exponent_words, WORDS, flags);
    BIGNUM modulus = number(modulus_words, WORDS, 0);

    used = 0;
    OPENSSL_ia32cap_P[2] = 0;
    BIGNUM *result = BN_new();
    if (method(result, &base, &exponent, &modulus, BN_CTX_new(), NULL))
        memcpy(out, result->d, sizeof modulus_words);
}

/* BN_mod_exp_mont_consttime() is this, and then trims the result's leading zeros. */
CASE(rsa_fixed_top)
{
    power(bn_mod_exp_mont_fixed_top, BN_FLG_CONSTTIME, out, in, secret);
}

CASE(rsa_consttime)
{
    power(BN_mod_exp_mont_consttime, BN_FLG_CONSTTIME, out, in, secret);
}

CASE(rsa_plain)
{
    power(BN_mod_exp_mont, 0, out, in, secret);
}
