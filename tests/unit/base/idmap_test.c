#include "support/test.h"

#include "base/idmap.h"

TEST(an_idmap_agrees_with_an_array)
{
    enum { IDS = 300 };
    bool present[IDS] = {0};
    struct idmap map = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        uint64_t id = test_random(&seed, IDS);
        assert_ptr_equal(idmap_get(&map, id * id), present[id] ? &present[id] : NULL);
        if (present[id])
            idmap_remove(&map, id * id);
        else
            idmap_put(&map, id * id, &present[id]);
        present[id] = !present[id];
    }
    idmap_free(&map);
}

RUN_TESTS(cmocka_unit_test(an_idmap_agrees_with_an_array))
