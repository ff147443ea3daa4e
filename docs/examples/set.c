/* Three paths, one of which calls code that is somewhere else. */
struct slot {
    int busy, count;
};

int table[16], limit;
void flush(void);

void set(struct slot *slot, int i)
{
    if (slot->busy)
        return;
    table[i] = 0;
    if (slot->count == limit)
        flush();
}
