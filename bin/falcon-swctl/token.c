#include <inttypes.h>
#include <stdio.h>

#include "commands.h"
#include "falcon/proto/key.h"

bool command_token(int argc, char **argv, const char *state_dir, struct error *error)
{
    command_operands(argc, argv,
                     "Print the token, which is all that a switch needs of the key.\n\n"
                     "  falcon-swctl token | ssh head falcon-swctl start --token-file -\n\n"
                     "Usage: falcon-swctl token\n",
                     0, 0);
    struct key key;
    if (!key_load(state_dir, KEY_MAKE_IF_MISSING, &key, error))
        return false;
    printf("%016" PRIx64 "\n", key_token(&key));
    return true;
}
