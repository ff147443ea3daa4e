/* Bubble sort of 5 longs that stops after a pass without a swap. */
void bubble5(long *a)
{
    for (int end = 4, swapped = 1; swapped && end > 0; end--) {
        swapped = 0;
        for (int i = 0; i < end; i++) {
            if (a[i] > a[i + 1]) {
                long larger = a[i];
                a[i] = a[i + 1];
                a[i + 1] = larger;
                swapped = 1;
            }
        }
    }
}
