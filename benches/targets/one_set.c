/* Runs the yardstick's own loop on one set, so that its speed is not diluted by short periods.
 *
 *   one_set REPEATS MOVE...      prints period
 */
#define main sweep
#include "../yardsticks/periods.c"
#undef main

int main(int argc, char **argv) {
    volatile uint64_t moves = 0, period = 0;
    for (int i = 2; i < argc; i++) moves |= 1ULL << (atoi(argv[i]) - 1);
    for (int left = atoi(argv[1]); left > 0; left--)
        period = outcome_period(moves, UINT64_MAX >> __builtin_clzll(moves));
    printf("period\n%" PRIu64 "\n", period);
}
