/* Merges two runs of 6 ints. Volatile keeps the branch at both levels. */
volatile unsigned taken[2];

void merge6(int *restrict out, const int *restrict a, const int *restrict b)
{
    int i = 0, j = 0;
    while (i < 6 && j < 6) {
        if (a[i] <= b[j]) {
            *out++ = a[i++];
            taken[0]++;
        } else {
            *out++ = b[j++];
            taken[1] = j;
        }
    }
}
