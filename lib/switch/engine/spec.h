/* Parses a spec: a compiled P4 program, in the text form that p4c-dpdk writes. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Each part keeps its line, so that an engine can say which one it refuses. */

struct spec_field {
    char *name;
    uint32_t bits;
};

struct spec_struct {
    unsigned line;
    char *name;
    struct spec_field *fields;
    size_t field_count;
};

struct spec_instance {
    unsigned line;
    char *name;
    char *type;
};

struct spec_register {
    unsigned line;
    char *name;
    uint32_t size;
    uint64_t initial;
};

/* `meter` has the most operands. */
enum { SPEC_OPERANDS_MAX = 5 };

struct spec_instruction {
    unsigned line;
    char *label; /* or NULL */
    char *op;
    char *operands[SPEC_OPERANDS_MAX];
    size_t operand_count;
    size_t target; /* the index that a jump leads to, always a later one; otherwise 0 */
};

struct spec {
    char *name;
    struct buf words; /* the text, cut into the words that the parts point to */
    bool is_builtin;
    struct spec_struct *structs;
    size_t struct_count;
    struct spec_instance *headers;
    size_t header_count;
    struct spec_instance metadata;
    struct spec_register *registers;
    size_t register_count;
    struct spec_instruction *instructions;
    size_t instruction_count;
    unsigned apply_line;
};

enum { SPEC_SIZE_MAX = 1 << 20 }; /* twenty times Falcon's own */

/* Returns NULL on failure. `name` is what messages call the text. */
struct spec *spec_parse(const char *name, struct span text, struct error *error);
void spec_destroy(struct spec *spec);

/* Puts the spec's name and `line` before `error`. Returns false. */
bool spec_error_at(const struct spec *spec, unsigned line, struct error *error);

/* Whether an operand is a number. */
bool spec_parse_constant(const char *word, uint64_t *value);

/* These return NULL if there is no such thing. A header's operand is "h.NAME". */
const struct spec_struct *spec_find_struct(const struct spec *spec, const char *name);
const struct spec_instance *spec_find_header(const struct spec *spec, struct span operand);

/* Returns the size in bytes. */
uint32_t spec_size_of(const struct spec_struct *type);

/* Where a field lies. */
struct spec_place {
    const char *header; /* NULL for the metadata */
    const char *name;
    uint32_t offset;
    uint32_t bytes;
};

/* Whether `operand`, which may be NULL, is an "m.FIELD" or "h.HEADER.FIELD" of the program. */
bool spec_find_field(const struct spec *spec, const char *operand, struct spec_place *place);

/* The text of p4/falcon.spec, as it was when the program was built. */
struct span spec_builtin(void);
