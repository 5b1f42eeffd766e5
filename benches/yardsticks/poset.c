/* Yardstick for poset games: a position is a bitmask of elements, and its Grundy value is the mex of
 * its options, memoised in a hash table. Taking the least element is not a move.
 *
 *   poset LENGTH...      the product of chains of these lengths, with at most 128 elements;
 *                        prints elements,positions,p_positions,grundy,count
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned __int128 Mask;
typedef struct { Mask position; int value; } Entry; /* position 0 marks a free slot */

static Mask above[128]; /* an element with all that lie above it */
static Entry *table;
static uint64_t slots = 1024, positions, p_positions;

static Entry *slot_of(Mask position) {
    uint64_t hash = ((uint64_t)position ^ (uint64_t)(position >> 64) * 0xc2b2ae3d27d4eb4f) * 0x9e3779b97f4a7c15;
    uint64_t i = (hash ^ hash >> 32) * 0xd6e8feb86659fd93 >> (64 - __builtin_ctzll(slots));
    while (table[i].position && table[i].position != position) i = (i + 1) & (slots - 1);
    return &table[i];
}

static void grow(void) {
    Entry *old = table;
    if (!(table = calloc(slots *= 2, sizeof *table))) fputs("poset: out of memory\n", stderr), exit(1);
    for (uint64_t i = 0; old && i < slots / 2; i++)
        if (old[i].position) *slot_of(old[i].position) = old[i];
    free(old);
}

static int lowest(Mask mask) { return (uint64_t)mask ? __builtin_ctzll(mask) : 64 + __builtin_ctzll(mask >> 64); }

static int grundy(Mask position) {
    Entry *known = slot_of(position);
    if (known->position) return known->value;
    Mask reached = 0;
    for (Mask moves = position & (position - 1); moves; moves &= moves - 1)
        reached |= (Mask)1 << grundy(position & ~above[lowest(moves)]);
    int value = lowest(~reached);
    if (2 * ++positions > slots) grow();
    p_positions += value == 0;
    *slot_of(position) = (Entry){position, value};
    return value;
}

int main(int argc, char **argv) {
    int elements = argc > 1;
    for (int i = 1; i < argc && elements; i++)
        elements = atoi(argv[i]) < 1 || atoi(argv[i]) > 128 / elements ? 0 : elements * atoi(argv[i]);
    if (!elements) return fputs("usage: poset LENGTH...\n", stderr), 2;
    for (int a = 0; a < elements; a++)
        for (int b = 0; b < elements; b++) {
            int is_above = 1;
            for (int i = 1, step = 1; i < argc; step *= atoi(argv[i++]))
                is_above &= b / step % atoi(argv[i]) >= a / step % atoi(argv[i]);
            above[a] |= (Mask)is_above << b;
        }
    grow();
    int value = grundy(above[0]), count = 0;
    for (int move = 1; move < elements; move++) count += grundy(above[0] & ~above[move]) == 0;
    printf("elements,positions,p_positions,grundy,count\n%d,%" PRIu64 ",%" PRIu64 ",%d,%d\n", elements, positions, p_positions, value, count);
}
