/* The other half: it exits with 0 if it reads what it wrote. */
extern int table[16];
int get(unsigned long i);

int main(void)
{
    table[1] = 42;
    return get(1) != 42;
}
