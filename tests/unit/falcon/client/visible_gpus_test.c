#include "support/test.h"

#include <unistd.h>

#include "falcon/client/visible_gpus.h"
#include "io/file.h"
#include "support/mock_root.h"

static const char *joined(struct buf *ids)
{
    for (size_t i = 0; i + 1 < ids->size; i++)
        if (!ids->data[i])
            ids->data[i] = ' ';
    return buf_text(ids);
}

static void expect(const char *environment, const char *expected, enum gpu_vendor vendor)
{
    AUTO(buf_free) struct buf ids = {0};
    mock_root_set_environment(environment);
    enum gpu_vendor found = visible_gpus_find(".", &ids);
    assert_string_equal(joined(&ids), expected);
    assert_int_equal(found, vendor);
}

/* A container has three of a host's GPUs, and a name for a fourth that it cannot open. */
static void add_nvidia(void)
{
    static const char *const names[] = {"ctl", "-uvm", "-modeset", "2", "5", "11"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        mock_root_put(file_path("dev/nvidia%s", names[i]).text, "");
    assert_int_equal(symlink("absent", "dev/nvidia3"), 0);
}

/* A node of cpus, and four GPUs, of which the first has no render device here. */
static void add_amd(void)
{
    mock_root_put("dev/kfd", "");
    for (int node = 0; node < 5; node++) {
        AUTO_FREE char *text = mem_printf("cpu_cores_count 0\nsimd_count %d\ndrm_render_minor %d\n",
                                          node ? 416 : 0, 128 + node);
        mock_root_put(file_path("sys/class/kfd/kfd/topology/nodes/%d/properties", node).text, text);
        if (node != 1)
            mock_root_put(file_path("dev/dri/renderD%d", 128 + node).text, "");
    }
}

TEST(a_list_ends_before_the_first_entry_that_is_no_gpu)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"-1", ""},
        {"NoDevFiles", ""},
        {"3,1", "3 1"},
        {"0,2,-1,1", "0 2"},
        {"1,01,1,0,", "1 0"},
        {"0,\t1\r", "0 1"},
        {"GPU-8932f937,MIG-GPU-8932f937-d72c/1/0,MIG-c7",
         "GPU-8932f937 MIG-GPU-8932f937-d72c/1/0 MIG-c7"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        expect(file_path("CUDA_VISIBLE_DEVICES=%s", cases[i][0]).text, cases[i][1],
               GPU_VENDOR_UNKNOWN);
    expect("", "", GPU_VENDOR_UNKNOWN);
}

TEST(nvidia_devices_are_numbered_from_0)
{
    add_nvidia();
    expect("", "0 1 2", GPU_VENDOR_NVIDIA);
    expect("CUDA_VISIBLE_DEVICES=", "", GPU_VENDOR_NVIDIA);
    expect("CUDA_VISIBLE_DEVICES=2,3,0", "2", GPU_VENDOR_NVIDIA);
    expect("CUDA_VISIBLE_DEVICES=1 ROCR_VISIBLE_DEVICES=0", "1", GPU_VENDOR_NVIDIA);
    assert_int_equal(unlink("dev/nvidiactl"), 0);
    expect("", "", GPU_VENDOR_UNKNOWN);
}

TEST(hip_counts_within_the_list_of_rocr)
{
    expect("ROCR_VISIBLE_DEVICES=4,GPU-DEADBEEF", "4 GPU-DEADBEEF", GPU_VENDOR_AMD);
    add_amd();
    expect("", "0 1 2", GPU_VENDOR_AMD);
    expect("HIP_VISIBLE_DEVICES=2 CUDA_VISIBLE_DEVICES=0", "2", GPU_VENDOR_AMD);
    expect("CUDA_VISIBLE_DEVICES=1", "1", GPU_VENDOR_AMD);
    expect("ROCR_VISIBLE_DEVICES=2,1 HIP_VISIBLE_DEVICES=1,2,0", "1", GPU_VENDOR_AMD);
    expect("ROCR_VISIBLE_DEVICES=1,2 CUDA_VISIBLE_DEVICES=1,2", "1 2", GPU_VENDOR_AMD);
    expect("ROCR_VISIBLE_DEVICES= HIP_VISIBLE_DEVICES=0", "", GPU_VENDOR_AMD);
}

