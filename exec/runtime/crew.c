#include "exec/runtime/crew.h"

#include <pthread.h>

#include "exec/base/clock.h"

/* Rounds follow each other closely, and waking a sleeping processor costs about this much. */
enum { SPIN_NANOS = 150000 };

typedef struct {
    Crew *crew;
    _Atomic uint64_t stretch; /* the tasks that it has yet to start: see stretch_of */
    char apart[112];          /* keeps each stretch in a cache line of its own */
} Member;

struct Crew {
    Pool *pool;
    Member *members;
    size_t size, started;

    /* What follows changes under the lock. The atomics are also watched without it. */
    pthread_mutex_t lock;
    pthread_cond_t round_began, member_left;
    atomic_size_t round; /* counts from 1; dismissal counts as one */
    atomic_size_t working;
    size_t present;
    void (*work)(void *, size_t); /* nullptr between rounds */
    void *data;
    bool is_dismissed;
};

static uint64_t stretch_of(uint32_t next, uint32_t end)
{
    return (uint64_t)end << 32 | next;
}

static uint32_t stretch_length(uint64_t stretch)
{
    return (uint32_t)(stretch >> 32) - (uint32_t)stretch;
}

bool crew_take(Crew *crew, size_t member, uint32_t *task)
{
    _Atomic uint64_t *own = &crew->members[member].stretch;
    uint64_t stretch = atomic_load(own);
    while (stretch_length(stretch)) {
        if (atomic_compare_exchange_weak(own, &stretch, stretch + 1)) {
            *task = (uint32_t)stretch;
            return true;
        }
    }
    return false;
}

bool crew_steal(Crew *crew, size_t member)
{
    for (;;) {
        Member *victim = nullptr;
        uint64_t longest = 0;
        for (size_t i = 0; i < crew->size; i++) {
            uint64_t stretch = atomic_load(&crew->members[i].stretch);
            if (stretch_length(stretch) > stretch_length(longest)) {
                victim = &crew->members[i];
                longest = stretch;
            }
        }
        if (!victim)
            return false;
        uint32_t next = (uint32_t)longest, middle = next + stretch_length(longest) / 2;
        if (atomic_compare_exchange_strong(&victim->stretch, &longest, stretch_of(next, middle))) {
            atomic_store(&crew->members[member].stretch, stretch_of(middle, longest >> 32));
            return true;
        }
    }
}

/* Keeps the slot for a moment, unless another job wants it. True if `watched` moved on. */
static bool spin_while(const Crew *crew, const atomic_size_t *watched, size_t value)
{
    uint64_t deadline = clock_nanos(CLOCK_MONOTONIC) + SPIN_NANOS;
    while (atomic_load(watched) == value) {
        if (pool_has_waiters(crew->pool) || clock_nanos(CLOCK_MONOTONIC) > deadline)
            return false;
        sched_yield();
    }
    return true;
}

/* Sleeps without a slot. False, still without one, if the crew is dismissed. */
static bool sleep_until_round(Crew *crew, size_t seen)
{
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_dismissed && (crew->round == seen || !crew->work))
        pthread_cond_wait(&crew->round_began, &crew->lock);
    bool stays = !crew->is_dismissed;
    pthread_mutex_unlock(&crew->lock);
    if (stays)
        pool_enter(crew->pool);
    return stays;
}

/* Works on the current round, if it is still open. False if the crew is dismissed. */
static bool join_round(Crew *crew, size_t member, size_t *seen)
{
    pthread_mutex_lock(&crew->lock);
    *seen = crew->round;
    void (*work)(void *, size_t) = crew->work;
    if (work) {
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        work(crew->data, member);
        pthread_mutex_lock(&crew->lock);
        if (--crew->working == 0)
            pthread_cond_signal(&crew->member_left);
    }
    bool stays = !crew->is_dismissed;
    pthread_mutex_unlock(&crew->lock);
    return stays;
}

static void help(void *argument)
{
    Member *member = argument;
    Crew *crew = member->crew;
    size_t seen = 0;
    while (sleep_until_round(crew, seen)) {
        while (join_round(crew, (size_t)(member - crew->members), &seen) &&
               spin_while(crew, &crew->round, seen))
            continue;
        pool_leave(crew->pool);
    }
    pthread_mutex_lock(&crew->lock);
    crew->present--;
    pthread_cond_signal(&crew->member_left);
    pthread_mutex_unlock(&crew->lock);
}

/* If no thread can be started, fewer members do the work. */
static void begin_round(Crew *crew, uint32_t tasks, void (*work)(void *, size_t), void *data)
{
    pthread_mutex_lock(&crew->lock);
    crew->work = work;
    crew->data = data;
    crew->round++;
    pthread_cond_broadcast(&crew->round_began);
    while (crew->started < min_size(crew->size, tasks) &&
           pool_start(crew->pool, help, &crew->members[crew->started])) {
        crew->started++;
        crew->present++;
    }
    pthread_mutex_unlock(&crew->lock);
}

static void end_round(Crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->work = nullptr;
    pthread_mutex_unlock(&crew->lock);

    size_t working = crew->working;
    while (working && spin_while(crew, &crew->working, working))
        working = crew->working;
    if (!working)
        return;
    pool_leave(crew->pool);
    pthread_mutex_lock(&crew->lock);
    while (crew->working)
        pthread_cond_wait(&crew->member_left, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    pool_enter(crew->pool);
}

/* Member 0 starts with all the tasks, so that a round never waits for a member to turn up. */
void crew_run_round(Crew *crew, uint32_t tasks, void (*work)(void *data, size_t member), void *data)
{
    atomic_store(&crew->members[0].stretch, stretch_of(0, tasks));
    bool is_shared = tasks > 1 && crew->size > 1;
    if (is_shared)
        begin_round(crew, tasks, work, data);
    work(data, 0);
    if (is_shared)
        end_round(crew);
}

void crew_dismiss(Crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->is_dismissed = true;
    crew->round++;
    pthread_cond_broadcast(&crew->round_began);
    while (crew->present)
        pthread_cond_wait(&crew->member_left, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static void destroy(void *resource)
{
    Crew *crew = resource;
    pthread_cond_destroy(&crew->member_left);
    pthread_cond_destroy(&crew->round_began);
    pthread_mutex_destroy(&crew->lock);
}

Crew *crew_new(Arena *arena, Pool *pool, size_t size)
{
    Crew *crew = ARENA_NEW(arena, Crew);
    Member *members = ARENA_ZEROED(arena, Member, size);
    if (!crew || !members)
        return nullptr;
    *crew = (Crew){.pool = pool, .members = members, .size = size, .started = 1};
    for (size_t i = 0; i < size; i++)
        members[i].crew = crew;
    pthread_mutex_init(&crew->lock, nullptr);
    pthread_cond_init(&crew->round_began, nullptr);
    pthread_cond_init(&crew->member_left, nullptr);
    return arena_defer(arena, destroy, crew) == STATUS_OK ? crew : nullptr;
}
