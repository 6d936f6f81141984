/* A plain probSAT (Balint and Schoening, 2012), the yardstick of probsat_flips.py. Not part of the product.
 *
 * Its authors recount break values for short clauses and cache them, with the XOR of each clause's true variables, for
 * long ones. Both ways are here, and the benchmark takes the faster. Literal 2v is variable v, and 2v + 1 its negation.
 */
#include <stdint.h>
#include <stdlib.h>

static uint64_t random_state;

static inline uint32_t random_bits(void) { /* xorshift64* */
    random_state ^= random_state >> 12;
    random_state ^= random_state << 25;
    random_state ^= random_state >> 27;
    return (random_state * 0x2545F4914F6CDD1DULL) >> 32;
}

/* Returns the flips made. `value` is the assignment, and `chance[b]` the weight of a variable that breaks b clauses. */
static inline __attribute__((always_inline)) long
walk(const int caching, int variables, int clauses, int length, const int *restrict literals, const int *restrict starts,
     const int *restrict occurrences, const double *restrict chance, char *restrict value, long limit) {
    unsigned short *restrict true_count = calloc(clauses, sizeof(short));
    int *restrict true_xor = calloc(clauses, sizeof(int)), *restrict breaks = calloc(variables + 1, sizeof(int));
    int *restrict false_clauses = malloc(clauses * sizeof(int)), *restrict place = malloc(clauses * sizeof(int));
    int false_count = 0;
    double sums[length];
    long flips;

    random_state = 88172645463325252ULL;
    for (int v = 1; v <= variables; v++) value[v] = random_bits() & 1;
    for (int c = 0; c < clauses; c++) {
        for (const int *l = literals + c * length; l < literals + (c + 1) * length; l++)
            if (value[*l >> 1] != (*l & 1)) true_count[c]++, true_xor[c] ^= *l >> 1;
        if (true_count[c] == 0) place[c] = false_count, false_clauses[false_count++] = c;
        if (true_count[c] == 1) breaks[true_xor[c]]++;
    }

    for (flips = 0; false_count && flips < limit; flips++) {
        const int *clause = literals + length * false_clauses[(uint64_t)random_bits() * false_count >> 32];
        double sum = 0;
        for (int i = 0; i < length; i++) {
            int broken = 0, opposite = clause[i] ^ 1;
            if (caching)
                broken = breaks[clause[i] >> 1];
            else
                for (int j = starts[opposite]; j < starts[opposite + 1]; j++) broken += true_count[occurrences[j]] == 1;
            sums[i] = sum += chance[broken];
        }
        double drawn = random_bits() * 0x1p-32 * sum;
        int i = 0;
        while (i < length - 1 && sums[i] <= drawn) i++;

        int literal = clause[i], v = literal >> 1;
        value[v] ^= 1;
        for (int j = starts[literal]; j < starts[literal + 1]; j++) {
            int c = occurrences[j], before = true_count[c]++;
            if (before == 0) {
                int last = false_clauses[--false_count];
                false_clauses[place[c]] = last, place[last] = place[c];
                if (caching) breaks[v]++;
            } else if (caching && before == 1)
                breaks[true_xor[c]]--;
            if (caching) true_xor[c] ^= v;
        }
        for (int j = starts[literal ^ 1]; j < starts[(literal ^ 1) + 1]; j++) {
            int c = occurrences[j], after = --true_count[c];
            if (caching) true_xor[c] ^= v;
            if (after == 0) {
                place[c] = false_count, false_clauses[false_count++] = c;
                if (caching) breaks[v]--;
            } else if (caching && after == 1)
                breaks[true_xor[c]]++;
        }
    }
    free(true_count), free(true_xor), free(breaks), free(false_clauses), free(place);
    return flips;
}

long probsat(int caching, int variables, int clauses, int length, const int *literals, const int *starts,
             const int *occurrences, const double *chance, char *value, long limit) {
    return caching ? walk(1, variables, clauses, length, literals, starts, occurrences, chance, value, limit)
                   : walk(0, variables, clauses, length, literals, starts, occurrences, chance, value, limit);
}
