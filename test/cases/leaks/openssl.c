/* OpenSSL's primitives, each as a case for oracle.c. The linker drops those that a build lacks. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/aes.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <string.h>

#include "case.h"
#include "crypto/chacha.h"
#include "crypto/poly1305.h"

int ossl_cipher_unpadblock(unsigned char *buffer, size_t *length, size_t block_size);
int ossl_x25519(uint8_t *shared, const uint8_t *private_key, const uint8_t *peer);
int aesni_set_encrypt_key(const uint8_t *secret, int bits, AES_KEY *key);
int aesni_set_decrypt_key(const uint8_t *secret, int bits, AES_KEY *key);
void aesni_encrypt(const uint8_t *in, uint8_t *out, const AES_KEY *key);
void aesni_cbc_encrypt(const uint8_t *in, uint8_t *out, size_t size, const AES_KEY *key,
                       uint8_t *vector, int encrypts);
void aesni_ctr32_encrypt_blocks(const uint8_t *in, uint8_t *out, size_t blocks, const AES_KEY *key,
                                const uint8_t *vector);

/* The assembly chooses its code by these bits. */
enum {
    SSSE3 = 1 << 9, /* of word 1 */
    AVX2 = 1 << 5,  /* of word 2 */
    BMI2_ADX = 1 << 8 | 1 << 19,
};

__attribute__((weak)) unsigned OPENSSL_ia32cap_P[4];

static void pretend(unsigned word1, unsigned word2)
{
    OPENSSL_ia32cap_P[0] = OPENSSL_ia32cap_P[3] = 0;
    OPENSSL_ia32cap_P[1] = word1;
    OPENSSL_ia32cap_P[2] = word2;
}

void OPENSSL_cleanse(void *memory, size_t size)
{
    for (volatile uint8_t *byte = memory; size--;)
        *byte++ = 0;
}

CASE(unpad)
{
    size_t length = AES_BLOCK_SIZE;
    memcpy(out, secret, AES_BLOCK_SIZE);
    ossl_cipher_unpadblock(out, &length, AES_BLOCK_SIZE);
}

CASE(aes)
{
    AES_KEY key;
    AES_set_encrypt_key(secret, 128, &key);
    AES_encrypt(in, out, &key);
}

static void chacha20_of(uint8_t *out, const uint8_t *in, const uint8_t *secret, size_t size)
{
    ChaCha20_ctr32(out, in + 16, size, (const unsigned *)secret, (const unsigned *)in);
}

CASE(chacha20)
{
    pretend(0, 0);
    chacha20_of(out, in, secret, 1000);
}

CASE(chacha20_ssse3)
{
    pretend(SSSE3, 0);
    chacha20_of(out, in, secret, 100);
    chacha20_of(out, in, secret, 128);
    chacha20_of(out, in, secret, 1000);
}

CASE(chacha20_avx2)
{
    pretend(SSSE3, AVX2);
    chacha20_of(out, in, secret, 1000);
}

CASE(poly1305)
{
    POLY1305 state;
    Poly1305_Init(&state, secret);
    Poly1305_Update(&state, in, 1000);
    Poly1305_Final(&state, out);
}

CASE(sha256)
{
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, secret, 1000);
    SHA256_Final(out, &state);
}

CASE(md5)
{
    MD5_CTX state;
    MD5_Init(&state);
    MD5_Update(&state, secret, 1000);
    MD5_Final(out, &state);
}

CASE(aesni)
{
    AES_KEY key;
    uint8_t vector[AES_BLOCK_SIZE] = {0};
    pretend(0, 0);
    aesni_set_encrypt_key(secret, 128, &key);
    aesni_encrypt(in, out, &key);
    aesni_ctr32_encrypt_blocks(in, out, 61, &key, vector);
    aesni_set_decrypt_key(secret, 256, &key);
    aesni_cbc_encrypt(in, out, 976, &key, vector, 0);
}

CASE(x25519)
{
    pretend(0, 0);
    ossl_x25519(out, secret, in);
}

CASE(x25519_adx)
{
    pretend(0, BMI2_ADX);
    ossl_x25519(out, secret, in);
}
