#include "exec/context/context.h"

#include <sys/random.h>

bool context_random(Context *cx, void *bytes, size_t size)
{
    if (!cx->task)
        return getrandom(bytes, size, 0) == (ssize_t)size;
    /* SplitMix64. */
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = cx->task->random_state += UINT64_C(0x9E3779B97F4A7C15);
        bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
        bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
        bits ^= bits >> 31;
        memcpy((char *)bytes + done, &bits, min_size(sizeof bits, size - done));
    }
    return true;
}
