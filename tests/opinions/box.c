/* A second opinion on Chomp in an A x B x C box: every position's Grundy value, as the mex over all its
 * moves. With C = 1 that is Chomp on A rows and B columns.
 *
 * A position is a stack of A layers, each a staircase in B x C that lies within the one below it. Stacks
 * are numbered and visited in lexicographic order, so a move leads to an earlier one.
 *
 *   box A B C      prints positions,p_positions,grundy,count
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_LAYERS = 20, MOST_SHAPES = 256, MOST_CELLS = 32, MOST_VALUES = 256 };

static int layers, width, height, shapes, stack[MOST_LAYERS + 1];
static uint32_t shape[MOST_SHAPES];              /* the cells of each staircase, in ascending order */
static uint8_t bitten[MOST_CELLS][MOST_SHAPES];  /* what is left of a staircase by the bite at a cell */
static uint64_t before[MOST_LAYERS + 1][MOST_SHAPES][MOST_SHAPES + 1]; /* see count_stacks */
static uint8_t *value;
static uint64_t next_rank, p_positions;
static int winning_moves;

static void list_shapes(int row, int shortest, uint32_t cells) {
    if (row < 0) {
        if (shapes == MOST_SHAPES) fputs("box: B x C has too many staircases\n", stderr), exit(2);
        shape[shapes++] = cells;
    }
    for (int length = shortest; row >= 0 && length <= width; length++)
        list_shapes(row - 1, length, cells | (uint32_t)((1ULL << length) - 1) << row * width);
}

static void list_bites(void) {
    for (int cell = 0; cell < width * height; cell++) {
        uint32_t kept = 0;
        for (int other = 0; other < width * height; other++)
            kept |= (uint32_t)(other / width < cell / width || other % width < cell % width) << other;
        for (int s = 0; s < shapes; s++)
            while (shape[bitten[cell][s]] != (shape[s] & kept)) bitten[cell][s]++;
    }
}

/* before[layer][below][s]: the ways to fill this layer and all later ones, on the staircase `below`, that
 * start with an earlier staircase than s. A stack's rank is the sum of these. */
static void count_stacks(void) {
    for (int layer = layers; layer >= 1; layer--)
        for (int below = 0; below < shapes; below++)
            for (int s = 0; s < shapes; s++) {
                uint64_t ways = layer == layers ? 1 : before[layer + 1][s][shapes];
                before[layer][below][s + 1] = before[layer][below][s] + (shape[s] & ~shape[below] ? 0 : ways);
            }
}

static void solve_stack(void) {
    uint8_t reached[MOST_VALUES] = {0};
    winning_moves = 0;
    for (int cell = 0; cell < width * height; cell++) {
        uint64_t untouched = 0, later[MOST_LAYERS + 2] = {0};
        const uint8_t *bite = bitten[cell];
        int last = 0;
        while (last < layers && shape[stack[last + 1]] >> cell & 1) last++;
        for (int layer = layers; last && layer >= 2; layer--)
            later[layer] = later[layer + 1] + before[layer][bite[stack[layer - 1]]][bite[stack[layer]]];
        for (int layer = 1; layer <= last; layer++) {
            const uint64_t *earlier = before[layer][stack[layer - 1]];
            uint64_t option = untouched + earlier[bite[stack[layer]]] + later[layer + 1];
            if (option) reached[value[option]] = 1, winning_moves += !value[option]; /* 0 takes the poison */
            untouched += earlier[stack[layer]];
        }
    }
    int mex = 0;
    while (reached[mex]) mex++;
    if (mex == MOST_VALUES - 1) fputs("box: a value is too large\n", stderr), exit(1);
    p_positions += next_rank && !mex;
    value[next_rank++] = mex;
}

static void visit(int layer) {
    if (layer > layers) solve_stack();
    for (int s = 0; layer <= layers && s <= stack[layer - 1]; s++)
        if (!(shape[s] & ~shape[stack[layer - 1]])) stack[layer] = s, visit(layer + 1);
}

int main(int argc, char **argv) {
    if (argc == 4) layers = atoi(argv[1]), width = atoi(argv[2]), height = atoi(argv[3]);
    if (layers < 1 || layers > MOST_LAYERS || width < 1 || height < 1 || width > MOST_CELLS / height)
        return fputs("usage: box A B C, with A up to 20 and B x C up to 32\n", stderr), 2;
    list_shapes(height - 1, 0, 0);
    list_bites();
    count_stacks();
    stack[0] = shapes - 1;
    uint64_t ranks = before[1][stack[0]][shapes];
    if (!(value = malloc(ranks))) return fputs("box: out of memory\n", stderr), 1;
    visit(1);
    puts("positions,p_positions,grundy,count");
    printf("%" PRIu64 ",%" PRIu64 ",%d,%d\n", ranks - 1, p_positions, value[ranks - 1], winning_moves);
}
