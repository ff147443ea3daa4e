int *make_table(void);
int look_up(const int *table, int key);

int main(void)
{
    int *table = make_table();
    return look_up(table, 1) + look_up(table, 2) + look_up(table, 3);
}
