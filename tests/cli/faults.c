// Preloaded into nimgrid by faults.rs. Each fault is on while a file of its name is in the working
// directory.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const time_t MONTH = 30 * 24 * 3600;

static int is_on(const char *fault) {
    int saved = errno, found = access(fault, F_OK) == 0;
    errno = saved;
    return found;
}

static time_t jump(void) { return is_on("month-later") ? MONTH : is_on("month-earlier") ? -MONTH : 0; }

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = REAL(clock_gettime)(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += jump();
    return result;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    int result = REAL(gettimeofday)(now, zone);
    now->tv_sec += jump();
    return result;
}

int flock(int file, int operation) {
    if (!is_on("no-locks")) return REAL(flock)(file, operation);
    errno = ENOLCK;
    return -1;
}

static int is_in_database(int file) {
    char link[64], path[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0) return 0;
    return strstr(path, "/results/") || strstr(path, "/nimgrid-memo-");
}

// A full disk takes half of a write, as a real one may, and then refuses the rest.
ssize_t write(int file, const void *bytes, size_t count) {
    if (!is_on("disk-full") || !is_in_database(file)) return REAL(write)(file, bytes, count);
    static int has_taken_some;
    if (count > 1 && !has_taken_some++) return REAL(write)(file, bytes, count / 2);
    errno = ENOSPC;
    return -1;
}
