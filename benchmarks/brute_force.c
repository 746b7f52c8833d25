/* The peer for class sizes: every circuit of tc0:7, with its truth table put in a hash set. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 7, WEIGHTINGS = 2187, LEVELS = 2 * N + 4, SLOT_BITS = 26 };
typedef unsigned __int128 Table;

static Table fires[WEIGHTINGS][LEVELS], hidden[WEIGHTINGS * LEVELS], *slots;
static long members;

/* The constant 0 marks a free slot, and is counted at the end. */
static int is_new(Table table) {
    uint64_t mixed = (uint64_t)table * 0x9E3779B97F4A7C15 ^ (uint64_t)(table >> 64);
    uint64_t at = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> (64 - SLOT_BITS);
    while (slots[at] && slots[at] != table) at = (at + 1) % (1 << SLOT_BITS);
    if (slots[at] == table) return 0;
    slots[at] = table;
    return ++members;
}

int main(void) {
    int hidden_count = 0;
    slots = calloc(1 << SLOT_BITS, sizeof(Table));
    for (int w = 0; w < WEIGHTINGS; w++)
        for (int x = 0; x < 1 << N; x++) {
            int score = 0;
            for (int i = 0, digits = w; i < N; i++, digits /= 3) score += (digits % 3 - 1) * (x >> i & 1);
            for (int level = 0; level <= score + N + 1; level++) fires[w][level] |= (Table)1 << x;
        }
    for (int w = 0; w < WEIGHTINGS; w++)
        for (int level = 0; level < LEVELS; level++)
            if (is_new(fires[w][level])) hidden[hidden_count++] = fires[w][level];
    /* A hidden gate's negation is one too, so the top gate need only read it with weight +1. */
    for (int h = 0; h < hidden_count; h++)
        for (int w = 0; w < WEIGHTINGS; w++)
            for (int level = 1; level < LEVELS; level++)
                if (fires[w][level] != fires[w][level - 1])
                    is_new(fires[w][level] | (hidden[h] & fires[w][level - 1]));
    printf("%ld\n", members + 1);
}
