/* Verifies that a plan's `lower_bound` and `optimal` follow from its proof. */
#pragma once

#include "a2a/plan.h"

/* Whether the proof is of a kind that can be verified. */
static inline bool claims_can_verify(const struct proof *proof)
{
    return proof->kind != PROOF_NONE && proof->kind != PROOF_SEARCH;
}

/* The plan's flows must be valid. */
bool claims_check(const struct plan *plan, const struct fabric *fabric, struct error *error);
