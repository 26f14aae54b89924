#include "net/devargs.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"

/* DPDK's AF_PACKET driver copies a frame of any size into a buffer of this one. */
enum { NAME_SIZE_MAX = 63, AF_PACKET_FRAME_MAX = 2048 };

struct span devargs_name(const char *device)
{
    return (struct span){device, strcspn(device, ",")};
}

/* In `shape`, x stands for a hexadecimal digit. */
static bool has_shape(struct span name, const char *shape)
{
    bool fits = name.size == strlen(shape);
    for (size_t i = 0; fits && i < name.size; i++)
        fits = shape[i] == 'x' ? isxdigit((unsigned char)name.data[i]) : name.data[i] == shape[i];
    return fits;
}

bool devargs_is_pci(const char *device)
{
    struct span name = devargs_name(device);
    return has_shape(name, "xx:xx.x") || has_shape(name, "xxxx:xx:xx.x") ||
           has_shape(name, "xxxxx:xx:xx.x");
}

bool devargs_has_driver(const char *device, const char *driver)
{
    return span_starts_with(span_of(device), driver);
}

/* Takes the next argument off `rest`. A comma in square brackets is within a list. */
static bool next_argument(struct span *rest, struct span *argument)
{
    size_t size = 0;
    for (bool in_list = false; size < rest->size && (in_list || rest->data[size] != ','); size++)
        in_list = rest->data[size] == '[' || (in_list && rest->data[size] != ']');
    *argument = (struct span){rest->data, size};
    bool found = rest->size > 0;
    *rest = span_skip(*rest, size + 1);
    return found;
}

static struct span arguments_of(const char *device)
{
    return span_skip(span_of(device), devargs_name(device).size + 1);
}

char *devargs_value(const char *device, const char *key, const char *fallback)
{
    struct span value = span_of(fallback);
    size_t size = strlen(key);
    for (struct span rest = arguments_of(device), argument; next_argument(&rest, &argument);)
        if (argument.size > size && span_starts_with(argument, key) && argument.data[size] == '=')
            value = span_skip(argument, size + 1);
    return mem_strndup(value.data, value.size);
}

static bool is_virtual(const char *device)
{
    struct span name = devargs_name(device);
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((unsigned char)name.data[i]) && !strchr("_-.", name.data[i]))
            return false;
    return name.size <= NAME_SIZE_MAX &&
           (devargs_has_driver(device, "net_") || devargs_has_driver(device, "eth_") ||
            devargs_has_driver(device, "virtio_user"));
}

static bool check_interface(const char *device, struct error *error)
{
    AUTO_FREE char *interface = devargs_value(device, "iface", "");
    AUTO_FREE char *frame = devargs_value(device, "framesz", "0");
    if (!*interface)
        return error_input(error, "%.*s needs iface=NAME", SPAN_BRIEF(devargs_name(device)));
    return strtoul(frame, NULL, 10) <= AF_PACKET_FRAME_MAX ||
           error_input(error, "framesz can be at most %d", AF_PACKET_FRAME_MAX);
}

/* DPDK 22.11 gives its drivers NULL for a missing value, and those of memif, AF_PACKET and AF_XDP
 * then crash. Some others have keys that take none. */
static bool check_arguments(const char *device, struct error *error)
{
    struct span name = devargs_name(device);
    for (struct span rest = arguments_of(device), argument; next_argument(&rest, &argument);) {
        if (argument.size == 0 || argument.data[0] == '=')
            return error_input(error, "an argument of %.*s has no name", SPAN_BRIEF(name));
        if (span_find(argument, '=') == argument.size &&
            (devargs_has_driver(device, "net_memif") || devargs_has_driver(device, "net_af_")))
            return error_input(error, "an argument of %.*s has no value; write KEY=VALUE",
                               SPAN_BRIEF(name));
    }
    return true;
}

bool devargs_check(const char *device, struct error *error)
{
    struct span name = devargs_name(device);
    for (const char *at = device; *at; at++)
        if (iscntrl((unsigned char)*at))
            return error_input(error, "the device has a control character");
    if (!devargs_is_pci(device) && !is_virtual(device))
        return error_input(error,
                           "'%.*s' is neither a PCI address, such as 0000:3b:00.0, nor a virtual "
                           "device, such as net_af_packet0,iface=eth0",
                           SPAN_BRIEF(name));
    return check_arguments(device, error) &&
           (!devargs_has_driver(device, "net_af_") || check_interface(device, error));
}

bool devargs_set_option(void *target, const char *value, struct error *error)
{
    return devargs_check(value, error) && options_set_text(target, value, error);
}
