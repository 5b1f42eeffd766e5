/* A second opinion on symmetric sweeps: each set with largest move S in which S - s is a move whenever a
 * smaller s is, played heap by heap until its last S outcomes return.
 *
 *   symmetric S      prints max_move,sets,period,holders,period_sum
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Bit i of `moves` is the move i+1, and bit i of a window says that the heap i+1 below is P. */
static uint64_t period_of(uint64_t moves, uint64_t width) {
    uint64_t window = 0;
    for (uint64_t patience = 1;; patience *= 2) {
        uint64_t first = window;
        for (uint64_t steps = 1; steps <= patience; steps++) {
            window = (window << 1 | !(window & moves)) & width;
            if (window == first) return steps;
        }
    }
}

int main(int argc, char **argv) {
    int s = argc > 1 ? atoi(argv[1]) : 0;
    if (s < 1 || s > 64) return fputs("usage: symmetric S, with S from 1 to 64\n", stderr), 2;
    uint64_t top = 1ULL << (s - 1), sets = 1ULL << s / 2, longest = 0, holders = 0, sum = 0;
    for (uint64_t half = 0; half < sets; half++) {
        uint64_t moves = top | half;
        for (int move = 1; move <= s / 2; move++) moves |= (half >> (move - 1) & 1) << (s - move - 1);
        uint64_t period = period_of(moves, top | (top - 1));
        if (period > longest) longest = period, holders = 0;
        holders += period == longest;
        sum += period;
    }
    puts("max_move,sets,period,holders,period_sum");
    printf("%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", s, sets, longest, holders, sum);
}
