/* One half of a program that the tests build in many ways. */
int table[16];

int get(unsigned long i)
{
    return table[i];
}