TEST(with_both_vendors_nvidia_counts_unless_only_amd_is_named)
{
    add_amd();
    add_nvidia();
    expect("", "0 1 2", GPU_VENDOR_NVIDIA);
    expect("ROCR_VISIBLE_DEVICES=", "0 1 2", GPU_VENDOR_NVIDIA);
    expect("ROCR_VISIBLE_DEVICES=1", "1", GPU_VENDOR_AMD);
}

TEST(a_slurm_job_has_only_the_gpus_that_it_was_given)
{
    expect("SLURM_JOB_ID=9 SLURM_STEP_GPUS=3", "3", GPU_VENDOR_UNKNOWN);
    add_nvidia();
    expect("SLURM_JOB_ID=9", "", GPU_VENDOR_NVIDIA);
    expect("SLURM_JOB_ID=9 SLURM_JOB_GPUS=0,1", "", GPU_VENDOR_NVIDIA);
    expect("SLURM_JOB_ID=9 SLURM_JOB_GPUS=1,2 SLURM_GPUS_ON_NODE=2", "1 2", GPU_VENDOR_NVIDIA);
    expect("SLURM_JOB_ID=9 SLURM_JOB_GPUS=1,2 SLURM_STEP_GPUS=2", "2", GPU_VENDOR_NVIDIA);
    expect("SLURM_JOB_ID=9 SLURM_STEP_GPUS=2,5,11", "0 1 2", GPU_VENDOR_NVIDIA);
}

TEST(a_stated_list_is_checked)
{
    struct error error;
    AUTO(buf_free) struct buf ids = {0};
    assert_true(visible_gpus_parse("none", &ids, &error));
    assert_true(visible_gpus_parse("2, 0,GPU-ab", &ids, &error));
    assert_string_equal(joined(&ids), "2 0 GPU-ab");
    static const char *const refused[][2] = {{"", "not a GPU"},     {"0,,1", "not a GPU"},
                                             {"all", "not a GPU"},  {"0-3", "not a GPU"},
                                             {"GPU-", "not a GPU"}, {"1,01", "1 is listed twice"}};
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++) {
        assert_false(visible_gpus_parse(refused[i][0], &ids, &error));
        assert_contains(error.text, refused[i][1]);
    }
}

TEST(a_65th_gpu_is_refused_if_stated_and_otherwise_left_out)
{
    struct error error;
    AUTO(buf_free) struct buf list = {0};
    AUTO(buf_free) struct buf ids = {0};
    for (int i = 0; i < 64; i++)
        buf_printf(&list, "%d,", i);
    assert_true(visible_gpus_parse(buf_text(&list), &ids, &error));
    buf_add_text(&list, "64");
    expect(file_path("CUDA_VISIBLE_DEVICES=%s", buf_text(&list)).text, joined(&ids),
           GPU_VENDOR_UNKNOWN);
    assert_false(visible_gpus_parse(buf_text(&list), &ids, &error));
    assert_contains(error.text, "at most 64");
}

RUN_TESTS(IN_MOCK_ROOT(a_list_ends_before_the_first_entry_that_is_no_gpu),
          IN_MOCK_ROOT(nvidia_devices_are_numbered_from_0),
          IN_MOCK_ROOT(hip_counts_within_the_list_of_rocr),
          IN_MOCK_ROOT(with_both_vendors_nvidia_counts_unless_only_amd_is_named),
          IN_MOCK_ROOT(a_slurm_job_has_only_the_gpus_that_it_was_given),
          IN_MOCK_ROOT(a_stated_list_is_checked),
          IN_MOCK_ROOT(a_65th_gpu_is_refused_if_stated_and_otherwise_left_out))
