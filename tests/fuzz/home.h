/* A state directory for the fuzzers that need one. */
#pragma once

#include <ftw.h>
#include <stdio.h>

#include "fuzz.h"

static char home[] = "/tmp/falcon-fuzz.XXXXXX";

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static void remove_home(void)
{
    nftw(home, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

/* It lasts until the fuzzer exits. */
static void make_home(void)
{
    REQUIRE(mkdtemp(home) && atexit(remove_home) == 0);
}
