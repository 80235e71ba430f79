#include "digest.h"

#include <openssl/evp.h>
#include <string.h>

void hex_encode(const unsigned char *bytes, size_t length, char *hex)
{
    for (size_t i = 0; i < length; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
}

bool digest_body(const HttpBody *body, char hex[HEX_DIGEST_SIZE])
{
    EVP_MD_CTX *state = EVP_MD_CTX_new();
    bool going = state && EVP_DigestInit_ex(state, EVP_sha256(), NULL);
    BodyReader reader = { .body = body };
    char block[32 << 10];
    ssize_t got = 0;
    while (going && (got = body_read(&reader, block, sizeof block)) > 0)
        going = EVP_DigestUpdate(state, block, (size_t)got);
    int cause = got < 0 ? errno : ENOMEM;
    unsigned char digest[DIGEST_SIZE];
    going = going && got == 0 && EVP_DigestFinal_ex(state, digest, NULL);
    EVP_MD_CTX_free(state);
    if (going)
        hex_encode(digest, sizeof digest, hex);
    else
        errno = cause;
    return going;
}

bool digest_text(const char *text, char hex[HEX_DIGEST_SIZE])
{
    return digest_body(&(HttpBody){ .bytes = text, .length = strlen(text) }, hex);
}

bool version_from_tag(TrFileInfo *info, const char *tag)
{
    char hex[HEX_DIGEST_SIZE];
    tag += *tag == '"';
    size_t length = strlen(tag);
    length -= length > 0 && tag[length - 1] == '"';
    if (!digest_body(&(HttpBody){ .bytes = tag, .length = length }, hex))
        return false;
    memcpy(info->version, hex, sizeof info->version);
    return true;
}
