#include "falcon/proto/key.h"

#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "io/file.h"
#include "io/lines.h"

enum { HEX_FILE_MAX = 4096 };

/* What is derived from the key. These numbers are part of the protocol. */
enum purpose { PURPOSE_TOKEN = 1, PURPOSE_STREAMS = 2, PURPOSE_CALLS = 3, PURPOSE_HASHES = 4 };

static void derive(const struct key *key, enum purpose purpose, uint8_t out[KEY_SIZE])
{
    crypto_kdf_derive_from_key(out, KEY_SIZE, purpose, "falcon/1", key->bytes);
}

uint64_t key_token(const struct key *key)
{
    uint8_t bytes[KEY_SIZE];
    derive(key, PURPOSE_TOKEN, bytes);
    return bytes_get(bytes, sizeof(uint64_t));
}

struct channel_terms key_terms(const struct key *key, uint64_t job)
{
    struct channel_terms terms = {.subject = job};
    derive(key, PURPOSE_STREAMS, terms.secret);
    return terms;
}

struct call_keys key_for_calls(const struct key *key, uint64_t job)
{
    uint8_t secret[KEY_SIZE];
    uint8_t subject[sizeof job];
    struct call_keys keys;
    derive(key, PURPOSE_CALLS, secret);
    bytes_put(subject, sizeof subject, job);
    crypto_generichash((uint8_t *)&keys, sizeof keys, subject, sizeof subject, secret,
                       sizeof secret);
    return keys;
}

uint64_t key_hash(const struct key *key, struct span text)
{
    uint8_t secret[KEY_SIZE];
    uint8_t hash[crypto_shorthash_BYTES];
    derive(key, PURPOSE_HASHES, secret);
    crypto_shorthash(hash, (const uint8_t *)text.data, text.size, secret);
    return bytes_get(hash, sizeof hash);
}

uint64_t key_random(void)
{
    uint64_t number = 0;
    randombytes_buf(&number, sizeof number);
    return number;
}

static bool read_hex(const char *path, const char *what, uint8_t *bytes, size_t size,
                     struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    size_t got = 0;
    if (!lines_read_text(path, HEX_FILE_MAX, &text, error))
        return false;
    if (sodium_hex2bin(bytes, size, text.data, text.size, " \t\r\n", &got, NULL) < 0 || got != size)
        return error_input(error, "%s: not a %s, which is %zu hexadecimal digits; copy it again",
                           path, what, 2 * size);
    return true;
}

bool key_read_token(const char *path, uint64_t *token, struct error *error)
{
    uint8_t bytes[sizeof *token];
    if (!read_hex(path, "token", bytes, sizeof bytes, error))
        return false;
    *token = bytes_get(bytes, sizeof bytes);
    return true;
}

/* If several programs do this at once, all end up with the key of the first. */
static bool make_key(const char *state_dir, const char *path, struct error *error)
{
    uint8_t bytes[KEY_SIZE];
    char text[2 * KEY_SIZE + 1];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(text, sizeof text, bytes, sizeof bytes);
    text[sizeof text - 1] = '\n';
    if (!file_make_directory(state_dir, 0700, error) ||
        !file_store(path, (struct span){text, sizeof text}, FILE_KEEP_EXISTING, error))
        return error_context(error, "no key can be made (FALCON_DIR can name another place)");
    return true;
}

static bool check_private(const char *state_dir, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) < 0) {
        if (errno != ENOENT)
            return error_input_errno(error, "%s", path);
        return error_input(error,
                           "%s: there is no key; copy it from the host that started the switch: "
                           "mkdir -p %s && scp -p HOST:.local/state/falcon/key %s",
                           path, state_dir, path);
    }
    if (status.st_uid != geteuid() && status.st_uid != 0)
        return error_input(error,
                           "%s: the key belongs to another user, who could run commands as you; "
                           "use a copy of your own",
                           path);
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        return error_input(error,
                           "%s: others have access to the key, and could run commands as you; "
                           "run 'chmod 600 %s'",
                           path, path);
    return true;
}

bool key_load(const char *state_dir, enum key_absence absence, struct key *key, struct error *error)
{
    if (sodium_init() < 0)
        return error_system(error, "cannot start libsodium");
    struct file_path path = file_path("%s/key", state_dir);
    bool make = absence == KEY_MAKE_IF_MISSING && access(path.text, F_OK) < 0;
    return (!make || make_key(state_dir, path.text, error)) &&
           check_private(state_dir, path.text, error) &&
           read_hex(path.text, "key", key->bytes, KEY_SIZE, error);
}
